"""The linear programme that plans the export."""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from oss_bfgas.limits import Limits
from oss_bfgas.settings import DISPATCH_S, HORIZON_S
from oss_desktop.sdk import HOUR_S, MINUTE_S, Floats

BLOCKS = round(HORIZON_S / DISPATCH_S)
ENDS_MIN = np.arange(1, BLOCKS + 1) * DISPATCH_S / MINUTE_S

# Costs of a Nm³ in a block: beyond a limit, inside the safety margin, and away from the middle.
LEVEL_COSTS = (20.0, 2.0, 0.2)
MOVE_COST = 0.15  # of changing the export by 1 Nm³/h
WIDEST_MARGIN = 0.35  # of the holder's room

SUMS = np.tril(np.ones((BLOCKS, BLOCKS)))
# The gas that a move in one block has taken by the end of each: half a block's while it ramps, then all.
TAKEN_H = (SUMS @ SUMS - SUMS / 2) * DISPATCH_S / HOUR_S
SLACKS = np.eye(len(LEVEL_COSTS) * BLOCKS)
LEVELS = np.tile(np.hstack([-TAKEN_H, TAKEN_H]), (len(LEVEL_COSTS), 1))
MATRIX = np.block([[LEVELS, -SLACKS], [-LEVELS, -SLACKS], [SUMS, -SUMS, np.zeros((BLOCKS, len(SLACKS)))]])
COSTS = np.repeat([MOVE_COST, MOVE_COST, *LEVEL_COSTS], BLOCKS)


def planned_exports(path_nm3: Floats, margin_nm3: Floats, export_nm3_h: float, limits: Limits) -> Floats:
    """A set point for each block, given the level at the blocks' ends if the export stayed.

    The unknowns are the moves up, the moves down, and how far the level strays outside each of three
    nested ranges. Straying has a price and is never forbidden, so there is always a plan.
    """
    start = min(max(export_nm3_h, limits.least_export_nm3_h), limits.most_export_nm3_h)
    offset = np.tile(path_nm3 - (start - export_nm3_h) * ENDS_MIN / 60 - limits.middle_nm3, len(LEVEL_COSTS))
    half = np.full(BLOCKS, limits.room_nm3 / 2)
    reach = np.concatenate([half, half - margin_nm3.clip(0, WIDEST_MARGIN * limits.room_nm3), half / 10])
    low = np.repeat([-np.inf, limits.least_export_nm3_h - start], [2 * len(reach), BLOCKS])
    high = np.concatenate([reach - offset, reach + offset, np.full(BLOCKS, limits.most_export_nm3_h - start)])
    most = np.repeat([limits.largest_move_nm3_h, np.inf], [2 * BLOCKS, len(reach)])
    solved = milp(
        COSTS,
        constraints=LinearConstraint(MATRIX, low, high),
        bounds=Bounds(0, most),
        options={"presolve": False},
    )
    return limits.reached(start + np.cumsum(solved.x[:BLOCKS] - solved.x[BLOCKS : 2 * BLOCKS]), export_nm3_h)


def taken_nm3(exports_nm3_h: Floats, export_nm3_h: float, minutes: Floats) -> Floats:
    """How much more gas the set points have taken by each minute than the present export would have."""
    taken = TAKEN_H @ np.diff(exports_nm3_h, prepend=export_nm3_h)
    return np.interp(minutes, np.append(0, ENDS_MIN), np.append(0, taken))
