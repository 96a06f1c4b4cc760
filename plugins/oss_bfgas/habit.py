"""How the dispatchers answered the holder's level in training, and where that would lead it now."""

from dataclasses import dataclass

import numpy as np

from oss_bfgas.frame import Frame, Layout
from oss_bfgas.limits import Limits
from oss_bfgas.settings import DISPATCH_S
from oss_bfgas.signals import HOLDER
from oss_desktop.sdk import HOUR_S, MINUTE_S, Floats


@dataclass(frozen=True)
class Habit:
    """The export that followed a level: `usual_nm3_h` at mid-level, and `gain_per_h` more for each Nm³."""

    usual_nm3_h: float
    gain_per_h: float

    @classmethod
    def fit(cls, frame: Frame, export_nm3_h: Floats, limits: Limits) -> Habit:
        block = frame.layout.steps(DISPATCH_S)
        level, export = frame[HOLDER][:-block] - limits.middle_nm3, export_nm3_h[block:]
        known = np.isfinite(level + export)
        inputs = np.column_stack([np.ones_like(level), level])
        return cls(*np.linalg.lstsq(inputs[known], export[known])[0].tolist())

    def path_nm3(self, layout: Layout, level: Floats, export: Floats, path: Floats, limits: Limits) -> Floats:
        """The level ahead of each origin, given its `path` if the export stayed."""
        block = layout.steps(DISPATCH_S)
        ramp = limits.ramp_nm3_h_min * block * layout.step_s / MINUTE_S
        low, high = np.minimum(limits.minimum_nm3, level), np.maximum(limits.flare_nm3, level)
        rises, moved, levels = np.diff(path, prepend=level[:, None]).T, np.zeros_like(level), [level[None]]
        shares = np.arange(1, block + 1)[:, None] / block
        for start in range(0, len(rises), block):
            level, rise = levels[-1][-1], rises[start : start + block]
            wanted = self.usual_nm3_h + self.gain_per_h * (level - limits.middle_nm3)
            move = (wanted - export - moved).clip(-ramp, ramp)
            taken = (moved + move * shares[: len(rise)]) * layout.step_s / HOUR_S
            levels.append((level + (rise - taken).cumsum(axis=0)).clip(low, high))
            moved = moved + move
        return np.concatenate(levels[1:]).T
