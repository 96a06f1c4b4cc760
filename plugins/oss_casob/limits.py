"""The hard limits. They bind the advice of every method."""

import math

from oss_casob.dosing import kg_for_change, weighed
from oss_casob.physics import PERCENT_PER_KG_T
from oss_casob.situation import Situation
from oss_casob.treatment import Treatment
from oss_desktop.sdk import HOUR_S, MINUTE_S, Action

FURTHEST_DEPARTURE_S = 2 * HOUR_S
FURTHEST_FROM_TARGET_K = 150.0


def missing_input(treatment: Treatment, now: float) -> str | None:
    """Why no step can be advised, with the remedy."""
    if treatment.mass_kg is None:
        return "The steel mass is missing or implausible. Enter it, in kg."
    if treatment.target_c is None:
        return "The target temperature is missing or implausible. Enter it."
    if treatment.departure is None:
        return "The planned departure is missing. Enter it."
    if abs(treatment.departure - now) > FURTHEST_DEPARTURE_S:
        return "The planned departure is more than two hours from now. Check its date and time."
    if not treatment.limits:
        grade = (
            f"Grade {treatment.grade} is not in the settings" if treatment.grade else "The grade is missing"
        )
        return f"{grade}, and the heat has no limits of its own. Enter the grade or its limits."
    if crossed := [element for element, limits in treatment.limits.items() if limits.low > limits.high]:
        return f"The minimum of {', '.join(crossed)} is above its maximum. Correct the heat's limits."
    if treatment.probes and abs(treatment.probes[-1].value - treatment.target_c) > FURTHEST_FROM_TARGET_K:
        return "The probe is more than 150 °C from the target. Check the target and measure again."
    return None


def within_limits(situation: Situation, dose: Action | None) -> Action | None:
    """The dose, cut down to what is allowed; None if nothing is left of it."""
    if dose is None or dose.name == "alloy":  # the mix has the maxima among its own constraints
        return dose
    most = {"reheat": _most_reheat_kg, "scrap": _most_scrap_kg, "aluminium": _most_aluminium_kg}[dose.name]
    return weighed(situation, dose.name, min(dose.amount or 0.0, most(situation)))


def _most_reheat_kg(situation: Situation) -> float:
    """None after alloying, as the oxygen would burn the alloys; never to above the window."""
    room_k = situation.settings.window_k - situation.excess_k.value
    if situation.alloyed or room_k <= 0:
        return 0.0
    return min(kg_for_change(situation, room_k), situation.settings.most_reheat_kg)


def _most_scrap_kg(situation: Situation) -> float:
    """Never to below the window, with the chill of the alloys that are still to come."""
    room_k = situation.excess_k.value + situation.settings.window_k
    return min(kg_for_change(situation, -room_k), situation.settings.most_scrap_kg) if room_k > 0 else 0.0


def _most_aluminium_kg(situation: Situation) -> float:
    """Not past the maximum even if all of it dissolves and the estimate is one deviation too low."""
    limits = situation.treatment.limits.get("Al")
    mixed = max(situation.now, situation.dosed_at + situation.settings.mixing_min * MINUTE_S)
    present = situation.aluminium_at(mixed)
    if limits is None or present is None or math.isinf(limits.high):
        return 0.0
    return (limits.high - present.value - present.sigma) / PERCENT_PER_KG_T * situation.treatment.mass_t
