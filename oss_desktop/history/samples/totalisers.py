"""Turns a running total into doses."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oss_desktop.sdk import Floats


class Doses(NamedTuple):
    """Indices into the totals. A dose is `at` the reading that completed it."""

    at: NDArray[np.int64]
    amount: Floats
    resets: NDArray[np.int64]
    glitches: NDArray[np.int64]


def doses_of(total: Floats) -> Doses:
    """A fall to under half is a reset, and counting starts again from zero; a smaller fall is noise."""
    steps = np.diff(total)
    usual = np.median(steps[steps > 0]) if (steps > 0).any() else 0.0
    dropout = np.zeros(len(total), bool)  # one reading far down, and the next goes on from before
    resumed = total[2:] - total[:-2]
    dropout[1:-1] = (steps[:-1] < 0) & (resumed >= 0) & (steps[1:] > 5 * np.maximum(resumed, usual))
    kept = np.flatnonzero(~dropout)
    total = total[kept]
    resets = np.flatnonzero(total[1:] < total[:-1] / 2) + 1
    highest = np.concatenate([np.maximum.accumulate(run) for run in np.split(total, resets)])
    rise = np.diff(highest, prepend=highest[:1])
    rise[resets] = highest[resets]
    rising = rise > 0
    last = rising.copy()
    if rising.sum() < 0.8 * (len(total) - 1 - len(resets)):  # polled: a run of rises is one dose
        last[:-1] &= ~rising[1:] | np.isin(np.arange(1, len(total)), resets)
    amount: Floats = np.round(np.diff(np.cumsum(rise)[last], prepend=0), 9).astype(float)
    return Doses(kept[last], amount, kept[resets], np.union1d(np.flatnonzero(dropout), kept[total < highest]))


def looks_like_total(values: Floats) -> bool:
    steps = np.diff(values)
    rises, falls = (steps > 0).sum(), (steps < 0).sum()
    return bool(rises >= 10 and falls <= rises / 4 and (values[1:] < values[:-1] / 2).sum() == falls)
