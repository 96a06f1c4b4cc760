"""A tap's results as one small array, and the taps that were known to come before another."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress, groupby, pairwise
from operator import attrgetter
from statistics import fmean
from weakref import WeakKeyDictionary

import numpy as np

from oss_desktop.sdk import HOUR_S, Floats, Heat
from oss_fecr.signals import SILICON, TAP_START

LOOK_BACK_S = 60 * HOUR_S  # within a station's memory, even for a tap that has been open for 12 hours
MOST_EARLIER_TAPS = 24
CLOSING_PERIODS = 0.1
NO_RESULT = (math.nan, math.nan, math.nan, 0)
UNLIKELY = 0.003  # equal results in a row that are rarer than this come from a stuck laboratory link
# The honest repeats of a laboratory that rounds to each step, in %. At half a percent, Si may stay for days.
REPEATS_BY_STEP = {0.5: MOST_EARLIER_TAPS, 0.2: 4, 0.1: 2, 0.01: 1}


@dataclass(frozen=True, eq=False)
class Tap:
    """`results` has a column for each signal, and rows for the mean, the value that the tap closed on,
    the time of the last sample and the number of samples. A `repeated` Si has been taken out."""

    id: str
    start: float
    silicon: float | None
    results: Floats
    repeated: bool = False


def start_of(heat: Heat) -> float:
    starts = heat.all(TAP_START)
    return starts[0].time if starts else heat.opened


def announced(heat: Heat) -> float:
    """When it became known that the tap had opened."""
    return (heat.all(TAP_START) or heat.log)[0].known_at


def silicon_of(heat: Heat) -> float | None:
    samples = heat.all(SILICON)
    return fmean(sample.value for sample in samples) if samples else None


def repeats(results: Sequence[float], by_chance: int) -> list[bool]:
    """Which results are copies of the one before, in runs longer than chance explains."""
    runs = [len(list(run)) for _, run in groupby(results)]
    if len(runs) == len(results):
        return [False] * len(results)
    honest = max(by_chance, _repeats_by_rounding(results))
    return [place > 0 and length - 1 > honest for length in runs for place in range(length)]


def repeats_by_chance(results: Sequence[float]) -> int:
    """How often in a row this laboratory may honestly give the same Si again. A long run counts once."""
    runs = [len(list(run)) for _, run in groupby(results)]
    share = (sum(length > 1 for length in runs) + 0.5) / (len(runs) + 1)
    return max(int(math.log(UNLIKELY) / math.log(share)), _repeats_by_rounding(results))


def _repeats_by_rounding(results: Sequence[float]) -> int:
    """The laboratory may round more coarsely than it did in training. One value alone does not show how."""
    values = {round(result * 10_000) for result in results}
    step = math.gcd(*values) / 10_000 if len(values) > 1 else 0.0
    return next((honest for least, honest in REPEATS_BY_STEP.items() if step >= least), 0)


class TapReader:
    """Reads the given signals out of heats. A heat never changes, so each is read once."""

    def __init__(self, signals: Sequence[str], period_s: float, by_chance: int) -> None:
        self._by_chance = by_chance
        self._signals = signals
        self._closing_s = CLOSING_PERIODS * period_s
        self._read: WeakKeyDictionary[Heat, Tap] = WeakKeyDictionary()

    def read(self, heat: Heat) -> Tap:
        if (tap := self._read.get(heat)) is None:
            results = np.array([self._summary(heat, signal) for signal in self._signals]).reshape(-1, 4).T
            tap = self._read[heat] = Tap(heat.id, start_of(heat), silicon_of(heat), results)
        return tap

    def as_of(self, heat: Heat, time: float) -> Tap:
        return self.read(heat if heat.log[-1].known_at <= time else heat.as_of(time))

    def at_opening(self, heat: Heat) -> Tap:
        return self.as_of(heat, announced(heat))

    def earlier(self, taps: Iterable[Tap], start: float) -> list[Tap]:
        """The taps that bear on one that opens at `start`, newest first."""
        before = (tap for tap in taps if start - LOOK_BACK_S < tap.start < start)
        found = sorted(before, key=attrgetter("start", "id"))[-MOST_EARLIER_TAPS:]
        results = {tap: tap.silicon for tap in found if tap.silicon is not None}
        copies = compress(pairwise(results), repeats(list(results.values()), self._by_chance)[1:])
        cleaned = {copy: _without_copies(copy, original) for original, copy in copies}
        return [cleaned.get(tap, tap) for tap in reversed(found)]

    def silicon_if_stuck(self, earlier: Sequence[Tap]) -> float | None:
        """The Si that would be a stuck link's copy, if it came for the tap after those."""
        results: list[float] = []
        for tap in reversed(earlier):
            results += results[-1:] * tap.repeated if tap.silicon is None else [tap.silicon]
        return results[-1] if results and repeats([*results, results[-1]], self._by_chance)[-1] else None

    def earlier_as_of(self, heats: Sequence[Heat], starts: Sequence[float], time: float) -> list[Tap]:
        """`earlier` as a station would have found it at that time, for heats in the order of `starts`."""
        recent = heats[bisect_left(starts, time - LOOK_BACK_S) : bisect_left(starts, time)]
        return self.earlier((self.as_of(heat, time) for heat in recent), time)

    def _summary(self, heat: Heat, signal: str) -> tuple[float, float, float, int]:
        samples = heat.all(signal)
        if not samples:
            return NO_RESULT
        last = samples[-1]
        if len(samples) == 1:
            return last.value, last.value, last.time, 1
        values = [sample.value for sample in samples]
        weights = [math.exp((sample.time - last.time) / self._closing_s) for sample in samples]
        return fmean(values), fmean(values, weights), last.time, len(samples)


def _without_copies(tap: Tap, original: Tap) -> Tap:
    """The tap as if its Si, and whatever else it has in common with the original, had not come."""
    results = np.where(tap.results[0] == original.results[0], np.array(NO_RESULT)[:, None], tap.results)
    return replace(tap, silicon=None, results=results, repeated=True)
