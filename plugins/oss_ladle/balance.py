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
CLOCK, IDLE, ENERGY, ARC_TIME, STARTS, ADDED, UNMELTED = 0, 6, 7, 8, 9, 12, 13
UNMIXED_ENERGY = slice(10, 12)
SOAK_MIN = (5.0, 20.0, 60.0)
FAST_MIXING_MIN, SLOW_MIXING_MIN, MELTING_MIN = 0.7, 3.0, 1.5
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

    def terms(self, course: Course, times: Sequence[float], now: float) -> Floats:
        """A row for each time. An arc that still burns is taken to stop at `now`.

        A heat has so few events that plain arithmetic is quicker than arrays.
        """
        chill = 0.0 if math.isnan(course.past.empty_min) else chill_of(course.past.empty_min) - self.chill
        pauses, periods = course.pauses(IDLE_AFTER_S), self._periods(course, now)
        additions = [(a.time, a.value / 1000, named(self.materials, a.signal)) for a in course.additions]
        rows = []
        for time in times:
            minutes = (time - course.began) / MINUTE_S
            soaks = [-scale * math.expm1(-minutes / scale) for scale in SOAK_MIN]
            row = [minutes, *soaks, chill * soaks[1], chill * soaks[2], 0.0, *_arc_terms(periods, minutes)]
            row += [0.0] * (2 + len(self.materials))
            for since, until in pauses:
                if since < time:
                    row[IDLE] += (min(time, until) - since) / MINUTE_S
            for added, tonnes, column in additions:
                if added < time:
                    row[ADDED] += tonnes
                    row[UNMELTED] += tonnes * math.exp((added - time) / MINUTE_S / MELTING_MIN)
                    if column:
                        row[column] += tonnes
            rows.append(row)
        return np.array(rows) * self.lightness(course)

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


def _arc_terms(periods: list[tuple[float, float, float]], minutes: float) -> tuple[float, ...]:
    """The energy, time and starts so far, and the energy that is not yet mixed in."""
    mwh = burnt_min = starts = fast = slow = 0.0
    for start, length, power in periods:
        if (since := minutes - start) > 0:
            burnt = since if since < length else length
            mwh, burnt_min, starts = mwh + burnt * power, burnt_min + burnt, starts + burnt / length
            fast += power * (math.exp((burnt - since) / FAST_MIXING_MIN) - math.exp(-since / FAST_MIXING_MIN))
            slow += power * (math.exp((burnt - since) / SLOW_MIXING_MIN) - math.exp(-since / SLOW_MIXING_MIN))
    return mwh, burnt_min, starts, FAST_MIXING_MIN * fast, SLOW_MIXING_MIN * slow


def chill_of(empty_min: float) -> float:
    """From 0 for a ladle refilled at once to 1 for one that stood empty for long."""
    return -math.expm1(-empty_min / LINING_COOLS_MIN)
