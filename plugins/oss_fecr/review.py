"""Judges a tap, and the warning given as it opened, once its result is in."""

from collections.abc import Iterator

from oss_desktop.sdk import Check, Outcome, Review
from oss_fecr.physics import excess_kwh_per_t
from oss_fecr.settings import FurnaceSettings
from oss_fecr.taps import announced, silicon_of


def checks(review: Review) -> Iterator[Check]:
    if (silicon := silicon_of(review.heat)) is not None:
        yield Check(announced(review.heat), "Si", silicon)


def outcome(review: Review) -> Outcome:
    settings: FurnaceSettings = review.settings
    silicon = silicon_of(review.heat)
    if silicon is None:
        return Outcome("No result", None, why="The laboratory has given no Si for this tap.")
    if any(checked.advice.figures.get("si_if_stuck") == silicon for checked in review.checked):
        return Outcome("Stuck result", None, why=f"The Si of {silicon:.2f}% only repeats an earlier tap's.")
    low, high = settings.lower_limit_percent, settings.upper_limit_percent
    miss = max(silicon - high, low - silicon, 0.0)
    passed = {"si_high": silicon > high, "si_low": silicon < low}
    excess = excess_kwh_per_t(silicon, high, settings.energy_kwh_per_t)
    kpis = {"in_specification": 100.0 * (not miss), "excess_energy": excess}
    why = f"Si was {silicon:.2f}%, against {low:g} to {high:g}%."
    for checked in review.checked:
        if checked.prediction:
            kpis["error"] = abs(checked.prediction.value - silicon)
            why += f" {checked.prediction.value:.2f}% was predicted."
        warned = [name for name, margin in checked.advice.margins.items() if margin > 0]
        right = any(passed[name] for name in warned)
        if warned:
            kpis |= {"warnings_right": 100.0 * right, "warnings_false": 100.0 * (not right)}
        if miss:
            kpis["misses_warned"] = 100.0 * right
    label = "Si high" if passed["si_high"] else "Si low" if passed["si_low"] else "In specification"
    return Outcome(label, not miss, miss, why, kpis)
