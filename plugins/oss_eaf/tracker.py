"""Turns what is known of a heat into the next step: sample, blow, wait or finish."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from oss_desktop.sdk import ACCEPTED, MINUTE_S, Action, Advice, Display, Heat, Known, Model, Prediction
from oss_eaf import limits, notices
from oss_eaf.display import display_of
from oss_eaf.methods import heating, mdp
from oss_eaf.methods.forecast import Outlook
from oss_eaf.methods.risk import Planner
from oss_eaf.parameters import Parameters
from oss_eaf.records import record_at, records_of
from oss_eaf.settings import EafSettings, Grade
from oss_eaf.signals import CARBON
from oss_eaf.stages import Melt, Stage, melt_at, stages_of
from oss_eaf.state import CHANCES

LONGEST_BLOW_S = 45 * MINUTE_S
LONGEST_CHECK_S = 10 * MINUTE_S  # that a heat at its aim is held for a second sample
SURPRISING = 2.0  # half-widths


class EafTracker:
    def __init__(self, settings: EafSettings, model: Model) -> None:
        self._settings = settings
        self._model = model.load(Parameters)
        self._planners: dict[Grade, Planner] = {}
        self.learned = self._model.learned

    def learn(self, known: Known, changed: Sequence[Heat]) -> None:
        """Takes each dose's result at the instant at which it first became whole."""
        for heat in changed:
            news = {sample.signal for sample in heat.log if sample.known_at == known.now}
            if news.isdisjoint((CARBON, "oxygen", "temperature")) or len(heat.all(CARBON)) < 2:
                continue
            for record in records_of(heat, stages_of(heat, self._settings.oxygen_flow_nm3_min)):
                if record.fault or limits.why_unknown(record.melt, self._model.scope):
                    continue
                if record.probe and known.now == max(record.known_at, heat.first_known(record.probe)):
                    self.learned = self._model.forecaster.after_probe(self.learned, record)
                if known.now == record.known_at:
                    self.learned = self._model.forecaster.after_carbon(self.learned, record)

    def advise(self, known: Known, heat: Heat, trying: Action | None) -> Advice:
        stages = stages_of(heat, self._settings.oxygen_flow_nm3_min)
        melt, grade = melt_at(heat, stages, len(stages) - 1), self._settings.grade(heat.text("grade"))
        advice = self._next_step(heat, stages, melt, grade, known.now, trying)
        if grade is None or not advice.predictions:
            return advice
        temperature = advice.prediction("temperature")
        warnings = (*notices.on_bath(melt, grade, temperature), *advice.warnings)
        margins = notices.margins(melt, grade, temperature) if heat.ended is None else {}
        return replace(advice, warnings=warnings, margins=margins)

    def display(self, known: Known, heat: Heat, advice: Advice) -> Display:
        return display_of(heat, advice, known.now, self._settings)

    def _next_step(
        self,
        heat: Heat,
        stages: list[Stage],
        melt: Melt,
        grade: Grade | None,
        now: float,
        trying: Action | None,
    ) -> Advice:
        stage, unknown = stages[-1], limits.why_unknown(melt, self._model.scope)
        outlook = None if unknown or not stage.samples else self._outlook(heat, stages, melt)
        if stage.blows and stage.blows[-1].end == math.inf:
            return self._during_blow(heat, stage, outlook, grade, now)
        if reason := limits.why_sample(stages, melt.tonnes, now, self._settings):
            expected = _result(outlook, stage.nm3, grade) if outlook and stage.nm3 > 0 else Advice()
            if trying is None and (probed := self._probed(heat, stages)):
                carbon = (found for found in expected.predictions if found.name == "C")
                expected = replace(expected, predictions=(*carbon, probed))
            return replace(expected, action=Action("sample"), reasons=(reason,))

        if outlook and trying and trying.name == "blow" and trying.amount and trying.amount > 0:
            advice = _result(outlook, trying.amount, grade)
            if grade is None or trying.amount > limits.largest_dose(melt, grade, self._settings):
                return replace(advice, abstained="That much oxygen is beyond the limits for this heat.")
            return replace(advice, action=trying)
        if grade is None:
            return self._as_it_is(melt, abstained=limits.why_no_grade(heat.text("grade"), self._settings))
        if melt.carbon <= grade.carbon_high:
            return self._at_aim(melt, grade, _may_be_checked(heat, stage, now))
        if outlook is None or (unknown := limits.why_no_more(stages, grade, self._settings)):
            return self._as_it_is(melt, abstained=unknown)
        return self._dosed(outlook, grade)

    def _probed(self, heat: Heat, stages: list[Stage]) -> Prediction | None:
        """A temperature that was read after the last blow. It need not wait for the laboratory."""
        probe = heat.latest("temperature")
        if probe is None or any(probe.time < blow.end for stage in stages for blow in stage.blows):
            return None
        half = self.learned.temperature.half_width(heating.PROBE_K)
        return Prediction.around("temperature", probe.value, half, "°C")

    def _dosed(self, outlook: Outlook, grade: Grade) -> Advice:
        melt, wanted = outlook.melt, self._wanted_nm3(outlook, grade)
        if wanted is None:
            reason = (
                "The agent has too little experience of heats like this one. Dose by the plant's practice."
            )
            return self._as_it_is(melt, abstained=reason)
        largest = limits.largest_dose(melt, grade, self._settings)
        if (nm3 := limits.bounded(wanted, largest, self._settings)) is None:
            return self._as_it_is(melt, abstained="Even the smallest blow would overblow. Trim in refining.")
        advice, warnings = _result(outlook, nm3, grade), list(notices.on_inputs(outlook))
        if wanted > largest:
            warnings.append("The dose is held at the limit for one blow.")
        if outlook.doubt:
            warnings.append(
                "The last blow did not go as expected, so the result is less sure. Check the lance."
            )
        return replace(
            advice,
            action=Action("blow", nm3, "Nm3"),
            plan=(Action("sample"),),
            reasons=notices.for_dose(melt, grade, advice.figures),
            warnings=tuple(warnings),
        )

    def _wanted_nm3(self, outlook: Outlook, grade: Grade) -> float | None:
        model = self._model
        if model.agent:
            trained_for = self._settings.grade(model.agent.grade)
            return mdp.advised_nm3(model.agent, outlook.melt, grade) if grade == trained_for else None
        if model.fixed_nm3:
            return model.fixed_nm3[0 if outlook.melt.first else 1]
        if grade not in self._planners:
            self._planners[grade] = Planner(model.forecaster, model.learned, self._settings, grade)
        return self._planners[grade].dose(outlook)

    def _outlook(self, heat: Heat, stages: list[Stage], melt: Melt) -> Outlook:
        """A heat whose last blow surprised the model is trusted less."""
        forecaster, doubt = self._model.forecaster, 0.0
        if len(stages) > 1 and not (last := record_at(heat, stages, len(stages) - 2)).fault:
            before = Outlook(forecaster, self.learned, last.melt, last.time)
            if (error := abs(before.error(last))) > SURPRISING * before.half_width(last.nm3):
                doubt = min(error / (last.nm3 / last.melt.tonnes) / 2, 0.15)
        return Outlook(forecaster, self.learned, melt, stages[-1].samples[-1].time, doubt)

    def _during_blow(
        self, heat: Heat, stage: Stage, outlook: Outlook | None, grade: Grade | None, now: float
    ) -> Advice:
        """Counts down the dose that the melter accepted, or else the one that was advised."""
        blow, flow = stage.blows[-1], self._settings.oxygen_flow_nm3_min
        if now - blow.start > LONGEST_BLOW_S:
            return Advice(
                abstained="The lance has shown as on for over 45 minutes. Check it, and enter the blow."
            )
        earlier = sum(done.nm3 for done in stage.blows[:-1])
        planned = self._planned_nm3(heat, stage, outlook, grade) - earlier
        blown = (now - blow.start) / MINUTE_S * flow
        figures = {"blown_nm3": blown}
        if math.isnan(planned):
            reason = "Oxygen is being blown, with no advised dose to count down. Take a sample after it."
            return Advice(action=Action.wait(MINUTE_S), reasons=(reason,), figures=figures)
        left_s = (planned - blown) / flow * MINUTE_S
        advice = _result(outlook, earlier + max(planned, blown), grade) if outlook else Advice()
        reason = f"Blowing: about {blown:.0f} of {planned:g} Nm³ are in."
        return replace(
            advice,
            action=Action.wait(left_s),
            plan=(Action("sample"),),
            reasons=(reason if left_s > 0 else "The dose is in. Stop the oxygen.",),
            figures={**advice.figures, **figures, "planned_nm3": max(planned, 0.0)},
        )

    def _planned_nm3(self, heat: Heat, stage: Stage, outlook: Outlook | None, grade: Grade | None) -> float:
        since = stage.samples[-1].time if stage.samples else -math.inf
        accepted = [
            s.value for s in heat.all(ACCEPTED) if s.text == "blow" and s.time >= since and s.value > 0
        ]
        if accepted:
            return accepted[-1]
        if outlook is None or grade is None:
            return math.nan
        if outlook.melt.carbon <= grade.carbon_high:
            return 0.0
        action = self._dosed(outlook, grade).action
        return action.amount if action and action.amount else math.nan

    def _at_aim(self, melt: Melt, grade: Grade, may_check: bool) -> Advice:
        """When dosing for risk, a blow's result that may be the laboratory's error is checked once."""
        advice, model = self._as_it_is(melt), self._model
        above = float(model.forecaster.chance_above(grade.carbon_high, melt.carbon))
        for_risk = not (melt.first or model.agent or model.fixed_nm3)
        if may_check and for_risk and above > self._settings.resample_chance:
            return replace(advice, action=Action("sample"), reasons=(notices.for_check(melt.carbon, above),))
        near = advice.predictions[0].high > grade.carbon_high
        return replace(
            advice,
            action=Action("finish"),
            reasons=(notices.for_finish(melt.carbon, grade),),
            warnings=("Carbon is within the laboratory's error of the upper limit.",) if near else (),
        )

    def _as_it_is(self, melt: Melt, abstained: str | None = None) -> Advice:
        """The bath with no further oxygen."""
        forecaster = self._model.forecaster
        half = forecaster.balance.lab_half_width(melt.carbon)
        predictions = [Prediction("C", melt.carbon, max(melt.carbon - half, 0.0), melt.carbon + half, "%")]
        value = melt.temperature + (forecaster.heating.rise_since_probe(melt) if melt.unprobed_nm3 else 0.0)
        if not math.isnan(value):
            half = self.learned.temperature.half_width(
                heating.spread(melt, 0.0) if melt.unprobed_nm3 else heating.PROBE_K
            )
            predictions.append(Prediction.around("temperature", value, half, "°C"))
        return Advice(tuple(predictions), abstained=abstained)


def _may_be_checked(heat: Heat, stage: Stage, now: float) -> bool:
    """Not once a second sample has been tried, even a failed one, or has been awaited for too long."""
    first, *others = stage.samples
    tried = any(sample.signal == CARBON and sample.time > first.time for sample in heat.samples)
    return not (others or tried) and now - heat.first_known(first) < LONGEST_CHECK_S


def _result(outlook: Outlook, nm3: float, grade: Grade | None) -> Advice:
    """What a dose is expected to do, with the chance of each ending."""
    half_width = outlook.half_width(nm3)
    figures = {"lance_efficiency": 1 + outlook.drift.level}
    if grade:
        edges = np.array([grade.carbon_overblown, grade.carbon_low, grade.carbon_high])
        over, under, within = outlook.chances_below(edges, nm3, half_width).tolist()
        figures |= zip(CHANCES, (over, under - over, within - under, 1 - within), strict=True)
    return Advice(outlook.predictions(nm3, half_width), figures=figures)
