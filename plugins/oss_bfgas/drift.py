"""Follows a drifting furnace: a ridge regression on the default forecaster's own recent errors."""

from dataclasses import dataclass

import numpy as np

from oss_bfgas import gaps
from oss_desktop.sdk import Floats

PENALTY = 1000.0
KEPT = 0.5 ** (1 / 480)  # at a forecast every half hour, half is forgotten in ten days
SMALL_ERROR = 0.6
LARGEST_CORRECTION = 3.0


@dataclass(frozen=True, eq=False)
class Drift:
    """Errors and corrections are in units of the quantity's usual change."""

    gram: np.ndarray
    moments: np.ndarray

    @classmethod
    def none(cls, inputs: int, horizons: int) -> "Drift":
        return cls(np.zeros((inputs, inputs), np.float32), np.zeros((inputs, horizons), np.float32))

    def correction(self, inputs: np.ndarray) -> Floats:
        blend = np.linalg.solve(self.gram + PENALTY * np.eye(len(inputs)), inputs)
        return (blend @ self.moments).clip(-LARGEST_CORRECTION, LARGEST_CORRECTION)

    def after(self, inputs: np.ndarray, errors: Floats) -> "Drift":
        """Weighted so that an upset counts for no more than an ordinary forecast."""
        if np.isnan(errors).mean() > 0.5:
            return self
        weighted = inputs / max(float(gaps.mean(np.abs(errors))), SMALL_ERROR)
        moments = KEPT * self.moments + np.outer(weighted, gaps.or_else(errors).astype(np.float32))
        return Drift(KEPT * self.gram + np.outer(weighted, inputs), moments)
