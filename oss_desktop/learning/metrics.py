"""Errors, and how sure we can be of them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

BLOCKS = 20


class Estimate(NamedTuple):
    """A mean with its 95% confidence interval."""

    value: float
    low: float
    high: float


def mean_with_interval(values: ArrayLike) -> Estimate:
    """For values in time order. Neighbouring heats are alike, so it is means of blocks that are compared."""
    finite = np.asarray(values, float)
    finite = finite[np.isfinite(finite)]
    if len(finite) < 2:
        return Estimate(float(finite[0]) if len(finite) else math.nan, math.nan, math.nan)
    means = np.array([block.mean() for block in np.array_split(finite, min(BLOCKS, len(finite)))])
    half = float(stdtrit(len(means) - 1, 0.975) * means.std(ddof=1) / math.sqrt(len(means)))
    mean = float(finite.mean())
    return Estimate(mean, mean - half, mean + half)


def mae(predicted: ArrayLike, measured: ArrayLike) -> float:
    return float(np.mean(np.abs(np.subtract(predicted, measured))))


def r2(predicted: ArrayLike, measured: ArrayLike) -> float:
    """1 - SSE/SST; NaN if the measured values do not vary."""
    variance = float(np.var(np.asarray(measured, float)))
    return 1 - float(np.mean(np.subtract(predicted, measured) ** 2)) / variance if variance else math.nan
