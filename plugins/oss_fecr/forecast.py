"""One tap's prediction, with its interval, its chances and what goes with it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oss_desktop.learning.intervals import Calibrator
from oss_desktop.sdk import Floats, Prediction, Tags
from oss_fecr.features import Moment
from oss_fecr.limits import pending_taps, plausible
from oss_fecr.parameters import Parameters
from oss_fecr.predictor import Predictor
from oss_fecr.scaling import SILICON_REACH
from oss_fecr.signals import MOST_SILICON_PERCENT, RECIPE, TAG, TAP_RESULTS
from oss_fecr.state import Driver

WIDER_FOR_EACH_FAULT = 0.01  # a changed furnace is a doubt beyond what the training rows can show
MOST_FAULTS_COUNTED = 15
EXTREME_FOR_TAPS = 2
WIDER_IF_EXTREME = 2.5  # it is either mistyped or an upset, and the two lead far apart
SMALLEST_DRIVER_PERCENT = 0.005


@dataclass(frozen=True, eq=False)
class Forecast:
    """`row` is the standardised input, filled in where it was not `measured`.

    `lost` names the tags and recipe items that had to be estimated. `extreme` says that a recent Si result
    is far from all those of training.
    """

    predictor: Predictor
    calibrator: Calibrator
    weights: Floats
    row: Floats
    measured: np.ndarray
    score: float
    spread: float
    lost: tuple[str, ...]
    new: tuple[str, ...]
    extreme: bool

    @classmethod
    def of(
        cls, parameters: Parameters, weights: Floats, calibrator: Calibrator, moment: Moment, tags: Tags
    ) -> Forecast:
        predictor = parameters.predictor
        layout = predictor.layout
        rows = layout.row(moment, tags)[None]
        filled, unfilled = predictor.filled(rows)
        measured = ~np.isnan(predictor.scaling.standard(rows)[0])
        gaps = {layout.inputs[column].signal for column in np.flatnonzero(~measured)}
        lost = tuple(sorted(signal for signal in gaps if not signal.startswith(TAP_RESULTS)))
        results = [tap.silicon for tap in moment.earlier[:EXTREME_FOR_TAPS] if tap.silicon is not None]
        extreme = bool((np.abs(predictor.scale.score(results)) > SILICON_REACH).any())
        unseen = (
            name for name in set(tags.series).difference(parameters.seen) if name.startswith((TAG, RECIPE))
        )
        new = tuple(sorted(name for name in unseen if len(tags.raw(name).time)))
        early = 0.0
        if moment.own is None and moment.earlier:
            early = max(1 - (moment.time - moment.earlier[0].start) / layout.period_s, 0)
        spread = float(parameters.doubt.spread(pending_taps(moment, layout.period_s), unfilled[0], early))
        spread *= 1 + WIDER_FOR_EACH_FAULT * min(len(lost) + len(new) + moment.overtaken, MOST_FAULTS_COUNTED)
        spread *= WIDER_IF_EXTREME if extreme else 1
        score = float(predictor.score(filled, weights)[0])
        return cls(predictor, calibrator, weights, filled[0], measured, score, spread, lost, new, extreme)

    @cached_property
    def prediction(self) -> Prediction:
        """The mean, which on a log scale lies a little above the middle of the interval."""
        scale, half = self.predictor.scale, self.calibrator.half_width(self.spread)
        skew = 0.0 if scale.offset is None else min(scale.deviation * (half / 1.645) ** 2, half) / 2
        return plausible(*scale.percent([self.score + skew, self.score - half, self.score + half]).tolist())

    def chance_above(self, percent: float) -> float:
        margin = float(self.predictor.scale.score(percent)) - self.score
        return self.calibrator.chance_above(margin, self.spread)

    @property
    def possible(self) -> Floats:
        """The results that the recent errors would lead to."""
        errors = self.calibrator.errors * math.exp(self.calibrator.stretch) * self.spread
        return self.predictor.scale.percent(self.score + errors).clip(0, MOST_SILICON_PERCENT)

    def drivers(self, count: int) -> tuple[Driver, ...]:
        """The measured signals that move the linear part most, against their training means."""
        names, group = self.predictor.layout.groups
        shares = np.bincount(group, self.weights[:-1] * self.row * self.measured)
        scale = self.predictor.scale
        percent = scale.percent(self.score) - scale.percent(self.score - shares)
        largest = np.argsort(-np.abs(percent), kind="stable")[:count]
        drivers = (Driver(str(names[index]), float(percent[index])) for index in largest)
        return tuple(driver for driver in drivers if abs(driver.percent) >= SMALLEST_DRIVER_PERCENT)
