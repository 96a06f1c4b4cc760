"""Schedules as they stood at many moments, not as they turned out."""

import numpy as np

from oss_bfgas.settings import MEMORY_S
from oss_desktop.sdk import Floats, Tags


def as_issued(tags: Tags, name: str, known_at: Floats, wanted: Floats) -> Floats:
    """The planned value at each row of `wanted` times, from the issues up to that row's `known_at`.

    An issue replaces the earlier ones from its first point on, and a point holds until the next.
    """
    series = tags.raw(name)
    series = series.take(~np.isnan(series.value))
    series = series.take(np.lexsort((series.time, series.known_at)))
    planned = np.full(wanted.shape, np.nan)
    counts = series.known_at.searchsorted(known_at, "right")
    oldest = series.known_at.searchsorted(known_at - MEMORY_S, "right")
    edges = [0, *(np.flatnonzero(np.diff(counts) | np.diff(oldest)) + 1), len(counts)]
    for start, stop in zip(edges, edges[1:], strict=False):
        if stop > start and counts[start] > oldest[start]:
            known = slice(oldest[start], counts[start])
            # The point in force is the last one issued among those that are not after the wanted time.
            earliest_from = np.minimum.accumulate(series.time[known][::-1])[::-1]
            point = earliest_from.searchsorted(wanted[start:stop], "right") - 1
            planned[start:stop] = np.where(point >= 0, series.value[known][point], np.nan)
    return planned
