"""The linear programme that plans the export."""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csc_array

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
CHANCES = (0.5, 0.25, 0.25)  # of the expected gas, and of the upper and the lower edge of its band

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


def planned_exports(
    path_nm3: Floats, half_nm3: Floats, export_nm3_h: float, limits: Limits, flare_price: float
) -> Floats:
    """A set point for each block, given the level at the blocks' ends if the export stayed, and its band.

    A block's unknowns are the move up and down, the level's distance above and below the aim, and the gas
    flared and short in each of three futures. The rows keep the export in range, measure that distance,
    and keep each future's level in range. Losses are priced and never forbidden, so there is always a plan.
    """
    start = min(max(export_nm3_h, limits.least_export_nm3_h), limits.most_export_nm3_h)
    room = limits.room_nm3
    filled = path_nm3 - (start - export_nm3_h) * ENDS_MIN / 60 - limits.minimum_nm3
    half_nm3 = half_nm3.clip(0, WIDEST_BAND * room)
    unmoved = np.concatenate([np.full(BLOCKS, start), filled, filled, filled + half_nm3, filled - half_nm3])
    low = np.repeat([limits.least_export_nm3_h, (AIM - NEAR_AIM) * room, 0, 0, 0], BLOCKS)
    high = np.repeat([limits.most_export_nm3_h, (AIM + NEAR_AIM) * room, room, room, room], BLOCKS)
    losses = np.outer(CHANCES, [flare_price * SHORT_COST, SHORT_COST]).ravel()
    solved = milp(
        np.repeat([MOVE_COST, MOVE_COST, OFF_AIM_COST, OFF_AIM_COST, *losses], BLOCKS),
        constraints=LinearConstraint(MATRIX, low - unmoved, high - unmoved),
        bounds=Bounds(0, np.repeat([limits.largest_move_nm3_h, np.inf], [2 * BLOCKS, 8 * BLOCKS])),
        options={"presolve": False},
    )
    return limits.reached(start + np.cumsum(solved.x[:BLOCKS] - solved.x[BLOCKS : 2 * BLOCKS]), export_nm3_h)


def taken_nm3(exports_nm3_h: Floats, export_nm3_h: float, minutes: Floats) -> Floats:
    """How much more gas the set points have taken by each minute than the present export would have."""
    taken = TAKEN_H @ np.diff(exports_nm3_h, prepend=export_nm3_h)
    return np.interp(minutes, np.append(0, ENDS_MIN), np.append(0, taken))
