"""How a ladle's heat is judged with hindsight."""

from collections.abc import Iterator

from oss_desktop.sdk import TRUTH, Check, Outcome, Review, checks_before_readings
from oss_ladle.course import course_of


def checks(review: Review) -> Iterator[Check]:
    """Each probe after the first is foretold a second before it, and the arrival at departure."""
    heat = review.heat
    yield from checks_before_readings(heat, "temperature", "temperature")
    arrivals, departed = heat.all("caster_temperature"), course_of(heat).departed
    if heat.all("temperature") and arrivals and departed is not None and departed < arrivals[0].known_at:
        yield Check(departed, "caster_temperature", arrivals[0].value)


def outcome(review: Review) -> Outcome:
    heat, settings = review.heat, review.settings
    kpis = {"probes": float(sum(sample.signal == "temperature" for sample in heat.samples))}
    if mass_kg := heat.value("mass"):
        kpis["energy"] = heat.total("arc_energy") * 1e6 / mass_kg
    arrivals = heat.all(f"{TRUTH}caster_temperature") or heat.all("caster_temperature")
    target = heat.value("target_temperature")
    if not arrivals or target is None:
        missing = "target" if arrivals else "temperature at the caster"
        return Outcome("Unknown", None, why=f"No {missing} was recorded.", kpis=kpis)
    miss = arrivals[0].value - target
    hit = abs(miss) <= settings.window_c
    kpis |= {
        "hit_rate": 100.0 * hit,
        "arrival_miss": abs(miss),
        "superheat": settings.target_superheat_c + miss,
    }
    why = f"It arrived at {arrivals[0].value:.0f} °C for a target of {target:.0f} °C."
    if heat.ended is not None and any(plan.known_at > heat.ended for plan in heat.all("casting_time")):
        why += " The caster was rescheduled after it had left."
    return Outcome("On target" if hit else "Too hot" if miss > 0 else "Too cold", hit, abs(miss), why, kpis)
