"""A mass and energy balance fitted to the plant's own heats, from which the dose is chosen for risk."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from oss_desktop.sdk import Figure, Fit, Line, Plot, Table, Training
from oss_eaf.methods import fitting, heating
from oss_eaf.methods.balance import SIDE, Balance
from oss_eaf.methods.drift import Drift
from oss_eaf.methods.forecast import Forecaster
from oss_eaf.methods.lessons import Lessons
from oss_eaf.physics import DEMAND
from oss_eaf.records import Record


def train(training: Training) -> Fit:
    training.progress(0.0, "Reading the blows")
    lessons = Lessons.of(training)
    training.progress(0.3, "Fitting the oxygen balance")
    parameters, path = lessons.parameters(fit_forecaster)
    figures = _figures(parameters.forecaster.balance, path, lessons.records)
    return Fit(parameters, (*figures, *lessons.figures()), lessons.inferred)


def fit_forecaster(records: Sequence[Record]) -> tuple[Forecaster, list[Drift]]:
    balance, path = fitting.fitted(records)
    as_usual = [replace(r, nm3=r.nm3 * (1 + drift.level)) for r, drift in zip(records, path, strict=False)]
    return Forecaster(balance, heating.fitted(as_usual, balance.usual.mean[1, :3])), path


def _figures(balance: Balance, path: Sequence[Drift], records: Sequence[Record]) -> tuple[Figure, ...]:
    carbon = np.linspace(0.05, 1.2, 116)
    shares = tuple(
        Line(label, carbon, 100 * DEMAND["C"] / curve.slope(carbon))
        for label, curve in (("This furnace", balance), ("Before fitting", fitting.textbook(records)))
    )
    drift = Line("Followed", np.arange(1.0, len(path) + 1), np.array([100 * step.level for step in path]))
    return (
        Plot(
            "Oxygen that burns carbon",
            "Carbon (%)",
            "Share of the oxygen (%)",
            shares,
            "Once silicon is gone.",
        ),
        Plot("Lance drift", "Blow", "Efficiency against the usual (%)", (drift,)),
        _side_demand(balance),
    )


def _side_demand(balance: Balance) -> Table:
    names = ("Each 1% of silicon", "Each 1% of aluminium, as analysed", "A first blow", "Every blow")
    values, errors = balance.coefficients[SIDE].tolist(), np.sqrt(np.diag(balance.covariance))[SIDE].tolist()
    rows = tuple((n, round(v, 2), round(e, 2)) for n, v, e in zip(names, values, errors, strict=True))
    note = f"Burning 1% of silicon takes {DEMAND['Si']:.1f} Nm³/t, and of aluminium {DEMAND['Al']:.1f}."
    return Table("Oxygen that does not reach carbon", ("For", "Nm³/t", "Standard error"), rows, note)
