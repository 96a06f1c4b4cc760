"""Blast furnace gas: two-hour forecasts, the minutes until the flare, and an export set point."""

from oss_bfgas.settings import (
    ALARM_DEADBAND_MIN,
    MEMORY_S,
    SKILL_MINUTES,
    DefaultOptions,
    GasSettings,
    LstmOptions,
    PaperOptions,
)
from oss_bfgas.signals import BY_NAME, FLOW, HOLDER, NCV, SIGNALS, STOVE_BFG, STOVE_COG
from oss_desktop.sdk import MINUTE_S, Alarm, Kpi, Lazy, Method, Trend, Unit, hookimpl

METHODS = (
    Method("default", "Linear and boosted change", Lazy("oss_bfgas.methods.default:train"), DefaultOptions),
    Method("paper", "Deep echo state networks", Lazy("oss_bfgas.methods.paper:train"), PaperOptions),
    Method(
        "lstm",
        "LSTM, the paper's comparison",
        Lazy("oss_bfgas.methods.lstm:train"),
        LstmOptions,
        needs="torch",
    ),
    Method("baseline", "Stays as it is", Lazy("oss_bfgas.methods.baseline:train")),
)

ALARMS = (
    Alarm(
        "flare",
        "Holder about to flare",
        "Follow the set point. If that is not enough, call on other consumers.",
        "medium",
        ALARM_DEADBAND_MIN,
        MINUTE_S,
    ),
    Alarm(
        "minimum",
        "Holder about to run dry",
        "Follow the set point. If that is not enough, switch users to other fuel.",
        "high",
        ALARM_DEADBAND_MIN,
        MINUTE_S,
    ),
    Alarm("frozen", "Gas instrument frozen", "Have the analyser or meter checked.", "low", 0, 30 * MINUTE_S),
)

KPIS = (
    Kpi("flared", "Gas flared a shift", "Nm³", "lower"),
    Kpi("short", "Energy short a shift", "GJ", "lower"),
    *(
        Kpi(f"{name}_skill_{minutes}", f"{BY_NAME[name].title} skill at {minutes} min", "%", "higher")
        for name in (FLOW, NCV)
        for minutes in SKILL_MINUTES
    ),
)


@hookimpl
def oss_unit() -> Unit:
    return Unit(
        name="bfgas",
        title="Blast furnace gas",
        api=1,
        signals=SIGNALS,
        methods=METHODS,
        tracker=Lazy("oss_bfgas.tracker:GasTracker"),
        checks=Lazy("oss_bfgas.review:checks"),
        outcome=Lazy("oss_bfgas.review:outcome"),
        trends=tuple(
            Trend(name, BY_NAME[name].title, BY_NAME[name].unit)
            for name in (FLOW, HOLDER, NCV, STOVE_BFG, STOVE_COG)
        ),
        settings=GasSettings,
        bound_settings=("sampling_period_s",),
        kpis=KPIS,
        alarms=ALARMS,
        twin=Lazy("oss_bfgas.twin:simulate"),
        twin_size=7,
        view=Lazy("oss_bfgas.view:GasView"),
        heat_word="shift",
        continuous=True,
        period_s=30 * MINUTE_S,
        memory_s=MEMORY_S,
    )
