"""The heat balance at the furnace: what time, the arc and additions have done to the temperature."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oss_desktop.sdk import HOUR_S, MINUTE_S, Floats, named
from oss_ladle.course import LONGEST_ARC_S, Course

# Each term is a running total since the work began. One for each known material follows these.
TERMS = (
    "Time (min)",
    "Lining soak, 5 min",
    "Lining soak, 20 min",
    "Lining soak, 60 min",
    "Soak of a ladle that stood empty, 20 min",
    "Soak of a ladle that stood empty, 60 min",
    "Time standing idle (min)",
    "Arc energy (MWh)",
    "Arc time (min)",
    "Arc starts",
    "Arc energy not yet mixed in, 0.7 min (MWh)",
    "Arc energy not yet mixed in, 3 min (MWh)",
    "Any addition (t)",
    "Addition not yet melted (t)",
)
CLOCK, IDLE, ENERGY, ARC_TIME, STARTS, ADDED = 0, 6, 7, 8, 9, 12
UNMIXED_ENERGY = slice(10, 12)
SOAK_MIN = np.array([5.0, 20.0, 60.0, 20.0, 60.0])
SOAK_RATES = -1 / SOAK_MIN
MIXING_MIN = np.array([0.7, 3.0])[:, None, None]
MELTING_MIN = 1.5
LINING_COOLS_MIN = 120.0
IDLE_AFTER_S = 12 * MINUTE_S  # with nothing done for this long, the stirring may be off


@dataclass(frozen=True)
class Noise:
    """Variances in °C²: of a probe, of what each cause does, and of a whole heat's rate and arc gain."""

    probe: float = 6.0
    first_probe: float = 4.0
    per_minute: float = 0.5
    per_mwh: float = 4.0
    per_tonne: float = 20.0
    rate: float = 0.02
    gain: float = 2.0


@dataclass(frozen=True, eq=False)
class Balance:
    """`weights` are the °C that one of each term gives to `mass_kg` of steel (0: training had no mass).

    `first_c` and `first_spread` describe the first probe of a heat, and `chill` the usual ladle.
    The shares are of probes that are false, and that follow a jump of about `jump_c` that no signal explains.
    `longest_gap_min` is how far from a probe training gives grounds to carry the balance.
    """

    weights: np.ndarray
    materials: dict[str, int]
    mass_kg: float
    power_mw: float
    chill: float
    first_c: float
    first_spread: float
    noise: Noise
    longest_gap_min: float
    false_share: float = 0.01
    jump_share: float = 0.005
    jump_c: float = 25.0

    def lightness(self, course: Course) -> float:
        """How much faster than usual this heat's temperature moves."""
        return self.mass_kg / course.mass_kg if course.mass_kg and self.mass_kg else 1.0

    def gain(self, course: Course) -> float:
        """The °C that one more MWh gives once it is mixed in."""
        per_mwh = self.weights[ENERGY] + self.weights[ARC_TIME] * 60 / self.power_mw
        return float(per_mwh) * self.lightness(course)

    def terms(self, course: Course, times: Sequence[float] | Floats, now: float) -> Floats:
        """A row for each time. An arc that still burns is taken to stop at `now`."""
        minutes = (np.array(times)[:, None] - course.began) / MINUTE_S
        rows = np.zeros((len(minutes), len(self.weights)))
        rows[:, :1] = minutes
        chill = 0.0 if math.isnan(course.past.empty_min) else chill_of(course.past.empty_min) - self.chill
        rows[:, 1:6] = np.expm1(minutes * SOAK_RATES) * (SOAK_MIN * (-1.0, -1.0, -1.0, -chill, -chill))
        for since, until in course.pauses(IDLE_AFTER_S):
            if since < max(times):
                rows[:, IDLE] += [min(max(time - since, 0.0), until - since) / MINUTE_S for time in times]
        if course.arcs:
            periods = np.array([(*period, 1.0, 1 / period[1]) for period in self._periods(course, now)])
            start, length, power = periods.T[:3]
            since_start = np.maximum(minutes - start, 0.0)
            burnt = np.minimum(since_start, length)
            rows[:, ENERGY : STARTS + 1] = burnt @ periods[:, 2:]
            unmixed = np.exp((burnt - since_start) / MIXING_MIN) - np.exp(-since_start / MIXING_MIN)
            rows[:, UNMIXED_ENERGY] = ((MIXING_MIN * unmixed) @ power).T
        if course.additions:
            tonnes = np.zeros((len(course.additions), len(self.weights) - ADDED))
            for row, addition in enumerate(course.additions):
                tonnes[row, 0] = addition.value / 1000
                if column := named(self.materials, addition.signal):
                    tonnes[row, column - ADDED] = addition.value / 1000
            since = minutes - [(addition.time - course.began) / MINUTE_S for addition in course.additions]
            added = since > 0
            rows[:, ADDED:] = added @ tonnes
            rows[:, ADDED + 1] = (added * np.exp(-np.abs(since) / MELTING_MIN)) @ tonnes[:, 0]
        return rows * self.lightness(course)

    def _periods(self, course: Course, now: float) -> list[tuple[float, float, float]]:
        """Each arc period's start and length in minutes, and its power in MWh a minute."""
        periods = []
        for start, end, mwh in course.arcs:
            if end == math.inf:
                end = min(max(now, start), start + LONGEST_ARC_S)
            if math.isnan(mwh):
                mwh = (end - start) / HOUR_S * self.power_mw
            elif end == start:  # no probe is taken under the arc, so it began after the one before
                probed = max((p.time for p in course.probes if p.time < end), default=-math.inf)
                start = max(end - mwh / self.power_mw * HOUR_S, probed)
            length = max((end - start) / MINUTE_S, 1e-3)
            periods.append(((end - course.began) / MINUTE_S - length, length, mwh / length))
        return periods


def chill_of(empty_min: float) -> float:
    """From 0 for a ladle refilled at once to 1 for one that stood empty for long."""
    return -math.expm1(-empty_min / LINING_COOLS_MIN)
