"""Fits the oxygen balance to a plant's doses, starting from the textbook and shrugging off wrong records."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from oss_desktop.sdk import Floats
from oss_eaf.methods.balance import KNOTS, SLOPES, TAIL, Balance, Usual, design, inputs, on_grid
from oss_eaf.methods.drift import Drift, likeliest
from oss_eaf.physics import DEMAND
from oss_eaf.records import Record
from oss_eaf.twin.furnace import FIRST_ANALYSIS

# What is believed before any heat is seen: means, and how far a furnace may differ from them.
SHAPE = (1.1, np.array([4, 1.5, 0.7, 0.45, 0.35, 0.3, 0.22, 0.15, 0.1, 0.1]))
SIDE_AND_YIELD = np.array(
    [
        (1.1 * DEMAND["Si"], 2.5),  # Nm³/t for each 1% of silicon
        (0.2 * DEMAND["Al"], 3.0),  # and of aluminium, most of which may be the wire that killed the sample
        (0.0, 0.4),  # Nm³/t lost to a first blow
        (0.03, 0.05),  # and to any blow, while the lance lights
        (-0.07, 0.06),  # yield for each 1% of manganese
        (-0.02, 0.08),  # of chromium
        (0.0, 0.0003),  # for each K
        (0.0, 0.1),  # for the logarithm of the mass
        (0.0, 0.06),  # of a later blow
    ]
)
NOISE = np.array([0.03, 0.1, 0.025, 0.004]) ** 2
NOISE_PRIOR_DOSES = 2.0
LEAST_DEVIATION = np.array([0.06, 0.05, 0.1, 0.05, 20.0, 0.08])


def textbook(records: Sequence[Record]) -> Balance:
    """The balance before fitting. Only the usual inputs come from the records."""
    distance = np.abs(np.subtract.outer(np.log(KNOTS), np.log(KNOTS)))
    mean = np.concatenate([np.full(len(KNOTS), SHAPE[0]), SIDE_AND_YIELD[:, 0]])
    covariance = np.diag(np.concatenate([np.zeros(len(KNOTS)), SIDE_AND_YIELD[:, 1] ** 2]))
    covariance[: len(KNOTS), : len(KNOTS)] = 0.35**2 + np.outer(SHAPE[1], SHAPE[1]) * np.exp(-distance / 1.2)
    return Balance(_usual(records), mean, covariance, NOISE)


def fitted(records: Sequence[Record]) -> tuple[Balance, list[Drift]]:
    """The likeliest balance, and the lance's drift before each dose and after the last.

    The likelihood is that of the carbon that came out, so it carries the potential's slope. Plain least
    squares on the oxygen would flatten the curve, because the result is on the side of the inputs.
    """
    prior = balance = textbook(records)
    precision = np.linalg.inv(prior.covariance)
    terms = prior.usual.terms([record.melt for record in records])
    time, dose, after = np.array([(r.time, r.nm3 / r.melt.tonnes, r.carbon) for r in records]).T
    rows = design(terms, dose, after)
    slopes = np.zeros_like(rows)
    slopes[:, : len(KNOTS)] = on_grid(SLOPES, after)
    level, wander = np.zeros((2, len(records)))
    balance, path = replace(balance, noise=NOISE * [25, 25, 4, 1]), []

    for sweep in range(24):
        start, rate = balance.line(terms, level)
        parts = balance.noise_terms(terms, dose, balance.carbon(start - rate * dose))
        known = balance.input_variance(terms, dose)
        gain = rows @ balance.coefficients - dose
        if sweep in (10, 16, 23):
            path = likeliest(time, terms.side[:, 2], dose, gain, parts @ balance.noise + known)
            level, wander = np.array([(drift.level, drift.variance) for drift in path[:-1]]).T
        error, known = gain - level * dose, known + wander * dose**2
        noise = _noise(balance.noise, parts, known, error) if sweep > 2 else balance.noise
        variance = parts @ noise + known
        weight = (TAIL + 1) / (TAIL * variance + error**2)
        stretch = slopes / (slopes @ balance.coefficients)[:, None]
        curvature = rows.T @ (weight[:, None] * rows) + stretch.T @ stretch + precision
        gradient = rows.T @ (weight * error) - stretch.sum(axis=0)
        gradient += precision @ (balance.coefficients - prior.coefficients)
        step: Floats = np.linalg.solve(curvature, gradient)
        coefficients = balance.coefficients - step
        coefficients[: len(KNOTS)] = coefficients[: len(KNOTS)].clip(0.2)
        balance = Balance(prior.usual, coefficients, np.linalg.inv(curvature), noise)
    return balance, path


def _noise(noise: Floats, parts: Floats, known: Floats, error: Floats) -> Floats:
    """Moves each variance towards the share of the errors that it has to explain."""
    for _ in range(5):
        variance = parts @ noise + known
        share = parts * noise / variance[:, None]
        seen = share.T @ ((TAIL + 1) * error**2 / (TAIL * variance + error**2))
        noise = noise * np.sqrt(
            (seen + NOISE_PRIOR_DOSES * NOISE / noise) / (share.sum(axis=0) + NOISE_PRIOR_DOSES)
        )
    return noise


def _usual(records: Sequence[Record]) -> Usual:
    """What was never measured takes the paper's charge, and is then the same for every heat."""
    given = inputs([record.melt for record in records])
    first = np.array([record.melt.first for record in records])
    charge = [FIRST_ANALYSIS[element][0] for element in ("Si", "Al", "Mn", "Cr")]
    mass = float(np.median(given[:, -1]))
    mean = np.array([[0, 0, *charge[2:], 1680, mass], [*charge, 1560, mass]], float)
    deviation = np.zeros_like(mean)
    for row, column in np.ndindex(mean.shape):
        values = given[(first == row) & ~np.isnan(given[:, column]), column]
        if len(values) >= 3:
            values = np.clip(values, *np.quantile(values, [0.02, 0.98]))
            mean[row, column], deviation[row, column] = values.mean(), values.std()
    deviation[1] = np.maximum(deviation[1], LEAST_DEVIATION * (deviation[1] > 0))
    return Usual(mean, deviation)
