"""What the operator must be told about a plan that does not end well."""

from typing import NamedTuple

from oss_casob.composition import alloyed_blind
from oss_casob.planner import Plan
from oss_casob.situation import Situation
from oss_desktop.sdk import MINUTE_S

UNSURE_SIGMAS = 1.645


class Notices(NamedTuple):
    """`margins` are those of the unit's alarms. `hopeless` is why no step is worth advising."""

    warnings: tuple[str, ...]
    margins: dict[str, float]
    hopeless: str | None


def notices(start: Situation, plan: Plan) -> Notices:
    end, settings, treatment = plan.end, start.settings, start.treatment
    late_min = (end.leaves - end.departure) / MINUTE_S
    excess = end.excess_k
    cold_k = -excess.value - settings.window_k
    margins = {"late": late_min - settings.late_after_min, "cold": cold_k, "excess": -100.0}
    warnings, hopeless = [], None
    if margins["late"] > 0:
        warnings.append(f"The target cannot be met in time: the heat will leave {late_min:.0f} min late.")
    if abs(excess.value) > settings.window_k:
        side = "cold" if excess.value < 0 else "hot"
        warnings.append(
            f"The target cannot be met: the heat will leave {abs(excess.value):.0f} °C too {side}."
        )
        if start.alloyed and cold_k > excess.sigma and all(s.action.amount is None for s in plan.steps):
            hopeless = (
                f"{warnings[-1]} Reheating is barred after alloying. Send it early, or call the caster."
            )
    leaving = {name: content.percent for name, content in end.contents.items()}
    if aluminium := end.leaving_aluminium:
        leaving["Al"] = aluminium.value
        limits = treatment.limits.get("Al")
        if limits and 0 < limits.low <= aluminium.value < limits.low + UNSURE_SIGMAS * aluminium.sigma:
            warnings.append(f"Al may fade below {limits.low:g}%. Take a late sample to confirm it.")
    else:
        warnings.append("Al is unknown. Measure the dissolved oxygen or take a sample.")
    for name, (low, _, high) in treatment.limits.items():
        if (percent := leaving.get(name)) is None:
            continue
        if percent > high:
            warnings.append(f"{name} is too high: {percent:.3g}% against {high:g}%. No dose can lower it.")
        elif low and percent < low:
            warnings.append(f"{name} will stay too low: {max(percent, 0):.3g}% against {low:g}%.")
        if 0 < high < 100:
            margins["excess"] = max(margins["excess"], 100 * (percent / high - 1))
    if "Al" not in treatment.limits or treatment.limits["Al"].high > 100:
        warnings.append("The heat has no maximum for Al, so no aluminium is advised.")
    if start.awaits_lab:
        warnings.append("The analysis is not back yet, so the plan has no alloys.")
    if alloyed_blind(treatment, settings.materials):
        warnings.append("An addition of unknown content went in. Take a sample to confirm the composition.")
    if start.unsure:
        warnings.append("The last probe failed or is hard to believe, and was left out.")
    return Notices(tuple(warnings), margins, hopeless)
