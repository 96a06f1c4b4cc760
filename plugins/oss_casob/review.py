"""Judges a finished heat: against the twin's truth, or else by its last readings and later doses."""

from collections.abc import Iterator
from dataclasses import replace

from oss_casob.composition import contents
from oss_casob.methods.baseline import TEXTBOOK
from oss_casob.settings import CasobSettings
from oss_casob.situation import estimates
from oss_casob.treatment import Treatment, read_treatment
from oss_desktop.sdk import MINUTE_S, TRUTH, Check, Heat, Outcome, Review, checks_before_readings


def checks(review: Review) -> Iterator[Check]:
    yield from checks_before_readings(review.heat, "temperature", "temperature")
    yield from checks_before_readings(review.heat, "analysis.Al", "Al")


def outcome(review: Review) -> Outcome:
    heat, settings = review.heat, review.settings
    treatment = read_treatment(heat, settings)
    kpis = _consumption(treatment, settings)
    if heat.ended is None:
        return Outcome("No departure recorded", None, kpis=kpis)
    leaving = _leaving(heat, heat.ended, treatment, settings)
    judged = {name: limits for name, limits in treatment.limits.items() if name in leaving}
    wrong = [name for name, limits in judged.items() if not limits.low <= leaving[name] <= limits.high]
    if judged:
        kpis["rejected"] = 100.0 * bool(wrong)
    if "Al" in judged:
        kpis["aluminium_in_range"] = 100.0 * ("Al" not in wrong)
    if "temperature" not in leaving or treatment.target_c is None or treatment.departure is None:
        return Outcome("No temperature, target or planned time", None, kpis=kpis)
    excess_k = leaving["temperature"] - treatment.target_c
    late_min = max(heat.ended - treatment.departure, 0.0) / MINUTE_S
    faults = ["too hot" if excess_k > 0 else "too cold"] * (abs(excess_k) > settings.window_k)
    faults += ["late"] * (late_min > settings.late_after_min)
    kpis |= {"hit": 100.0 * (not faults), "late_min": late_min}
    faults += ["out of grade"] * bool(wrong)
    why = f"It left {excess_k:+.0f} °C from its target, {late_min:.0f} min after its planned time."
    why += f" Outside their limits: {', '.join(wrong)}." * bool(wrong)
    miss = abs(excess_k) / settings.window_k + late_min / 3 + 2 * len(wrong)
    return Outcome(", ".join(faults).capitalize() or "On target", not faults, miss, why, kpis)


def _leaving(heat: Heat, time: float, treatment: Treatment, settings: CasobSettings) -> dict[str, float]:
    """The temperature and each element at departure. The same yardstick serves every model."""
    if truth := heat.all(TRUTH):
        return {sample.signal.removeprefix(TRUTH): sample.value for sample in truth}
    doses = treatment.doses
    leaving = {
        name: c.percent for name, c in contents(treatment, doses, TEXTBOOK, settings.materials).items()
    }
    by_lab = replace(treatment, oxygen_ppm=())  # an oxygen probe says little of Al until it is calibrated
    balances, temperature, aluminium = estimates(by_lab, TEXTBOOK)
    if temperature:
        leaving["temperature"] = temperature.belief.estimate(balances.temperature(time, doses)).value
    if aluminium:
        leaving["Al"] = aluminium.belief.estimate(balances.aluminium(time, doses)).value
    return leaving


def _consumption(treatment: Treatment, settings: CasobSettings) -> dict[str, float]:
    reheat, aluminium, scrap = map(treatment.total_kg, ("reheat", "aluminium", "scrap"))
    materials = settings.materials
    alloys = sum(d.kg * materials[d.material].price for d in treatment.doses if d.material in materials)
    return {
        "reheated": 100.0 * (reheat > 0),
        "reheat_kg": reheat,
        "aluminium_kg": aluminium,
        "scrap_kg": scrap,
        "alloy_cost": alloys,
        "cost": alloys + (reheat + aluminium) * settings.aluminium_price + scrap * settings.scrap_price,
        "probes": len(treatment.attempts),
    }
