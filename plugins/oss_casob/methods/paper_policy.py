"""Advises from the paper's Q-table, with the amounts, probes and waits that it leaves to the operator."""

from dataclasses import dataclass

import numpy as np

from oss_casob.composition import shortfalls
from oss_casob.dosing import alloy, temperature_dose, weighed
from oss_casob.limits import within_limits
from oss_casob.methods import baseline, mdp
from oss_casob.methods.episodes import USUAL_OXYGEN_PPM
from oss_casob.parameters import Parameters
from oss_casob.planner import Step, fits
from oss_casob.situation import Situation
from oss_desktop.learning.qlearning import NO_ACTION, QTable
from oss_desktop.sdk import Action


@dataclass(frozen=True, eq=False)
class PaperParameters(Parameters):
    table: QTable
    allow_for_waiting: bool

    def choose(self, situation: Situation) -> Step | None:
        """The best action that the limits allow, if it is worth more than ending here."""
        if waiting := baseline.lab_wait(situation):
            return waiting
        state = self._state(situation)
        if self.table.best(state.number) == NO_ACTION:
            return baseline.choose(situation)
        allowed = np.ones(len(mdp.ACTIONS), bool)
        while (action := int(self.table.best(state.number, allowed))) != NO_ACTION:
            if self.table.values[state.number, action] <= mdp.end_reward(state):
                break
            dose = within_limits(situation, _dose(situation, action))
            if dose and (dose.name == "alloy" or fits(situation, dose, situation.now)):
                return Step(situation.now, dose, "This step ended best on earlier heats like this one.")
            allowed[action] = False
        if mix := alloy(situation):
            return Step(situation.now, mix, "Some elements are below their aims.")
        return baseline.routine_probe(situation)

    def _state(self, situation: Situation) -> mdp.State:
        treatment, mixed = situation.treatment, situation.now + 180
        celsius = situation.temperature_at(situation.leaves if self.allow_for_waiting else mixed).value
        oxygen_ppm = USUAL_OXYGEN_PPM
        if treatment.oxygen_ppm:
            probed, oxygen_ppm = treatment.oxygen_ppm[-1]
            then, now = situation.aluminium_at(probed), situation.aluminium_at(mixed)
            if then and now:
                oxygen_ppm *= (max(then.value, 0.001) / max(now.value, 0.001)) ** (2 / 3)
        short = shortfalls(situation.contents, treatment.limits) if situation.mix else {}
        composition = mdp.composition_code(short.values())
        return mdp.state_of(
            treatment.mass_t, oxygen_ppm, celsius - situation.target_c, composition, treatment.group
        )


def _dose(situation: Situation, action: int) -> Action | None:
    kind, kg = mdp.ACTIONS[action]
    if kind == "alloy":
        return alloy(situation)
    if kind == "scrap":
        excess = situation.excess_k.value
        return temperature_dose(situation, -excess) if excess > 0 else None
    return weighed(situation, kind, kg)
