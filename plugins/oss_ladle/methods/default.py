"""Our method: a heat balance with boosted trees on its errors, carried on to the caster."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from oss_desktop.learning.boosting import Trees, fit_trees
from oss_desktop.sdk import Bars, Fit, Floats, Training
from oss_ladle.methods.cooling import fit_transport
from oss_ladle.methods.figures import rate_by_grade
from oss_ladle.methods.furnace import fit_furnace
from oss_ladle.methods.records import (
    FEWEST_ARRIVALS,
    Record,
    arrivals_of,
    calibrator,
    estimates_of,
    records_of,
)
from oss_ladle.parameters import Parameters
from oss_ladle.residual import input_names, inputs

FEWEST_ROWS_FOR_TREES = 300
LEAST_GAIN = 0.01  # of the error on later heats, for the trees to be kept
TREES = {
    "objective": "huber",
    "learning_rate": 0.06,
    "num_leaves": 12,
    "max_depth": 5,
    "min_data_in_leaf": 4,
    "lambda_l2": 10,
    "extra_trees": True,
    "feature_fraction": 0.6,
    "max_bin": 63,
}


def train(training: Training) -> Fit:
    records = records_of(training)
    model, figures = fit_furnace(training, records)
    training.progress(0.4, "Learning what the balance misses")
    model = _with_residual(replace(model, follows=True), records, training)
    if model.residual:
        names, shares = input_names(model.balance), 100 * model.residual.gain
        figures += (
            Bars.largest("What the heat balance misses", "Share of the trees' gain (%)", names, shares),
        )
    training.progress(0.85, "Fitting the way to the caster")
    arrivals = arrivals_of(records, model)
    if len(arrivals) >= FEWEST_ARRIVALS:
        model = replace(model, transport=fit_transport(arrivals, model.balance.mass_kg))
        figures += rate_by_grade(arrivals)
    return Fit(model, figures)


def _with_residual(model: Parameters, records: Sequence[Record], training: Training) -> Parameters:
    rows, misses, spreads = [], [], []
    for estimate, measured in estimates_of(records, model):
        rows.append(inputs(estimate.course, estimate.track, estimate.now))
        misses.append(measured - estimate.value(estimate.now))
        spreads.append(estimate.spread(estimate.now))
    table, errors, split = np.array(rows), np.array(misses), int(0.75 * len(rows))
    later, trees = errors[split:], None

    def fit(rows: Floats, errors: Floats) -> Trees:
        scale = max(float(np.median(np.abs(errors))), 0.1)
        clipped = errors.clip(-10 * scale, 10 * scale)
        return fit_trees(rows, clipped, training.options.trees, training.seed, None, alpha=scale, **TREES)

    if len(rows) >= FEWEST_ROWS_FOR_TREES:
        corrected = later - fit(table[:split], errors[:split]).predict(table[split:])
        if np.abs(corrected).mean() < (1 - LEAST_GAIN) * np.abs(later).mean():
            later, trees = corrected, fit(table, errors)
    return replace(model, residual=trees, errors=calibrator(later / spreads[split:]))
