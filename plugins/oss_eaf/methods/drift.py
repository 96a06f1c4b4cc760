"""Follows the lance's efficiency from heat to heat, with a Kalman filter."""

import math
from dataclasses import dataclass

import numpy as np

from oss_desktop.sdk import Floats

LARGEST_DRIFT = 0.35
LARGEST_SURPRISE = 2.5  # in standard deviations, so that one wrong record moves little
SHIFT_SEEN_AT = 0.8
SHIFT_VARIANCE = 0.02**2
# Even a history without drift leaves a filter that can follow one.
HABITS = ((0.02, 100.0), (0.02, 25.0), (0.04, 100.0), (0.04, 25.0), (0.07, 100.0), (0.07, 25.0))


@dataclass(frozen=True)
class Drift:
    """`level` is the share by which oxygen does more than usual.

    It wanders by `size` and forgets over `memory` heats, or the time that they would take.
    `lean` is the running mean of the surprises: when it grows, the lance has changed.
    """

    size: float
    memory: float
    heat_s: float
    time: float
    variance: float
    level: float = 0.0
    lean: float = 0.0

    def at(self, time: float, new_heat: bool) -> Drift:
        heats = max(abs(time - self.time) / self.heat_s, float(new_heat))
        kept = math.exp(-heats / self.memory)
        variance = kept**2 * self.variance + (1 - kept**2) * self.size**2
        return Drift(self.size, self.memory, self.heat_s, time, variance, kept * self.level, self.lean)

    def after(self, gain: float, dose: float, noise: float) -> Drift:
        """Once a dose (Nm³/t) did `gain` more than this level foretold, give or take the variance `noise`."""
        total = noise + self.variance * dose**2
        surprise = min(max(gain / math.sqrt(total), -LARGEST_SURPRISE), LARGEST_SURPRISE)
        level = self.level + self.variance * dose * surprise / math.sqrt(total)
        weight = min(dose / 5, 1.0)  # a trim says little about the lance
        lean = self.lean + 0.2 * weight * (surprise - self.lean)
        variance = self.variance * noise / total + weight * SHIFT_VARIANCE * (abs(lean) > SHIFT_SEEN_AT)
        level = min(max(level, -LARGEST_DRIFT), LARGEST_DRIFT)
        return Drift(self.size, self.memory, self.heat_s, self.time, variance, level, lean)


def likeliest(time: Floats, first: Floats, dose: Floats, gain: Floats, noise: Floats) -> list[Drift]:
    """The filter before each dose and then after the last, with the habit that foretells `gain` best."""
    heat_s = max(float(np.ptp(time)) / max(first.sum(), 1), 600.0)
    rows = np.array([time, first, dose, gain, noise]).T.tolist()

    def follow(size: float, memory: float) -> tuple[float, list[Drift]]:
        drift, path, misfit = Drift(size, memory, heat_s, rows[0][0], size**2), [], 0.0
        for when, new_heat, given, gained, variance in rows:
            path.append(drift := drift.at(when, bool(new_heat)))
            error, total = gained - drift.level * given, variance + drift.variance * given**2
            misfit += math.log(total) + min(error**2 / total, 9.0)
            drift = drift.after(error, given, variance)
        return misfit, [*path, drift]

    return min((follow(*habit) for habit in HABITS), key=lambda found: found[0])[1]
