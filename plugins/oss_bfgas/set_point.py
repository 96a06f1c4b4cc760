"""Adds to the forecasts the minutes until the holder meets a limit, and the export that avoids it."""

from dataclasses import replace

import numpy as np

from oss_bfgas import dispatch
from oss_bfgas.frame import Layout
from oss_bfgas.holder import Balance, minutes_until
from oss_bfgas.limits import Limits
from oss_bfgas.signals import EXPORT, PER_HOUR
from oss_desktop.sdk import Action, Advice, Floats

SET_EXPORT = "set_export"
LATER = "export_in_{}_min"
NOTABLE_LOSS = 0.02  # of the holder's room


def with_minutes(
    advice: Advice, layout: Layout, balance: Balance, half_nm3: Floats, limits: Limits, alarm_minutes: float
) -> Advice:
    """When the holder meets each limit if the export stays: as expected, and at the edge of the band."""
    level, path = float(balance.level_nm3[0]), balance.path_nm3[0]
    figures, margins, events = {}, dict(advice.margins), []
    for name, limit, sign, event in (
        ("flare", limits.flare_nm3, 1, "the flare opens"),
        ("minimum", limits.minimum_nm3, -1, "the holder runs dry"),
    ):
        expected = minutes_until(sign * limit, sign * level, sign * path, layout.minutes)
        soonest = minutes_until(sign * limit, sign * level, sign * path + half_nm3, layout.minutes)
        margins[name] = alarm_minutes - (2 * float(layout.minutes[-1]) if expected is None else expected)
        if soonest is not None:
            figures[f"soonest_minutes_to_{name}"] = soonest
        if expected is not None:
            figures[f"minutes_to_{name}"] = expected
            when = "now" if expected < 1 else f"in {expected:.0f} min ({soonest:.0f} at the soonest)"
            events.append((expected, f"{event} {when}"))
    first = min(events)[1] if events else "the holder meets no limit for two hours"
    return replace(advice, reasons=(f"If the export stays, {first}.",), figures=figures, margins=margins)


def with_set_point(
    advice: Advice, layout: Layout, balance: Balance, half_nm3: Floats, limits: Limits, flare_price: float
) -> Advice:
    level, export = float(balance.level_nm3[0]), float(balance.export_nm3_h[0])
    minutes = np.append(0, layout.minutes)
    path = np.interp(dispatch.ENDS_MIN, minutes, np.append(level, balance.path_nm3))
    half = np.interp(dispatch.ENDS_MIN, minutes, np.append(0, half_nm3))
    exports = dispatch.planned_exports(path, half, export, limits, flare_price)
    first, *later = exports.tolist()
    ahead = dict(zip(dispatch.ENDS_MIN.astype(int).tolist(), later, strict=False))
    furthest = max(ahead, key=lambda start: abs(ahead[start] - first))
    then = f"; the plan reaches {ahead[furthest]:,.0f} in {furthest} min" * (ahead[furthest] != first)
    what = "The export" if EXPORT in layout.names else "All the draw beyond the stoves"
    planned = path_with(exports, layout, balance)
    losses = (
        (planned.max() - max(limits.flare_nm3, level), "flared"),
        (min(limits.minimum_nm3, level) - planned.min(), "short"),
    )
    unavoidable = (
        f"Even so, about {round(nm3, -2):,.0f} Nm³ will be {word}."
        for nm3, word in losses
        if nm3 > NOTABLE_LOSS * limits.room_nm3
    )
    return replace(
        advice,
        action=Action(SET_EXPORT, first, PER_HOUR),
        reasons=(*advice.reasons, f"{what} is now {round(export, -2):z,.0f} {PER_HOUR}{then}."),
        warnings=(*advice.warnings, *unavoidable),
        figures={**advice.figures, "export_now": export}
        | {LATER.format(start): its for start, its in ahead.items()},
    )


def path_with(exports_nm3_h: Floats, layout: Layout, balance: Balance) -> Floats:
    """The level under those set points, with no flare or minimum."""
    return balance.path_nm3[0] - dispatch.taken_nm3(exports_nm3_h, balance.export_nm3_h[0], layout.minutes)


def set_points(advice: Advice, action: Action) -> Floats:
    """The export of each block, as the advice gave it."""
    later = (advice.figures[LATER.format(round(start))] for start in dispatch.ENDS_MIN[:-1])
    return np.array([action.amount, *later], float)
