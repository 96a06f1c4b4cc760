"""The default model of the drop to the caster: a Bayesian regression that goes on learning."""

import math
from dataclasses import dataclass, replace

import numpy as np

from oss_desktop.sdk import Floats, spelling
from oss_ladle.transport import Trip

MOST_COLUMNS = 220
WANDER = {"time": 0.1**2, "ladle": 0.25**2}  # °C² a heat: the tundish and the seasons change, linings wear


@dataclass(frozen=True)
class Usual:
    """The middle of the training heats."""

    mass_kg: float
    temperature: float
    minutes: float
    treated_min: float
    chills: tuple[float, ...]


def chills(empty_min: float) -> tuple[float, ...]:
    """A lining cools on several time scales."""
    return tuple(-math.expm1(-empty_min / scale) for scale in (45.0, 120.0, 400.0))


def features(trip: Trip, minutes: float, usual: Usual) -> dict[str, float]:
    """Each is about 1 for a clear change. What precedes the slash is its group, which shares one prior."""
    course = trip.course
    lightness = usual.mass_kg / course.mass_kg if course.mass_kg and usual.mass_kg else 1.0
    length = minutes / usual.minutes
    exposure = length * lightness
    freshness = math.sqrt(usual.treated_min / max(trip.treated_min, usual.treated_min / 4)) - 1
    soak = math.sqrt(trip.treated_min + minutes + 10) - math.sqrt(trip.treated_min + 10)
    soak *= 2 * math.sqrt(usual.treated_min + usual.minutes / 2 + 10) / usual.minutes * lightness
    row = {
        "time/fixed": 1.0,
        "time/minutes": exposure,
        "curve/root": math.sqrt(length) - (1 + length) / 2,
        "curve/soak": soak - exposure,
        "mass/fixed": 10 * (lightness - 1),
        "mass/minutes": 10 * (lightness - 1) * length,
        "treatment/minutes": 5 * freshness * exposure,
        "treatment/lead": min(course.lead_min, 60.0) / 20 * exposure,
        "temperature/fixed": (trip.temperature - usual.temperature) / 20,
        "temperature/minutes": (trip.temperature - usual.temperature) / 20 * exposure,
        "rate/minutes": 10 * trip.rate * exposure,
    }
    if not math.isnan(course.past.empty_min):
        for scale, (chill, middle) in enumerate(
            zip(chills(course.past.empty_min), usual.chills, strict=True)
        ):
            row[f"history/soak {scale}"] = 5 * (chill - middle) * soak
            row[f"history/fresh {scale}"] = 10 * (chill - middle) * freshness * soak
    elif course.ladle:
        row["history/unknown"] = soak
    if course.grade:
        row[f"grade/{spelling(course.grade)}"] = exposure
        row[f"grade at the caster/{spelling(course.grade)}"] = 1.0
    if course.ladle:
        row[f"ladle/{spelling(course.ladle)}"] = exposure
    return row


def group_of(name: str) -> str:
    return name.partition("/")[0]


@dataclass(frozen=True, eq=False)
class Cooling:
    """A Gaussian belief about each feature's weight. A feature not met yet has its group's variance.

    `noise` is the variance of what no feature explains, for a way of the usual length.
    """

    usual: Usual
    columns: dict[str, int]
    mean: np.ndarray
    covariance: np.ndarray
    priors: dict[str, float]
    noise: float

    def drop(self, trip: Trip, minutes: float) -> tuple[float, float]:
        """The °C lost by the caster's probe, and a spread that the calibrator turns into an interval."""
        row, unmet = self._row(features(trip, minutes, self.usual))
        used = row.nonzero()[0]
        variance = row[used] @ self.covariance[used] @ row + unmet + self.noise_for(minutes)
        if trip.course.ladle and math.isnan(trip.course.past.empty_min):
            variance += self.priors["history"]
        if not trip.course.grade:
            variance += self.priors["grade"]
        return float(row @ self.mean), math.sqrt(variance)

    def knows(self, grade: str) -> bool:
        return f"grade/{spelling(grade)}" in self.columns

    def noise_for(self, minutes: float) -> float:
        return self.noise * unevenness(minutes, self.usual)

    def after(self, trip: Trip, minutes: float, drop: float) -> Cooling:
        """The belief after one more arrival. A wild reading counts as a three-sigma one."""
        named = features(trip, minutes, self.usual)
        new = [name for name in named if name not in self.columns][: max(MOST_COLUMNS - len(self.columns), 0)]
        size = len(self.mean)
        covariance = np.diag([0.0] * size + [self.priors[group_of(name)] for name in new])
        covariance[:size, :size] = self.covariance
        columns = self.columns | {name: size + index for index, name in enumerate(new)}
        grown = replace(self, columns=columns, mean=np.append(self.mean, np.zeros(len(new))))
        for name in named.keys() & columns.keys():
            covariance[columns[name], columns[name]] += WANDER.get(group_of(name), 0.0)
        row, unmet = grown._row(named)
        pull = covariance @ row
        total, surprise = row @ pull + unmet + self.noise_for(minutes), drop - row @ grown.mean
        total = max(total, abs(surprise) * math.sqrt(total) / 3)
        covariance -= np.outer(pull, pull) / total
        return replace(grown, mean=grown.mean + pull * surprise / total, covariance=covariance)

    def _row(self, named: dict[str, float]) -> tuple[Floats, float]:
        row, unmet = np.zeros(len(self.mean)), 0.0
        for name, value in named.items():
            if name in self.columns:
                row[self.columns[name]] = value
            else:
                unmet += value**2 * self.priors[group_of(name)]
        return row, unmet


def unevenness(minutes: float, usual: Usual) -> float:
    """The probes' errors stay the same, while an error in the rate grows with the way."""
    return 0.7 + 0.3 * (minutes / usual.minutes) ** 2
