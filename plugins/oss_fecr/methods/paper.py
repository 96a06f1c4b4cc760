"""Cherkaev and others (2024): embedding, PCA, LASSO, and boosted trees on the residual."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import lightgbm
import numpy as np
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LassoCV

from oss_desktop.learning.boosting import REPEATABLE, fit_trees
from oss_desktop.learning.metrics import mae, r2
from oss_desktop.sdk import Figure, Fit, Floats, Line, Plot, Table, Training
from oss_fecr.methods.analyses import analyses, run_plot
from oss_fecr.methods.calibration import calibrated
from oss_fecr.methods.table import Rows, TapTable, present_columns, tap_table
from oss_fecr.predictor import Predictor, Scale
from oss_fecr.scaling import Scaling
from oss_fecr.settings import PaperOptions

EMBEDDING = ("tap_1", "tap_2", "between", "between_deviation", "day_1", "day_2")
CONTIGUOUS_TAPS = 200
RANDOM_SHARE = 0.7
FIXED = {"max_bin": 31, "feature_fraction": 0.3}
GRID = [
    {"max_depth": depth, "learning_rate": rate, "lambda_l2": penalty}
    for depth, rate, penalty in product((2, 4), (0.02, 0.08), (1.0, 30.0))
]


@dataclass(frozen=True, eq=False)
class Linear:
    """`explained` is the share of the variance in each component kept; `used` of them survived the LASSO."""

    predictor: Predictor
    explained: Floats
    used: int
    filled: Floats
    residuals: Floats


def train(training: Training) -> Fit:
    options: PaperOptions = training.options
    table = tap_table(training, EMBEDDING)
    first, later = table.rows[: table.split], table.rows[table.split :]
    training.progress(0.15, "PCA and LASSO")
    linear = fit_linear(table, first, options)
    losses = []
    for loss in _searched(linear, options, training.seed):
        losses.append(loss)
        training.progress(0.2 + 0.5 * len(losses) / len(GRID), "Searching for the best trees")
    best = GRID[int(np.argmin(losses))]

    def boosted(part: Linear) -> Predictor:
        trees = fit_trees(part.filled, part.residuals, options.rounds, training.seed, None, **FIXED, **best)
        return replace(part.predictor, trees=trees)

    training.progress(0.7, "Fitting on the paper's random split, and on all taps")
    taught, tested, contiguous = (table.rows[rows] for rows in paper_split(len(table.rows), training.seed))
    whole = fit_linear(table, table.rows, options)
    trial, random, final = boosted(linear), boosted(fit_linear(table, taught, options)), boosted(whole)

    training.progress(0.85, "Analysing the model")
    splits = (
        ("Forward: later taps", trial, later),
        ("Random: test taps", random, tested),
        ("Random: contiguous taps", random, contiguous),
        ("Random: training taps", random, taught),
    )
    figures: tuple[Figure, ...] = (
        Table(
            "Forward and random splits",
            ("Split", "Model", "Taps", "R²", "MAE (% Si)", "RMSE (% Si)"),
            tuple(row for split in splits for row in _scores(table, *split)),
            "Go by the forward split. Neighbouring taps are alike, so the paper's random split flatters.",
        ),
        _components(whole),
        _search_table(losses, best, options),
        _distributions(table, trial, later),
        run_plot(
            "Contiguous taps",
            contiguous.silicon,
            _predicted(table, random, contiguous),
            "The paper's validation. This model has also seen later taps.",
        ),
        *analyses(table, trial, final, training.seed),
    )
    return Fit(calibrated(table, trial, final), figures)


def paper_split(count: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Random training and test rows, and a contiguous run from the middle."""
    length = min(CONTIGUOUS_TAPS, max(count // 10, 2))
    contiguous = np.arange(length) + (count - length) // 2
    rest = np.random.default_rng(seed).permutation(np.setdiff1d(np.arange(count), contiguous))
    taught = int(RANDOM_SHARE * count)
    return rest[:taught], rest[taught:], contiguous


def fit_linear(table: TapTable, rows: Rows, options: PaperOptions) -> Linear:
    present = present_columns(rows.values)
    layout, values = table.layout.keeping(present), rows.values[:, present]
    scaling, scale = Scaling.of(layout, values), Scale.of(rows.silicon)
    filled, target = np.nan_to_num(scaling.standard(values)), scale.score(rows.silicon)
    pca = PCA(options.variance_kept, svd_solver="covariance_eigh").fit(filled)
    # With more components than taps in a fold, the weakest penalties of the search do not converge.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        lasso = LassoCV(cv=min(options.folds, len(rows))).fit(pca.transform(filled), target)
    weights = pca.components_.T @ lasso.coef_  # back through the PCA, to the plant's own signals
    predictor = Predictor(layout, scaling, scale, np.append(weights, lasso.intercept_ - pca.mean_ @ weights))
    used = int(np.count_nonzero(lasso.coef_))
    return Linear(predictor, pca.explained_variance_ratio_, used, filled, target - predictor.score(filled))


def _searched(linear: Linear, options: PaperOptions, seed: int) -> Iterator[float]:
    data = lightgbm.Dataset(linear.filled, linear.residuals, free_raw_data=False)
    folds = min(options.folds, len(linear.residuals))
    for point in GRID:
        parameters: dict[str, Any] = {"objective": "l2", "seed": seed, **REPEATABLE, **FIXED, **point}
        losses = lightgbm.cv(parameters, data, options.rounds, nfold=folds, stratified=False, seed=seed)
        yield losses["valid l2-mean"][-1]


def _predicted(table: TapTable, predictor: Predictor, rows: Rows) -> Floats:
    return predictor.scale.percent(predictor.score(table.filled(predictor, rows)[0]))


def _stages(table: TapTable, predictor: Predictor, rows: Rows) -> Iterator[tuple[str, Floats]]:
    yield "LASSO", _predicted(table, replace(predictor, trees=None), rows)
    yield "LASSO and trees", _predicted(table, predictor, rows)


def _scores(
    table: TapTable, split: str, predictor: Predictor, rows: Rows
) -> Iterator[tuple[str | float, ...]]:
    for stage, predicted in _stages(table, predictor, rows):
        rmse = float(np.sqrt(np.mean((predicted - rows.silicon) ** 2)))
        scores = r2(predicted, rows.silicon), mae(predicted, rows.silicon), rmse
        yield split, stage, len(rows), *(round(score, 3) for score in scores)


def _components(linear: Linear) -> Plot:
    count = len(linear.explained)
    line = Line("Variance kept", np.arange(1.0, count + 1), 100 * linear.explained.cumsum())
    note = (
        f"PCA takes {linear.filled.shape[1]} inputs to {count} components, and the LASSO keeps {linear.used}."
    )
    return Plot("Principal components", "Components", "Variance (%)", (line,), note)


def _search_table(losses: list[float], best: object, options: PaperOptions) -> Table:
    rows: tuple[tuple[str | float, ...], ...] = tuple(
        (*point.values(), round(loss, 4), "chosen" * (point == best))
        for point, loss in zip(GRID, losses, strict=True)
    )
    columns = ("Depth", "Learning rate", "L2 penalty", "Squared error (standardised)", "")
    return Table("Grid search", columns, rows, f"{options.folds}-fold cross-validation of the trees.")


def _distributions(table: TapTable, predictor: Predictor, rows: Rows) -> Plot:
    spreads = {"Si about its mean": rows.silicon - rows.silicon.mean()}
    spreads |= {f"After {stage}": rows.silicon - found for stage, found in _stages(table, predictor, rows)}
    edges = np.histogram_bin_edges(np.concatenate(list(spreads.values())), 25)
    middles = (edges[1:] + edges[:-1]) / 2
    lines = (Line(name, middles, np.histogram(x, edges)[0].astype(float)) for name, x in spreads.items())
    return Plot("Distribution of the residuals", "Residual (% Si)", "Later taps", tuple(lines))
