"""The paper's method: a regression tree, a polynomial and a network for the cooling rate, compared."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.feature_selection import f_regression

from oss_desktop.learning.boosting import Trees
from oss_desktop.learning.metrics import mae, r2
from oss_desktop.learning.network import Networks, fit_networks
from oss_desktop.sdk import Bars, Figure, Fit, Floats, Line, Plot, Refusal, Table, Training
from oss_ladle.metamodel import INPUTS, Metamodel, Polynomial, monomials
from oss_ladle.methods.cart import fit_tree, tree_figures
from oss_ladle.methods.figures import rate_by_grade
from oss_ladle.methods.furnace import fit_furnace
from oss_ladle.methods.records import Arrival, arrivals_of, calibrator, grades_of, records_of, timing_of
from oss_ladle.parameters import Transport
from oss_ladle.settings import PaperOptions

FEWEST_ARRIVALS = 30
PENALTIES = 10.0 ** np.arange(-3, 4.1, 0.5)
TITLES = {"tree": "Regression tree", "polynomial": "Polynomial, 69 features", "network": "Neural network"}


def train(training: Training) -> Fit:
    options: PaperOptions = training.options
    records = records_of(training)
    model, figures = fit_furnace(training, records)
    arrivals = arrivals_of(records, model)
    if len(arrivals) < FEWEST_ARRIVALS:
        raise Refusal(
            f"The paper's method needs {FEWEST_ARRIVALS} heats with a `temperature` and a later "
            f"`caster_temperature`, and this history has {len(arrivals)}. Add them, or use `default`."
        )
    split, mass_kg = int(0.8 * len(arrivals)), model.balance.mass_kg
    earlier, later = arrivals[:split], arrivals[split:]
    trials = {}
    for index, name in enumerate(TITLES):
        training.progress(0.3 + 0.15 * index, f"Fitting the {name}")
        trials[name] = _fit(name, earlier, mass_kg, training)[0]
    predicted = {name: np.array([m.drop(a.trip, a.minutes)[0] for a in later]) for name, m in trials.items()}
    drops = np.array([arrival.drop for arrival in later])
    best = (
        min(TITLES, key=lambda name: mae(predicted[name], drops))
        if options.model == "best"
        else options.model
    )

    training.progress(0.8, f"Fitting the {best} on all heats")
    tree, tree_pages = _fit("tree", arrivals, mass_kg, training)
    final = tree if best == "tree" else _fit(best, arrivals, mass_kg, training)[0]
    trial = Transport(timing_of(earlier), trials[best], calibrator([]))
    transport = Transport(timing_of(arrivals), final, calibrator([arrival.error(trial) for arrival in later]))
    pages = (
        *_comparison(predicted, later, best),
        _f_test(arrivals, mass_kg),
        *tree_pages,
        *rate_by_grade(arrivals),
    )
    return Fit(replace(model, transport=transport), (*pages, *figures))


def within_three_sigma(table: Floats) -> np.ndarray:
    """The rows in which no column is further than three standard deviations from its mean."""
    return (np.abs(table - table.mean(axis=0)) <= 3 * table.std(axis=0) + 1e-9).all(axis=1)


def _cleaned(arrivals: Sequence[Arrival], mass_kg: float) -> tuple[Floats, Floats, dict[str, float]]:
    """The four inputs, the rates, and each grade's effect on the rate, which stands in for its name."""
    table = np.array(
        [
            (a.trip.temperature, a.minutes, a.estimate.course.mass_kg or mass_kg, a.drop, a.drop / a.minutes)
            for a in arrivals
        ]
    )
    kept = within_three_sigma(table)
    table, grades = table[kept], np.array(grades_of(arrivals))[kept]
    rates, by_time = table[:, 4], np.column_stack([np.ones(len(table)), 1 / table[:, 1]])
    unexplained = rates - by_time @ np.linalg.lstsq(by_time, rates)[0]
    effects = {
        str(g): float(unexplained[grades == g].sum() / ((grades == g).sum() + 2)) for g in np.unique(grades)
    }
    return np.column_stack([[effects[grade] for grade in grades], table[:, :3]]), rates, effects


def _fit(
    name: str, arrivals: Sequence[Arrival], mass_kg: float, training: Training
) -> tuple[Metamodel, tuple[Figure, ...]]:
    options: PaperOptions = training.options
    rows, rates, grades = _cleaned(arrivals, mass_kg)
    pages: tuple[Figure, ...] = ()
    rate: Trees | Polynomial | Networks
    if name == "tree":
        rate, fitted = fit_tree(rows, rates, options.folds, training.seed)
        pages = tree_figures(fitted, grades)
    elif name == "polynomial":
        rate = fit_polynomial(rows, rates)
    else:
        rate = fit_network(rows, rates, options, training.seed)
    return Metamodel(grades, mass_kg, rows.min(axis=0), rows.max(axis=0), rate), pages


def fit_polynomial(rows: Floats, rates: Floats) -> Polynomial:
    """Ridge regression with a free intercept. The penalty is the one with the least leave-one-out error."""
    centre, scale = rows.mean(axis=0), np.where(np.ptp(rows, axis=0) > 0, 3 * rows.std(axis=0), 1.0)
    terms = monomials((rows - centre) / scale)
    left, sizes, right = np.linalg.svd(terms - terms.mean(axis=0), full_matrices=False)
    along = left.T @ (rates - rates.mean())

    def left_out_error(penalty: float) -> float:
        kept = sizes**2 / (sizes**2 + penalty)
        leverage = left**2 @ kept + 1 / len(rates)
        return float(np.abs((rates - rates.mean() - left @ (kept * along)) / (1 - leverage)).mean())

    weights = right.T @ (sizes / (sizes**2 + min(PENALTIES, key=left_out_error)) * along)
    return Polynomial(centre, scale, weights, float(rates.mean() - terms.mean(axis=0) @ weights))


def fit_network(rows: Floats, rates: Floats, options: PaperOptions, seed: int) -> Networks:
    """The restart that does best on every seventh row, which none of them is trained on."""
    held = np.arange(len(rows)) % 7 == 3
    decay = 0.5 / len(rows)
    restarts = fit_networks(
        rows[~held], rates[~held], options.neurons, options.restarts, 800, decay, seed=seed
    )
    return restarts.only(int(np.abs(restarts.each(rows[held]) - rates[held]).mean(axis=1).argmin()))


def _comparison(predicted: dict[str, Floats], later: Sequence[Arrival], best: str) -> tuple[Figure, ...]:
    drops, minutes = np.array([(arrival.drop, arrival.minutes) for arrival in later]).T
    rows: list[tuple[str | float, ...]] = []
    for name, values in predicted.items():
        as_rate = (round(score(values / minutes, drops / minutes), 3) for score in (mae, r2))
        rows.append((TITLES[name], *as_rate, round(mae(values, drops), 2), round(r2(values, drops), 3)))
    columns = ("Model", "MAE (°C/min)", "R² of the rate", "MAE (°C)", "R² of the drop")
    note = (
        f"On the last {len(later)} heats, uncleaned, given their true cooling time. In use: {TITLES[best]}."
    )
    rates = drops / minutes
    ends = np.array([rates.min(), rates.max()])
    points = (Line(TITLES[name], rates, values / minutes, True) for name, values in predicted.items())
    lines = (*points, Line("No error", ends, ends))
    plot = Plot("Predicted against measured", "Measured rate (°C/min)", "Predicted rate (°C/min)", lines)
    return Table("The three models", columns, tuple(rows), note), plot


def _f_test(arrivals: Sequence[Arrival], mass_kg: float) -> Figure:
    rows, rates, _ = _cleaned(arrivals, mass_kg)
    table, names = np.column_stack([rows, rates * rows[:, 2]]), (*INPUTS, "Temperature drop")
    varied, values = np.ptp(table, axis=0) > 1e-9, np.zeros(len(names))
    if varied.any():
        values[varied] = np.minimum(f_regression(table[:, varied], rates)[0], 1e9)
    note = (
        f"Three-sigma cleaning kept {len(rows)} of {len(arrivals)} heats. "
        "The drop is known only afterwards, so no model uses it."
    )
    return Bars.largest("F-test against the cooling rate", "F", names, values, note)
