"""What the screen shows beside the advice."""

from collections.abc import Sequence

import numpy as np

from oss_bfgas.frame import Frame
from oss_bfgas.holder import Balance, within
from oss_bfgas.learned import Issued
from oss_bfgas.limits import Limits
from oss_bfgas.outlook import Outlook
from oss_bfgas.schedules import as_issued
from oss_bfgas.set_point import path_with, set_points
from oss_bfgas.signals import EXPORT, FLOW, HOLDER, TAG
from oss_bfgas.state import GasState, Schedule
from oss_desktop.sdk import HOUR_S, Advice, Curve, Display, Floats, Known, Target

TRAIL_S = 12 * HOUR_S


def display_of(
    known: Known, advice: Advice, outlook: Outlook, limits: Limits | None, earlier: Sequence[Issued]
) -> Display:
    frame, layout, balance = outlook.frame, outlook.frame.layout, outlook.balance
    curves = [_trail(frame, name) for name in (*layout.targets, HOLDER) if name in layout.names]
    curves += [
        Curve(
            name, "Earlier forecast", issued.origin + layout.horizons * layout.step_s, value, role="earlier"
        )
        for issued in earlier[:1]
        for name, value in issued.values.items()
    ]
    latest = {name: float(frame.latest(name)[-1]) for name in layout.names if not name.startswith(TAG)}
    values = {name: value for name, value in latest.items() if not np.isnan(value)}
    consumers = None
    if limits and balance and advice.action:
        curves += _paths(frame, set_points(advice, advice.action), balance, limits)
        values[EXPORT] = float(balance.export_nm3_h[0])
        consumers = float(balance.consumers_nm3_h[0]) if EXPORT in layout.names else None
    schedules = tuple(_schedule(known, name) for name in layout.schedules)
    state = GasState(values, outlook.health.doubts, consumers, limits, schedules)
    targets = (Target(HOLDER, limits.minimum_nm3, limits.flare_nm3),) if limits else ()
    facts = (f"{values[FLOW]:,.0f} Nm³/h",) if FLOW in values else ()
    return Display(state, tuple(curves), targets, facts)


def _trail(frame: Frame, name: str) -> Curve:
    """As the model saw it: screened, and derived where it is not metered. One lost sample makes no break."""
    shown = slice(-frame.layout.steps(TRAIL_S), None)
    values = np.where(frame.age(name) <= 1, frame.latest(name), np.nan)
    return Curve(name, "Measured", frame.times[shown], values[shown], role="measured")


def _paths(frame: Frame, exports: Floats, balance: Balance, limits: Limits) -> list[Curve]:

    times = frame.end + frame.layout.horizons * frame.layout.step_s
    stays = within(balance.level_nm3[0], balance.path_nm3[0], limits)
    follows = within(balance.level_nm3[0], path_with(exports, frame.layout, balance), limits)
    return [
        Curve(HOLDER, "If the export stays", times, stays, role="measured"),
        Curve(HOLDER, "With the set points", times, follows, role="estimate"),
    ]


def _schedule(known: Known, name: str) -> Schedule:
    time = np.unique(np.append(known.tags.raw(name).time.clip(known.now), known.now))
    (value,) = as_issued(known.tags, name, np.array([known.now]), time[None])
    changes = (np.diff(value, prepend=np.nan) != 0) & ~np.isnan(value)
    return Schedule(name, time[changes], value[changes])
