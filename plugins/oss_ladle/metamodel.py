"""The paper's three models of the cooling rate, from grade, start temperature, time and weight."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from oss_desktop.learning.boosting import Trees
from oss_desktop.learning.network import Networks
from oss_desktop.sdk import Floats, named
from oss_ladle.transport import Trip

INPUTS = ("Grade", "Start temperature", "Cooling time", "Weight")
POWERS = np.array([powers for powers in product(range(5), repeat=4) if 1 <= sum(powers) <= 4])


@dataclass(frozen=True, eq=False)
class Polynomial:
    centre: np.ndarray
    scale: np.ndarray
    weights: np.ndarray
    intercept: float

    def predict(self, rows: Floats) -> Floats:
        return monomials((rows - self.centre) / self.scale) @ self.weights + self.intercept


def monomials(rows: Floats) -> Floats:
    """All 69 products of four inputs up to degree four."""
    return (rows[:, None, :] ** POWERS).prod(axis=2)


@dataclass(frozen=True, eq=False)
class Metamodel:
    """A grade enters as its effect on the rate. Inputs are held within what training saw."""

    grades: dict[str, float]
    mass_kg: float
    lowest: np.ndarray
    highest: np.ndarray
    rate: Trees | Polynomial | Networks

    def drop(self, trip: Trip, minutes: float) -> tuple[float, float]:
        grade, mass_kg = (
            named(self.grades, trip.course.grade or "") or 0.0,
            trip.course.mass_kg or self.mass_kg,
        )
        row = np.clip([[grade, trip.temperature, minutes, mass_kg]], self.lowest, self.highest)
        return float(self.rate.predict(row)[0]) * minutes, 1.0

    def knows(self, grade: str) -> bool:
        return named(self.grades, grade) is not None
