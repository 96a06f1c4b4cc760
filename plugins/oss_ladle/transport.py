"""The way to the caster: what is known at departure, how long it takes, and its simplest model."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from oss_desktop.sdk import MINUTE_S, Floats
from oss_ladle.course import Course

LONGEST_WAY_MIN = 240.0


class Trip(NamedTuple):
    """Steel that is at `temperature` at the time `start`. `rate` is how much less than most it cools."""

    course: Course
    start: float
    temperature: float
    rate: float = 0.0

    @property
    def treated_min(self) -> float:
        return (self.start - self.course.began) / MINUTE_S


@dataclass(frozen=True)
class Line:
    """drop = a + b × time."""

    fixed_c: float
    c_per_min: float

    def drop(self, trip: Trip, minutes: float) -> tuple[float, float]:
        return self.fixed_c + self.c_per_min * minutes, 1.0

    def knows(self, grade: str) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class Timing:
    """The minutes from departure to casting, and quantiles of how much later than planned casting began.

    `delays` are against the plan that stood at departure, `revised_delays` against one issued on the way.
    """

    shortest_min: float
    usual_min: float
    longest_min: float
    delays: np.ndarray
    revised_delays: np.ndarray

    def arrival(self, planned: float, revised: bool, earliest: float) -> float:
        """The median time of casting, given that it cannot be before `earliest`."""
        delays: Floats = self.revised_delays if revised else self.delays
        passed = int(delays.searchsorted((earliest - planned) / MINUTE_S))
        delay = delays[(passed + len(delays)) // 2] if passed < len(delays) else -math.inf
        return max(planned + float(delay) * MINUTE_S, earliest)
