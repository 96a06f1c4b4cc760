"""Fits the default model of the drop: the evidence sets how much each group of features may matter."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from oss_ladle.cooling import MOST_COLUMNS, Cooling, Usual, chills, features, group_of, unevenness
from oss_ladle.methods.records import Arrival, calibrator, timing_of
from oss_ladle.parameters import Transport

GROUPS = (
    "curve",
    "mass",
    "treatment",
    "temperature",
    "rate",
    "history",
    "grade",
    "grade at the caster",
    "ladle",
)
FIRST_PRIORS = {"time": 50.0**2, **dict.fromkeys(GROUPS, 2.0**2), "curve": 10.0**2}
MOST_ARRIVALS = 4000


def fit_transport(arrivals: Sequence[Arrival], mass_kg: float) -> Transport:
    """The belief is built one arrival at a time, as it is while running, so each error is a forward one."""
    arrivals = arrivals[-MOST_ARRIVALS:]
    rows = [(arrival.trip, arrival.minutes, arrival.drop) for arrival in arrivals]
    empties = [
        chills(trip.course.past.empty_min) for trip, _, _ in rows if not np.isnan(trip.course.past.empty_min)
    ]
    usual = Usual(
        mass_kg=mass_kg,
        temperature=float(np.median([trip.temperature for trip, _, _ in rows])),
        minutes=max(float(np.median([minutes for _, minutes, _ in rows])), 1.0),
        treated_min=max(float(np.median([trip.treated_min for trip, _, _ in rows])), 5.0),
        chills=tuple(np.mean(empties or [chills(120.0)], axis=0).tolist()),
    )
    named = [features(trip, minutes, usual) for trip, minutes, _ in rows]
    names = [name for name, _ in Counter(name for row in named for name in row).most_common(MOST_COLUMNS)]
    scale = np.sqrt([unevenness(minutes, usual) for _, minutes, _ in rows])
    table = np.array([[row.get(name, 0.0) for name in names] for row in named]) / scale[:, None]
    priors, noise = _evidence(table, np.array([drop for _, _, drop in rows]) / scale, names)

    covariance = np.diag([priors[group_of(name)] for name in names])
    columns = {name: column for column, name in enumerate(names)}
    cooling = Cooling(usual, columns, np.zeros(len(names)), covariance, priors, noise)
    transport, errors = Transport(timing_of(arrivals), cooling, calibrator([])), []
    for arrival, row in zip(arrivals, rows, strict=True):
        errors.append(arrival.error(replace(transport, drops=cooling)))
        cooling = cooling.after(*row)
    return replace(transport, drops=cooling, errors=calibrator(errors[len(errors) // 4 :]))


def _evidence(table: np.ndarray, drops: np.ndarray, names: list[str]) -> tuple[dict[str, float], float]:
    """MacKay's updates of each group's variance and of the noise, with wild arrivals weighed down."""
    groups = np.array([group_of(name) for name in names])
    priors, noise, trust = dict(FIRST_PRIORS), 9.0, np.ones(len(drops))
    for _ in range(15):
        variances = np.array([priors[group] for group in groups])
        covariance = np.linalg.inv(table.T @ (table * trust[:, None]) / noise + np.diag(1 / variances))
        mean = covariance @ (table.T @ (trust * drops)) / noise
        determined = 1 - covariance.diagonal() / variances
        for group in GROUPS:
            member = groups == group
            priors[group] = float(((mean[member] ** 2).sum() + 0.5) / (determined[member].sum() + 0.5))
        errors = drops - table @ mean
        trust = np.minimum(1.0, 6.25 * noise / np.maximum(errors**2, 1e-9))
        noise = float(((trust * errors**2).sum() + 4.0) / (max(len(drops) - determined.sum(), 0.0) + 1))
    return priors, noise
