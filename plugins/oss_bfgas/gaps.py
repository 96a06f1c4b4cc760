"""Arithmetic along the last axis of arrays in which NaN is a missing value."""

import numpy as np

from oss_desktop.sdk import Floats


def held(values: Floats) -> tuple[Floats, np.ndarray]:
    """The latest value at each step, and how many steps old it is."""
    steps = np.arange(values.shape[-1], dtype=np.int32)
    latest = np.maximum.accumulate(steps * ~np.isnan(values), axis=-1)
    if values.ndim == 1:
        return values[latest], steps - latest
    return values.take(latest + np.arange(len(values))[:, None] * len(steps)), steps - latest


def around(values: Floats, origins: np.ndarray, offsets: np.ndarray) -> Floats:
    """The values at the offsets from each origin, with NaN beyond either end."""
    index = origins[:, None] + offsets
    inside = (index >= 0) & (index < values.shape[-1])
    return np.where(inside, values.take(index, axis=-1, mode="clip"), np.nan)


def mean(values: Floats) -> Floats:
    present = ~np.isnan(values)
    count = present.sum(axis=-1)
    return np.where(present, values, 0).sum(axis=-1) / np.where(count, count, np.nan)


def median(values: Floats) -> Floats:
    ordered = np.sort(values, axis=-1).reshape(-1, values.shape[-1])
    count, rows = (~np.isnan(ordered)).sum(axis=-1), np.arange(len(ordered))
    return ((ordered[rows, (count - 1) // 2] + ordered[rows, count // 2]) / 2).reshape(values.shape[:-1])


def or_else(values: Floats, other: Floats | float = 0.0) -> Floats:
    return np.where(np.isnan(values), other, values)


def typical_size(values: Floats, share: float = 0.5) -> float:
    """A quantile of the magnitudes that are not zero; 1 if there are none."""
    sizes = np.abs(values[np.abs(values) > 0])
    return float(np.quantile(sizes, share)) if len(sizes) else 1.0
