"""Plantwide numbers, which go from notifications to arrays."""

import math
from itertools import chain

import numpy as np

from oss_desktop.sdk import Quality, Series
from oss_desktop.sources.cleaning.bindings import Binding
from oss_desktop.sources.cleaning.changes import Change, Origin

CONFIRMED_AFTER_S = 1.0  # a heartbeat this much later shows that no change of that moment is on its way
RECORDED_HOLD_S = 60.0
LONGEST_FILL_S = 48 * 3600.0


class Dense:
    """One signal. A server sends only changes, so a constant value is repeated while the link works.

    `time` is that of the last change, and `said` that of the last sample.
    """

    __slots__ = ("_held", "_overtaken", "binding", "pending", "said", "time")

    def __init__(self, binding: Binding, journalled_until: float) -> None:
        self.binding = binding
        self.time = self.said = journalled_until
        self.pending: list[tuple[float, float, int]] = []
        self._held: tuple[float, int] | None = None
        self._overtaken = False  # a sample of the old value has a later time than the new one

    def add(self, change: Change) -> None:
        time, _, value, quality, origin = change
        if type(value) is not float or self.binding.converts:
            sample = self.binding.sample(time, "", change)
            value, quality = sample.value, sample.quality
        if origin is Origin.RECORDED:
            self.fill(time)
        self._held = None if quality == Quality.BAD else (value, quality)
        if time > self.said:
            self.said = time
        elif quality == Quality.BAD:  # it must not retract a good value
            time = self.said = self.said + 0.001
        elif origin is not Origin.LIVE and time <= self.time:
            return
        else:
            self._overtaken = time < self.said
        self.time = max(self.time, change.time)
        self.pending.append((time, value, quality))

    def fill(self, until: float) -> None:
        """Say the standing value through an outage in which it is known not to have changed."""
        self.said = max(self.said, until - LONGEST_FILL_S) if self._held else self.said
        while self._held and self.said + RECORDED_HOLD_S < until:
            self.said += RECORDED_HOLD_S
            self.pending.append((self.said, *self._held))

    def let_go(self) -> None:
        self._held = None

    def hold(self, heard: float, hold_s: float) -> None:
        confirmed = float(math.floor(heard - CONFIRMED_AFTER_S))
        if self._held and confirmed - self.said >= (0.001 if self._overtaken else hold_s):
            self.said, self._overtaken = confirmed, False
            self.pending.append((confirmed, *self._held))


def take_series(tags: list[Dense], now: float) -> dict[str, Series]:
    """What is pending, as slices of one block."""
    tags = [tag for tag in tags if tag.pending]
    numbers = chain.from_iterable(chain.from_iterable(tag.pending for tag in tags))
    time, value, qualities = np.fromiter(numbers, float).reshape(-1, 3).T.copy()
    quality = qualities.astype(np.uint8)
    known_at = np.full(len(time), now)
    series, first = {}, 0
    for tag in tags:
        span = slice(first, first + len(tag.pending))
        series[tag.binding.name] = Series(time[span], value[span], known_at[span], quality[span])
        first, tag.pending = span.stop, []
    return series
