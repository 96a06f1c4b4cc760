"""The form that every method's model takes: a linear part on standardised inputs, and trees on the rest."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from oss_desktop.learning.boosting import Trees
from oss_desktop.sdk import Floats
from oss_fecr.features import Layout
from oss_fecr.readout import Readout
from oss_fecr.scaling import Scaling

OWN_VARIANCE = 0.05  # the share of an input that the others are never trusted to reveal


@dataclass(frozen=True, eq=False)
class Scale:
    """Between Si in % and the standardised score that is predicted; on a log scale if there is an offset."""

    centre: float
    deviation: float
    offset: float | None = None

    @classmethod
    def of(cls, silicon: Floats, offset: float | None = None) -> Scale:
        scores = cls(0.0, 1.0, offset).score(silicon)
        return cls(float(scores.mean()), float(scores.std()) or 1.0, offset)

    def score(self, silicon: ArrayLike) -> Floats:
        value = np.asarray(silicon, float)
        return (
            (value if self.offset is None else np.log(value + self.offset)) - self.centre
        ) / self.deviation

    def percent(self, score: ArrayLike) -> Floats:
        value = np.asarray(score, float) * self.deviation + self.centre
        return value if self.offset is None else np.exp(value) - self.offset


@dataclass(frozen=True, eq=False)
class Predictor:
    """`weights` ends with the constant. With a `readout`, they go on adapting as taps come in."""

    layout: Layout
    scaling: Scaling
    scale: Scale
    weights: Floats
    trees: Trees | None = None
    readout: Readout | None = None

    def filled(self, rows: Floats) -> tuple[Floats, Floats]:
        """Standardised rows with their gaps filled, and the variance that this adds to each score.

        With a readout, a gap gets the value that the other inputs suggest; without, the training mean.
        """
        scores = self.scaling.standard(rows)
        missing = np.isnan(scores)
        if self.readout is None:
            return np.where(missing, 0, scores), missing @ self.weights[:-1] ** 2
        mean, precision = self._usual
        scores, variance = np.where(missing, 0, scores - mean), np.zeros(len(rows))
        for row in np.flatnonzero(missing.any(axis=1)):
            gaps = np.flatnonzero(missing[row])
            weights = self.weights[gaps]
            sides = np.column_stack([-precision[gaps] @ scores[row], weights])
            scores[row, gaps], unknown = np.linalg.solve(precision[np.ix_(gaps, gaps)], sides).T
            variance[row] = weights @ unknown
        return (scores + mean).clip(-self.scaling.reach, self.scaling.reach), variance

    def score(self, filled: Floats, weights: Floats | None = None) -> Floats:
        weights = self.weights if weights is None else weights
        return filled @ weights[:-1] + weights[-1] + (self.trees.predict(filled) if self.trees else 0)

    def adapting(self, readout: Readout) -> Predictor:
        return replace(self, weights=readout.weights, readout=readout)

    @cached_property
    def _usual(self) -> tuple[Floats, Floats]:
        assert self.readout
        gram = self.readout.gram.astype(float)
        mean = gram[-1, :-1]
        return mean, np.linalg.inv(gram[:-1, :-1] - np.outer(mean, mean) + OWN_VARIANCE * np.eye(len(mean)))
