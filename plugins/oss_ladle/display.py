"""What the screen shows beside the advice: the estimate's trail, the path to the caster and the section."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from oss_desktop.sdk import MINUTE_S, Advice, Curve, Display, Heat, Sample, Target
from oss_ladle.course import Course
from oss_ladle.forecast import Forecast
from oss_ladle.probes import track
from oss_ladle.settings import LadleSettings
from oss_ladle.state import LadleState, Path

AHEAD_S = 20 * MINUTE_S
TRAIL_POINTS = 160
PROBES_IN_TRAIL = 15


def display_of(
    heat: Heat, course: Course, forecast: Forecast | None, advice: Advice, settings: LadleSettings
) -> Display:
    """Where the advice has no temperature, only the past is shown."""
    mass = f"{course.mass_kg / 1000:.1f} t" if course.mass_kg else None
    facts = tuple(filter(None, (course.grade, mass, course.ladle and f"Ladle {course.ladle}")))
    target = heat.value("target_temperature")
    window = None if target is None else (target - settings.window_c, target + settings.window_c)
    targets = (Target("caster_temperature", *window),) if window else ()
    known = advice.prediction("temperature") is not None
    curves = tuple(_curves(forecast, known)) if forecast else ()
    if forecast is None or not known:
        return Display(None, curves, targets, facts)

    leaves = course.departed
    if leaves is None and forecast.journey:
        leaves = forecast.journey.leaves
    if "departure_min" in advice.figures:
        leaves = forecast.now + advice.figures["departure_min"] * MINUTE_S
        aim = advice.figures["departure_temperature"]
        if leaves - forecast.now <= AHEAD_S:  # not a `Target`: it holds for that moment alone
            times, level = leaves + np.array([-MINUTE_S, MINUTE_S]), np.full(2, aim)
            low, high = level - settings.window_c, level + settings.window_c
            curves += (Curve("temperature", "Should leave at", times, level, low, high, "earlier"),)
    path = _path(forecast, advice, leaves)
    age_min = course.age_min(forecast.now)
    field = forecast.estimate.model.section.field(age_min, course.past.empty_min, float(path.value[0]))
    return Display(LadleState(field, path, leaves, window), curves, targets, facts)


def _path(forecast: Forecast, advice: Advice, leaves: float | None) -> Path:
    caster, now = advice.prediction("caster_temperature"), forecast.now
    end = max(caster.for_time or now, now) if caster else now + AHEAD_S
    times = sorted({*np.linspace(now, end, 7).tolist(), min(max(leaves or now, now), end)})
    points = forecast.temperatures(times, leaves)
    if caster:
        points.append(caster._replace(for_time=end))
    return Path(*np.array([(point.for_time, point.value, point.low, point.high) for point in points]).T)


def _curves(forecast: Forecast, known: bool) -> Iterator[Curve]:
    rejected = forecast.estimate.rejected
    if believed := [probe for probe in forecast.course.probes if probe not in rejected]:
        yield _trail(forecast, believed, known)
    if rejected:
        times, values = np.array([(probe.time, probe.value) for probe in rejected]).T
        yield Curve("temperature", "Rejected probe", times, values, role="pending")


def _trail(forecast: Forecast, believed: list[Sample], known: bool) -> Curve:
    """The balance from each believed probe to the next, and on to the present estimate if that is known."""
    course, estimate, now = forecast.course, forecast.estimate, forecast.now
    probes = believed[-PROBES_IN_TRAIL:]
    edges = [*(probe.time for probe in probes), estimate.now if known else probes[-1].time]
    step = max((edges[-1] - edges[0]) / TRAIL_POINTS, 10.0)
    times, values = [], []
    for probe, end in zip(probes, edges[1:], strict=True):
        end = min(end, probe.time + estimate.model.balance.longest_gap_min * MINUTE_S)
        span = np.append(np.arange(probe.time, end, step), end)
        level = np.full(len(span), probe.value)
        if estimate.model.follows:
            so_far = replace(course, probes=[p for p in believed if p.time <= probe.time])
            level = np.array(track(estimate.model.balance, so_far, span.tolist(), estimate.now).value)
        times.append(span)
        values.append(level)
    if known:  # what the trees and the drift add grows from the last probe on
        values[-1] += np.linspace(estimate.value(estimate.now) - values[-1][-1], 0, len(values[-1]))[::-1]
    if known and now > estimate.now:
        times.append(np.array([now]))
        values.append(np.array([forecast.temperatures([now], course.departed)[0].value]))
    return Curve("temperature", "Estimate", np.concatenate(times), np.concatenate(values))
