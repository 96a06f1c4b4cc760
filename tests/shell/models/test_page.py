import time
from dataclasses import replace

import pytest
from dense_unit import UNIT, DenseSettings
from plants import dense_model, live_station, site_with
from PySide6.QtCore import QEvent, QObject

from oss_desktop.engine.plant import read_plant
from oss_desktop.sdk import DAY_S, History, Model, Refusal, Simulation
from oss_desktop.sdk.plain import pack, unpack
from oss_desktop.shell.models import shelf
from oss_desktop.shell.models.watch import DriftWatch
from oss_desktop.store import blocks
from oss_desktop.store.database import Store
from oss_desktop.store.records import SAMPLES, Record
from oss_desktop.training.twins import simulate

STATION = live_station("one", source=None) + "[stations.one.settings]\nsize_t = 10\n"


@pytest.fixture
def engineers():
    return ""


@pytest.fixture
def site(tmp_path, dense_plugin, engineers):
    """The lab has read four points high since the model in service was trained."""
    site = site_with(tmp_path / "plant", engineers + STATION, one=dense_model())
    history = simulate(UNIT, Simulation(DenseSettings(), 50, 5, start=time.time() // 60 * 60 - 2 * DAY_S))
    shifted = History(history.rows._replace(value=history.rows.value + 4), history.tags)
    with Store.open(None, site.home) as store:
        store.journal.append([Record("one", SAMPLES, shifted.end, data=blocks.encode([shifted]))])
    return site


@pytest.fixture
def desk(desk_without_engine):
    return desk_without_engine


@pytest.fixture
def page(window, wait):
    page = window.page("Models")
    window.show_page("Models")
    wait(lambda: page.shelf)
    yield page
    page.shut_down()


def test_a_model_is_imported_shadowed_approved_rolled_back_and_exported(page, desk, wait, tmp_path):
    def roles_become(*roles):
        wait(lambda: tuple(row[1] for row in page.table.rows) == roles or page.problem.text())
        assert not page.problem.text()

    old, new = dense_model(), dense_model("baseline")
    (path := tmp_path / "new.ossmodel").write_bytes(new.content)
    assert not page.roll_back.isEnabled()
    with pytest.raises(Refusal, match="Give your name"):
        page.import_file(path)
    page.signature.name.setCurrentText("An engineer")
    page.import_file(path)
    roles_become("Candidate", "In service")
    assert (page.model.id, page.table.rows[0][3]) == (new.id, "▲ twin, 60 heats")
    page.shadow.click()
    roles_become("Shadow", "In service")
    page.shadow.click()
    roles_become("Candidate", "In service")
    with pytest.raises(Refusal, match="trained on a twin"):
        page.signature.signed(approving=True)
    page.signature.anyway.click()
    page.approve.click()
    roles_become("In service", "Approved earlier")
    assert page.roll_back.text() == f"Roll back to {old.id}"
    page.roll_back.click()
    roles_become("Candidate", "In service")
    assert [row[1:] for row in page.changes.rows[:2]] == [
        ("rolled back", old.id, "An engineer"),
        ("approved", new.id, "An engineer"),
    ]
    shelf.export(page.model, copy := tmp_path / "copy.ossmodel")
    assert Model.read(copy).id == new.id


@pytest.mark.parametrize("engineers", ['engineers = ["somebody else"]\n'])
def test_an_operator_sees_the_drift_but_can_change_nothing(page, desk, wait):
    wait(lambda: not page.health.job.running)
    assert "in service has drifted: its error in purity" in page.health.notice.text()
    wait(lambda: len(page.health.figures.views) == 2)
    assert [view.figure.title for view in page.health.figures.views] == [
        "Running error in purity",
        "Running coverage of purity",
    ]
    assert not any(b.isEnabled() for b in (page.approve, page.shadow, page.roll_back, page.importing))
    with pytest.raises(Refusal, match="Only an engineer"):
        shelf.change(shelf.Place(desk.plant, desk.site, "one"), UNIT, "approve", dense_model(), "An operator")


def test_the_page_keeps_no_object_for_what_it_has_shown(window, desk, wait, qapp):
    def objects():
        qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return len(page.findChildren(QObject))

    page = window.page("Models")
    window.show_page("Models")
    empty = objects()
    wait(lambda: len(page.health.figures.views) == 2)
    page.tabs.setCurrentWidget(page.details)
    wait(lambda: page.details.views)
    assert objects() > empty
    window.show_page("Plant")
    assert objects() == empty


def test_drift_is_told_once_without_the_page_being_opened(desk, wait):
    told, watch = [], DriftWatch(desk, desk)
    desk.notified.connect(lambda message, problem: told.append((message, problem)))
    for _ in range(2):
        watch.check()
        wait(lambda: not watch.job.running)
    watch.shut_down()
    ((message, stays),) = told
    assert message.startswith("one: The model in service has drifted: its error in purity")
    assert stays


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda model: model.content[:-40], "is damaged"),
        (lambda model: replace(model, unit="other").content, "for the unit other"),
        (lambda model: replace(model, settings={"size_t": 80}).content, "size_t = 80"),
        (lambda model: pack(unpack(model.content) | {"format": 99}), "newer model format 99"),
    ],
)
def test_an_unsuitable_model_is_refused_by_name(tmp_path, spoil, cause):
    site = site_with(tmp_path / "plant", STATION)
    place = shelf.Place(read_plant(site.plant_file), site, "one")
    (path := tmp_path / "theirs.ossmodel").write_bytes(spoil(dense_model()))
    with pytest.raises(Refusal, match=rf"theirs\.ossmodel.*{cause}"):
        shelf.import_file(place, UNIT, path, "An engineer")
    assert shelf.shelf_of(place).models == {}


@pytest.mark.parametrize(("source", "stands_in"), [("twin", True), ("opcua", False)])
def test_the_plant_files_model_stands_in_only_where_nothing_is_live(tmp_path, source, stands_in):
    text = live_station("one", source=source).replace("\n", '\nmodel = "demo.ossmodel"\n', 1)
    site = site_with(tmp_path / "plant", text)
    (site.plant_file.parent / "demo.ossmodel").write_bytes(dense_model().content)
    found = shelf.shelf_of(shelf.Place(read_plant(site.plant_file), site, "one"))
    assert found.serving == (dense_model().id if stands_in else None)
