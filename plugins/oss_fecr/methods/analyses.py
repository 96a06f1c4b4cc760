"""The paper's analyses of a model, on taps that it was not fitted on."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri
from scipy.stats import shapiro

from oss_desktop.sdk import Bars, Figure, Floats, Line, Plot
from oss_fecr.methods.table import TapTable
from oss_fecr.predictor import Predictor
from oss_fecr.signals import plain_name

MOST_PERMUTED_TAPS = 1000
MOST_PLOTTED_TAPS = 200
MOST_TESTED_TAPS = 5000  # above this, SciPy's p-value is no longer accurate
NONE_KEPT = "The LASSO kept no input: none tells anything on these taps."
NOT_CAUSES = "These are associations, not causes."


def analyses(
    table: TapTable, trial: Predictor, final: Predictor, seed: int, scores: Floats | None = None
) -> Iterator[Figure]:
    """`trial` was fitted on the rows before the split. `scores` are its predictions, if it adapted."""
    later = table.rows[table.split :]
    filled, _ = table.filled(trial, later)
    predicted = trial.scale.percent(trial.score(filled) if scores is None else scores)
    residuals = later.silicon - predicted
    yield run_plot("Later taps", later.silicon, predicted, "Each is predicted from earlier taps alone.")
    used = np.flatnonzero(final.weights[:-1])
    yield Bars.largest(
        "Coefficients",
        "Deviations of Si for one deviation of the input",
        [final.layout.inputs[column].label for column in used],
        final.weights[used],
        f"The linear part, in terms of the plant's own signals. {NOT_CAUSES}" if len(used) else NONE_KEPT,
    )
    losses = permutation_importance(
        trial, filled[-MOST_PERMUTED_TAPS:], later.silicon[-MOST_PERMUTED_TAPS:], seed
    )
    yield Bars.largest(
        "Permutation importance",
        "R² lost when the signal is shuffled",
        [plain_name(signal) for signal in losses],
        np.array(list(losses.values()), float).clip(0),
        f"The whole model, on later taps. {NOT_CAUSES}",
    )
    yield _normality(residuals[-MOST_TESTED_TAPS:])
    present = np.flatnonzero(np.isfinite(later.values).mean(axis=0) >= 0.5)
    labels = [table.layout.inputs[column].label for column in present]
    for name, response, note in (
        ("Si", later.silicon, "If all are low, no model can do well on these signals."),
        ("the residuals", residuals, "If all are low, these signals have little more to give."),
    ):
        shares = relative_mutual_information(later.values[:, present], response)
        note += " With under a thousand taps, chance alone lifts some." * (len(later) < 1000)
        yield Bars.largest(
            f"Mutual information with {name}", "Share of its information (%)", labels, 100 * shares, note
        )


def run_plot(title: str, measured: Floats, predicted: Floats, note: str) -> Plot:
    measured, predicted = measured[-MOST_PLOTTED_TAPS:], predicted[-MOST_PLOTTED_TAPS:]
    taps = np.arange(1.0, len(measured) + 1)
    lines = Line("Measured", taps, measured, points=True), Line("Predicted", taps, predicted)
    return Plot(title, "Tap", "Si (%)", lines, note)


def permutation_importance(
    predictor: Predictor, filled: Floats, silicon: Floats, seed: int
) -> dict[str, float]:
    """The R² that is lost by shuffling each signal. Its inputs are alike, so they move together."""
    columns = defaultdict(list)
    for column, (signal, _) in enumerate(predictor.layout.inputs):
        columns[signal].append(column)
    target, shuffled = predictor.scale.score(silicon), filled.copy()
    order = np.random.default_rng(seed).permutation(len(filled))

    def loss(signal_columns: list[int]) -> float:
        shuffled[:, signal_columns] = filled[:, signal_columns][order]
        error = np.mean((predictor.score(shuffled) - target) ** 2)
        shuffled[:, signal_columns] = filled[:, signal_columns]
        return float(error / (target.var() or 1.0))

    whole = loss([])
    return {signal: loss(signal_columns) - whole for signal, signal_columns in columns.items()}


def relative_mutual_information(columns: Floats, response: Floats) -> Floats:
    """Each column's mutual information with the response, as a share of the response's with itself.

    Both are cut into bins of equal count, and the bias of a small sample is taken off (Miller-Madow).
    """
    bins = min(max(math.isqrt(len(response) // 20), 2), 16)
    shares = []
    for column in columns.T:
        present = np.isfinite(column)
        x, y = _binned(column[present], bins), _binned(response[present], bins)
        own = _entropy(y)
        shares.append((_entropy(x) + own - _entropy(x * bins + y)) / own if own else 0.0)
    return np.clip(shares, 0, 1)


def _binned(values: Floats, bins: int) -> np.ndarray:
    return np.sort(values).searchsorted(values) * bins // len(values)


def _entropy(labels: np.ndarray) -> float:
    counts = np.bincount(labels)
    shares = counts[counts > 0] / len(labels)
    return float(-(shares * np.log(shares)).sum() + (len(shares) - 1) / (2 * len(labels)))


def _normality(residuals: Floats) -> Plot:
    expected = ndtri((np.arange(len(residuals)) + 0.5) / len(residuals))
    note = "The residuals do not vary."
    if np.ptp(residuals) > 1e-9:
        statistic, p_value = shapiro(residuals)
        verdict = (
            "not Gaussian, so a few unseen factors may matter" if p_value < 0.05 else "possibly Gaussian"
        )
        note = f"Shapiro-Wilk W = {statistic:.3f}, p = {p_value:.2g}: the residuals are {verdict}."
    lines = (
        Line("Residuals", expected, np.sort(residuals), points=True),
        Line("Gaussian", expected, residuals.mean() + residuals.std() * expected),
    )
    return Plot("Normality of the residuals", "Gaussian quantile", "Residual (% Si)", lines, note)
