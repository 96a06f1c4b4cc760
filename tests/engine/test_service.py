import math
import threading
from contextlib import closing, contextmanager

import dense_unit
import pytest
from plants import dense_history, dense_model, eventually, live_station, site_with

from oss_desktop.engine import live, past, running
from oss_desktop.engine.advising import Advising, Attention
from oss_desktop.engine.alarms import LINK_LOST
from oss_desktop.engine.feed import Place
from oss_desktop.engine.live import Live
from oss_desktop.engine.messages import Mode, Snapshot
from oss_desktop.engine.minutes import Minutes
from oss_desktop.engine.plant import read_plant
from oss_desktop.engine.plugins import Plugins
from oss_desktop.engine.service import Service
from oss_desktop.sdk import Advice, Display, Health, Heat, History, Scene, Station
from oss_desktop.sources.kinds import Connecting
from oss_desktop.store import blocks
from oss_desktop.store.database import Store
from oss_desktop.store.keeper import Keeper
from oss_desktop.store.records import SAMPLES, Record
from oss_desktop.testing.damage import moved
from oss_desktop.training.replay import Question, answers


def test_on_a_long_journal_advice_comes_at_once_says_what_it_lacks_and_then_equals_a_replay(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(running, "TURN_S", 0)  # one piece a turn
    laps = [moved(dense_history(4, seed), 3 * seed) for seed in range(30)]
    history, unit, model = History.join(laps), dense_unit.UNIT, dense_model()
    site = site_with(tmp_path, live_station("a", source=None), a=model)
    plant, keeper = read_plant(site.plant_file), Keeper(None, site.home, ["a"], may_run=True)
    keeper.store.journal.append([Record("a", SAMPLES, lap.end, data=blocks.encode([lap])) for lap in laps])
    eventually(lambda: keeper.posts["a"].runs)
    place = Place("a", plant.station("a"), unit, plant, site, Plugins(), keeper, threading.Event())
    feed, heat = Live(place, keeper), history.rows.heat[-1]
    service, minutes, turns = Service(place, feed, with_models=True), Minutes("a"), 0

    def said():
        advice = {heat: service.current.station.advise(heat, history.end)}
        *_, record = minutes.of(service, [service.current.station.heat(heat)], advice, history.end)
        return advice[heat], record.body.get("learned_after", -math.inf)

    def replayed(after):
        return next(answers(Station(unit, model), history.between(after), [Question(history.end, heat)]))[1]

    while not service.ready:
        turns += 1
        service.update(History())
    (brief, after), notes = said(), service.problems
    while service.update(History()):
        pass
    feed.close()
    keeper.close()

    assert turns < len(laps) / 4
    assert "learned only from the last 3 days" in notes[0]
    assert brief == replayed(after) != replayed(-math.inf)
    assert (said(), service.problems) == ((replayed(-math.inf), -math.inf), [])


def test_a_checkpoint_serves_only_the_plugin_version_that_made_it(tmp_path, monkeypatch):
    monkeypatch.setattr(past, "SAVE_EVERY_S", 0)
    history = dense_history(2)
    with Store.open(None, tmp_path) as store:
        store.journal.append([Record("a", SAMPLES, history.end, data=blocks.encode([history]))])

        def folded(version):
            station, count = Station(dense_unit.UNIT, dense_model()), 0
            for piece in past.JournalPast(store.journal, "a", version, True).catch_up(station, history.end):
                station.update(piece)
                count += len(piece)
            return count

        assert [folded(version) for version in ("1.0", "1.0", "1.1")] == [len(history), 0, len(history)]


def test_a_long_fold_keeps_its_checkpoint_beside_the_later_ones_of_other_models(tmp_path, monkeypatch):
    monkeypatch.setattr(past, "SAVE_EVERY_S", 0)
    history, unit = dense_history(2), dense_unit.UNIT
    serving, folding, restarted = Station(unit, None), *(Station(unit, dense_model()) for _ in range(2))
    serving.update(history)
    folding.update(history.between(until=history.start))
    with Store.open(None, tmp_path) as store:
        store.journal.append([Record("a", SAMPLES, history.end, data=blocks.encode([history]))])
        for version in "123456":
            saver = past.JournalPast(store.journal, "a", version, True)
            saver.keep(serving)
        saver.keep(folding)
        saver.keep(serving)
        next(saver.catch_up(restarted, history.end))
        with store.engine.connect() as connection:
            assert connection.exec_driver_sql("SELECT count(*) FROM checkpoints").scalar() <= 6
    assert restarted.latest == history.start


@contextmanager
def live_feed(tmp_path, source):
    site = site_with(tmp_path, live_station("a", source=source))
    plant, keeper = read_plant(site.plant_file), Keeper(None, site.home, ["a"], may_run=True)
    eventually(lambda: keeper.posts["a"].runs)
    plugins = Plugins(source_kinds={"ticking": dense_unit.oss_source()})
    place = Place("a", plant.station("a"), dense_unit.UNIT, plant, site, plugins, keeper, threading.Event())
    with closing(keeper), closing(Live(place, keeper)) as feed:
        yield place, feed


def test_a_link_that_stays_down_says_so_again_for_whoever_reads_only_the_last_days(tmp_path, monkeypatch):
    monkeypatch.setattr(live, "LINK_SAID_EVERY_S", 0.01)
    monkeypatch.setattr(dense_unit.Ticking, "health", lambda _: Health(False, "The cable is out."))
    with live_feed(tmp_path, "ticking") as (_, feed):
        feed.take()
        station = Station(dense_unit.UNIT, None)
        station.update(eventually(feed.take))
    assert station.link_is_down


@pytest.mark.parametrize(
    ("health", "patience_s", "alarms"),
    [(Connecting(False), 60, []), (Connecting(False), 0, [LINK_LOST]), (Health(False), 60, [LINK_LOST])],
    ids=["connecting", "never comes up", "has failed"],
)
def test_the_first_connection_gets_time_before_its_alarm(tmp_path, monkeypatch, health, patience_s, alarms):
    monkeypatch.setattr(live, "FIRST_CONNECTION_S", patience_s)
    monkeypatch.setattr(dense_unit.Ticking, "health", lambda _: health)
    blank = Snapshot("a", "a", "dense", Mode.LIVE, Scene(0, Heat(""), Advice(), Display()))
    with live_feed(tmp_path, "ticking") as (place, feed):
        advising = Advising(place, feed, None)
        eventually(lambda: advising.take(feed.take()) or advising.service.ready)
        eventually(lambda: advising.take(feed.take()) or advising.service.current.station.link_is_down)
        advising.tick(blank, Attention())
        feed.now += 10
        snapshot = advising.tick(blank, Attention())
    assert (snapshot.stale, [state.alarm for state in snapshot.alarms]) == (True, alarms)
