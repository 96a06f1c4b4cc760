"""The hard limits, which bind every method."""

from oss_desktop.sdk import HOUR_S, MINUTE_S, Heat
from oss_ladle.course import LONGEST_ARC_S, MIXING_S, Course
from oss_ladle.forecast import Estimate, Forecast, Journey
from oss_ladle.settings import LadleSettings

FURTHEST_PLAN_S = 6 * HOUR_S
MASS_RATIO = 2.0
LIQUIDUS_C = 1480.0  # of a high-carbon steel, for a heat without a target
BELOW_PROBES_C = 10.0


def allowed_mwh(wanted: float, estimate: Estimate, settings: LadleSettings) -> float:
    """No more than one dose, and never enough to pass the highest temperature."""
    hottest = max(estimate.value(estimate.now), estimate.value(estimate.now + MIXING_S))
    room = (settings.highest_temperature_c - hottest) / estimate.gain
    return max(int(100 * min(wanted, room, settings.largest_dose_mwh)) / 100, 0.0)


def reason_for_no_estimate(heat: Heat, forecast: Forecast, settings: LadleSettings) -> str | None:
    """Why the temperature is not known, although the heat has had a good probe."""
    estimate, journey = forecast.estimate, forecast.journey
    if lost := estimate.lost:
        return lost
    away_min = (forecast.now - estimate.now) / MINUTE_S
    longest_way_min = journey.transport.timing.longest_min if journey else 0.0
    if away_min > max(estimate.model.balance.longest_gap_min, 2 * longest_way_min):
        return f"The ladle left {away_min:.0f} min ago, too long to estimate its temperature."
    target = heat.value("target_temperature")
    lowest = LIQUIDUS_C if target is None else target - settings.target_superheat_c
    if len(probes := estimate.track.accepted[-2:]) == 2:  # two probes outweigh an assumed liquidus
        lowest = min(lowest, max(probe.value for probe in probes) - BELOW_PROBES_C)
    if forecast.temperatures([forecast.now], forecast.course.departed)[0].value < lowest:
        return f"The estimate is under {lowest:.0f} °C: either it is wrong or the steel is freezing."
    return None


def stuck_arc(course: Course, now: float) -> str | None:
    if course.arcing and now - course.arcs[-1].start > LONGEST_ARC_S:
        return "The arc has been reported on for over 40 minutes. Check its signal."
    return None


def reason_for_no_action(heat: Heat, estimate: Estimate, journey: Journey | None) -> str | None:
    course, balance = estimate.course, estimate.model.balance
    if course.departed is not None:
        return "The ladle has left the furnace."
    if stuck := stuck_arc(course, estimate.now):
        return stuck
    if journey is None:
        return "This model has seen no temperatures at the caster. Train it on a history that has them."
    if heat.value("target_temperature") is None:
        return "The target at the caster is not known. Enter it."
    if heat.value("casting_time") is None:
        return "The casting time is not known. Enter it."
    if abs(journey.planned - estimate.now) > FURTHEST_PLAN_S:
        return "The casting time is over 6 hours from now. Check its date and time zone."
    if not 1 / MASS_RATIO < balance.lightness(course) < MASS_RATIO:
        return f"The steel mass is far from the {balance.mass_kg / 1000:.0f} t of training. Check it."
    if estimate.gain <= 0:
        return "By this model the arc does not heat. Check the energy signal and train again."
    return None


def reason_to_measure(heat: Heat, estimate: Estimate, settings: LadleSettings) -> str | None:
    """Why nothing may be done before another probe."""
    tracked, course = estimate.track, estimate.course
    if course.probes[-1] in tracked.rejected:
        return "The last probe was rejected."
    if tracked.doubt > settings.window_c**2:
        return "The last probes disagree."
    age_min = (estimate.now - estimate.last.time) / MINUTE_S
    if age_min > settings.oldest_probe_min:
        return f"The last probe is {age_min:.0f} min old."
    if course.disturbed > estimate.last.time and not estimate.model.follows:
        return "The arc or an addition has changed the temperature since the last probe."
    if estimate.unmeasured:
        return "An addition or an arc period of unknown size has come since the last probe."
    if estimate.unknown_mwh:
        return "The energy of the last arc period has not been reported."
    return None
