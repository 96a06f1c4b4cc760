"""Weighs a heat's probes against its heat balance, and tells the false ones from the true."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from oss_desktop.sdk import Floats, Sample
from oss_ladle.balance import ADDED, CLOCK, ENERGY, Balance, Noise
from oss_ladle.course import Course

FALSE_LOW, FALSE_HIGH = 0.8 / 150, 0.2 / 150  # densities per °C: a probe in slag or pulled early reads low
JUMP_VARIANCE = 20.0**2
UNMIXED = 4.0  # how much likelier a jump is after the first probe, when the bath may not be mixed yet
MOST_READINGS, LEAST_LOG_ODDS = 4, -9.0


class Belief(NamedTuple):
    """A Kalman filter's view of how far this heat is from the balance: in °C, °C/min and °C/MWh.

    The last six fields are the covariances of the offset (o), the rate (r) and the gain (g).
    """

    offset: float
    rate: float
    gain: float
    oo: float
    ro: float
    go: float
    rr: float
    rg: float
    gg: float

    def later(self, minutes: float, mwh: float, tonnes: float, noise: Noise) -> "Belief":
        offset, rate, gain, oo, ro, go, rr, rg, gg = self
        new_ro, new_go = ro + minutes * rr + mwh * rg, go + minutes * rg + mwh * gg
        oo += minutes * (ro + new_ro) + mwh * (go + new_go)
        oo += noise.per_minute * minutes + noise.per_mwh * mwh + noise.per_tonne * tonnes
        return Belief(offset + minutes * rate + mwh * gain, rate, gain, oo, new_ro, new_go, rr, rg, gg)

    def measured(self, surprise: float, variance: float, doubt: float = 0.0) -> tuple[float, "Belief"]:
        """The log density of a probe that is `surprise` off, and the belief after it."""
        offset, rate, gain, oo, ro, go, rr, rg, gg = self
        oo += doubt
        total = oo + variance
        o, r, g = oo / total, ro / total, go / total
        means = offset + o * surprise, rate + r * surprise, gain + g * surprise
        belief = Belief(*means, oo - o * oo, ro - o * ro, go - o * go, rr - r * ro, rg - r * go, gg - g * go)
        return -0.5 * (surprise**2 / total + math.log(math.tau * total)), belief


class Reading(NamedTuple):
    """One way to read the probes: which were true, and how far each of those was from the expected."""

    log_odds: float
    belief: Belief
    true: tuple[int, ...]
    surprises: tuple[float, ...]
    jumps: int = 0


@dataclass(frozen=True, eq=False)
class Track:
    """The likeliest reading of the probes, carried on to the times asked for.

    `terms` and `modelled` have a row for each probe and then for each time; `value` and `variance` one
    for each time. `doubt` is the variance that the other readings add.
    """

    accepted: list[Sample]
    rejected: list[Sample]
    reading: Reading
    terms: Floats
    modelled: list[float]
    value: list[float]
    variance: list[float]
    doubt: float


def track(balance: Balance, course: Course, times: Sequence[float], now: float) -> Track:
    """The times must be no earlier than the last probe."""
    probes, noise = course.probes, balance.noise
    terms = balance.terms(course, [*(probe.time for probe in probes), *times], now)
    modelled = (terms @ balance.weights).tolist()
    causes = terms[:, (CLOCK, ENERGY, ADDED)].tolist()
    start = Belief(
        balance.first_c - modelled[0], 0, 0, balance.first_spread**2, 0, 0, noise.rate, 0, noise.gain
    )
    readings, before = [Reading(0.0, start, (), ())], causes[0]
    for index, probe in enumerate(probes):
        step, before = _step(before, causes[index]), causes[index]
        options = []
        for log_odds, belief, true, surprises, jumps in readings:
            belief = belief.later(*step, noise)
            surprise = probe.value - modelled[index] - belief.offset
            variance = noise.probe + (0.0 if index else noise.first_probe)
            seen = (*true, index), (*surprises, surprise)
            density, updated = belief.measured(surprise, variance)
            options.append(Reading(log_odds + density, updated, *seen, jumps))
            if surprise**2 > 4 * (belief.oo + variance) or not true:
                doubt = JUMP_VARIANCE if true else 4 * belief.oo
                density, updated = belief.measured(surprise, variance, doubt)
                jump = math.log(balance.jump_share * (UNMIXED if len(true) <= 1 else 1.0))
                options.append(Reading(log_odds + jump + density, updated, *seen, jumps + 1))
                false = math.log(balance.false_share * (FALSE_LOW if surprise < 0 else FALSE_HIGH))
                options.append(Reading(log_odds + false, belief, true, surprises, jumps))
        options.sort(reverse=True)
        readings = [r for r in options[:MOST_READINGS] if r.log_odds > options[0].log_odds + LEAST_LOG_ODDS]
    best = readings[0]
    odds = [math.exp(reading.log_odds - best.log_odds) for reading in readings]
    doubt = sum(o * (r.belief.offset - best.belief.offset) ** 2 for o, r in zip(odds, readings, strict=True))
    ahead = [best.belief.later(*_step(before, cause), noise) for cause in causes[len(probes) :]]
    return Track(
        accepted=[probes[index] for index in best.true],
        rejected=[probe for index, probe in enumerate(probes) if index not in best.true],
        reading=best,
        terms=terms,
        modelled=modelled,
        value=[belief.offset + level for belief, level in zip(ahead, modelled[len(probes) :], strict=True)],
        variance=[belief.oo for belief in ahead],
        doubt=doubt / sum(odds),
    )


def _step(before: list[float], after: list[float]) -> tuple[float, float, float]:
    return max(after[0] - before[0], 0.0), max(after[1] - before[1], 0.0), max(after[2] - before[2], 0.0)
