"""A tap's results as one small array, and the taps that were known to come before another."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean
from weakref import WeakKeyDictionary

import numpy as np

from oss_desktop.sdk import HOUR_S, Floats, Heat
from oss_fecr.signals import SILICON, TAP_START

LOOK_BACK_S = 60 * HOUR_S  # within a station's memory, even for a tap that has been open for 12 hours
MOST_EARLIER_TAPS = 24
CLOSING_PERIODS = 0.1


@dataclass(frozen=True, eq=False)
class Tap:
    """`results` has a column for each signal, and rows for the mean, the value that the tap closed on,
    the time of the last sample and the number of samples."""

    id: str
    start: float
    silicon: float | None
    results: Floats


def start_of(heat: Heat) -> float:
    starts = heat.all(TAP_START)
    return starts[0].time if starts else heat.opened


def announced(heat: Heat) -> float:
    """When it became known that the tap had opened."""
    return (heat.all(TAP_START) or heat.log)[0].known_at


def silicon_of(heat: Heat) -> float | None:
    samples = heat.all(SILICON)
    return fmean(sample.value for sample in samples) if samples else None


def earlier(taps: Iterable[Tap], start: float) -> list[Tap]:
    """The taps that bear on one that opens at `start`, newest first."""
    before = (tap for tap in taps if start - LOOK_BACK_S < tap.start < start)
    return sorted(before, key=attrgetter("start", "id"), reverse=True)[:MOST_EARLIER_TAPS]


class TapReader:
    """Reads the given signals out of heats. A heat never changes, so each is read once."""

    def __init__(self, signals: Sequence[str], period_s: float) -> None:
        self._signals = signals
        self._closing_s = CLOSING_PERIODS * period_s
        self._read: WeakKeyDictionary[Heat, Tap] = WeakKeyDictionary()

    def read(self, heat: Heat) -> Tap:
        if heat not in self._read:
            results = np.array([self._summary(heat, signal) for signal in self._signals]).reshape(-1, 4).T
            self._read[heat] = Tap(heat.id, start_of(heat), silicon_of(heat), results)
        return self._read[heat]

    def as_of(self, heat: Heat, time: float) -> Tap:
        return self.read(heat if heat.log[-1].known_at <= time else heat.as_of(time))

    def at_opening(self, heat: Heat) -> Tap:
        return self.as_of(heat, announced(heat))

    def earlier_as_of(self, heats: Sequence[Heat], starts: Sequence[float], time: float) -> list[Tap]:
        """`earlier` as a station would have found it at that time, for heats in the order of `starts`."""
        recent = heats[bisect_left(starts, time - LOOK_BACK_S) : bisect_left(starts, time)]
        return earlier((self.as_of(heat, time) for heat in recent), time)

    def _summary(self, heat: Heat, signal: str) -> tuple[float, float, float, int]:
        samples = heat.all(signal)
        if not samples:
            return math.nan, math.nan, math.nan, 0
        last = samples[-1]
        if len(samples) == 1:
            return last.value, last.value, last.time, 1
        values = [sample.value for sample in samples]
        weights = [math.exp((sample.time - last.time) / self._closing_s) for sample in samples]
        return fmean(values), fmean(values, weights), last.time, len(samples)
