import math
import threading

import dense_unit
from plants import dense_history, dense_model, eventually, live_station, site_with

from oss_desktop.engine import past, running
from oss_desktop.engine.feed import Place
from oss_desktop.engine.live import Live
from oss_desktop.engine.minutes import Minutes
from oss_desktop.engine.plant import read_plant
from oss_desktop.engine.plugins import Plugins
from oss_desktop.engine.service import Service
from oss_desktop.sdk import History, Station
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
