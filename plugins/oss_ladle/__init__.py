"""Ladle temperature: the steel at the ladle furnace and on its way to the caster."""

from oss_desktop.sdk import ABORTED, HOUR_S, Alarm, Heat, Kpi, Lazy, Method, Trend, Unit, hookimpl
from oss_ladle.settings import DefaultOptions, LadleSettings, PaperOptions
from oss_ladle.signals import SIGNALS


def on_screen(heat: Heat, now: float) -> bool:
    """A ladle that has left stays in view until it reaches the caster."""
    if heat.all("caster_temperature") or heat.value(ABORTED):
        return False
    return now - max(heat.last, min(heat.value("casting_time") or 0.0, now)) < HOUR_S


@hookimpl
def oss_unit() -> Unit:
    return Unit(
        name="ladle",
        title="Ladle temperature",
        api=1,
        signals=SIGNALS,
        settings=LadleSettings,
        bound_settings=("steel_mass_kg", "bore_m"),
        methods=(
            Method(
                "default",
                "Heat balance and ladle history",
                Lazy("oss_ladle.methods.default:train"),
                DefaultOptions,
            ),
            Method(
                "paper", "Tree, polynomial and network", Lazy("oss_ladle.methods.paper:train"), PaperOptions
            ),
            Method("baseline", "Last reading, and a straight line", Lazy("oss_ladle.methods.baseline:train")),
        ),
        tracker=Lazy("oss_ladle.tracker:LadleTracker"),
        checks=Lazy("oss_ladle.review:checks"),
        outcome=Lazy("oss_ladle.review:outcome"),
        trends=(
            Trend(
                "temperature",
                "Steel temperature",
                "°C",
                ("temperature", "caster_temperature"),
                ("arc_energy", "addition.", "departed"),
            ),
        ),
        kpis=(
            Kpi("hit_rate", "Arrivals on target", "%", "higher"),
            Kpi("arrival_miss", "Miss at the caster", "°C", "lower"),
            Kpi("superheat", "Superheat at the caster", "°C"),
            Kpi("energy", "Arc energy", "kWh/t", "lower"),
            Kpi("probes", "Probes a heat", "", "lower"),
        ),
        alarms=(
            Alarm(
                "cold_arrival",
                "Ladle will arrive cold",
                "Heat it and ask the caster for time; or, if it has left, cast it first or call it back.",
                "high",
                deadband=1.5,
                on_delay_s=60,
            ),
        ),
        doses={"heat": ("arc_energy",)},
        twin=Lazy("oss_ladle.twin:simulate"),
        twin_size=400,
        view=Lazy("oss_ladle.view:LadleView"),
        on_screen=on_screen,
    )
