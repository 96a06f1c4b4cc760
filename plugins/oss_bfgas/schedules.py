"""Schedules as they stood at many moments, not as they turned out."""

from itertools import pairwise

import numpy as np

from oss_bfgas.settings import MEMORY_S
from oss_desktop.sdk import Floats, Tags


def as_issued(tags: Tags, name: str, known_at: Floats, wanted: Floats) -> Floats:
    """The planned value at each row of `wanted` times, from the issues up to that row's `known_at`.

    An issue replaces the earlier ones from its first point on, and a point holds until the next.
    """
    series = tags.raw(name)

    series = series.take(np.lexsort((series.time, series.known_at)))
    planned = np.full(wanted.shape, np.nan)
    counts = series.known_at.searchsorted(known_at, "right")
    oldest = series.known_at.searchsorted(known_at - MEMORY_S, "right")
    edges = [0, *(np.flatnonzero(np.diff(counts) | np.diff(oldest)) + 1), len(counts)]
    for start, stop in pairwise(edges):
        if stop > start:
            known = slice(oldest[start], counts[start])
            time, value = _standing(series.time[known], series.value[known])
            # The point in force is the last one issued among those that are not after the wanted time.
            earliest_from = np.minimum.accumulate(time[::-1])[::-1]
            planned[start:stop] = np.append(np.nan, value)[
                earliest_from.searchsorted(wanted[start:stop], "right")
            ]
    return planned


def _standing(time: Floats, value: Floats) -> tuple[Floats, Floats]:
    """A bad value retracts the last point of its time, so that undoing an edit brings the old plan back."""
    kept = ~np.isnan(value)
    for bad in np.flatnonzero(~kept):
        kept[np.flatnonzero(kept[:bad] & (time[:bad] == time[bad]))[-1:]] = False
    return time[kept], value[kept]
