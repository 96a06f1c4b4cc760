"""Weighs a heat's probes against its heat balance, and tells the false ones from the true."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from oss_desktop.sdk import MINUTE_S, Floats, Sample
from oss_ladle.balance import ADDED, CLOCK, ENERGY, IDLE, Balance, Noise
from oss_ladle.course import MIXING_S, Course

FALSE_LOW, FALSE_HIGH = 0.8 / 150, 0.2 / 150  # densities per °C: a probe in slag or pulled early reads low
UNMIXED = 4.0  # how much likelier a jump is after the first probe, when the bath may not be mixed yet
UNUSUAL_START = 0.1  # the share of heats whose first probe comes from a far wider spread
IDLE_DOUBT = 0.6  # of what standing idle saves, since no signal says whether the stirring was off
UNMEASURED_C = 20.0  # the spread of what a dose of unknown size does
MOST_READINGS, LEAST_LOG_ODDS, SERIOUS_ODDS, SAME_C = 4, -9.0, 0.2, 3.0

Step = tuple[float, float, float, float]  # minutes, MWh, tonnes, and a spread in °C beside what those bring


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

    def later(self, minutes: float, mwh: float, tonnes: float, unsure_c: float, noise: Noise) -> Belief:
        offset, rate, gain, oo, ro, go, rr, rg, gg = self
        new_ro, new_go = ro + minutes * rr + mwh * rg, go + minutes * rg + mwh * gg
        oo += minutes * (ro + new_ro) + mwh * (go + new_go)
        oo += noise.per_minute * minutes + noise.per_mwh * mwh + noise.per_tonne * tonnes + unsure_c**2
        return Belief(offset + minutes * rate + mwh * gain, rate, gain, oo, new_ro, new_go, rr, rg, gg)

    def measured(self, surprise: float, variance: float, doubt: float = 0.0) -> tuple[float, Belief]:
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
    jumps: tuple[float, ...] = ()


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
    moments = [*(probe.time for probe in probes), *times]
    terms = balance.terms(course, moments, now)
    modelled = (terms @ balance.weights).tolist()
    doubted = IDLE_DOUBT * abs(balance.weights.item(IDLE))
    causes = [(row[CLOCK], row[ENERGY], row[ADDED], doubted * row[IDLE]) for row in terms.tolist()]
    for dose in course.unmeasured:
        for row, time in enumerate(moments):
            felt = time >= dose.time + MIXING_S * (row < len(probes))  # an earlier probe does not show it
            causes[row] = (*causes[row][:3], causes[row][3] + UNMEASURED_C * felt)
    first = _fresh_start(balance, course)
    spread = balance.first_spread * (2 if first else 1)
    start = Belief(balance.first_c - modelled[first], 0, 0, spread**2, 0, 0, noise.rate, 0, noise.gain)
    readings, before = [Reading(0.0, start, (), ())], causes[first]
    for index, probe in enumerate(probes[first:], first):
        step, before = _step(before, causes[index]), causes[index]
        offset = probe.value - modelled[index]
        options = [option for reading in readings for option in _read(reading, index, step, offset, balance)]
        readings = _likeliest(options) if len(options) > 1 else options
    best = readings[0]
    rivals = [(math.exp(r.log_odds - best.log_odds), r.belief.offset - best.belief.offset) for r in readings]
    doubt = sum(odds * apart**2 for odds, apart in rivals if odds > SERIOUS_ODDS)
    ahead = [best.belief.later(*_step(before, cause), noise) for cause in causes[len(probes) :]]
    return Track(
        accepted=[probes[index] for index in best.true],
        rejected=[probe for index, probe in enumerate(probes[first:], first) if index not in best.true],
        reading=best,
        terms=terms,
        modelled=modelled,
        value=[belief.offset + level for belief, level in zip(ahead, modelled[len(probes) :], strict=True)],
        variance=[belief.oo for belief in ahead],
        doubt=doubt / sum(odds for odds, _ in rivals),
    )


def _fresh_start(balance: Balance, course: Course) -> int:
    """The latest probe that those before it say nothing about."""
    for index in range(len(course.probes) - 1, 0, -1):
        since, until = course.probes[index - 1].time, course.probes[index].time
        if until - since > balance.longest_gap_min * MINUTE_S or course.unended_arc(since, until):
            return index
    return 0


def _read(reading: Reading, index: int, step: Step, offset: float, balance: Balance) -> Iterator[Reading]:
    """The next probe is true; or it is true and follows a jump; or it is false."""
    log_odds, belief, true, surprises, jumps = reading
    belief = belief.later(*step, balance.noise)
    surprise, variance = (
        offset - belief.offset,
        balance.noise.probe + (0.0 if index else balance.noise.first_probe),
    )
    seen = (*true, index), (*surprises, surprise)
    density, updated = belief.measured(surprise, variance)
    yield Reading(log_odds + density, updated, *seen, jumps)
    surprising = surprise**2 > 4 * (belief.oo + variance)
    if surprising:
        density, updated = belief.measured(surprise, variance, balance.jump_c**2 if true else 4 * belief.oo)
        share = balance.jump_share * (UNMIXED if len(true) == 1 else 1.0) if true else UNUSUAL_START
        yield Reading(
            log_odds + math.log(share) + density, updated, *seen, (*jumps, surprise) if true else ()
        )
    if surprising or not true:
        false = balance.false_share * (FALSE_LOW if surprise < 0 else FALSE_HIGH)
        yield Reading(log_odds + math.log(false), belief, true, surprises, jumps)


def _likeliest(options: list[Reading]) -> list[Reading]:
    """The best first, and then those that are neither hopeless nor the same in effect."""
    best, *others = sorted(options, reverse=True)
    rivals = (
        other
        for other in others
        if other.log_odds > best.log_odds + LEAST_LOG_ODDS
        and (abs(other.belief.offset - best.belief.offset) > SAME_C or not other.true)
    )
    return [best, *rivals][:MOST_READINGS]


def _step(before: Step, after: Step) -> Step:
    return after[0] - before[0], after[1] - before[1], after[2] - before[2], after[3] - before[3]
