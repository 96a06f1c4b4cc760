"""Ferrochrome furnace: early warning of the silicon in the next tap."""

from oss_desktop.sdk import HOUR_S, Alarm, Heat, Kpi, Lazy, Method, Trend, Unit, hookimpl
from oss_fecr.settings import DefaultOptions, FurnaceSettings, PaperOptions
from oss_fecr.signals import MEMORY_S, SIGNALS, SILICON, TAP_START, TEMPERATURE


def _is_running(heat: Heat, now: float) -> bool:
    """After an hour, or with its result in, a tap gives way to the next."""
    return now - heat.opened < HOUR_S and not heat.all(SILICON)


@hookimpl
def oss_unit() -> Unit:
    return Unit(
        name="fecr",
        title="Ferrochrome furnace",
        api=1,
        signals=SIGNALS,
        settings=FurnaceSettings,
        methods=(
            Method(
                "default",
                "Elastic net that adapts after every tap",
                Lazy("oss_fecr.methods.default:train"),
                DefaultOptions,
            ),
            Method("paper", "PCA, LASSO and boosting", Lazy("oss_fecr.methods.paper:train"), PaperOptions),
            Method("baseline", "The last known tap", Lazy("oss_fecr.methods.baseline:train")),
        ),
        tracker=Lazy("oss_fecr.tracker:FurnaceTracker"),
        checks=Lazy("oss_fecr.review:checks"),
        outcome=Lazy("oss_fecr.review:outcome"),
        trends=(
            Trend("Si", "Silicon", "%", marks=(TAP_START,)),
            Trend("temperature", "Tap temperature", "°C", (TEMPERATURE,)),
        ),
        kpis=(
            Kpi("in_specification", "Taps in specification", "%", "higher"),
            Kpi("warnings_right", "Warnings that were right", "%", "higher"),
            Kpi("warnings_false", "Warnings that were false", "%", "lower"),
            Kpi("misses_warned", "Taps out of specification that were warned of", "%", "higher"),
            Kpi("error", "Error of the predicted Si", "% Si", "lower"),
            Kpi("excess_energy", "Energy for excess Si", "kWh/t", "lower"),
        ),
        alarms=(
            Alarm(
                "si_high",
                "Si is likely to pass its upper limit",
                "Check the electrodes' depth and resistance, and tell the metallurgist.",
                deadband=0.2,
            ),
            Alarm(
                "si_low",
                "Si is likely to fall below its lower limit",
                "Check for a lack of carbon or a cold furnace, and tell the metallurgist.",
                "low",
                deadband=0.2,
            ),
        ),
        twin=Lazy("oss_fecr.twin:simulate"),
        twin_size=500,
        view=Lazy("oss_fecr.view:FurnaceView"),
        heat_word="tap",
        continuous=True,
        memory_s=MEMORY_S,
        on_screen=_is_running,
    )
