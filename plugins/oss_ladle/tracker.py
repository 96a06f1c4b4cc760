"""Advises on each ladle, and keeps learning from its probes and its arrival."""

import math
from collections.abc import Sequence
from dataclasses import replace

from oss_desktop.sdk import MINUTE_S, Action, Advice, Display, Heat, Known, Model, Prediction, Sample, listed
from oss_ladle.adapting import learn_from
from oss_ladle.course import Course, course_of
from oss_ladle.display import display_of
from oss_ladle.forecast import Forecast, Journey
from oss_ladle.ledger import Ledger
from oss_ladle.limits import reason_for_no_action, reason_for_no_estimate, reason_to_measure, stuck_arc
from oss_ladle.parameters import Learned, Parameters
from oss_ladle.planning import MEASURE, Plan
from oss_ladle.settings import LadleSettings
from oss_ladle.signals import SIGNALS

AHEAD_MIN = (0, 5, 10, 20)


class LadleTracker:
    def __init__(self, settings: LadleSettings, model: Model) -> None:
        self._settings = settings
        self._model = model.load(Parameters)
        self.learned = Learned(self._model.errors, self._model.transport, Ledger(), {})

    def learn(self, known: Known, changed: Sequence[Heat]) -> None:
        for heat in changed:
            learn_from(heat, known.now, self._model, self.learned, self._settings.travel_min)

    def _forecast(self, heat: Heat, course: Course, now: float) -> Forecast | None:
        if not course.probes:
            return None
        return Forecast(self._model, self.learned, heat, course, now, self._settings.travel_min)

    def advise(self, known: Known, heat: Heat, trying: Action | None) -> Advice:
        now, course = known.now, course_of(heat, self.learned.ledger)
        forecast = self._forecast(heat, course, now)
        if forecast is None or not forecast.estimate.probed:
            return _without_a_probe(heat, course, now)
        unknown = reason_for_no_estimate(heat, forecast, self._settings)
        if heat.all("caster_temperature"):
            return Advice(
                () if unknown else _arrived(forecast, heat), abstained="The ladle has reached the caster."
            )
        advice = self._advice(heat, forecast, trying)
        if unknown:  # losing track of a cold ladle must not clear its alarm
            warnings = _rejections(heat, forecast.estimate.rejected)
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
        return display_of(heat, course, self._forecast(heat, course, known.now), advice, self._settings)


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
    action = Action.wait(MINUTE_S) if course.arcing else MEASURE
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
    warnings = _rejections(heat, estimate.rejected)
    if estimate.model.follows:
        names = (name.removeprefix("addition.") for name in estimate.new_materials)
        warnings += [f"The material {name} is new to the model, so the range is wider." for name in names]
    if doses := dict.fromkeys(SIGNALS.label(sample.signal) for sample in estimate.unmeasured):
        warnings.append(f"{listed(doses)}: no amount was recorded, so the estimate leaves it out.")
    if forecast.journey and course.grade and not forecast.journey.transport.drops.knows(course.grade):
        warnings.append(f"The grade {course.grade} is new to the model, so it is taken as an average one.")
    return warnings
