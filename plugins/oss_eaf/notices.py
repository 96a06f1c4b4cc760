"""What the melter is told beside the action: reasons, warnings and the alarms' margins."""

import math
from collections.abc import Iterator, Mapping

from oss_desktop.sdk import Prediction, chance
from oss_eaf.methods.forecast import Outlook
from oss_eaf.review import ending
from oss_eaf.settings import Grade
from oss_eaf.stages import Melt
from oss_eaf.state import CHANCES

INPUT_NAMES = ("Silicon", "Aluminium", "Manganese", "Chromium")
IMPURITIES = {
    "P": ("Phosphorus", "%", "Blowing removes about a third; add lime and deslag.", "Deslag and add lime."),
    "S": (
        "Sulphur",
        "%",
        "Oxygen will not remove it; desulphurise in refining.",
        "Desulphurise in refining.",
    ),
    "H": ("Hydrogen", " ppm", "The boil should flush it; measure it again.", "Degas or stir with argon."),
}
NOTICEABLE_NM3_T = 0.05


def for_dose(melt: Melt, grade: Grade, chances: Mapping[str, float]) -> tuple[str, ...]:
    silicon = melt.analysis.get("Si", 0.0)
    burn = f"{melt.carbon - grade.aim:.3f}% C" + (f" and {silicon:.2f}% Si" if silicon >= 0.02 else "")
    over, under, on_aim, again = (chance(chances[name]) for name in CHANCES)
    return (
        f"{burn} to burn in {melt.tonnes:.1f} t.",
        f"On aim: {on_aim}. Another blow: {again}. Under aim: {under}. Overblown: {over}.",
    )


def for_check(carbon: float, above: float) -> str:
    return (
        f"Carbon reads {carbon:.3f}%, at the top of the aim, with a {chance(above)} chance that the bath "
        "is above it. Blow no more, and take a second sample."
    )


def for_finish(carbon: float, grade: Grade) -> str:
    return {
        "On aim": f"Carbon is on aim at {carbon:.3f}%.",
        "Under aim": f"Carbon is under aim at {carbon:.3f}%. Blow no more; add carbon in refining.",
        "Overblown": f"The heat is overblown at {carbon:.3f}% C. Deoxidise and recarburise in refining.",
    }[ending(carbon, grade)]


def on_bath(melt: Melt, grade: Grade, temperature: Prediction | None) -> Iterator[str]:
    if temperature is None:
        yield "No temperature to go by, so overheating cannot be foreseen. Dip a probe."
    elif temperature.high > grade.temperature_max:
        verb = "is expected to be" if temperature.value > grade.temperature_max else "may be"
        yield f"Overheating: the bath {verb} above {grade.temperature_max:.0f} °C. Keep the arc off."
    for element, (name, unit, before, after) in IMPURITIES.items():
        if (value := melt.analysis.get(element, math.nan)) > (limit := grade.maxima[element]):
            remedy = before if melt.first and melt.carbon > grade.carbon_high else after
            yield f"{name} is {value:g}{unit}, above {limit:g}{unit}. {remedy}"


def on_inputs(outlook: Outlook) -> Iterator[str]:
    """Names the analyses whose absence or oddness widens the interval."""
    dose = outlook.dose_to(0.2) / outlook.melt.tonnes
    effects = outlook.balance.input_errors(outlook.terms, dose)[0].tolist()
    for name, element, effect in zip(INPUT_NAMES, ("Si", "Al", "Mn", "Cr"), effects, strict=False):
        if abs(effect) > NOTICEABLE_NM3_T:
            trouble = "is far from the usual" if element in outlook.melt.analysis else "was not analysed"
            yield f"{name} {trouble}, so the result is less sure."


def margins(melt: Melt, grade: Grade, temperature: Prediction | None) -> dict[str, float]:
    found = {"overheating": temperature.value - grade.temperature_max} if temperature else {}
    if not melt.first and melt.carbon <= grade.carbon_high:
        found["overblown"] = grade.carbon_overblown - melt.carbon
        if "P" in melt.analysis:
            found["phosphorus"] = melt.analysis["P"] - grade.phosphorus_max
    return found
