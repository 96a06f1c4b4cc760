"""Follows each heat's temperature and aluminium, and plans its steps to departure."""

import math
from collections.abc import Sequence
from dataclasses import replace

from oss_casob.balances import Balances
from oss_casob.display import display_of
from oss_casob.dosing import STEP_KG
from oss_casob.filtering import Belief, Estimate
from oss_casob.limits import missing_input, within_limits
from oss_casob.methods import baseline, default_policy, paper_policy
from oss_casob.notices import notices
from oss_casob.parameters import Parameters, Widths
from oss_casob.planner import FINISH, MEASURE, Plan, Policy, Step, plan, probe_ready_at, with_waits
from oss_casob.settings import CasobSettings
from oss_casob.situation import Estimates, Situation, estimates
from oss_casob.treatment import Treatment, read_treatment
from oss_desktop.sdk import MINUTE_S, Action, Advice, Display, Heat, Known, Model, Prediction

READINGS = (("temperature",), ("dissolved_oxygen", "analysis.Al"))  # of each filter


class CasobTracker:
    def __init__(self, settings: CasobSettings, model: Model) -> None:
        parameters = model.load(Parameters)
        self._settings, self._plant = settings, parameters.plant
        self.learned = parameters.widths
        self._policy: Policy = default_policy.choose if model.method == "default" else baseline.choose
        if model.method == "paper":
            self._policy = model.load(paper_policy.PaperParameters).choose

    def learn(self, known: Known, changed: Sequence[Heat]) -> None:
        """Keeps the intervals calibrated, on each reading when it first arrives."""
        for heat in changed:
            times = [
                {s.time for name in names for s in heat.all(name) if heat.first_known(s) == known.now}
                for names in READINGS
            ]
            if not any(times) or len(heat.all("temperature")) < 2:
                continue
            _, *quantities = estimates(read_treatment(heat, self._settings), self._plant)
            widths = [self.learned.temperature, self.learned.aluminium]
            for index, quantity in enumerate(quantities):
                for time, sigmas in quantity.surprises if quantity else ():
                    if time in times[index]:
                        widths[index] = widths[index].after(sigmas)
            self.learned = Widths(*widths)

    def advise(self, known: Known, heat: Heat, trying: Action | None) -> Advice:
        treatment = read_treatment(heat, self._settings)
        now = known.now if heat.ended is None else min(known.now, heat.ended)
        found = estimates(treatment, self._plant)
        present = self._present(found, treatment, now, known.now)
        if heat.ended is not None:
            return Advice(present, abstained="This heat has departed.")
        if reason := missing_input(treatment, now):
            return Advice(present, abstained=reason)
        start = self._situation(treatment, found, now)
        if start is None:
            return Advice(present, self._first_probe(treatment, now), reasons=(_why_probe(treatment),))
        steps = _tried(start, trying) if trying else plan(start, self._policy)
        warnings, margins, hopeless = notices(start, steps)
        if trying and not _allowed(start, trying):
            hopeless = "That dose is beyond the limits for this heat."
        predictions = sorted([*present, *self._on_leaving(steps.end, now)], key=lambda p: p.name == "Al")
        action, *later = with_waits(steps.steps, start)
        return Advice(
            tuple(predictions),
            None if hopeless else action,
            hopeless,
            () if hopeless else (_lead(action, start) + steps.steps[0].why,),
            warnings,
            () if hopeless else tuple(later),
            {"minutes_left": start.left_min, "excess_if_left_alone": start.excess_k.value},
            margins,
        )

    def display(self, known: Known, heat: Heat, advice: Advice) -> Display:
        treatment = read_treatment(heat, self._settings)
        now = known.now if heat.ended is None else min(known.now, heat.ended)
        found = estimates(treatment, self._plant)
        start = self._situation(treatment, found, now) if advice.action else None
        ahead = plan(start, self._policy) if start else None
        return display_of(treatment, found, ahead, self._plant, self._settings, min(heat.opened, now), now)

    def _situation(self, treatment: Treatment, found: Estimates, now: float) -> Situation | None:
        """None until there is a temperature to go by."""
        balances, temperature, aluminium = found
        if temperature is None or treatment.target_c is None or treatment.departure is None:
            return None
        unsure = temperature.doubted is not None or treatment.attempts[-1] > treatment.probes[-1].time
        return Situation(
            now, treatment, self._settings, self._plant, balances, treatment.target_c, treatment.departure,
            temperature.trail[0][1], temperature.belief, aluminium.belief if aluminium else None,
            treatment.doses, treatment.attempts, unsure, {},
        )  # fmt: skip

    def _first_probe(self, treatment: Treatment, now: float) -> Action:
        mixing_s = max(self._settings.mixing_min, 2 * self._plant.mixing_tau_min) * MINUTE_S
        left_s = max((dose.time + mixing_s - now for dose in treatment.doses), default=0.0)
        return Action.wait(left_s + 6) if left_s > 0 else MEASURE

    def _present(
        self, found: Estimates, treatment: Treatment, time: float, for_time: float
    ) -> tuple[Prediction, ...]:
        """What a probe or a sample would show."""
        balances, temperature, aluminium = found
        predictions = []
        if temperature:
            estimate = temperature.belief.expected_reading(balances.temperature(time, treatment.doses))
            predictions.append(self._temperature(estimate, for_time))
        if aluminium:
            predictions.append(self._aluminium(aluminium.belief, balances, treatment, time, for_time))
        return tuple(predictions)

    def _on_leaving(self, end: Situation, now: float) -> list[Prediction]:
        """If the plan is followed."""
        if end.leaves <= now:
            return []
        predictions = [self._temperature(end.temperature_at(end.leaves), end.leaves)]
        if end.aluminium:
            planned = replace(end.treatment, doses=end.doses)
            predictions.append(self._aluminium(end.aluminium, end.balances, planned, end.leaves, end.leaves))
        return predictions

    def _temperature(self, estimate: Estimate, for_time: float) -> Prediction:
        half = self.learned.temperature.half_width(estimate.sigma)
        return Prediction.around("temperature", estimate.value, half, "°C", for_time)

    def _aluminium(
        self, belief: Belief, balances: Balances, treatment: Treatment, time: float, for_time: float
    ) -> Prediction:
        value, sigma = belief.expected_reading(balances.aluminium(time, treatment.doses))
        half, value = self.learned.aluminium.half_width(sigma), max(value, 0.0)
        return Prediction("Al", value, max(value - half, 0.0), value + half, "%", for_time)


def _lead(action: Action, start: Situation) -> str:
    """What a wait is for, before the reason for the step after it."""
    if action.name != "wait":
        return ""
    if start.now < probe_ready_at(start):
        return "The last dose is mixing in. Then: "
    return "The analysis is still to come. Then: " if start.now < start.analysis_due else "Then: "


def _why_probe(treatment: Treatment) -> str:
    if treatment.unweighed:
        return "A dose has no weight. Enter it, or measure again once it has mixed in."
    return "The probe failed. Take another." if treatment.attempts else "The heat has not been probed yet."


def _allowed(start: Situation, action: Action) -> bool:
    if action.name not in STEP_KG:
        return True
    most = within_limits(start, replace(action, amount=math.inf))
    return most is not None and (action.amount or 0.0) <= (most.amount or 0.0)


def _tried(start: Situation, action: Action) -> Plan:
    """That one action, and nothing more until departure."""
    why = "This is a what-if, not advice."
    if action.name not in ("reheat", "aluminium", "scrap", "alloy"):
        return Plan((Step(start.leaves, FINISH, why),), start)
    end = start.after(action)
    return Plan((Step(start.now, action, why), Step(end.leaves, FINISH, why)), end)
