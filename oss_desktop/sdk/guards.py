"""The rules that bind the advice of every unit and method."""

import math
from dataclasses import replace

from oss_desktop.sdk.advice import Action, Advice
from oss_desktop.sdk.heats import CLOSES_AFTER_S, Heat
from oss_desktop.sdk.known import MOST_SAMPLES_A_HEAT
from oss_desktop.sdk.samples import ABORTED, ACCEPTED, GAP
from oss_desktop.sdk.signals import Kind
from oss_desktop.sdk.times import MINUTE_S
from oss_desktop.sdk.unit import Unit

IMPOSSIBLE = "The model gave an impossible"


def reason_for_silence(unit: Unit, heat: Heat, link_is_down: bool, now: float) -> str | None:
    """Why the tracker must not even be asked."""
    word = unit.heat_word
    if link_is_down:
        return "No data is arriving from the plant. Use its own screens until the link is back."
    if not heat.id:
        return None if unit.continuous else f"No {word} is in progress."
    if not heat.log:
        return f"Nothing is known of {word} {heat.id}. Check its number."
    if len(heat.log) > MOST_SAMPLES_A_HEAT:
        return f"This {word} has over {MOST_SAMPLES_A_HEAT:,} samples. Check that its number changes."
    if heat.value(ABORTED):
        return f"This {word} was aborted."
    if now - heat.last >= CLOSES_AFTER_S:
        return f"This {word} is closed: nothing has happened to it for 12 hours."
    return None


def guarded(unit: Unit, advice: Advice, heat: Heat, plant: Heat) -> Advice:
    """The tracker's advice, less anything that is unsafe to show."""
    if not all(-math.inf < p.low <= p.value <= p.high < math.inf for p in advice.predictions):
        return Advice(abstained=f"{IMPOSSIBLE} prediction. Ask an engineer to check it.")
    action = advice.action
    if action is None:
        return advice
    if advice.abstained:
        return _withheld(advice, advice.abstained)
    if heat.ended is not None:
        return _withheld(advice, f"This {unit.heat_word} has ended.")
    needs_amount = action.name in unit.doses or action.name == "wait"
    amount = math.nan if action.amount is None and needs_amount else action.amount
    if amount is not None and not (math.isfinite(amount) and (amount > 0 or not needs_amount)):
        return _withheld(advice, f"{IMPOSSIBLE} amount. Ask an engineer to check it.")
    if heat.id and (readings := _unmeasured_since_gap(unit, heat, plant)):
        return _withheld(
            advice, f"Data was lost in an outage. Check the additions and measure {readings} again."
        )
    if waiting := _unconfirmed_dose(unit, heat):
        reason = f"The accepted {waiting} has not been recorded yet. If it is done, enter it; if not, undo."
        return replace(advice, action=Action.wait(MINUTE_S), plan=(), reasons=(reason,))
    return advice


def _withheld(advice: Advice, reason: str) -> Advice:
    return replace(advice, action=None, plan=(), abstained=reason)


def _unmeasured_since_gap(unit: Unit, heat: Heat, plant: Heat) -> str:
    """The essential readings that a dose lost in the last outage could have outdated."""
    gap = plant.latest(GAP)
    if gap is None or gap.time <= heat.opened:
        return ""
    readings = [s for s in unit.signals.declared if s.kind is Kind.READING and heat.all(s.name)]
    needed = [signal for signal in readings if signal.essential] or readings
    return " and ".join(s.title.lower() for s in needed if heat.all(s.name)[-1].time < gap.time)


def _unconfirmed_dose(unit: Unit, heat: Heat) -> str | None:
    """The dose that the operator accepted and the plant has not yet reported. A correction is no report."""
    doses = [sample for sample in heat.all(ACCEPTED) if sample.text in unit.doses]
    if not doses:
        return None
    accepted = doses[-1]
    reports = (sample for name in unit.doses[accepted.text] for sample in heat.all(name))
    done = any(report.value > 0 and heat.first_known(report) >= accepted.known_at for report in reports)
    return None if done else accepted.text
