"""The linear programme that plans the export."""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csc_array

from oss_bfgas.holder import Course
from oss_bfgas.limits import Limits
from oss_bfgas.settings import DISPATCH_S, HORIZON_S
from oss_desktop.sdk import HOUR_S, MINUTE_S, Floats

BLOCKS = round(HORIZON_S / DISPATCH_S)
ENDS_MIN = np.arange(1, BLOCKS + 1) * DISPATCH_S / MINUTE_S

SHORT_COST = 20.0  # of a Nm³, as are the next
OFF_AIM_COST = 0.2  # for each block that it lies away from the aim
MOVE_COST = 0.15  # of changing the export by 1 Nm³/h
AIM = 0.4  # of the holder's room
NEAR_AIM = 0.05
WIDEST_BAND = 100.0  # any wider says no more, and would strain the solver
# Of the expected gas, and of the upper and the lower edge of its band. At the default price, a flare that
# only the edge foresees then costs less than the sure shortage that would prevent it.
CHANCES = (0.8, 0.1, 0.1)

SUMS, ONE, NONE = np.tril(np.ones((BLOCKS, BLOCKS))), np.eye(BLOCKS), np.zeros((BLOCKS, BLOCKS))
# The gas that a move in one block has taken by the end of each: half a block's while it ramps, then all.
TAKEN_H = (SUMS @ SUMS - SUMS / 2) * DISPATCH_S / HOUR_S
MATRIX = csc_array(
    np.block(
        [
            [SUMS, -SUMS, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE],
            [-TAKEN_H, TAKEN_H, -ONE, ONE, -SUMS, SUMS, NONE, NONE, NONE, NONE],
            [-TAKEN_H, TAKEN_H, NONE, NONE, -SUMS, SUMS, NONE, NONE, NONE, NONE],
            [-TAKEN_H, TAKEN_H, NONE, NONE, NONE, NONE, -SUMS, SUMS, NONE, NONE],
            [-TAKEN_H, TAKEN_H, NONE, NONE, NONE, NONE, NONE, NONE, -SUMS, SUMS],
        ]
    )
)


def planned_exports(course: Course, limits: Limits, flare_price: float, first_way: int = 0) -> Floats:
    """A set point for each block. With a `first_way` of 1 or -1, the first is not a move the other way.

    A block's unknowns are the move up and down, the level's distance above and below the aim, and the gas
    flared and short in each of three futures. The rows keep the export in range, measure that distance,
    and keep each future's level in range. Losses are priced and never forbidden, so there is always a plan.
    """
    export, room = course.export_nm3_h, limits.room_nm3
    start = min(max(export, limits.least_export_nm3_h), limits.most_export_nm3_h)
    path, emptier, fuller = (
        np.interp(ENDS_MIN, np.append(0, course.minutes), np.append(course.level_nm3, levels))
        for levels in (course.path_nm3, course.low_nm3, course.high_nm3)
    )
    below, above = np.minimum([path - emptier, fuller - path], WIDEST_BAND * room)
    filled = path - (start - export) * ENDS_MIN / 60 - limits.minimum_nm3
    unmoved = np.concatenate([np.full(BLOCKS, start), filled, filled, filled + above, filled - below])
    low = np.repeat([limits.least_export_nm3_h, (AIM - NEAR_AIM) * room, 0, 0, 0], BLOCKS)
    high = np.repeat([limits.most_export_nm3_h, (AIM + NEAR_AIM) * room, room, room, room], BLOCKS)
    losses = np.outer(CHANCES, [flare_price * SHORT_COST, SHORT_COST]).ravel()
    largest = np.repeat([limits.largest_move_nm3_h, np.inf], [2 * BLOCKS, 8 * BLOCKS])
    largest[BLOCKS], largest[0] = limits.moves_nm3_h(first_way)
    solved = milp(
        np.repeat([MOVE_COST, MOVE_COST, OFF_AIM_COST, OFF_AIM_COST, *losses], BLOCKS),
        constraints=LinearConstraint(MATRIX, low - unmoved, high - unmoved),
        bounds=Bounds(0, largest),
        options={"presolve": False},
    )
    moves = solved.x[:BLOCKS] - solved.x[BLOCKS : 2 * BLOCKS]
    return limits.reached((start + moves.cumsum()).tolist(), export, first_way)


def path_with(exports_nm3_h: Floats, course: Course) -> Floats:
    """The level under those set points, with no flare or minimum."""
    taken = TAKEN_H @ np.diff(exports_nm3_h, prepend=course.export_nm3_h)
    return course.path_nm3 - np.interp(course.minutes, np.append(0, ENDS_MIN), np.append(0, taken))
