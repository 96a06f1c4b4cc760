"""How a finished heat is judged."""

import math
from collections.abc import Iterator
from typing import Literal

from oss_desktop.sdk import TRUTH, Action, Check, Heat, Outcome, Review, counted
from oss_eaf.records import records_of
from oss_eaf.settings import Grade
from oss_eaf.stages import melt_at, probe_after, stages_of

Ending = Literal["Overblown", "Under aim", "On aim", "Above aim"]
ENDINGS: tuple[Ending, ...] = ("Overblown", "Under aim", "On aim", "Above aim")


def ending(carbon: float, grade: Grade) -> Ending:
    passed = (carbon >= grade.carbon_overblown, carbon >= grade.carbon_low, carbon > grade.carbon_high)
    return ENDINGS[sum(passed)]


def checks(review: Review) -> Iterator[Check]:
    """Just before each dose, asks what the oxygen that was really blown would do."""
    stages = stages_of(review.heat, review.settings.oxygen_flow_nm3_min)
    for stage, record in zip(stages, records_of(review.heat, stages), strict=False):
        if record.fault:
            continue
        blow, action = stage.blows[0], Action("blow", record.nm3, "Nm3")
        asked = blow.start - 0.001
        if not blow.timed:  # the start is a guess, and the melter will have waited for the result
            asked = min(max(asked, stage.samples[-1].known_at), blow.end - 0.001)
        yield Check(asked, "C", record.carbon, action=action)
        if record.probe:
            yield Check(asked, "temperature", record.probe.value, action=action)


def outcome(review: Review) -> Outcome:
    """By the first sample after the last blow, or by the truth if a twin recorded it."""
    heat = review.heat
    grade = review.settings.grade(heat.text("grade"))
    stages = stages_of(heat, review.settings.oxygen_flow_nm3_min)
    last = stages[-1]
    carbon = _true(heat, "C", last.carbon(0) if last.samples and not last.blows else math.nan)
    if grade is None:
        return Outcome("Unknown grade", None, why="Its grade is not in the station's settings.")
    if math.isnan(carbon):
        return Outcome("Not sampled", None, why="No carbon analysis follows the last blow.")

    melt, label = melt_at(heat, stages, len(stages) - 1), ending(carbon, grade)
    blows = _true(heat, "blows", sum(bool(stage.blows) for stage in stages))
    nm3 = _true(heat, "oxygen", sum(stage.nm3 for stage in stages))
    probe = probe_after(heat, stages, len(stages) - 2) if len(stages) > 1 else None
    temperature = _true(heat, "temperature", probe.value if probe else math.nan)
    high = [e for e, most in grade.maxima.items() if _true(heat, e, melt.analysis.get(e, math.nan)) > most]
    success = label in ("On aim", "Under aim")
    kpis = {
        "success": 100.0 * success,
        "on_aim": 100.0 * (label == "On aim"),
        "overblown": 100.0 * (label == "Overblown"),
        "blows": blows,
        "oxygen_per_tonne": nm3 / melt.tonnes,
        "overheated": math.nan if math.isnan(temperature) else 100.0 * (temperature > grade.temperature_max),
        "all_in_range": 100.0 * (success and not high),
    }
    why = (
        f"Carbon ended at {carbon:.3f}% against {grade.carbon_low:g} to {grade.carbon_high:g}%, "
        f"after {counted(blows, 'blow')}."
    )
    if high:
        why += f" Above the limit: {', '.join(high)}."
    miss = max(grade.carbon_low - carbon, carbon - grade.carbon_high, 0.0)
    return Outcome(label, success, miss, why, {k: v for k, v in kpis.items() if not math.isnan(v)})


def _true(heat: Heat, name: str, measured: float) -> float:
    truth = heat.value(TRUTH + name)
    return measured if truth is None else truth
