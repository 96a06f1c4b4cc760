import math

import dense_unit
import pytest
from plants import Running, dense_history, dense_model, site_with

from oss_desktop.engine import messages as m
from oss_desktop.engine.site import Site
from oss_desktop.history.saving import write_history
from oss_desktop.sdk import HOUR_S, History, Sample, Station
from oss_desktop.store.database import Store

REPLAY = """
[stations.a]
unit = "dense"
model = "m.ossmodel"
sources = [{kind = "replay", file = "h.parquet"}]
"""


@pytest.fixture
def history(tmp_path, dense_plugin):
    whole = dense_history(80, seed=5)
    history = History(whole.rows, {name: whole.tags[name] for name in dense_unit.TAGS[:4]})
    write_history(history, tmp_path / "h.parquet")
    (tmp_path / "m.ossmodel").write_bytes(dense_model().content)
    return history


def at(time):
    return lambda snapshot: not snapshot.stale and snapshot.scene.now == pytest.approx(time, abs=0.01)


def expected(history, snapshot):
    station = Station(dense_unit.UNIT, dense_model())
    station.update(history.between(until=snapshot.scene.now))
    return station.advise(snapshot.scene.heat.id, snapshot.scene.now)


def test_an_opened_replay_seeks_steps_and_plays_to_what_was_known_then(history, tmp_path):
    with Running(site_with(tmp_path, "")) as plant:
        assert "no history" in plant.reply(m.OpenReplay("r", "dense", tmp_path / "none.csv")).error
        plant.do(m.OpenReplay("r", "dense", tmp_path / "h.parquet", tmp_path / "m.ossmodel"))
        plant.do(m.Watch("r", signals=("tag.T2",)))
        for hours in (30, 5, 31, 12):
            plant.do(m.Seek("r", time := history.start + hours * HOUR_S))
            snapshot = plant.until("r", at(time))
            assert snapshot.scene.advice == expected(history, snapshot)
        assert snapshot.mode is m.Mode.REPLAY
        assert all(abs(row.predicted - row.measured) < 3 for row in snapshot.recent)
        assert len(snapshot.recent) == 8
        curves = {curve.trend: curve for curve in snapshot.scene.display.curves}
        assert curves["tag.T2"].time[-1] == time

        plant.do(m.Enter("r", snapshot.scene.heat.id, (m.Entry("flux", 5),)))
        assert plant.until("r", lambda s: s.scene.heat.all("flux")).scene.advice.action.name == "wait"
        plant.do(m.Step("r", -1))
        snapshot = plant.until("r", at(time - 60))
        assert snapshot.scene.advice == expected(history, snapshot)

        plant.do(m.Play("r", True, math.inf))
        snapshot = plant.until(
            "r", lambda snapshot: at(history.end)(snapshot) and not snapshot.transport.playing
        )
        assert snapshot.scene.advice == expected(history, snapshot)
    assert not (tmp_path / "home" / "journal.sqlite").exists()


def test_a_replay_station_journals_each_sample_once_through_seeks_and_restarts(history, tmp_path):
    site = site_with(tmp_path, REPLAY)
    with Running(site) as plant:
        plant.until("a", lambda snapshot: not snapshot.stale)
        for hours in (10, 2):
            plant.do(m.Seek("a", history.start + hours * HOUR_S))
            plant.until("a")
        plant.engine.restart()
        assert plant.until("a").scene.now >= history.start + 10 * HOUR_S
        plant.do(m.Play("a", True, math.inf))
        plant.until("a", at(history.end))
    with Store.open(None, site.home) as store:
        assert len(store.journal.history("a")) == len(history)


def test_every_station_of_the_demo_plant_predicts_at_once_and_is_marked_simulated(tmp_path):
    with Running(Site.demo(tmp_path)) as plant:
        for station in ("eaf1", "casob1", "casob2", "ladle", "bfgas", "fecr"):
            plant.do(m.Watch(station))
            snapshot = plant.until(station, lambda s: s.failure or (s.scene.advice.predictions and s.recent))
            assert (snapshot.failure, snapshot.problems) == (None, ())
            assert snapshot.mode is m.Mode.SIMULATION
            assert snapshot.model.simulated


def test_a_trend_that_only_a_tracker_draws_shows_its_signal_while_there_is_no_model(tmp_path):
    flows = [Sample.of(1e9 + 60 * minute, "", "bfg_flow", 400_000 + minute) for minute in range(5)]
    write_history(History.of(flows), tmp_path / "gas.csv")
    with Running(site_with(tmp_path, "")) as plant:
        plant.do(m.OpenReplay("r", "bfgas", tmp_path / "gas.csv", at=flows[-1].time))
        plant.do(m.Watch("r"))
        (curve,) = plant.until("r", lambda snapshot: snapshot.signals).scene.display.curves
    assert (curve.trend, list(curve.value)) == ("bfg_flow", [flow.value for flow in flows])
