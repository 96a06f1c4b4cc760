"""A fitted soft sensor: a ridge regression, and boosted trees on what it leaves."""

from dataclasses import dataclass

import numpy as np

from oss_desktop.learning.boosting import Trees
from oss_desktop.learning.intervals import Calibrator
from oss_desktop.learning.soft_sensor.inputs import EARLIER, LAST, Inputs
from oss_desktop.sdk import Floats

USUALLY_THERE = 0.95


@dataclass(frozen=True, eq=False)
class Regression:
    """Inputs are clipped to their range in training. With no `weights`, it repeats the last reading."""

    low: Floats
    high: Floats
    mean: Floats
    scale: Floats
    presence: Floats
    level: float
    weights: Floats | None = None
    trees: Trees | None = None

    def design(self, rows: Floats) -> Floats:
        """Standardised inputs, then a flag for each that is missing."""
        scaled = (np.clip(rows, self.low, self.high) - self.mean) / self.scale
        return np.hstack([np.nan_to_num(scaled), np.isnan(rows) - (1 - self.presence)])

    def predict(self, rows: Floats) -> Floats:
        if self.weights is None:
            fallback = np.where(np.isnan(rows[:, EARLIER]), self.level, rows[:, EARLIER])
            return np.where(np.isnan(rows[:, LAST]), fallback, rows[:, LAST])
        return self.level + self.design(rows) @ self.weights + (self.trees.predict(rows) if self.trees else 0)

    def strange(self, row: Floats) -> np.ndarray:
        """Which inputs are missing though they seldom were, or are far outside training."""
        margin = self.high - self.low
        far = (row < self.low - margin) | (row > self.high + margin)
        return far | (np.isnan(row) & (self.presence > USUALLY_THERE))


@dataclass(frozen=True, eq=False)
class Sensor:
    """`blind_spread` is how much larger the errors are before a heat's first reading."""

    inputs: Inputs
    regression: Regression
    calibrator: Calibrator
    blind_spread: float

    def spread(self, row: Floats) -> float:
        doubt = 1 + 0.5 * min(int(self.regression.strange(row).sum()), 4)
        return doubt * (self.blind_spread if np.isnan(row[LAST]) else 1.0)
