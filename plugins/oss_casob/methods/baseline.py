"""The baseline: an operator's fixed rules, on the last probe and textbook gains."""

from dataclasses import replace

import numpy as np

from oss_casob.balances import ALUMINIUM_CAUSES, COOLING, TEMPERATURE_CAUSES, Balances, Cause
from oss_casob.dosing import alloy, aluminium_dose, temperature_dose
from oss_casob.filtering import Law
from oss_casob.limits import within_limits
from oss_casob.methods.survey import calibrated, oxygen_probe, survey
from oss_casob.parameters import Parameters, Plant
from oss_casob.planner import MEASURE, Step, fits, probe_ready_at
from oss_casob.situation import Situation
from oss_casob.treatment import Treatment
from oss_desktop.sdk import MINUTE_S, Fit, Training

LAST_CHECK_MIN = 8.0
LAB_PATIENCE_MIN = 12.0


def _last_reading_law(causes: tuple[Cause, ...], wander: float, noise: tuple[float, float]) -> Law:
    """Every heat has the textbook's gains, and a new reading all but replaces the estimate."""
    spreads = np.zeros(len(causes))
    spreads[0] = (10 * causes[0].between_heats) ** 2
    return Law(np.array([cause.gain for cause in causes], float), spreads, (wander, 0.0), noise)


TEXTBOOK = Plant(
    _last_reading_law(TEMPERATURE_CAUSES, 2.0, (1.0, 0.0)),
    _last_reading_law(ALUMINIUM_CAUSES, 0.001**2, (0.001**2, 0.15**2)),
)


def train(training: Training) -> Fit:
    found = survey(training)
    plant = textbook_plant(found.treatments)
    return Fit(Parameters(plant, calibrated(plant, found.treatments)), inferred=found.inferred)


def textbook_plant(treatments: list[Treatment]) -> Plant:
    """With the two things that any operator knows of a plant: its usual cooling, and how its probes read."""
    gains, further = TEXTBOOK.temperature.gains.copy(), []
    for treatment in treatments[-1000:]:
        first, *_, last = Balances(treatment, TEXTBOOK.mixing_tau_min).temperature_evidence()
        if (minutes := (last.time - first.time) / MINUTE_S) > 5:
            expected = gains @ np.subtract(last.terms.causes, first.terms.causes)
            further.append((expected - (last.value - first.value)) / minutes)
    gains[COOLING] += np.median(further) if further else 0.0
    law = replace(TEXTBOOK.temperature, gains=gains)
    return replace(TEXTBOOK, temperature=law, oxygen_probe=oxygen_probe(treatments))


def choose(situation: Situation) -> Step | None:
    """Reheat, alloy, aluminium, scrap: each in full as soon as it is seen to be needed."""
    excess, window = situation.excess_k.value, situation.settings.window_k
    limits, aluminium = situation.treatment.limits.get("Al"), situation.leaving_aluminium
    if waiting := lab_wait(situation):
        return waiting
    rules = []
    if excess < -0.6 * window:
        rules.append((temperature_dose(situation, -excess), f"It would leave {-excess:.0f} °C too cold."))
    rules.append((alloy(situation), "Some elements are below their aims."))
    if limits and aluminium and aluminium.value < (limits.low + limits.aim) / 2:
        rules.append((aluminium_dose(situation, limits.aim - aluminium.value), "Al is low."))
    if excess > 0.6 * window:
        rules.append((temperature_dose(situation, -excess), f"It would leave {excess:.0f} °C too hot."))
    for wanted, why in rules:
        dose = within_limits(situation, wanted)
        if dose and (fits(situation, dose, situation.now) or dose.name == "alloy" or abs(excess) > window):
            return Step(situation.now, dose, why)
    return routine_probe(situation)


def lab_wait(situation: Situation) -> Step | None:
    """No dose until the first analysis is back; if it never comes, probe and carry on."""
    until = situation.probes[0] + LAB_PATIENCE_MIN * MINUTE_S
    if situation.awaits_lab and situation.probes[-1] < until - MINUTE_S and fits(situation, MEASURE, until):
        return Step(max(until, probe_ready_at(situation)), MEASURE, "The analysis is not back yet.")
    return None


def routine_probe(situation: Situation) -> Step | None:
    """One probe once the doses have mixed in, and a last check before departure."""
    ready, last = probe_ready_at(situation), situation.departure - LAST_CHECK_MIN * MINUTE_S
    if (
        situation.probes_left > 1
        and situation.dosed_at > situation.probes[-1]
        and ready < last - 3 * MINUTE_S
    ):
        return Step(ready, MEASURE, "A probe shows what the doses did.")
    time = max(ready, last)
    if (
        situation.probes_left > 0
        and situation.probes[-1] < last - MINUTE_S
        and fits(situation, MEASURE, time)
    ):
        return Step(time, MEASURE, "The last check before departure.")
    return None
