import getpass
import os
import random
import signal
import sqlite3
import time
from contextlib import closing

import dense_unit
import numpy as np
import pytest
from plants import Running, dense_model, eventually, live_station, site_with

from oss_desktop.engine import messages as m
from oss_desktop.history.files import read_history
from oss_desktop.history.saving import write_stretches
from oss_desktop.sdk import Action, Station
from oss_desktop.store.database import Store
from oss_desktop.store.records import ACTION, ADVICE, ALARM
from oss_desktop.training.replay import Question, answers

pytestmark = pytest.mark.usefixtures("dense_plugin")
FLUX = Action("flux", 5, "kg")
KILL = getattr(signal, "SIGKILL", signal.SIGTERM)


def enter(heat, name, value, station="a"):
    return m.Enter(station, heat, (m.Entry(name, value),))


def ready(snapshot):
    return not snapshot.stale


def advises(name):
    return lambda snapshot: snapshot.scene.advice.action and snapshot.scene.advice.action.name == name


def test_an_operator_enters_accepts_undoes_and_overrides_and_a_restart_keeps_it_all(tmp_path):
    site = site_with(tmp_path, live_station("a", source=None), a=dense_model())
    with Running(site) as plant:
        plant.until("a", ready)
        assert "from 1 to 100" in plant.reply(enter("7", "purity", 500)).error
        assert "Give its number" in plant.reply(enter("", "purity", 50)).error
        plant.do(enter("7", "purity", 70), shift="B")
        assert "changed" in plant.reply(m.Accept("a", "7", Action("flux", 9, "kg"))).error
        (accepted,) = plant.do(m.Accept("a", "7", FLUX)).samples
        assert "changed" in plant.reply(m.Accept("a", "7", FLUX)).error
        plant.do(m.Retract("a", accepted))
        plant.until("a", advises("flux"))
        plant.do(m.Override("a", "7", "slag is thick"))
        plant.do(m.Accept("a", "7", FLUX))
        plant.do(m.Acknowledge("a", "high"))
        plant.engine.restart()
        snapshot = plant.until("a", advises("wait"))
        assert snapshot.scene.heat.value("purity") == 70
        assert [alarm.state for alarm in snapshot.alarms] == ["acknowledged"]
    with Store.open(None, site.home) as store:
        actions = store.journal.records("a", ACTION)
        assert [record.body["deed"] for record in actions] == [
            "enter",
            "accept",
            "retract",
            "override",
            "accept",
        ]
        assert (actions[0].who, actions[0].shift) == (getpass.getuser(), "B")
        assert store.journal.records("a", ALARM)[-1].who == getpass.getuser()


def test_a_lost_link_stops_the_advice_and_the_export_replays_to_what_was_said(tmp_path):
    site = site_with(tmp_path, live_station("a") + live_station("b", source="nonsense"), a=dense_model())
    with Running(site) as plant:
        first = plant.until("a").scene.heat.id
        assert "no source kind 'nonsense'" in plant.until("b", lambda s: s.problems).problems[0]
        (site.home / "down").touch()
        snapshot = plant.until("a", lambda snapshot: snapshot.stale)
        assert snapshot.problems == ("The cable is out. Plug it in.",)
        assert not snapshot.scene.advice.predictions
        (site.home / "down").unlink()
        plant.until("a")
        plant.engine.restart()
        plant.until(
            "a",
            lambda snapshot: snapshot.scene.advice.action and int(snapshot.scene.heat.id) > int(first) + 4,
        )
    with Store.open(None, site.home) as store:
        write_stretches(store.journal.stretches("a"), tmp_path / "export.csv")
        said = store.journal.records("a", ADVICE)
    history = read_history(tmp_path / "export.csv", dense_unit.UNIT.signals)
    again = dict(
        answers(Station(dense_unit.UNIT, dense_model()), history, [Question(r.time, r.heat) for r in said])
    )
    assert len({record.body["predictions"][0]["high"] for record in said if record.body["predictions"]}) > 1
    for position, record in enumerate(said):
        assert again[position].as_json().items() <= record.body.items()


def test_after_kill_9_the_journal_has_every_confirmed_action_and_no_hole(tmp_path):
    site, chance = site_with(tmp_path, live_station("a"), a=dense_model()), random.Random(0)
    for life in range(3):
        with Running(site) as plant:
            started = plant.until("a", ready).scene.now
            time.sleep(chance.uniform(0.2, 1.2))
            confirmed = plant.do(enter("x", "flux", life + 1)).samples[0]
            time.sleep(chance.uniform(0, 0.2) * life)
            os.kill(plant.engine.pid, KILL)
        with Store.open(None, site.home) as store:
            history = store.journal.history("a", started)
        assert (confirmed.time, life + 1) in [
            (sample.time, sample.value) for sample in history.rows.samples()
        ]
        assert np.diff(history.tags["tag.T0"].time) == pytest.approx(0.05, abs=1e-5)


def test_a_new_model_takes_over_between_heats_and_a_shadow_is_only_journalled(tmp_path):
    old, new = dense_model("baseline"), dense_model()
    site = site_with(tmp_path, live_station("a", source=None), a=old)
    with Running(site) as plant, Store.open(None, site.home) as store:
        plant.until("a", ready)
        store.models.shadow("a", new, "one")

        def shadowed():
            plant.do(enter("1", "purity", 50))
            return [record for record in store.journal.records("a", ADVICE) if record.body["shadow"]]

        assert eventually(shadowed)[0].body["model"] == new.id
        assert plant.until("a").model.id == old.id
        store.models.approve("a", new, "one")
        plant.do(enter("2", "purity", 50))
        plant.until("a", lambda snapshot: (snapshot.scene.heat.id, snapshot.model.id) == ("2", new.id))
        plant.do(m.Watch("a", "1"))
        for _ in range(2):
            assert plant.until("a", lambda snapshot: snapshot.scene.heat.id == "1").model.id == old.id
            plant.engine.restart()
            plant.do(m.Watch("a", "1"))


def test_a_viewer_sees_the_same_acts_and_takes_over_when_the_runner_dies(tmp_path, database):
    site = site_with(tmp_path, live_station("a", source=None), database, a=dense_model())
    with Running(site) as runner:
        runner.until("a", ready)
        with Running(site) as viewer:
            assert viewer.until("a", ready).viewer
            viewer.do(enter("7", "purity", 70))
            assert runner.until("a").scene.advice == viewer.until("a", lambda s: s.alarms).scene.advice
            viewer.do(m.Acknowledge("a", "high"))
            runner.until("a", lambda snapshot: snapshot.alarms[0].state == "acknowledged")
            runner.do(m.Accept("a", "7", FLUX))
            viewer.until("a", advises("wait"))
            os.kill(runner.engine.pid, KILL)
            snapshot = viewer.until("a", lambda snapshot: ready(snapshot) and not snapshot.viewer)
            assert advises("wait")(snapshot)
            assert len(snapshot.scene.heat.log) == 2


def test_while_the_database_is_away_the_runner_advises_and_the_viewer_is_stale(tmp_path, postgres):
    site = site_with(tmp_path, live_station("a", source=None), postgres.new_database(), a=dense_model())
    with Running(site) as runner:
        runner.until("a", ready)
        runner.do(enter("7", "purity", 50))
        with Running(site) as viewer:
            viewer.until("a")
            postgres.stop()
            try:
                assert viewer.until("a", lambda snapshot: snapshot.stale).scene.advice.action is None
                assert "database" in viewer.reply(enter("7", "purity", 51)).error
                runner.do(enter("7", "flux", 5))
                assert (
                    "database" in runner.until("a", lambda s: s.problems and advises("wait")(s)).problems[0]
                )
            finally:
                postgres.start()
            snapshot = viewer.until("a", advises("wait"))
            assert snapshot.viewer
            assert len(snapshot.scene.heat.log) == 2


def test_two_doses_typed_with_one_time_add_up_and_a_blocked_journal_is_not_the_plugins_fault(tmp_path):
    site = site_with(tmp_path, live_station("a", source=None), a=dense_model())
    with Running(site, hang_s=4) as plant, closing(sqlite3.connect(site.home / "journal.sqlite")) as blocker:
        minute = plant.until("a", ready).scene.now // 60 * 60
        plant.do(m.Enter("a", "7", (m.Entry("flux", 5, minute),)))
        blocker.execute("BEGIN IMMEDIATE")
        plant.engine.send(m.Enter("a", "7", (m.Entry("flux", 7, minute),)))
        time.sleep(5.5)
        blocker.rollback()
        snapshot = plant.until("a", lambda snapshot: len(snapshot.scene.heat.log) == 2)
        assert (snapshot.failure, snapshot.scene.heat.total("flux")) == (None, 12)


def test_only_the_runner_writes_advice_back_and_none_while_the_link_is_down(tmp_path):
    site = site_with(tmp_path, live_station("a"), a=dense_model())
    with Running(site) as runner:
        runner.until("a")
        with Running(site) as viewer:
            assert viewer.until("a").viewer
            (written,) = site.home.glob("published by *")
            assert written.name.endswith(str(runner.engine.pid))
            eventually(lambda: written.read_text() == "FLUX 5 kg")
            (site.home / "down").touch()
            eventually(lambda: written.read_text() == "None")
