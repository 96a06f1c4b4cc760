"""90% intervals that are calibrated on later data than the fit, and stay so while running."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from oss_desktop.sdk import Floats

COVERAGE = 0.9
FEWEST_ERRORS = 20
MADE_UP_ERRORS = (1.8, -0.3, 1.0, -1.3, 0.6)  # spread a little wider than a normal error


@dataclass(frozen=True, eq=False)
class Calibrator:
    """The latest errors (measured minus predicted), each divided by the model's own guess of its spread.

    The half-width is their conformal quantile. `stretch` is the log of a factor on it that each miss
    raises and each hit lowers, which brings coverage back to 90% sooner than the window alone would.
    """

    errors: Floats
    window: int = 300
    rate: float = 0.03
    stretch: float = 0.0

    @classmethod
    def of(cls, errors: ArrayLike, window: int = 300, rate: float = 0.03) -> Calibrator:
        """From errors on data that the fit did not see, oldest first."""
        scaled = np.asarray(errors, float).ravel()
        return cls(scaled[np.isfinite(scaled)][-window:], window, rate)

    @classmethod
    def cautious(
        cls, errors: ArrayLike, usual: float = 1.0, window: int = 300, rate: float = 0.03
    ) -> Calibrator:
        """Too few errors for a 90% quantile are made up with wide ones, on a scale of `usual` or more."""
        real = cls.of(errors, window, rate).errors
        made_up = np.resize(MADE_UP_ERRORS, max(FEWEST_ERRORS - len(real), 0))
        return cls.of(np.append(made_up * np.abs(real).max(initial=usual), real), window, rate)

    def half_width(self, spread: float = 1.0) -> float:
        return self._quantile * math.exp(self.stretch) * spread

    @cached_property
    def _quantile(self) -> float:
        count = len(self.errors)
        if count == 0:
            raise ValueError("an interval needs at least one error to be calibrated on")
        rank = min(math.ceil(COVERAGE * (count + 1)), count) - 1
        return float(np.partition(np.abs(self.errors), rank)[rank])

    def chance_above(self, margin: float, spread: float = 1.0) -> float:
        """The chance that the measured value exceeds the prediction by more than `margin`."""
        above = np.count_nonzero(self.errors * math.exp(self.stretch) * spread > margin)
        return float(above + 0.5) / (len(self.errors) + 1)

    def after(self, error: float, spread: float = 1.0) -> Calibrator:
        """The calibrator once it has seen one more error."""
        if not math.isfinite(error):
            return self
        missed = abs(error) > self.half_width(spread)
        stretch = min(max(self.stretch + self.rate * (missed - (1 - COVERAGE)), -0.7), 1.5)
        errors = np.append(self.errors, error / spread)[-self.window :]
        return Calibrator(errors, self.window, self.rate, stretch)
