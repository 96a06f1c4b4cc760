"""What the screen shows beside the advice."""

from collections.abc import Sequence

import numpy as np

from oss_bfgas import dispatch
from oss_bfgas.frame import Frame, latest_time
from oss_bfgas.health import Health
from oss_bfgas.holder import Balance, within
from oss_bfgas.limits import Limits
from oss_bfgas.outlook import Issued
from oss_bfgas.parameters import Parameters
from oss_bfgas.settings import HORIZON_S
from oss_bfgas.signals import EXPORT, FLOW, HOLDER, TAG
from oss_bfgas.state import GasState, Schedule
from oss_desktop.sdk import HOUR_S, Advice, Curve, Display, Known, Target

TRAIL_S = 12 * HOUR_S


def display_of(
    known: Known, advice: Advice, model: Parameters, limits: Limits | None, earlier: Sequence[Issued]
) -> Display:
    end, layout = latest_time(known.tags), model.layout
    if end is None:
        return Display()
    frame = Frame.read(layout, known.tags, end, TRAIL_S)
    curves = [
        Curve(name, "Measured", frame.times, _trail(frame, name), role="measured") for name in model.bands
    ]
    curves += _earlier(frame, earlier)
    fresh = known.now - end < HORIZON_S
    latest = {name: float(frame.latest(name)[-1]) for name in layout.names if not name.startswith(TAG)}
    values = {name: value for name, value in latest.items() if fresh and not np.isnan(value)}
    consumers = None
    if limits and advice.action:
        forecasts = {
            name: np.array([[p.value for p in advice.predictions if p.name == name]])
            for name in layout.targets
        }
        balance = Balance.of(frame, frame.last, {n: f for n, f in forecasts.items() if f.size}, limits)
        curves += _paths(frame, advice, balance, limits)
        values[EXPORT] = float(balance.export_nm3_h[0])
        consumers = float(balance.consumers_nm3_h[0]) if EXPORT in layout.names else None
    schedules = tuple(_schedule(known, name) for name in layout.schedules)
    state = GasState(values, Health.of(frame, model.highest).doubts, consumers, limits, schedules)
    targets = (Target(HOLDER, limits.minimum_nm3, limits.flare_nm3),) if limits else ()
    facts = (f"{values[FLOW]:,.0f} Nm³/h",) if FLOW in values else ()
    return Display(state, tuple(curves), targets, facts)


def _trail(frame: Frame, name: str) -> np.ndarray:
    return frame.latest(name, frame.layout.step_s)


def _earlier(frame: Frame, earlier: Sequence[Issued]) -> list[Curve]:
    """The oldest forecast that is kept, beside what then came."""
    ahead_s = frame.layout.horizons * frame.layout.step_s
    past = [issued for issued in earlier if frame.end - HORIZON_S <= issued.origin < frame.end]
    return [
        Curve(name, "Earlier forecast", issued.origin + ahead_s, value, role="earlier")
        for issued in past[:1]
        for name, value in issued.values.items()
    ]


def _paths(frame: Frame, advice: Advice, balance: Balance, limits: Limits) -> list[Curve]:
    exports = np.array([step.amount for step in (advice.action, *advice.plan) if step], float)
    taken = dispatch.taken_nm3(exports, balance.export_nm3_h[0], frame.layout.minutes)
    times = frame.end + frame.layout.horizons * frame.layout.step_s
    stays, follows = (within(balance.level_nm3, balance.path_nm3 - less, limits)[0] for less in (0, taken))
    return [
        Curve(HOLDER, "If the export stays", times, stays, role="pending"),
        Curve(HOLDER, "With the set points", times, follows, role="estimate"),
    ]


def _schedule(known: Known, name: str) -> Schedule:
    time, value = known.tags.schedule(name)
    first = max(int(time.searchsorted(known.now, "right")) - 1, 0)
    time, value = time[first:], value[first:]
    changes = np.diff(value, prepend=np.nan) != 0
    return Schedule(name, time[changes], value[changes])
