"""Thins a long series to its least and greatest value in each pixel, so that no spike or gap is lost."""

import math
from typing import NamedTuple

import numpy as np

from oss_desktop.sdk import Floats

_COARSER = 16  # each prepared level is this much coarser than the one before
_FEW = 20_000  # thinning this many points takes less than a frame can notice


class Points(NamedTuple):
    """In time order. NaN is a gap."""

    time: Floats
    value: Floats

    def within(self, start: float, end: float) -> Points:
        """With one more point at each end, so that a line runs on past the edge."""
        part = slice(
            max(0, int(self.time.searchsorted(start)) - 1), int(self.time.searchsorted(end, "right")) + 1
        )
        return Points(self.time[part], self.value[part])

    def extremes(self) -> tuple[float, ...]:
        """The least and the greatest finite value, if there is one."""
        value = self.value
        if not math.isfinite(value.sum()):
            value = value[np.isfinite(value)]
        return (float(value.min()), float(value.max())) if len(value) else ()


def thinned(points: Points, step: float) -> Points:
    """Two points for each step of time. A gap ends a step early, so it keeps its true length."""
    time, value = points
    if len(time) < 3:
        return points
    first, last = math.floor(time[0] / step), math.floor(time[-1] / step)
    if len(time) <= min(2 * (last - first), _FEW):
        return points
    missing = np.isnan(value)
    begins = np.append(True, missing[1:] != missing[:-1])
    if last - first < len(time) // 4:
        begins[time.searchsorted(np.arange(first + 1, last + 1) * step).clip(max=len(time) - 1)] = True
    else:
        begins[1:] |= np.diff(np.floor(time / step)) > 0
    starts = np.flatnonzero(begins)
    if 2 * len(starts) >= len(time):
        return points
    ends = np.append(starts[1:], len(time)) - 1
    least, greatest = np.minimum.reduceat(value, starts), np.maximum.reduceat(value, starts)
    rising = value[starts] <= value[ends]
    return Points(
        np.column_stack((time[starts], time[ends])).ravel(),
        np.column_stack((np.where(rising, least, greatest), np.where(rising, greatest, least))).ravel(),
    )


class Envelope:
    """Steps are fixed in time, so a line does not shimmer as it scrolls, and the last answer serves again."""

    def __init__(self, time: Floats, value: Floats) -> None:
        self.points = Points(time, value)
        self._levels = {0: self.points}
        self._last = (0.0, 0.0, 0.0, self.points)

    def visible(self, start: float, end: float, pixels: float, beyond: float = 0.0) -> Points:
        """Thinned for a view of that many pixels, and running on for `beyond` seconds past each side."""
        span = end - start
        step = 2 ** (math.floor(4 * math.log2(span / max(pixels, 1))) / 4)
        start, end = start - beyond, end + beyond
        last_step, low, high, points = self._last
        if step != last_step or start < low or end > high:
            ahead = span / 4 if step == last_step else 2 * step  # only scrolling needs much
            low, high = start - ahead, end + ahead
            points = thinned(self._level(step / 2).within(low, high), step)
            self._last = step, low, high, points
        return points.within(start, end)

    def _level(self, step: float) -> Points:
        """The coarsest level that is no coarser than the step. Each is made when it is first needed."""
        time = self.points.time
        if len(time) <= _FEW or not 0 < (period := (time[-1] - time[0]) / len(time)) < step:
            return self.points
        level = int(math.log(step / period, _COARSER))
        if level not in self._levels:
            finer = self._levels[max(made for made in self._levels if made < level)]
            self._levels[level] = thinned(finer, period * _COARSER**level)
        return self._levels[level]
