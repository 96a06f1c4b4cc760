"""The holder's balance: who draws on it, where its level is heading, and when it meets a limit."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from oss_bfgas import gaps
from oss_bfgas.frame import Frame
from oss_bfgas.habit import Habit
from oss_bfgas.limits import AT_LIMIT, Limits
from oss_bfgas.signals import CONSUMERS, EXPORT, FLARE, FLOW, HOLDER, SHORTFALL, STOVE_BFG
from oss_desktop.sdk import HOUR_S, MINUTE_S, Floats

DRAW_SPAN_S = 15 * MINUTE_S
BALANCE_SPAN_S = 4 * HOUR_S  # a draw that was last seen longer ago than this is not known


@dataclass(frozen=True, eq=False)
class Balance:
    """A row for each origin. `path_nm3` is the level ahead if the export stays, with no flare or minimum.

    Where the export is not metered, it stands for everything that is drawn beyond the stoves.
    """

    level_nm3: Floats
    export_nm3_h: Floats
    consumers_nm3_h: Floats
    supply_nm3_h: Floats
    path_nm3: Floats

    @classmethod
    def of(
        cls, frame: Frame, origins: np.ndarray, forecasts: Mapping[str, Floats], limits: Limits
    ) -> Balance:
        layout = frame.layout
        back = np.arange(-layout.steps(BALANCE_SPAN_S), 1)
        plan = np.zeros((len(origins), len(back) + len(layout.horizons)))
        if CONSUMERS in layout.schedules:
            plan = frame.planned(CONSUMERS, origins, np.concatenate([back, layout.horizons]))
            plan = gaps.or_else(plan - plan[:, len(back) - 1, None])
        unplanned = gaps.around(unmetered_draw(frame, limits), origins, back) - plan[:, : len(back)]
        later_samples = (~np.isnan(unplanned))[:, ::-1].cumsum(axis=1)[:, ::-1]
        draw = gaps.mean(np.where(later_samples <= layout.steps(DRAW_SPAN_S), unplanned, np.nan))
        export, consumers = draw, np.zeros_like(draw)
        if EXPORT in layout.names:
            export, consumers = frame.latest(EXPORT)[origins], draw
        supply = forecasts[FLOW] - forecasts.get(STOVE_BFG, 0)
        surplus = supply - (export + consumers)[:, None] - plan[:, len(back) :]
        level = frame.latest(HOLDER)[origins]
        path = level[:, None] + surplus.cumsum(axis=1) * layout.step_s / HOUR_S
        return cls(level, export, consumers, supply, path)


@dataclass(frozen=True, eq=False)
class Course:
    """The level and its band at each of the `minutes` if the export stays, with no flare or minimum."""

    level_nm3: float
    export_nm3_h: float
    minutes: Floats
    path_nm3: Floats
    low_nm3: Floats
    high_nm3: Floats
    export_is_metered: bool = True


def supply_nm3_h(frame: Frame) -> Floats:
    """The gas that the stoves leave."""
    return frame.latest(FLOW) - (frame.latest(STOVE_BFG) if STOVE_BFG in frame.layout.targets else 0)


def unmetered_draw(frame: Frame, limits: Limits) -> Floats:
    """What leaves the network by no meter of ours. At a limit, an unmetered flare or cut hides it."""
    level = frame[HOLDER]
    draw = supply_nm3_h(frame) - np.diff(level, prepend=np.nan) * HOUR_S / frame.layout.step_s
    if EXPORT in frame.layout.names:
        draw -= frame.latest(EXPORT)
    for name, outward in ((FLARE, 1), (SHORTFALL, -1)):
        beyond = limits.beyond(level, outward)
        at_limit = (beyond > -AT_LIMIT) & (beyond < 5 * AT_LIMIT)
        draw -= outward * gaps.or_else(frame[name], np.where(at_limit, np.nan, 0))
    return draw


def within(level_nm3: Floats | float, path_nm3: Floats, limits: Limits) -> Floats:
    """The path once the flare has burnt what does not fit, and consumers have gone without what lacks."""
    low = np.minimum(limits.minimum_nm3, level_nm3)[..., None]
    high = np.maximum(limits.flare_nm3, level_nm3)[..., None]
    path = path_nm3 - np.maximum.accumulate((path_nm3 - high).clip(0), axis=-1)
    return (path + np.maximum.accumulate((low - path).clip(0), axis=-1)).clip(low, high)


def level_terms(
    frame: Frame, origins: np.ndarray, balance: Balance, limits: Limits, habit: Habit | None
) -> Floats:
    """What the level's real change is a sum of: the balance, and the dispatcher's usual answers to it."""
    layout = frame.layout
    hours = layout.minutes / 60
    usual = gaps.mean(gaps.around(supply_nm3_h(frame), origins, -np.arange(layout.steps(BALANCE_SPAN_S))))
    level = balance.level_nm3[:, None]
    terms = [
        within(balance.level_nm3, balance.path_nm3, limits) - level,
        balance.path_nm3 - level,
        (balance.supply_nm3_h - usual[:, None]).cumsum(axis=1) * hours[0],
        (usual - balance.export_nm3_h - balance.consumers_nm3_h)[:, None] * hours,
        level - limits.middle_nm3,
        gaps.mean(gaps.around(frame[HOLDER], origins, -np.arange(layout.steps(HOUR_S))))[:, None] - level,
        np.full_like(level, limits.room_nm3 / 10),
    ]
    if habit:
        terms.append(
            habit.path_nm3(layout, balance.level_nm3, balance.export_nm3_h, balance.path_nm3, limits) - level
        )
    return gaps.or_else(np.stack(np.broadcast_arrays(*terms), axis=-1))


def expected_level(level_nm3: Floats, terms: Floats, weights: Floats, limits: Limits) -> Floats:
    level = level_nm3[:, None]
    path = level + (terms * weights).sum(axis=-1)
    return path.clip(np.minimum(limits.minimum_nm3, level), np.maximum(limits.flare_nm3, level))
