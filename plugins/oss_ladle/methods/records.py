"""Training rows, folded by the tracker's own code from what was known at the time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from oss_desktop.learning.intervals import Calibrator
from oss_desktop.sdk import MINUTE_S, Heat, Refusal, Sample, Training, spelling
from oss_ladle.course import Course, course_of
from oss_ladle.forecast import Estimate, Journey, foretold
from oss_ladle.ledger import Ledger
from oss_ladle.parameters import Parameters, Transport
from oss_ladle.transport import LONGEST_WAY_MIN, Timing, Trip

FEWEST_HEATS = 10
FEWEST_ARRIVALS = 10
QUANTILES = np.linspace(0.01, 0.99, 51)


@dataclass(frozen=True, eq=False)
class Record:
    heat: Heat
    course: Course

    def known_before(self, probe: Sample) -> Course:
        """The course just before that probe."""
        if any(s.time < probe.time <= s.known_at for s in self.heat.log):
            return self.known_at(probe.time - 1e-3)
        return self.course.before(probe.time)

    def known_at(self, time: float) -> Course:
        course = course_of(self.heat.as_of(time))
        return replace(course, past=self.course.past)


@dataclass(frozen=True, eq=False)
class Arrival:
    """A heat as it was known when it left, and what the caster then measured."""

    heat: Heat
    estimate: Estimate
    departed: float
    measured: Sample
    final_plan: Sample | None

    @cached_property
    def trip(self) -> Trip:
        return self.estimate.trip(self.departed)

    @property
    def minutes(self) -> float:
        return (self.measured.time - self.trip.start) / MINUTE_S

    @property
    def drop(self) -> float:
        return self.trip.temperature - self.measured.value

    def error(self, transport: Transport) -> float:
        """Of the prediction at departure, when only the planned time was known, over its spread."""
        value, spread = Journey(self.estimate, transport, self.heat, self.departed, 0.0).arrival(
            self.departed
        )
        return (self.measured.value - value) / spread


def records_of(training: Training) -> list[Record]:
    ledger, records = Ledger(), []
    for heat in training.heats:
        if heat.all("temperature"):
            records.append(Record(heat, course_of(heat, ledger)))
            ledger.note(heat)
    if len(records) < FEWEST_HEATS:
        raise Refusal(
            f"Only {len(records)} heats have a `temperature` between 1400 and 1780 °C, and training needs "
            f"{FEWEST_HEATS}. Check the signal's name and unit, or give a longer history."
        )
    return records


def estimates_of(records: Sequence[Record], model: Parameters) -> Iterator[tuple[Estimate, float]]:
    """The estimate just before each later probe at the furnace, and what that probe read."""
    for record in records:
        for probe in record.course.probes[1:]:
            if estimate := foretold(model, record.known_before(probe), probe.time):
                yield estimate, probe.value


def arrivals_of(records: Sequence[Record], model: Parameters) -> list[Arrival]:
    arrivals = []
    for record in records:
        measured, departed = record.heat.all("caster_temperature"), record.course.departed
        if not measured or departed is None or measured[0].time <= departed:
            continue
        course = replace(record.known_at(departed), departed=departed)
        if course.probes and (estimate := Estimate(model, course, departed, ahead=False)).usable:
            plan = record.heat.as_of(measured[0].time - 1).latest("casting_time")
            arrivals.append(Arrival(record.heat.as_of(departed), estimate, departed, measured[0], plan))
    return [arrival for arrival in arrivals if 0 < arrival.minutes < LONGEST_WAY_MIN]


def grades_of(arrivals: Sequence[Arrival]) -> list[str]:
    """Each one's grade, as it was first spelled; empty for none."""
    first: dict[str, str] = {}
    grades = (arrival.estimate.course.grade or "" for arrival in arrivals)
    return [first.setdefault(spelling(grade), grade) for grade in grades]


def timing_of(arrivals: Sequence[Arrival]) -> Timing:
    ways, delays, revised = [], [], []
    for arrival in arrivals:
        time, planned, final = arrival.measured.time, arrival.heat.value("casting_time"), arrival.final_plan
        if planned is not None and abs(time - planned) < LONGEST_WAY_MIN * MINUTE_S:
            delays.append((time - planned) / MINUTE_S)
            time = planned if planned > arrival.departed else time
        if final and final.known_at > arrival.departed:
            revised.append((arrival.measured.time - final.value) / MINUTE_S)
        ways.append((time - arrival.departed) / MINUTE_S)
    delays = delays or [0.0]
    shortest, usual, longest = np.quantile(ways, [0.05, 0.5, 0.95]).tolist()
    late, still_late = (
        np.quantile(delays, QUANTILES),
        np.quantile(revised if len(revised) > 4 else delays, QUANTILES),
    )
    return Timing(shortest, usual, longest, late, still_late)


def calibrator(errors: ArrayLike, usual: float = 1.0) -> Calibrator:
    return Calibrator.cautious(errors, usual, window=400, rate=0.01)
