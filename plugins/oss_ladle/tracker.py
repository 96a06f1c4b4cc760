"""Advises on each ladle, and keeps learning from its probes and its arrival."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from oss_desktop.sdk import MINUTE_S, Action, Advice, Display, Heat, Known, Model, Prediction, Sample
from oss_ladle.cooling import Cooling
from oss_ladle.course import Course, course_of
from oss_ladle.display import display
from oss_ladle.forecast import Estimate, Forecast, Journey
from oss_ladle.ledger import Ledger
from oss_ladle.limits import reason_for_no_action, reason_for_no_estimate, reason_to_measure, stuck_arc
from oss_ladle.parameters import Learned, Parameters, Transport
from oss_ladle.planning import MEASURE, Plan, wait
from oss_ladle.settings import LadleSettings

AHEAD_MIN = (0, 5, 10, 20)
LONGEST_WAY_MIN = 240.0
MOST_TAUGHT = 2000
DRIFT_RATE, DRIFT_C = 0.008, 4.0
TEACHING = frozenset({"temperature", "caster_temperature", "departed", "ladle_id"})


class LadleTracker:
    def __init__(self, settings: LadleSettings, model: Model) -> None:
        self._settings = settings
        self._model = model.load(Parameters)
        self.learned = Learned(self._model.errors, self._model.transport, Ledger(), {})

    def learn(self, known: Known, changed: Sequence[Heat]) -> None:
        learned = self.learned
        for heat in changed:
            news = takewhile(lambda sample: sample.known_at == known.now, reversed(heat.log))
            if TEACHING.isdisjoint(sample.signal for sample in news):
                continue
            probed, arrived = learned.taught.pop(heat.id, (0.0, 0.0))
            probe, arrivals = heat.latest("temperature"), heat.all("caster_temperature")
            if probe and probe.time > probed:
                probed = probe.time
                if len(heat.all("temperature")) > 1:
                    self._learn_probe(heat, probe)
            if arrivals and arrived < heat.opened and learned.transport:
                arrived = arrivals[0].time
                self._learn_arrival(heat, arrivals[0], learned.transport)
            learned.taught[heat.id] = probed, arrived
            if len(learned.taught) > MOST_TAUGHT:
                del learned.taught[next(iter(learned.taught))]
            learned.ledger.note(heat)

    def _learn_probe(self, heat: Heat, probe: Sample) -> None:
        course = course_of(heat, self.learned.ledger).before(probe.time)
        if course.probes and course.departed is None:
            estimate = Estimate(self._model, course, probe.time, self.learned.drift, ahead=False)
            error, spread = probe.value - estimate.value(probe.time), estimate.spread(probe.time)
            if estimate.usable and not _is_wild(error, self.learned.errors.half_width(spread)):
                self.learned.errors = self.learned.errors.after(error, spread)
                drift = self.learned.drift + DRIFT_RATE * min(max(error, -DRIFT_C), DRIFT_C)
                self.learned.drift = min(max(drift, -DRIFT_C), DRIFT_C)

    def _learn_arrival(self, heat: Heat, arrival: Sample, transport: Transport) -> None:
        course = course_of(heat, self.learned.ledger)
        if not course.probes or course.departed is None or arrival.time <= course.departed:
            return
        estimate = Estimate(self._model, course, course.departed, self.learned.drift, ahead=False)
        trip = estimate.trip(course.departed)
        minutes = (arrival.time - trip.start) / MINUTE_S
        if not estimate.usable or not 0 < minutes < LONGEST_WAY_MIN:
            return
        plans = tuple(sample for sample in heat.log if sample.signal == "casting_time")
        then = Heat(heat.id, plans).as_of(course.departed)
        journey = Journey(estimate, transport, then, course.departed, self._settings.travel_min)
        value, spread = journey.arrival(course.departed)
        drops = transport.drops
        if isinstance(drops, Cooling):
            drops = drops.after(trip, minutes, trip.temperature - arrival.value)
        errors = transport.errors.after(arrival.value - value, spread)
        self.learned.transport = replace(transport, drops=drops, errors=errors)

    def _forecast(self, heat: Heat, course: Course, now: float) -> Forecast | None:
        if not course.probes:
            return None
        forecast = Forecast(self._model, self.learned, heat, course, now, self._settings.travel_min)
        return forecast if forecast.estimate.probed else None

    def advise(self, known: Known, heat: Heat, trying: Action | None) -> Advice:
        now, course = known.now, course_of(heat, self.learned.ledger)
        forecast = self._forecast(heat, course, now)
        if forecast is None:
            return _without_a_probe(heat, course, now)
        unknown = reason_for_no_estimate(heat, forecast, self._settings)
        if heat.all("caster_temperature"):
            return Advice(
                () if unknown else _arrived(forecast, heat), abstained="The ladle has reached the caster."
            )
        advice = self._advice(heat, forecast, trying)
        if unknown:  # losing track of a cold ladle must not clear its alarm
            warnings = _rejections(heat, forecast.estimate.track.rejected)
            return replace(_without_an_estimate(course, now, unknown, warnings), margins=advice.margins)
        return advice

    def _advice(self, heat: Heat, forecast: Forecast, trying: Action | None) -> Advice:
        now, course = forecast.now, forecast.course
        estimate, journey, settings = forecast.estimate, forecast.journey, self._settings
        target, warnings = heat.value("target_temperature"), _warnings(heat, forecast)
        abstained = reason_for_no_action(heat, estimate, journey)
        mwh = (trying.amount or 0.0) if trying and trying.name == "heat" and course.departed is None else 0.0
        if abstained or journey is None or target is None:
            leaves = journey.leaves if journey else course.departed
            predictions = _predictions(forecast, course.departed, leaves, mwh)
            margins = {}
            if journey and target is not None and course.departed is not None:
                margins["cold_arrival"] = target - settings.window_c - predictions[-1].value
            return Advice(predictions, abstained=abstained, warnings=tuple(warnings), margins=margins)

        plan = Plan(journey, target, settings)
        step = plan.step(reason_to_measure(heat, estimate, settings))
        leaves = step.leaves if step.action.name in ("depart", "wait") else journey.leaves
        if trying:
            leaves = now if trying.name == "depart" else plan.leaves_after(mwh)
            leaves = max(leaves, now + (trying.amount or 0.0) * MINUTE_S * (trying.name == "wait"))
        if (late_min := (step.leaves - journey.latest) / MINUTE_S) >= 1:
            warnings.append(f"It will reach the caster {late_min:.0f} min late. Tell the caster.")
        if plan.short < -settings.window_c and not course.arcing:
            warnings.append(f"It is {-plan.short:.0f} °C too hot for this casting time. Stir or chill it.")
        spare_min = (journey.latest - now) / MINUTE_S
        by_when = f"within {spare_min:.0f} min" if spare_min >= 1 else "as soon as it can"
        return Advice(
            predictions=_predictions(forecast, None, leaves, mwh),
            action=step.action,
            reasons=(step.reason, f"It should leave at {plan.departure_temperature:.0f} °C, {by_when}."),
            warnings=tuple(warnings),
            plan=step.then,
            figures={
                "departure_temperature": plan.departure_temperature,
                "energy_needed_mwh": plan.needed_mwh,
                "latest_departure_min": spare_min,
                "departure_min": (leaves - now) / MINUTE_S,
            },
            margins={"cold_arrival": plan.short_at_best - settings.window_c},
        )

    def display(self, known: Known, heat: Heat, advice: Advice) -> Display:
        course = course_of(heat, self.learned.ledger)
        forecast = self._forecast(heat, course, known.now)
        if forecast and reason_for_no_estimate(heat, forecast, self._settings):
            forecast = None
        return display(heat, course, forecast, advice, self._settings)


def _is_wild(error: float, half_width: float) -> bool:
    """So far off that the probe was false, and says nothing of the intervals."""
    return abs(error) > max(5 * half_width, 40.0)


def _predictions(
    forecast: Forecast, departed: float | None, leaves: float | None, mwh: float
) -> tuple[Prediction, ...]:
    times = [forecast.now + minutes * MINUTE_S for minutes in AHEAD_MIN]
    if forecast.journey is None or leaves is None:
        return tuple(forecast.temperatures(times, None, mwh))
    caster = forecast.journey.prediction(leaves, mwh)
    if departed is not None:
        times = [times[0], *(time for time in times[1:] if time <= (caster.for_time or math.inf))]
    return *forecast.temperatures(times, departed, mwh), caster


def _arrived(forecast: Forecast, heat: Heat) -> tuple[Prediction, ...]:
    """What was expected stays on show beside what was measured."""
    if forecast.journey is None or forecast.course.departed is None:
        return ()
    departed, time = forecast.course.departed, heat.all("caster_temperature")[0].time
    journey = Journey(forecast.estimate, forecast.journey.transport, heat, time, 0.0)
    return *forecast.temperatures([forecast.now], departed), journey.prediction(departed)


def _without_a_probe(heat: Heat, course: Course, now: float) -> Advice:
    warnings = _rejections(heat, course.probes)
    if course.departed is not None:
        return Advice(
            abstained="The ladle left without a good probe. Warn the caster.", warnings=tuple(warnings)
        )
    return _without_an_estimate(course, now, "There is no good probe to estimate from.", warnings)


def _without_an_estimate(course: Course, now: float, reason: str, warnings: Sequence[str]) -> Advice:
    if course.departed is not None:
        return Advice(abstained=f"{reason} Warn the caster.", warnings=tuple(warnings))
    if stuck := stuck_arc(course, now):
        return Advice(abstained=f"{stuck} Then measure.", warnings=tuple(warnings))
    action = wait(MINUTE_S) if course.arcing else MEASURE
    reason += " Measure once the arc is off." * course.arcing
    return Advice(action=action, reasons=(reason,), warnings=tuple(warnings))


def _rejections(heat: Heat, unlikely: Sequence[Sample]) -> list[str]:
    """Only the latest probe is worth the operator's attention."""
    last = next((s for s in reversed(heat.samples) if s.signal == "temperature"), None)
    if last is None or (last.usable and last not in unlikely):
        return []
    if math.isnan(last.value):
        return ["The last probe failed and is rejected."]
    cause = "does not fit this heat" if last.usable else "is false or was withdrawn"
    return [f"The probe reading of {last.value:.0f} °C {cause}, and is rejected."]


def _warnings(heat: Heat, forecast: Forecast) -> list[str]:
    estimate, course = forecast.estimate, forecast.course
    warnings = _rejections(heat, estimate.track.rejected if estimate.model.follows else ())
    if estimate.model.follows:
        names = (name.removeprefix("addition.") for name in estimate.new_materials)
        warnings += [f"The material {name} is new to the model, so the range is wider." for name in names]
    if forecast.journey and course.grade and not forecast.journey.transport.drops.knows(course.grade):
        warnings.append(f"The grade {course.grade} is new to the model, so it is taken as an average one.")
    return warnings
