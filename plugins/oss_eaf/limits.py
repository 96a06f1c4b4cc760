"""The hard limits on oxygen. They sit outside the models and bind every method."""

import math
from collections.abc import Sequence

from oss_desktop.sdk import MINUTE_S, Quality, counted, listed
from oss_eaf.parameters import Scope
from oss_eaf.physics import DEMAND
from oss_eaf.settings import EafSettings, Grade
from oss_eaf.stages import Melt, Stage

LIGHTER, HEAVIER, RICHER = 0.7, 1.35, 1.6  # how far beyond training a heat may be
LEAST_EFFICIENCY = 0.5
SAMPLES_DISAGREE = 0.05  # % C
RECARBURISED = 0.02  # % C
UNMOVED_AFTER_NM3_T = 4.0


def why_sample(stages: Sequence[Stage], tonnes: float, now: float, settings: EafSettings) -> str | None:
    """Why the latest carbon analysis cannot carry a dose."""
    stage = stages[-1]
    if stage.blows:
        return "Oxygen was blown after the last carbon analysis. Take a new sample."
    if not stage.samples:
        return "There is no carbon analysis yet. Take a sample."
    latest = [sample.value for sample in stage.samples if sample.time == stage.samples[-1].time]
    if max(latest) - min(latest) > SAMPLES_DISAGREE:
        return f"The sample has two carbon results, {min(latest):g} and {max(latest):g}%. Take a new sample."
    if stage.samples[-1].quality == Quality.UNCERTAIN:
        return "The carbon analysis is marked uncertain. Take a new sample."
    if (age_min := (now - stage.samples[-1].time) / MINUTE_S) > settings.sample_life_min:
        return f"The carbon analysis is {age_min:.0f} minutes old. Take a new sample."
    if len(stages) > 1 and len(stage.samples) == 1 and (before := stages[-2]).samples:
        unmoved = stage.carbon(-1) > 0.97 * before.carbon(-1)
        if unmoved and before.nm3 / tonnes > UNMOVED_AFTER_NM3_T:
            return (
                f"Carbon did not fall with {before.nm3:g} Nm³ blown. Check the lance and take a new sample."
            )
    return None


def why_no_grade(name: str | None, settings: EafSettings) -> str:
    """A grade's aim is never guessed: blowing a steel to another's aim scraps it."""
    known = listed(settings.grades)
    if not name:
        return f"The heat has no grade. Enter it ({known}), or have an engineer set assumed_grade."
    return (
        f"The grade {name} is not in the settings, which have {known}. "
        "Correct it, or have an engineer add its carbon limits to the station's grades."
    )


def why_unknown(melt: Melt, scope: Scope) -> str | None:
    """Why the model cannot speak for this melt."""
    if math.isnan(melt.mass_kg):
        return "The heat's mass is missing or implausible. Enter it in kg."
    if not LIGHTER * scope.lightest_kg <= melt.mass_kg <= HEAVIER * scope.heaviest_kg:
        return (
            f"A mass of {melt.mass_kg:,.0f} kg is far from the {scope.lightest_kg:,.0f} to "
            f"{scope.heaviest_kg:,.0f} kg that the model knows. "
            "Correct the mass, or dose by the plant's practice."
        )
    if melt.carbon > RICHER * scope.highest_carbon:
        return (
            f"Carbon of {melt.carbon:g}% is far above the {scope.highest_carbon:.2f}% that the model knows. "
            "Take a new sample, or dose by the plant's practice."
        )
    return None


def why_no_more(stages: Sequence[Stage], grade: Grade, settings: EafSettings) -> str | None:
    """Why a melt that is above aim gets no further blow."""
    stage = stages[-1]
    lowest = min(sample.value for sample in stage.samples)
    if len(stages) > 1 and lowest <= grade.carbon_high and stage.carbon(-1) > lowest + RECARBURISED:
        return (
            f"Carbon has risen from {lowest:g} to {stage.carbon(-1):g}% since blowing ended. "
            "If carbon was added, blow no more; if a sample is wrong, reject it."
        )
    if len(stages) > settings.most_blows:
        return (
            f"The heat has had {counted(len(stages) - 1, 'blow')}, the limit. "
            "Check the lance and call the metallurgist."
        )
    return None


def largest_dose(melt: Melt, grade: Grade, settings: EafSettings) -> float:
    """Nothing at or below aim; above it, no more than would overblow even with half of it wasted."""
    if melt.carbon <= grade.carbon_high:
        return 0.0
    silicon = melt.analysis.get("Si", 0.3 * melt.first)
    demand = (melt.carbon - grade.carbon_overblown) * DEMAND["C"] + silicon * DEMAND["Si"]
    return min(demand / LEAST_EFFICIENCY, settings.largest_blow_nm3_t) * melt.tonnes


def bounded(nm3: float, largest: float, settings: EafSettings) -> float | None:
    """The nearest dose that the valve can give within the limits, if there is one."""
    step = settings.dose_step_nm3
    fewest, most = math.ceil(settings.smallest_blow_nm3 / step - 1e-9), math.floor(largest / step + 1e-9)
    return round(min(max(round(nm3 / step), fewest), most) * step, 6) if fewest <= most else None
