"""Schedules as they stood at many moments, not as they turned out."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from oss_bfgas.settings import MEMORY_S
from oss_desktop.sdk import Floats, Tags


@dataclass(frozen=True, eq=False)
class Issues:
    """Every point of one schedule, in the order of issue. A bad one has no value."""

    time: Floats
    value: Floats
    known_at: Floats

    @classmethod
    def of(cls, tags: Tags, name: str) -> Issues:
        series = tags.raw(name)
        order = np.lexsort((series.time, series.known_at))
        return cls(series.time[order], series.value[order], series.known_at[order])

    def planned(self, known_at: Floats, wanted: Floats) -> Floats:
        """The planned value at each row of `wanted` times, from the issues up to that row's `known_at`.

        An issue replaces the earlier ones from its first point on, and a point holds until the next.
        """
        oldest, newest = self.known_at.searchsorted((known_at - MEMORY_S, known_at), "right")
        reissued = np.flatnonzero(oldest[1:] + newest[1:] != oldest[:-1] + newest[:-1]) + 1
        planned = np.empty(wanted.shape)
        for start, stop in pairwise([0, *reissued.tolist(), len(known_at)]):
            known = slice(oldest[start], newest[start])
            time, value = _standing(self.time[known], self.value[known])
            # The point in force is the last one issued among those that are not after the wanted time.
            in_force = np.minimum.accumulate(time[::-1])[::-1].searchsorted(wanted[start:stop], "right")
            planned[start:stop] = np.concatenate(([np.nan], value))[in_force]
        return planned


def _standing(time: Floats, value: Floats) -> tuple[Floats, Floats]:
    """A bad value retracts the last point of its time, so that undoing an edit brings the old plan back."""
    kept = ~np.isnan(value)
    for bad in np.flatnonzero(~kept):
        kept[np.flatnonzero(kept[:bad] & (time[:bad] == time[bad]))[-1:]] = False
    return time[kept], value[kept]
