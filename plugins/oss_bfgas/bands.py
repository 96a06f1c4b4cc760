"""The 90% band of one forecast: wider further ahead, in rough running, and around a foreseen change."""

from dataclasses import dataclass, replace

import numpy as np
lazy from scipy.optimize import nnls

from oss_bfgas import gaps
from oss_bfgas.frame import Frame, Layout
from oss_desktop.learning.intervals import COVERAGE, Calibrator
from oss_desktop.sdk import HOUR_S, MINUTE_S, Floats

CHECKED_S = (10 * MINUTE_S, HOUR_S, 2 * HOUR_S)
ROUGH_SPANS_S = (HOUR_S, 6 * HOUR_S)


def checked_steps(layout: Layout) -> list[int]:
    """The horizons whose errors keep the bands calibrated."""
    return sorted({layout.steps(seconds) for seconds in CHECKED_S})


@dataclass(frozen=True, eq=False)
class Band:
    """`error` is the usual error at each horizon, and `width` the half-width in units of the spread."""

    error: Floats
    roughness: float
    weights: Floats
    width: Floats
    calibrators: tuple[Calibrator, ...] = ()

    @classmethod
    def fit(cls, frame: Frame, name: str, origins: np.ndarray, forecast: Floats) -> Band:
        """From forecasts of a model that had not seen them."""
        errors = frame.ahead(name, origins) - forecast
        usual = np.array([gaps.typical_size(column, 0.7) for column in errors.T])
        band = cls(usual, gaps.typical_size(_roughness(frame, name, origins)), np.ones(1), np.ones(1))
        known = ~np.isnan(errors)
        every = band._terms(frame, name, origins, forecast - frame.start_of_forecast(name, origins)[:, None])
        terms, sizes = every[known], np.abs(errors / usual)[known]
        damping = 1 / terms.sum(axis=1)  # or the few upsets alone would decide
        weights = nnls(terms * damping[:, None], np.minimum(sizes * damping, 2))[0]
        band = replace(band, weights=weights + np.array([0.1, 0, 0, 0]))
        scaled = errors / (every @ band.weights * usual)
        width = np.array([gaps.typical_size(column, COVERAGE) for column in scaled.T])
        spaced = scaled[:: max(len(scaled) // 300, 1)] / width
        calibrators = (Calibrator.of(np.append(1, spaced[:, k - 1])) for k in checked_steps(frame.layout))
        return replace(band, width=width, calibrators=tuple(calibrators))

    def latest(self, frame: Frame, name: str, change: Floats) -> Floats:
        """Two half-widths before the running calibration: around that change, and if none were foreseen."""
        terms = self._terms(frame, name, frame.last, change[None])[0]
        return np.array([terms @ self.weights, terms[:, :-1] @ self.weights[:-1]]) * self.error * self.width

    def _terms(self, frame: Frame, name: str, origins: np.ndarray, change: Floats) -> Floats:
        terms = np.ones((*change.shape, 4))
        terms[..., 1:3] = gaps.or_else(_roughness(frame, name, origins) / self.roughness, 1)[:, None]
        terms[..., 3] = np.abs(change) / self.error
        return terms


def _roughness(frame: Frame, name: str, origins: np.ndarray) -> Floats:
    spans = [frame.layout.steps(seconds) for seconds in ROUGH_SPANS_S]
    moves = np.abs(np.diff(gaps.around(frame[name], origins, np.arange(-max(spans), 1))))
    return np.column_stack([gaps.mean(moves[:, -span:]) for span in spans])
