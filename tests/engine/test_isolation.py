import sys
from dataclasses import replace

import pytest
from plants import Running, dense_model, eventually, install, live_station, site_with

from oss_desktop.engine.plugins import Plugins
from oss_desktop.store.database import Store


@pytest.fixture
def faulty(dense_plugin):
    (dense_plugin / "broken_plugin.py").write_text("raise ImportError('no such driver')")
    (dense_plugin / "leaving_plugin.py").write_text("raise SystemExit(3)")
    names = {
        name: f"dense_unit:{name}"
        for name in ("dense", "raising", "hanging", "spinning", "freezing", "future")
    }
    install(dense_plugin, ticking="dense_unit", broken="broken_plugin", leaving="leaving_plugin", **names)
    return dense_plugin


def plant_of(tmp_path, *units):
    models = {unit: replace(dense_model(), unit=unit) for unit in units}
    return site_with(tmp_path, "".join(live_station(unit, unit) for unit in units), **models)


def keeps_journalling(site, station):
    with Store.open(None, site.home) as store:
        end = store.journal.end(station)
        return eventually(lambda: store.journal.history(station, end).tags)


def test_each_plugin_that_cannot_load_says_why(faulty):
    (faulty / "slow_plugin.py").write_text("import threading\nrelease = threading.Event()\nrelease.wait()")
    install(
        faulty,
        broken="broken_plugin",
        leaving="leaving_plugin",
        future="dense_unit:future",
        zslow="slow_plugin",
        dense="dense_unit:dense",
        twice="dense_unit:dense",
    )
    plugins = Plugins.load(disabled=["eaf"], limit_s=3)
    sys.modules["slow_plugin"].release.set()
    errors = {state.name: state.error for state in plugins.states}
    assert "no such driver" in errors["broken"]
    assert "SystemExit" in errors["leaving"]
    assert "plugin API 99" in errors["future"]
    assert "still loading" in errors["zslow"]
    assert "already supplies" in errors["twice"]
    assert "disabled" in errors["eaf"]
    assert {"dense", "ladle"} <= plugins.units.keys()


def test_plugins_that_fail_on_import_raise_or_hang_leave_the_others_advising(faulty, tmp_path):
    site = plant_of(tmp_path, "dense", "broken", "raising", "hanging", "spinning")
    causes = {
        "broken": "no such driver",
        "raising": "a fault in the plugin",
        "hanging": "stopped answering",
        "spinning": "stopped answering",
    }
    with Running(site, hang_s=5) as plant:
        for station, cause in causes.items():
            snapshot = plant.until(station, lambda snapshot: snapshot.failure)
            assert cause in snapshot.failure
            assert snapshot.scene.advice.action is None
            assert keeps_journalling(site, station)
        assert plant.until("dense").failure is None
        assert plant.notices == []


@pytest.mark.skipif(
    sys.platform == "win32", reason="the test plugin freezes by calling the C library's sleep"
)
def test_a_plugin_that_freezes_the_engine_is_shut_out_by_the_watchdog(faulty, tmp_path):
    site = plant_of(tmp_path, "dense", "freezing")
    with Running(site, hang_s=4) as plant:
        assert "stopped answering" in plant.until("freezing", lambda snapshot: snapshot.failure).failure
        assert plant.until("dense").failure is None
        assert "froze" in plant.notices[0]
        assert keeps_journalling(site, "freezing")
