"""What the screen shows beside the advice."""

from collections.abc import Mapping, Sequence

import numpy as np

from oss_bfgas.dispatch import path_with
from oss_bfgas.frame import Frame
from oss_bfgas.holder import Course, within
from oss_bfgas.learned import Issued
from oss_bfgas.limits import Limits
from oss_bfgas.outlook import Outlook
from oss_bfgas.schedules import Issues
from oss_bfgas.set_point import set_points
from oss_bfgas.signals import EXPORT, FLOW, HOLDER, SCHEDULE, SCHEDULE_UNITS, TAG
from oss_bfgas.state import GasState, Schedule
from oss_desktop.sdk import HOUR_S, Advice, Curve, Display, Floats, Target

TRAIL_S = 12 * HOUR_S


def display_of(
    now: float,
    advice: Advice,
    outlook: Outlook,
    limits: Limits | None,
    earlier: Sequence[Issued],
    units: Mapping[str, str],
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
    if limits and balance and outlook.course and advice.action:
        curves += _paths(frame, set_points(advice, advice.action), outlook.course, limits)
        values[EXPORT] = float(balance.export_nm3_h[0])
        consumers = float(balance.consumers_nm3_h[0]) if EXPORT in layout.names else None
    schedules = tuple(_schedule(name, issues, now, units) for name, issues in frame.schedules.items())
    state = GasState(values, outlook.health.doubts, consumers, limits, schedules)
    targets = (Target(HOLDER, limits.minimum_nm3, limits.flare_nm3),) if limits else ()
    facts = (f"{values[FLOW]:,.0f} Nm³/h",) if FLOW in values else ()
    return Display(state, tuple(curves), targets, facts)


def _trail(frame: Frame, name: str) -> Curve:
    """As the model saw it: screened, and derived where it is not metered. One lost sample makes no break."""
    shown = slice(-frame.layout.steps(TRAIL_S), None)
    values = np.where(frame.age(name) <= 1, frame.latest(name), np.nan)
    return Curve(name, "Measured", frame.times[shown], values[shown], role="measured")


def _paths(frame: Frame, exports: Floats, course: Course, limits: Limits) -> list[Curve]:
    times = frame.end + frame.layout.horizons * frame.layout.step_s
    stays = within(course.level_nm3, course.path_nm3, limits)
    follows = within(course.level_nm3, path_with(exports, course), limits)
    return [
        Curve(HOLDER, "If the export stays", times, stays, role="measured"),
        Curve(HOLDER, "With the set points", times, follows, role="estimate"),
    ]


def _schedule(name: str, issues: Issues, now: float, units: Mapping[str, str]) -> Schedule:
    time = np.unique(np.append(issues.time[issues.time > now], now))
    (value,) = issues.planned(np.array([now]), time[None])
    changes = (np.diff(value, prepend=np.nan) != 0) & ~np.isnan(value)
    short = name.removeprefix(SCHEDULE)
    unit = units.get(name) or units.get(short) or SCHEDULE_UNITS.get(short, "")
    return Schedule(name, unit, time[changes], value[changes])
