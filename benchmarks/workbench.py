"""Opening a heat and seeking among 100,000 heats, against the same among 1,000. The heats are synthetic."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from benchmarks.measure import Result, cpu_seconds
from oss_desktop import sdk
from oss_desktop.engine.past import RecordedPast
from oss_desktop.reports.compose import explanation
from oss_desktop.reports.findings import Selection, ordered
from oss_desktop.reports.study import Study, Subject

FEW, MANY = 1_000, 100_000
TRIES = 60


class _Tracker:
    """It costs next to nothing, so that the workbench's own cost is what shows."""

    learned = None

    def learn(self, known: sdk.Known, changed: Sequence[sdk.Heat]) -> None:
        pass

    def advise(self, known: sdk.Known, heat: sdk.Heat, trying: sdk.Action | None) -> sdk.Advice:
        return sdk.Advice((sdk.Prediction("reading", 0.0, -1.6, 1.6, ""),))

    def display(self, known: sdk.Known, heat: sdk.Heat, advice: sdk.Advice) -> sdk.Display:
        return sdk.Display()


def _outcome(review: sdk.Review) -> sdk.Outcome:
    miss = abs(review.heat.log[-1].value)
    return sdk.Outcome("Off" if miss > 1 else "On", miss <= 1, miss)


UNIT = sdk.Unit(
    "plain",
    "Plain",
    sdk.API_VERSION,
    sdk.Signals(sdk.Signal("reading", "Reading", sdk.Kind.READING)),
    (sdk.Method("default", "Zero", lambda job: sdk.Fit(None)),),
    lambda settings, model: _Tracker(),
    lambda review: [sdk.Check(review.start, "reading", review.heat.log[-1].value)],
    _outcome,
    (sdk.Trend("reading", "Reading", "", ("reading",)),),
)
MODEL = sdk.Model("plain", "default", None)


def _history(heats: int) -> sdk.History:
    times = 1e9 + 1200.0 * np.arange(2 * heats)
    values = np.random.default_rng(0).normal(size=2 * heats)
    return sdk.History(sdk.Rows.of(times, np.arange(heats).repeat(2).astype(str), "reading", values))


def _seek(past: RecordedPast, until: float) -> None:
    """What the engine does for a replay's seek."""
    station = sdk.Station(UNIT, MODEL)
    for piece in past.catch_up(station, until):
        station.update(piece)


def _each_ms(work: Callable[[int], object], heats: int) -> float:
    places = np.random.default_rng(1).integers(heats, size=TRIES).tolist()
    return 1000 * cpu_seconds(lambda: [work(place) for place in places], repeat=3) / TRIES


def _measure(heats: int) -> tuple[float, float, float, float]:
    history, began = _history(heats), time.process_time()
    study, past = Study(Subject(UNIT, history, "synthetic"), MODEL), RecordedPast(history)
    _seek(past, math.inf)
    return (
        time.process_time() - began,
        _each_ms(lambda place: explanation(study, study.findings[place]), heats),
        _each_ms(lambda place: _seek(past, study.findings[place].start), heats),
        1000 * cpu_seconds(partial(_search, study), repeat=3),
    )


def _search(study: Study) -> None:
    ordered(study.selected(Selection("off")), "worst")


def run() -> Iterator[Result]:
    few, many = _measure(FEW), _measure(MANY)
    yield Result("Indexing 100,000 heats, for the browser and for replay", many[0], "s")
    for index, name in ((1, "Opening a heat"), (2, "Seeking")):
        goal = "at most twice as long"
        yield Result(f"{name} among 100,000", many[index], "ms", few[index], "among 1,000", goal)
    yield Result("Searching and sorting 100,000 heats", many[3], "ms")
