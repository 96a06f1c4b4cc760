"""What every method trains, and what goes on adapting while a station runs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from oss_desktop.learning.intervals import Calibrator
from oss_desktop.sdk import Floats
from oss_fecr.predictor import Predictor
from oss_fecr.readout import Readout


@dataclass(frozen=True, eq=False)
class Doubt:
    """What widens an interval, each as a share of the usual `variance` of the score's error.

    `per_pending` is for each tap whose result is still out, and `per_period` for each period between taps
    by which the prediction is early.
    """

    variance: float
    per_pending: float
    per_period: float = 0.0

    def spread(self, pending: ArrayLike, unfilled: ArrayLike, periods_early: ArrayLike = 0.0) -> Floats:
        waiting = self.per_pending * np.asarray(pending) + self.per_period * np.asarray(periods_early)
        return np.sqrt(1 + waiting + np.asarray(unfilled) / self.variance)


@dataclass(frozen=True, eq=False)
class Parameters:
    """What a model file holds. `seen` names the tags and recipe items of its training history."""

    predictor: Predictor
    doubt: Doubt
    calibrator: Calibrator
    seen: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Issued:
    """The prediction made as a tap opened. Its `row` is dropped once the result has been learned from."""

    tap: str
    start: float
    predicted: tuple[float, float, float]
    score: float
    spread: float
    row: Floats | None


@dataclass(frozen=True, eq=False)
class Learned:
    readout: Readout | None
    calibrator: Calibrator
    issued: tuple[Issued, ...] = ()
