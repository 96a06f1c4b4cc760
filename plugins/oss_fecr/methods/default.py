"""An elastic net on log Si that is refitted after every tap, with trees where they prove their worth."""

import math
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import Lasso

from oss_desktop.learning.boosting import Trees, fit_trees
from oss_desktop.learning.metrics import mean_with_interval, r2
from oss_desktop.sdk import Fit, Floats, Table, Training
from oss_fecr.features import STATISTICS, Layout
from oss_fecr.methods.analyses import analyses
from oss_fecr.methods.calibration import calibrated
from oss_fecr.methods.table import Rows, TapTable, present_columns, tap_table
from oss_fecr.predictor import Predictor, Scale
from oss_fecr.readout import Readout
from oss_fecr.scaling import Scaling
from oss_fecr.settings import DefaultOptions
from oss_fecr.signals import RECIPE, SILICON

OFFSET_SHARE = 0.05  # of the median Si; keeps the log of a result near zero in bounds
MOST_REFITS = 40
FEWEST_TAPS_FOR_TREES = 300
TREES = {
    "learning_rate": 0.025,
    "num_leaves": 6,
    "min_data_in_leaf": 25,
    "feature_fraction": 0.4,
    "max_bin": 31,
    "objective": "huber",
}


class Choice(NamedTuple):
    """The penalties are for a thousand taps."""

    lasso: float
    ridge: float
    half_life: float


PENALTIES = ((0.001, 0.25), (0.005, 0.12), (0.015, 0.05), (0.03, 0.02), (0.06, 0.02))
CHOICES = [Choice(*penalty, half_life) for penalty, half_life in product(PENALTIES, (700.0, 4000.0))]


def train(training: Training) -> Fit:
    options: DefaultOptions = training.options
    table = tap_table(training, STATISTICS.keys() - {"between", "between_deviation"})
    first, later = table.rows[: table.split], table.rows[table.split :]

    training.progress(0.4, "Choosing penalties on later taps")
    start = _screened(table, first, options.most_inputs)
    filled, target = table.filled(start, table.rows)[0], start.scale.score(table.rows.silicon)
    known, new = filled[: table.split], filled[table.split :]
    readouts = [_readout(start.layout, known, target[: table.split], choice) for choice in CHOICES]
    tried = [_forward(readout, new, target[table.split :]) for readout in readouts]
    errors = [target[table.split :] - scores for scores in tried]
    best = int(np.argmin([np.mean(error**2) for error in errors]))
    trial, scores = start.adapting(readouts[best]), tried[best]

    training.progress(0.6, "Trying trees on what is left")
    if options.rounds and len(first) >= FEWEST_TAPS_FOR_TREES:
        trees = _trees(trial, known, first, options.rounds, training.seed)
        extra = trees.predict(new)
        gain = mean_with_interval(errors[best] ** 2 - (errors[best] - extra) ** 2)
        if gain.value > (gain.high - gain.value) / 2:  # by about one standard error
            trial, scores = replace(trial, trees=trees), scores + extra

    training.progress(0.7, "Fitting on all taps")
    final = _screened(table, table.rows, options.most_inputs)
    filled, target = table.filled(final, table.rows)[0], final.scale.score(table.rows.silicon)
    final = final.adapting(_readout(final.layout, filled, target, CHOICES[best]))
    if trial.trees:
        final = replace(final, trees=_trees(final, filled, table.rows, options.rounds, training.seed))

    training.progress(0.85, "Analysing the model")
    search = Table(
        "Penalties tried",
        ("Lasso", "Ridge", "Half-life (taps)", "R² on later taps", ""),
        tuple(
            (
                *choice,
                round(r2(trial.scale.percent(tried[index]), later.silicon), 3),
                "chosen" * (index == best),
            )
            for index, choice in enumerate(CHOICES)
        ),
        f"Trees on the residual {'helped, and are' if trial.trees else 'are not'} used.",
    )
    figures = (*analyses(table, trial, final, training.seed, scores), search)
    return Fit(calibrated(table, trial, final, scores), figures)


def _screened(table: TapTable, rows: Rows, most: int) -> Predictor:
    """A first fit on the inputs that are worth keeping, good enough to fill their gaps."""
    present = present_columns(rows.values)
    layout, values = table.layout.keeping(present), rows.values[:, present]
    scale = Scale.of(rows.silicon, OFFSET_SHARE * float(np.median(rows.silicon)) + 1e-3)
    scaling = Scaling.of(layout, values, scale.offset)
    scores, target = np.nan_to_num(scaling.standard(values)), scale.score(rows.silicon)
    silicon = np.array([signal == SILICON for signal, _ in layout.inputs])
    merit = np.isfinite(scaling.scale).astype(float)
    if merit.sum() > most:
        lasso = Lasso(1.2 / math.sqrt(len(rows)), tol=1e-3, max_iter=5000, precompute=len(rows) > len(merit))
        merit = np.abs(lasso.fit(scores / _strictness(layout), target).coef_)
    merit[silicon] = np.inf
    kept = sorted(np.argsort(-merit, kind="stable")[: min(most, int(np.count_nonzero(merit)))].tolist())
    layout = layout.keeping(kept)
    readout = _readout(layout, scores[:, kept], target, CHOICES[3])
    return Predictor(layout, scaling.keeping(kept), scale, readout.weights, readout=readout)


def _strictness(layout: Layout) -> Floats:
    """How hard each input is penalised."""

    def strictness(signal: str, statistic: str) -> float:
        if signal == SILICON or statistic == "own":
            return 0.3
        if signal.startswith(RECIPE):
            return 2.0  # under feedback, and the same for a day's taps, so it easily misleads
        return 4.0 if statistic == "deviation" else 1.0  # a few upsets would set its weight

    return np.array([strictness(*column) for column in layout.inputs])


def _readout(layout: Layout, filled: Floats, target: Floats, choice: Choice) -> Readout:
    scarcity = 1000 / min(len(target), 2 * choice.half_life)
    strictness = _strictness(layout)
    lasso, ridge = choice.lasso * math.sqrt(scarcity) * strictness, choice.ridge * scarcity * strictness
    return Readout.of(filled, target, choice.half_life, lasso, ridge)


def _forward(readout: Readout, filled: Floats, target: Floats) -> Floats:
    """Each row's score from the rows before it, refitting as a station would, though less often."""
    scores = []
    for block in np.array_split(np.arange(len(target)), min(max(len(target) // 4, 1), MOST_REFITS)):
        scores.append(filled[block] @ readout.weights[:-1] + readout.weights[-1])
        readout = readout.after(filled[block], target[block])
    return np.concatenate(scores)


def _trees(linear: Predictor, filled: Floats, rows: Rows, rounds: int, seed: int) -> Trees:
    return fit_trees(
        filled, linear.scale.score(rows.silicon) - linear.score(filled), rounds, seed, None, **TREES
    )
