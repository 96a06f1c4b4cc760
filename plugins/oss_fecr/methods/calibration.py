"""Sets a model's intervals from its errors on taps that came after those it was fitted on."""

from dataclasses import replace

import numpy as np

from oss_desktop.learning.intervals import Calibrator
from oss_desktop.sdk import Floats
from oss_fecr.methods.table import EARLY_PERIODS, Rows, TapTable
from oss_fecr.parameters import Doubt, Parameters
from oss_fecr.predictor import Predictor

USUAL_PER_PENDING = 0.35
PRIOR_TAPS = 20
LEAST_VARIANCE = 1e-6


def calibrated(
    table: TapTable, trial: Predictor, final: Predictor, scores: Floats | None = None
) -> Parameters:
    """`trial` was fitted on the rows before the split. `scores` are its predictions, if it adapted."""
    later = table.rows[table.split :]
    fixed, unfilled = _errors(table, trial, later)
    errors = fixed if scores is None else trial.scale.score(later.silicon) - scores
    variance = max(float(np.mean(errors**2)), LEAST_VARIANCE)
    doubt = Doubt(variance, _per_pending(errors, later.pending))

    early_errors, early_unfilled = _errors(table, trial, table.early)
    on_time = np.mean((fixed / doubt.spread(later.pending, unfilled))[-len(table.early) :] ** 2)
    explained = doubt.spread(table.early.pending, early_unfilled) ** 2
    unexplained = np.mean(early_errors**2) / max(float(on_time), LEAST_VARIANCE) - explained.mean()
    ratio = trial.scale.deviation / final.scale.deviation
    calibrator = Calibrator.of(ratio * errors / doubt.spread(later.pending, unfilled))
    doubt = replace(
        doubt, variance=variance * ratio**2, per_period=float(np.clip(unexplained / EARLY_PERIODS, 0, 4))
    )
    return Parameters(final, doubt, calibrator, table.seen)


def _errors(table: TapTable, predictor: Predictor, rows: Rows) -> tuple[Floats, Floats]:
    filled, unfilled = table.filled(predictor, rows)
    return predictor.scale.score(rows.silicon) - predictor.score(filled), unfilled


def _per_pending(errors: Floats, pending: Floats) -> float:
    """How much each missing result added to the variance; a usual figure where few were missing."""
    waiting = pending > 0
    if waiting.all():
        return USUAL_PER_PENDING
    usual = max(float(np.mean(errors[~waiting] ** 2)), LEAST_VARIANCE)
    added = np.sum(errors[waiting] ** 2 / usual - 1) + PRIOR_TAPS * USUAL_PER_PENDING
    return float(np.clip(added / (pending.sum() + PRIOR_TAPS), 0.15, 1.0))
