"""Reads off a history what the plant has: its signals, its sampling period and its limits."""

from dataclasses import replace

import numpy as np

from oss_bfgas import gaps
from oss_bfgas.faults import Screen
from oss_bfgas.frame import PACE_SETTERS, Frame, Layout, gridded, latest_time, sampling_period_s
from oss_bfgas.holder import unmetered_draw
from oss_bfgas.limits import Limits
from oss_bfgas.settings import DISPATCH_S, HORIZON_S, GasSettings
from oss_bfgas.signals import BY_NAME, EXPORT, FLOW, HOLDER, NCV, QUANTITIES, SCHEDULE, TAG
from oss_desktop.sdk import DAY_S, HOUR_S, MINUTE_S, Refusal, Tags, counted
from oss_desktop.sdk.digits import decimals_for

MOST_TAGS = 40
MOST_SCHEDULES = 12
MOST_STEPS = 200_000  # of a longer history, the latest are used
LEAST_SPAN_S = 12 * HOUR_S
LEAST_SHARE = 0.2  # a signal that is there less often than this is not relied on
NEEDS = "bfg_flow, bfg_ncv, stove_bfg or stove_cog, or else blast_flow with co, co2 and h2"


def whole_frame(tags: Tags, settings: GasSettings) -> Frame:
    end, step_s = latest_time(tags), settings.sampling_period_s or sampling_period_s(tags)
    if end is None or step_s is None:
        raise Refusal(f"The history has nothing to forecast. It needs {NEEDS}, with an empty heat.")
    if step_s > HORIZON_S:
        raise Refusal(
            f"The samples are {step_s / HOUR_S:.1f} hours apart. Export them at most 2 hours apart."
        )
    schedules = tuple(tags.names(SCHEDULE))
    if len(schedules) > MOST_SCHEDULES:
        raise Refusal(f"The history has {len(schedules)} schedules. Keep at most {MOST_SCHEDULES}.")
    first = min(float(tags.raw(name).time.min(initial=end)) for name in PACE_SETTERS)
    span_s = min(end - first, MOST_STEPS * step_s)
    everything = Layout(step_s, (*BY_NAME, *tags.names(TAG)))
    counts = {
        name: _bridged_steps(Frame.read(Layout(step_s, (name,)), tags, end, span_s))
        for name in everything.names
    }
    least = max(LEAST_SHARE * max(counts[name] for name in PACE_SETTERS), 1)
    core = [name for name in BY_NAME if counts[name] >= least or name in (FLOW, NCV)]
    extra = sorted(
        (name for name in tags.names(TAG) if counts[name] >= least), key=lambda name: -counts[name]
    )
    layout = Layout(
        step_s, (*core, *sorted(extra[:MOST_TAGS])), schedules=schedules, delays_s=_delays_s(tags, step_s)
    )
    screen = Screen.fit(layout.names, gridded(layout, tags, end, layout.steps(span_s) + 1), step_s)
    frame = Frame.read(replace(layout, screen=screen), tags, end, span_s)
    targets = tuple(name for name in QUANTITIES if np.isfinite(frame.latest(name)).sum() >= least)
    if not targets:
        raise Refusal(
            f"The history has no plausible values to forecast. It needs {NEEDS}. Check their units."
        )
    if (usable_s := np.isfinite(frame.latest(targets[0])).sum() * step_s) < max(LEAST_SPAN_S, 60 * step_s):
        days = max(DAY_S, 120 * step_s) / DAY_S
        raise Refusal(
            f"Only {usable_s / HOUR_S:.0f} hours of the history can be learnt from. "
            f"Give at least {counted(round(days), 'day')}; weeks are better."
        )
    return replace(frame, layout=replace(frame.layout, targets=targets))


def _delays_s(tags: Tags, step_s: float) -> dict[str, float]:
    """How many whole steps later than the gas network's own signals each tag usually becomes known."""
    arrived = {name: its for name in (*PACE_SETTERS, *tags.names(TAG)) if len((its := tags.raw(name)).time)}
    delays = {name: float(np.median(its.known_at - its.time)) for name, its in arrived.items()}
    least = min(delay for name, delay in delays.items() if name in PACE_SETTERS)
    return {name: max(round((delays[name] - least) / step_s), 0) * step_s for name in tags.names(TAG)}


def _bridged_steps(frame: Frame) -> int:
    return int(np.isfinite(frame.latest(frame.layout.names[0])).sum())


def completed_settings(frame: Frame, given: GasSettings) -> GasSettings:
    """The settings, with each limit that was left empty set to what the plant was seen to do."""
    layout = frame.layout
    found = given.model_dump(exclude_none=True) | {"sampling_period_s": layout.step_s}
    level = frame[HOLDER][~np.isnan(frame[HOLDER])]
    if not len(level) or FLOW not in layout.targets:
        return GasSettings.model_validate(found)
    lowest, highest = np.quantile(level, [0.001, 0.999]).round().tolist()
    minimum = found.setdefault("holder_minimum_nm3", lowest)
    flare = found.setdefault("holder_flare_nm3", highest)
    if minimum >= flare:
        raise Refusal(
            f"The holder stayed between {lowest:,.0f} and {highest:,.0f} Nm³, which leaves it no room. "
            "Check holder_volume, or set both holder_minimum_nm3 and holder_flare_nm3."
        )
    ends, block = np.arange(len(frame)), layout.steps(DISPATCH_S)
    export = frame.latest(EXPORT)
    if EXPORT not in layout.names:
        draw = unmetered_draw(frame, Limits(minimum, flare, 0, np.inf, np.inf))
        export = gaps.mean(gaps.around(draw, ends, -np.arange(2 * block)))
    rise = np.diff(frame[HOLDER], prepend=np.nan) * HOUR_S / layout.step_s
    surplus = gaps.mean(gaps.around(export + rise, ends, -np.arange(layout.steps(HOUR_S))))
    most = max(
        gaps.typical_size(export, 0.999),
        gaps.typical_size(surplus, 0.9),
        1.1 * (given.least_export_nm3_h or 1),
    )
    moves = (export[block:] - export[:-block]) * MINUTE_S / (block * layout.step_s)
    most_nm3_h = found.setdefault("most_export_nm3_h", round(most, decimals_for(most, 3)))
    # Calm weeks show no low export, and must not forbid one.
    least = min(np.quantile(gaps.or_else(export, most), 0.001), gaps.typical_size(export) / 2, most_nm3_h / 2)
    found.setdefault("least_export_nm3_h", round(max(float(least), 0), decimals_for(most_nm3_h, 3)))
    found.setdefault("export_ramp_nm3_h_min", round(max(gaps.typical_size(moves, 0.995), 0.003 * most, 1)))
    return GasSettings.model_validate(found)
