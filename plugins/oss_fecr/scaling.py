"""Standardises inputs, and keeps the wild ones from reaching a model."""

from dataclasses import dataclass

import numpy as np

from oss_desktop.sdk import Floats
from oss_fecr.features import OF_RESULTS, Layout
from oss_fecr.signals import RECIPE, SILICON

REACH = 4.0
SILICON_REACH = 6.0
FENCE_SPANS = 3.0  # how far past the middle 96% of the training values, in widths of that range


@dataclass(frozen=True, eq=False)
class Scaling:
    """A value outside `low` to `high` is a fault and counts as missing. The rest are held within `reach`
    deviations of the mean. The `logged` columns are taken as the log of the value plus `offset`."""

    centre: Floats
    scale: Floats
    low: Floats
    high: Floats
    reach: Floats
    logged: np.ndarray
    offset: float | None = None

    @classmethod
    def of(cls, layout: Layout, rows: Floats, offset: float | None = None) -> Scaling:
        """From training rows, in which every column must have a value."""
        silicon = np.array([signal == SILICON for signal, _ in layout.inputs])
        recipe = np.array([signal.startswith(RECIPE) for signal, _ in layout.inputs])
        logged = silicon & [offset is not None and kind in OF_RESULTS for _, kind in layout.inputs]
        values = _logs(rows, logged, offset)
        bottom, top = np.nanquantile(values, [0.02, 0.98], axis=0)
        # A recipe is mostly zeros, and an extreme Si result is the very thing to warn of.
        margin = np.where(silicon | recipe | (top == bottom), np.inf, FENCE_SPANS * (top - bottom))
        low, high = bottom - margin, top + margin
        values = np.where((low <= values) & (values <= high), values, np.nan)
        centre, scale = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        scale[scale <= 1e-9 * np.abs(centre)] = np.inf  # a constant teaches nothing, whatever it does later
        return cls(centre, scale, low, high, np.where(silicon, SILICON_REACH, REACH), logged, offset)

    def standard(self, rows: Floats) -> Floats:
        """The rows in deviations from the mean; NaN where a value is missing or wild."""
        values = _logs(rows, self.logged, self.offset)
        scores = ((values - self.centre) / self.scale).clip(-self.reach, self.reach)
        return np.where((self.low <= values) & (values <= self.high), scores, np.nan)

    def keeping(self, columns: list[int]) -> Scaling:
        arrays = (self.centre, self.scale, self.low, self.high, self.reach, self.logged)
        centre, scale, low, high, reach, logged = (array[columns] for array in arrays)
        return Scaling(centre, scale, low, high, reach, logged, self.offset)


def _logs(rows: Floats, logged: np.ndarray, offset: float | None) -> Floats:
    if offset is None:
        return rows
    values = rows.copy()
    values[:, logged] = np.log(rows[:, logged] + offset)
    return values
