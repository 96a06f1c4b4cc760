"""Arithmetic along the last axis of arrays in which NaN is a missing value."""

import numpy as np

from oss_desktop.sdk import Floats


def held(values: Floats) -> tuple[Floats, np.ndarray]:
    """The latest value at each step, and how many steps old it is."""
    value, age = values.flatten(), np.zeros(values.size, np.int32)
    missing = np.flatnonzero(np.isnan(value))  # few as a rule, so only these are worked on
    if len(missing):
        inner = missing % values.shape[-1] > 0
        follows = inner & np.append(False, missing[1:] == missing[:-1] + 1)
        latest = np.maximum.accumulate(np.where(follows, 0, missing - inner))
        value[missing], age[missing] = value[latest], missing - latest
    return value.reshape(values.shape), age.reshape(values.shape)


def recent(latest: Floats, age: np.ndarray, oldest: int) -> Floats:
    """The values of `held` that are at most that many steps old."""
    return latest if age.max() <= oldest else np.where(age <= oldest, latest, np.nan)


def around(values: Floats, origins: np.ndarray, offsets: np.ndarray) -> Floats:
    """The values at the offsets from each origin, with NaN beyond either end."""
    index = origins[:, None] + offsets
    found = values.take(index, axis=-1, mode="clip")
    if index.size and (index.min() < 0 or index.max() >= values.shape[-1]):
        found[..., (index < 0) | (index >= values.shape[-1])] = np.nan
    return found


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
