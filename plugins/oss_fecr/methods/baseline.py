"""The naive method: the next tap is like the last one whose result is known."""

import numpy as np

from oss_desktop.sdk import Fit, Training
from oss_fecr.methods.calibration import calibrated
from oss_fecr.methods.table import tap_table
from oss_fecr.predictor import Predictor, Scale
from oss_fecr.scaling import Scaling
from oss_fecr.signals import SILICON


def train(training: Training) -> Fit:
    table = tap_table(training, ["tap_1"], only=SILICON)
    scale, endless = Scale.of(table.rows.silicon), np.array([np.inf])
    centre, deviation = np.array([[scale.centre], [scale.deviation]])
    scaling = Scaling(centre, deviation, -endless, endless, endless, np.array([False]))
    predictor = Predictor(table.layout, scaling, scale, np.array([1.0, 0.0]))
    return Fit(calibrated(table, predictor, predictor))
