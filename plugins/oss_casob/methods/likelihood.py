"""Fits the filter's law to many heats at once, by maximum likelihood with the textbook as a prior."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oss_casob.balances import Cause
from oss_casob.filtering import Evidence, Law
from oss_desktop.sdk import Floats

MOST_READINGS = 8
VARIANCE_PRIOR = 2.0  # the standard deviation of a variance's logarithm about its first guess
WILD_SIGMAS = 4.0


class Fitted(NamedTuple):
    """`misfit` is the negative log posterior. `wild` marks the heats that have a wild reading."""

    law: Law
    gain_errors: Floats
    misfit: float
    wild: list[bool]


class _Batch(NamedTuple):
    """Heats with the same number of readings. Their covariance is the variances times `parts`."""

    heats: list[int]
    values: Floats
    causes: Floats
    parts: Floats


def first_guess(causes: Sequence[Cause], wander: tuple[float, float], noise: tuple[float, float]) -> Law:
    gains, spreads = np.array([(cause.gain, cause.between_heats**2) for cause in causes], float).T
    return Law(gains.copy(), spreads.copy(), wander, noise)


def fit_law(
    heats: Sequence[Sequence[Evidence]], causes: Sequence[Cause], guess: Law, start: Law, rounds: int
) -> Fitted:
    """Alternates generalised least squares for the gains with Fisher scoring for the variances."""
    batches = _batches(heats)
    prior = np.log([*guess.spreads, *guess.wander, *guess.noise])
    logs: Floats = np.log([*start.spreads, *start.wander, *start.noise])
    precision = np.array([cause.between_plants**-2.0 for cause in causes])
    for remaining in range(rounds, -1, -1):
        variances = np.exp(logs)
        inverses = [
            np.linalg.inv(np.tensordot(variances, batch.parts, 1)).astype(np.float64) for batch in batches
        ]
        normal, right = np.diag(precision), precision * guess.gains
        for batch, inverse in zip(batches, inverses, strict=True):
            weighted = (inverse @ batch.causes).reshape(-1, len(causes))
            normal += weighted.T @ batch.causes.reshape(weighted.shape)
            right += weighted.T @ batch.values.ravel()
        gains = np.linalg.solve(normal, right)
        if remaining:
            logs += _scoring_step(batches, inverses, gains, logs, prior)
    misfit = precision @ (gains - guess.gains) ** 2 + ((logs - prior) ** 2).sum() / VARIANCE_PRIOR**2
    wild = np.zeros(len(heats), bool)
    for batch, inverse in zip(batches, inverses, strict=True):
        errors = batch.values - batch.causes @ gains
        pulls = np.einsum("hij,hj->hi", inverse, errors)
        misfit += (errors * pulls).sum() - np.linalg.slogdet(inverse)[1].sum()
        wild[batch.heats] = (pulls**2 > WILD_SIGMAS**2 * np.einsum("hii->hi", inverse)).any(axis=1)
    *_, first_clock, second_clock, first_noise, second_noise = variances.tolist()
    law = Law(gains, variances[: len(causes)], (first_clock, second_clock), (first_noise, second_noise))
    return Fitted(law, np.sqrt(np.diag(np.linalg.inv(normal))), float(misfit) / 2, wild.tolist())


def _scoring_step(
    batches: Sequence[_Batch], inverses: Sequence[Floats], gains: Floats, logs: Floats, prior: Floats
) -> Floats:
    """A Newton step on the log variances, with the average information matrix."""
    variances = np.exp(logs)
    slope, information = (prior - logs) / VARIANCE_PRIOR**2, np.eye(len(logs)) / VARIANCE_PRIOR**2
    for batch, inverse in zip(batches, inverses, strict=True):
        pulls = np.einsum("hij,hj->hi", inverse, batch.values - batch.causes @ gains)
        moved = np.einsum("khij,hj->hik", batch.parts, pulls) * variances
        traces = batch.parts.reshape(len(logs), -1) @ inverse.ravel() * variances
        flat = moved.reshape(-1, len(logs))
        slope += (pulls.ravel() @ flat - traces) / 2
        information += flat.T @ (inverse @ moved).reshape(flat.shape) / 2
    step = np.linalg.solve(information + np.eye(len(logs)), slope)
    return np.clip(logs + np.clip(step, -1, 1), prior - 7, prior + 7) - logs


def _batches(heats: Sequence[Sequence[Evidence]]) -> list[_Batch]:
    by_count: dict[int, list[int]] = {}
    for index, readings in enumerate(heats):
        if readings:
            by_count.setdefault(min(len(readings), MOST_READINGS), []).append(index)
    batches = []
    for count, indices in sorted(by_count.items()):
        table = np.array(
            [
                [(e.value, *e.terms.causes, *e.terms.clocks, *e.terms.noises) for e in heats[i][:count]]
                for i in indices
            ]
        )
        causes = table[:, :, 1:-4]
        layers: list[Floats] = np.split(np.moveaxis(table[:, :, 1:], 2, 0), [-4, -2])
        columns, clocks, noises = layers
        parts = (
            columns[..., None] * columns[:, :, None],
            np.minimum(clocks[..., None], clocks[:, :, None]),
            noises[..., None] * np.eye(count),
        )
        batches.append(_Batch(indices, table[:, :, 0], causes, np.ascontiguousarray(np.concatenate(parts))))
    return batches
