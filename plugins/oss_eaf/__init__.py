"""The electric arc furnace: how much oxygen to blow to bring carbon to aim."""

from oss_desktop.sdk import Alarm, Kpi, Lazy, Method, Trend, Unit, hookimpl
from oss_eaf.settings import BaselineOptions, EafSettings, PaperOptions
from oss_eaf.signals import CARBON, SIGNALS


@hookimpl
def oss_unit() -> Unit:
    return Unit(
        name="eaf",
        title="Electric arc furnace",
        api=1,
        signals=SIGNALS,
        settings=EafSettings,
        methods=(
            Method("default", "Fitted mass balance, dosed for risk", Lazy("oss_eaf.methods.default:train")),
            Method(
                "paper",
                "Q-learning on the history, then on the twin",
                Lazy("oss_eaf.methods.paper:train"),
                PaperOptions,
                continues=True,
            ),
            Method(
                "baseline", "The plant's fixed dose", Lazy("oss_eaf.methods.baseline:train"), BaselineOptions
            ),
        ),
        tracker=Lazy("oss_eaf.tracker:EafTracker"),
        checks=Lazy("oss_eaf.review:checks"),
        outcome=Lazy("oss_eaf.review:outcome"),
        trends=(
            Trend("C", "Carbon", "%", (CARBON,), ("oxygen",)),
            Trend("temperature", "Temperature", "°C", ("temperature",), ("oxygen",)),
        ),
        kpis=(
            Kpi("success", "Success", "%", "higher"),
            Kpi("on_aim", "On aim", "%", "higher"),
            Kpi("overblown", "Overblown", "%", "lower"),
            Kpi("blows", "Blows a heat", "", "lower"),
            Kpi("oxygen_per_tonne", "Oxygen", "Nm³/t", "lower"),
            Kpi("overheated", "Overheated", "%", "lower"),
            Kpi("all_in_range", "Success with P, S, H and O in range", "%", "higher"),
        ),
        alarms=(
            Alarm("overheating", "Bath overheating", "Switch the arc off and let the bath cool.", "high", 5),
            Alarm("overblown", "Heat overblown", "Deoxidise and recarburise in refining.", "medium", 0.005),
            Alarm("phosphorus", "Phosphorus high after blowing", "Deslag and add lime.", "low", 0.001),
        ),
        doses={"blow": ("oxygen", "oxygen_on")},
        twin=Lazy("oss_eaf.twin:simulate"),
        twin_size=200,
        view=Lazy("oss_eaf.view:EafView"),
    )
