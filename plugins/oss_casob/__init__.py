"""The CAS-OB station: the next step that sends the ladle on in time, on temperature and in grade."""

from oss_casob.settings import CasobSettings, PaperOptions
from oss_casob.signals import ALUMINIUM, REHEAT, SCRAP, SIGNALS
from oss_desktop.sdk import Alarm, Kpi, Lazy, Method, Trend, Unit, hookimpl


@hookimpl
def oss_unit() -> Unit:
    return Unit(
        name="casob",
        title="CAS-OB",
        api=1,
        signals=SIGNALS,
        settings=CasobSettings,
        methods=(
            Method("default", "Fitted filters and a plan", Lazy("oss_casob.methods.default:train")),
            Method(
                "paper", "Q-learning", Lazy("oss_casob.methods.paper:train"), PaperOptions, continues=True
            ),
            Method("baseline", "Fixed operator rules", Lazy("oss_casob.methods.baseline:train")),
        ),
        tracker=Lazy("oss_casob.tracker:CasobTracker"),
        checks=Lazy("oss_casob.review:checks"),
        outcome=Lazy("oss_casob.review:outcome"),
        trends=(
            Trend("temperature", "Temperature", "°C", ("temperature",), (REHEAT, "addition.")),
            Trend("Al", "Aluminium", "%", ("analysis.Al",), (ALUMINIUM,)),
        ),
        kpis=(
            Kpi("hit", "On temperature and on time", "%", "higher"),
            Kpi("rejected", "Composition rejects", "%", "lower"),
            Kpi("aluminium_in_range", "Al in range", "%", "higher"),
            Kpi("reheated", "Heats reheated", "%", "lower"),
            Kpi("reheat_kg", "Reheating Al", "kg", "lower"),
            Kpi("aluminium_kg", "Plain Al", "kg", "lower"),
            Kpi("scrap_kg", "Scrap", "kg", "lower"),
            Kpi("alloy_cost", "Alloy cost", "", "lower"),
            Kpi("cost", "Cost of Al, scrap and alloys", "", "lower"),
            Kpi("late_min", "Lateness", "min", "lower"),
            Kpi("probes", "Probes a heat", "", "lower"),
        ),
        alarms=(
            Alarm("cold", "Heat will leave too cold", "Tell the caster; send it early.", "high", 1, 30),
            Alarm("late", "Heat will leave late", "Tell the caster the new time.", "medium", 0.5, 30),
            Alarm("excess", "Element above its maximum", "Ask the metallurgist to regrade.", "medium", 1),
        ),
        doses={"reheat": (REHEAT,), "aluminium": (ALUMINIUM,), "scrap": (SCRAP,), "alloy": ("addition.",)},
        twin=Lazy("oss_casob.twin:simulate"),
        twin_size=600,
        view=Lazy("oss_casob.view:CasobView"),
    )
