"""Doses that have a wanted effect at departure, in amounts that can be weighed."""

import math

from oss_casob.physics import PERCENT_PER_KG_T, REHEAT_K_PER_KG_T, SCRAP_K_PER_KG_T
from oss_casob.situation import Situation
from oss_casob.treatment import Dose
from oss_desktop.sdk import MINUTE_S, Action

STEP_KG = {"reheat": 1.0, "aluminium": 1.0, "scrap": 10.0}
LEAST_KG = {"reheat": 3.0, "aluminium": 2.0, "scrap": 30.0}


def weighed(situation: Situation, name: str, kg: float) -> Action | None:
    """The dose rounded down to what the scales can do; None if it is too small to give."""
    kg = math.floor(kg / STEP_KG[name] + 1e-9) * STEP_KG[name]
    if kg < LEAST_KG[name]:
        return None
    oxygen = {"oxygen": round(kg * situation.settings.oxygen_nm3_per_kg, 1)} if name == "reheat" else {}
    return Action(name, kg, "kg", oxygen)


def alloy(situation: Situation) -> Action | None:
    mix = situation.mix
    return Action("alloy", sum(mix.values()), "kg", {"materials": mix}) if mix else None


def kg_for_change(situation: Situation, change_k: float) -> float:
    """Reheating Al for a rise, or scrap for a fall, by this heat's own gains."""
    name, usual = ("reheat", REHEAT_K_PER_KG_T) if change_k > 0 else ("scrap", SCRAP_K_PER_KG_T)
    trial_kg = abs(change_k) / usual * situation.treatment.mass_t
    done = situation.now + situation.minutes_for(Action(name, trial_kg)) * MINUTE_S
    leaves = max(situation.leaves, done + situation.settings.mixing_min / 2 * MINUTE_S)

    def leaving(time: float, *doses: Dose) -> float:
        terms = situation.balances.temperature(time, (*situation.doses, *doses))
        return float(situation.temperature.gains.dot(terms.causes))

    # A dose that delays the ladle also lets it cool for longer; that and any fixed loss are in `idle`.
    without, idle = leaving(situation.leaves), leaving(leaves, Dose(done, name, 0.0))
    effect = leaving(leaves, Dose(done, name, trial_kg)) - idle
    return trial_kg * min(max((change_k + without - idle) / effect, 0.0), 3.0) if effect else 0.0


def temperature_dose(situation: Situation, change_k: float) -> Action | None:
    name = "reheat" if change_k > 0 else "scrap"
    return weighed(situation, name, kg_for_change(situation, change_k) + STEP_KG[name] / 2)


def aluminium_dose(situation: Situation, rise_percent: float) -> Action | None:
    if situation.aluminium is None:
        return None
    recovery = min(max(float(situation.aluminium.gains[2]), 0.3), 1.0)
    kg = rise_percent / PERCENT_PER_KG_T / recovery * situation.treatment.mass_t
    return weighed(situation, "aluminium", kg + 0.5)
