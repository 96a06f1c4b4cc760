"""A Kalman filter for one quantity of one heat, whose gains differ a little from the plant's."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from oss_desktop.sdk import Floats

DOUBTED_BEYOND_SIGMAS = 4.5


class Terms(NamedTuple):
    """What explains a quantity at one time. The first of `causes` is 1, for its level on arrival.

    The two `clocks` only run forward, and chance changes build up along them: minutes, and the squared
    effects of the doses. The two `noises` weigh the two kinds of error that a reading can have.
    """

    causes: tuple[float, ...]
    clocks: tuple[float, float]
    noises: tuple[float, float]


class Evidence(NamedTuple):
    """A reading. One that is `sure` is believed however surprising it is."""

    time: float
    value: float
    terms: Terms
    sure: bool = False


class Estimate(NamedTuple):
    value: float
    sigma: float


@dataclass(frozen=True, eq=False)
class Law:
    """A plant's gain for each cause, and variances: of a heat's gains, per clock, and per noise."""

    gains: Floats
    spreads: Floats
    wander: tuple[float, float]
    noise: tuple[float, float]

    def noise_variance(self, terms: Terms) -> float:
        return self.noise[0] * terms.noises[0] + self.noise[1] * terms.noises[1]

    def wandered(self, terms: Terms) -> float:
        return self.wander[0] * terms.clocks[0] + self.wander[1] * terms.clocks[1]


class Belief(NamedTuple):
    """This heat's gains and their covariance, once the readings up to some time are in."""

    law: Law
    gains: Floats
    covariance: Floats
    wandered: float = 0.0

    def estimate(self, terms: Terms) -> Estimate:
        causes = np.array(terms.causes)
        variance = causes.dot(self.covariance.dot(causes)) + self._wander_until(terms)
        return Estimate(float(causes.dot(self.gains)), math.sqrt(max(variance, 0.0)))

    def expected_reading(self, terms: Terms) -> Estimate:
        value, sigma = self.estimate(terms)
        return Estimate(value, math.sqrt(sigma**2 + self.law.noise_variance(terms)))

    def after(self, terms: Terms, value: float | None = None, jump: float = 0.0) -> Belief:
        """With one more reading; a planned one has no value. `jump` allows for an unexplained change."""
        causes = np.array(terms.causes)
        covariance = self.covariance.copy()
        covariance[0, 0] += self._wander_until(terms) + jump**2
        shared = covariance.dot(causes)
        weights = shared / (causes.dot(shared) + self.law.noise_variance(terms))
        covariance -= weights[:, None] * shared
        gains = self.gains if value is None else self.gains + weights * (value - causes.dot(self.gains))
        return Belief(self.law, gains, covariance, self.law.wandered(terms))

    def _wander_until(self, terms: Terms) -> float:
        return max(self.law.wandered(terms) - self.wandered, 0.0)


class Surprise(NamedTuple):
    """How far a reading was from what the earlier ones led us to expect, in standard deviations."""

    time: float
    sigmas: float


class Filtered(NamedTuple):
    """`doubted` is the last reading, if it was left out. `trail` is the belief after each reading."""

    belief: Belief
    surprises: list[Surprise]
    doubted: Evidence | None
    trail: list[tuple[float, Belief]]


def filtered(law: Law, readings: Iterable[Evidence], least_doubt: float) -> Filtered | None:
    """A wild reading is left out. If the next one is wild too, it was the earlier ones that were wrong."""
    belief = Belief(law, law.gains, np.diag(law.spreads))
    surprises: list[Surprise] = []
    trail: list[tuple[float, Belief]] = []
    doubted = None
    for reading in readings:
        expected = belief.expected_reading(reading.terms)
        error = reading.value - expected.value
        if trail:
            surprises.append(Surprise(reading.time, error / expected.sigma))
        wild = abs(error) > max(DOUBTED_BEYOND_SIGMAS * expected.sigma, least_doubt)
        if wild and trail and not doubted and not reading.sure:
            doubted = reading
            continue
        belief, doubted = belief.after(reading.terms, reading.value, 3 * error * wild), None
        trail.append((reading.time, belief))
    return Filtered(belief, surprises, doubted, trail) if trail else None
