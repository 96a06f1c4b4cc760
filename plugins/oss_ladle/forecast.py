"""The temperature of one heat: now, ahead, and at the caster."""

import math
from bisect import bisect
from collections.abc import Sequence
from functools import cached_property

from oss_desktop.sdk import HOUR_S, MINUTE_S, Heat, Prediction, Sample, named
from oss_ladle.course import LONGEST_ARC_S, MIXING_S, Course
from oss_ladle.parameters import Learned, Parameters, Transport
from oss_ladle.probes import track
from oss_ladle.residual import inputs
from oss_ladle.transport import Trip

AHEAD_MIN = (0.0, 5.0, 10.0, 20.0, 40.0, 80.0)
NEW_MATERIAL_C_PER_T = 15.0


class Estimate:
    """The steel at the furnace from `now` on, if nothing more is done to it. The course needs a probe."""

    def __init__(
        self, model: Parameters, course: Course, now: float, drift: float = 0.0, ahead: bool = True
    ) -> None:
        """`drift` is how much hotter than foretold recent heats were. Without `ahead`, only now is known."""
        self.model, self.course, self._drift = model, course, drift
        self.now = max(now, course.probes[-1].time)
        times = [self.now + minutes * MINUTE_S for minutes in (AHEAD_MIN if ahead else AHEAD_MIN[:1])]
        self.track = track(model.balance, course, times, self.now)
        self.last = (self.track.accepted or course.probes)[-1] if model.follows else course.probes[-1]

    @property
    def probed(self) -> bool:
        return bool(self.track.accepted) or not self.model.follows

    @property
    def rejected(self) -> list[Sample]:
        """The probes that this estimate does not rest on, since they do not fit."""
        return self.track.rejected if self.model.follows else []

    @property
    def usable(self) -> bool:
        return self.probed and not self.lost

    @property
    def lost(self) -> str | None:
        """Why the last probe no longer says what the temperature is."""
        age_min = (self.now - self.last.time) / MINUTE_S
        if age_min > self.model.balance.longest_gap_min:
            return f"The last good probe is {age_min:.0f} min old, too old to estimate from."
        arc = self.course.unended_arc(self.last.time, self.now)
        if arc and self.now - arc.start > LONGEST_ARC_S:
            return "The arc was reported on for over 40 minutes, so the temperature is not known."
        return None

    @cached_property
    def _residual(self) -> float:
        trees = self.model.residual
        if trees is None or not self.track.accepted:
            return self._drift
        return self._drift + float(trees.predict(inputs(self.course, self.track, self.now))[0])

    @cached_property
    def unknown_mwh(self) -> float:
        """The energy since the last probe that is reckoned from the arc's time, not reported."""
        arcs = [arc for arc in self.course.arcs if math.isnan(arc.mwh) and arc.end > self.last.time]
        since = self.last.time
        spans = (min(arc.end, self.now, arc.start + LONGEST_ARC_S) - max(arc.start, since) for arc in arcs)
        return sum(max(span, 0.0) for span in spans) / HOUR_S * self.model.balance.power_mw

    @property
    def unmeasured(self) -> list[Sample]:
        """The doses of unknown size that had not mixed in by the last probe."""
        return [sample for sample in self.course.unmeasured if self.last.time < sample.time + MIXING_S]

    @cached_property
    def new_materials(self) -> dict[str, float]:
        """The tonnes since the last probe of materials that training did not have."""
        tonnes: dict[str, float] = {}
        for addition in self.course.additions:
            if addition.time >= self.last.time and not named(self.model.balance.materials, addition.signal):
                tonnes[addition.signal] = tonnes.get(addition.signal, 0.0) + addition.value / 1000
        return tonnes

    @cached_property
    def _doubt(self) -> float:
        probed_under_arc = self.course.arcing and self.course.arcs[-1].start < self.last.time
        energy = (0.7 if probed_under_arc else 0.15) * self.unknown_mwh * self.model.balance.gain(self.course)
        return self.track.doubt + energy**2 + (NEW_MATERIAL_C_PER_T * sum(self.new_materials.values())) ** 2

    def value(self, time: float) -> float:
        return self._at(self.track.value, time) + self._residual if self.model.follows else self.last.value

    def variance(self, time: float) -> float:
        return self._at(self.track.variance, time) + self._doubt

    def spread(self, time: float) -> float:
        """The scale of the error against a probe taken then."""
        if not self.model.follows:
            return math.sqrt(1 + max(time - self.last.time, 0.0) / MINUTE_S)
        return math.sqrt(self.variance(time) + self.model.balance.noise.probe)

    def trip(self, leaves: float, mwh: float = 0.0) -> Trip:
        heated = mwh * self.gain
        if not self.model.follows:
            return Trip(self.course, self.last.time, self.last.value + heated)
        rate = self.track.reading.belief.rate
        return Trip(self.course, max(leaves, self.now), self.value(leaves) + heated, rate)

    @cached_property
    def gain(self) -> float:
        return self.model.balance.gain(self.course)

    def _at(self, values: Sequence[float], time: float) -> float:
        minutes = (time - self.now) / MINUTE_S
        if minutes <= 0:
            return values[0]
        after = min(bisect(AHEAD_MIN, minutes), len(AHEAD_MIN) - 1)
        share = (minutes - AHEAD_MIN[after - 1]) / (AHEAD_MIN[after] - AHEAD_MIN[after - 1])
        return values[after - 1] + share * (values[after] - values[after - 1])


def foretold(model: Parameters, course: Course, time: float, drift: float = 0.0) -> Estimate | None:
    """The estimate for a probe at the furnace, from the course before it; None if there was none."""
    if not course.probes or course.departed is not None:
        return None
    estimate = Estimate(model, course, time, drift, ahead=False)
    return estimate if estimate.usable else None


class Journey:
    """A heat's way to the caster as planned at `now`. Without a casting time it takes the usual minutes."""

    def __init__(
        self, estimate: Estimate, transport: Transport, heat: Heat, now: float, travel_min: float
    ) -> None:
        self.estimate, self.transport, self.now = estimate, transport, now
        self._arrivals: dict[tuple[float, float], tuple[float, float]] = {}
        self.departed = estimate.course.departed
        self.travel_s = (travel_min or transport.timing.shortest_min) * MINUTE_S
        usual_s = max(transport.timing.usual_min * MINUTE_S, self.travel_s)
        plan = heat.latest("casting_time")
        start = now if self.departed is None else self.departed
        self.planned = plan.value if plan else start + usual_s
        self.revised = bool(plan and plan.known_at > start)
        self.leaves = max(now, self.planned - usual_s) if self.departed is None else self.departed
        self.latest = self.planned - self.travel_s
        self._unplanned_min = (
            0.0 if plan else (transport.timing.longest_min - transport.timing.shortest_min) / 3.3
        )

    def casting(self, leaves: float) -> float:
        """The planned time, or the first at which the ladle can be there."""
        return max(self.planned, self.now, leaves + self.travel_s if self.departed is None else leaves)

    def arrival(self, leaves: float, mwh: float = 0.0) -> tuple[float, float]:
        """The temperature at the caster and the scale of its error."""
        if (leaves, mwh) not in self._arrivals:
            self._arrivals[leaves, mwh] = self._arrival(leaves, mwh)
        return self._arrivals[leaves, mwh]

    def _arrival(self, leaves: float, mwh: float) -> tuple[float, float]:
        trip = self.estimate.trip(leaves, mwh)
        planned = self.casting(leaves) if self.departed is None else self.planned
        earliest = max(self.now, leaves + self.travel_s if planned < leaves else leaves)
        time = self.transport.timing.arrival(planned, self.revised, earliest)
        drop, spread = self.transport.drops.drop(trip, max(time - trip.start, 0.0) / MINUTE_S)
        if self.estimate.model.follows:
            spread = math.sqrt(
                spread**2 + self.estimate.variance(leaves) / 2 + (0.7 * self._unplanned_min) ** 2
            )
        return trip.temperature - drop, spread

    def prediction(self, leaves: float, mwh: float = 0.0) -> Prediction:
        value, spread = self.arrival(leaves, mwh)
        half = self.transport.errors.half_width(spread)
        return Prediction.around("caster_temperature", value, half, "°C", self.casting(leaves))

    def rate_on_the_way(self, leaves: float) -> float:
        """°C a minute. The rest of the drop is in pouring into the tundish."""
        trip, timing = self.estimate.trip(leaves), self.transport.timing
        short, long = 0.8 * timing.usual_min, 1.2 * timing.usual_min
        early, late = (self.transport.drops.drop(trip, minutes)[0] for minutes in (short, long))
        return max(min((late - early) / (long - short), late / long), 0.05)


class Forecast:
    """Joins the furnace and the way to the caster."""

    def __init__(
        self, model: Parameters, learned: Learned, heat: Heat, course: Course, now: float, travel_min: float
    ) -> None:
        self.course, self.now, self._errors = course, now, learned.errors
        treated = now if course.departed is None else min(course.departed, now)
        self.estimate = Estimate(model, course, treated, learned.drift)
        transport = learned.transport
        self.journey = Journey(self.estimate, transport, heat, now, travel_min) if transport else None

    def temperatures(
        self, times: Sequence[float], leaves: float | None, mwh: float = 0.0
    ) -> list[Prediction]:
        """The steel in the ladle. `mwh` counts for the times after now."""
        estimate, journey, width = self.estimate, self.journey, self._errors.half_width()
        gone, rate = math.inf, 0.0
        if journey and leaves is not None and times[-1] > leaves and estimate.model.follows:
            gone, rate = max(leaves, estimate.now), journey.rate_on_the_way(leaves)
        predictions = []
        for time in times:
            value = estimate.value(min(time, gone)) - rate * max(time - gone, 0.0) / MINUTE_S
            value += mwh * estimate.gain if time > self.now else 0.0
            half = width * estimate.spread(time)
            predictions.append(Prediction.around("temperature", value, half, "°C", time))
        return predictions
