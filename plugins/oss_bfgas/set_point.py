"""Adds to the forecasts the minutes until the holder meets a limit, and the export that avoids it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from oss_bfgas import dispatch
from oss_bfgas.countdown import MINIMUM, Countdown
from oss_bfgas.holder import Course
from oss_bfgas.limits import Limits
from oss_bfgas.settings import GasSettings
from oss_bfgas.signals import PER_HOUR
from oss_desktop.sdk import Action, Advice, Floats

SET_EXPORT = "set_export"
LATER = "export_in_{}_min"
NOTABLE_LOSS = 0.02  # of the holder's room


def with_set_point(advice: Advice, course: Course, limits: Limits, settings: GasSettings) -> Advice:
    countdown = Countdown.of(course, limits, settings.alarm_minutes)
    threat, export = countdown.threat, course.export_nm3_h
    advice = replace(
        advice,
        reasons=(countdown.sentence,),
        figures={**countdown.figures, "export_now": export},
        margins={**advice.margins, **countdown.margins},
    )
    exports = dispatch.planned_exports(course, limits, settings.flare_price, threat.sign if threat else 0)
    first, *later = exports.tolist()
    if threat and threat.sign * (export - first) > limits.grain_nm3_h:  # only the export's range does this
        beyond, move = ("below its least", "raise") if threat is MINIMUM else ("above its most", "lower")
        reason = f"The export is {beyond}, and still {threat.event}. Do not {move} it; dispatch by hand."
        return replace(advice, abstained=reason)
    ahead = dict(zip(dispatch.ENDS_MIN.astype(int).tolist(), later, strict=False))
    furthest = max(ahead, key=lambda start: abs(ahead[start] - first))
    then = f"; the plan reaches {ahead[furthest]:,.0f} in {furthest} min" * (ahead[furthest] != first)
    kept = ": leave it there" * (abs(first - export) <= limits.grain_nm3_h)
    what = "The export" if course.export_is_metered else "All the draw beyond the stoves"
    return replace(
        advice,
        action=Action(SET_EXPORT, first, PER_HOUR),
        reasons=(*advice.reasons, f"{what} is now {round(export, -2):z,.0f} {PER_HOUR}{kept}{then}."),
        warnings=(*advice.warnings, *_losses(exports, course, limits)),
        figures={**advice.figures, **{LATER.format(start): its for start, its in ahead.items()}},
    )


def _losses(exports_nm3_h: Floats, course: Course, limits: Limits) -> Iterator[str]:
    planned, level = dispatch.path_with(exports_nm3_h, course), course.level_nm3
    for nm3, word, bound, end in (
        (planned.max() - max(limits.flare_nm3, level), "flared", limits.most_export_nm3_h, "above"),
        (min(limits.minimum_nm3, level) - planned.min(), "short", limits.least_export_nm3_h, "below"),
    ):
        if nm3 > NOTABLE_LOSS * limits.room_nm3:
            why = f": the export may not go {end} {bound:,.0f}" * bool(bound and bound in exports_nm3_h)
            yield f"Even so, about {round(nm3, -2):,.0f} Nm³ will be {word}{why}."


def set_points(advice: Advice, action: Action) -> Floats:
    """The export of each block, as the advice gave it."""
    later = (advice.figures[LATER.format(round(start))] for start in dispatch.ENDS_MIN[:-1])
    return np.array([action.amount, *later], float)
