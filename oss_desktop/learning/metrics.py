"""Errors, and how sure we can be of them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from oss_desktop.sdk import Floats

# Student's t at 97.5% for 1 to 19 degrees of freedom. SciPy would slow each command's start.
STUDENT_T = (
    12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228,
    2.201, 2.179, 2.160, 2.145, 2.131, 2.120, 2.110, 2.101, 2.093,
)  # fmt: skip
BLOCKS = len(STUDENT_T) + 1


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
    half = float(STUDENT_T[len(means) - 2] * means.std(ddof=1) / math.sqrt(len(means)))
    mean = float(finite.mean())
    return Estimate(mean, mean - half, mean + half)


def _errors(predicted: ArrayLike, measured: ArrayLike) -> Floats:
    return np.asarray(predicted, float) - np.asarray(measured, float)


def mae(predicted: ArrayLike, measured: ArrayLike) -> float:
    return float(np.mean(np.abs(_errors(predicted, measured))))


def r2(predicted: ArrayLike, measured: ArrayLike) -> float:
    """1 - SSE/SST; NaN if the measured values do not vary."""
    variance = float(np.var(np.asarray(measured, float)))
    return 1 - float(np.mean(_errors(predicted, measured) ** 2)) / variance if variance else math.nan
