"""The hard limits of the holder and the export, which bind every method."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from oss_bfgas.settings import DISPATCH_S, GasSettings
from oss_desktop.sdk import MINUTE_S, Floats

AT_LIMIT = 0.01  # of the holder's room: this near, it is full or empty


@dataclass(frozen=True)
class Limits:
    minimum_nm3: float
    flare_nm3: float
    least_export_nm3_h: float
    most_export_nm3_h: float
    ramp_nm3_h_min: float

    @classmethod
    def of(cls, settings: GasSettings) -> Limits | None:
        """None for a plant without a holder."""
        minimum, flare = settings.holder_minimum_nm3, settings.holder_flare_nm3
        most, ramp = settings.most_export_nm3_h, settings.export_ramp_nm3_h_min
        if minimum is None or flare is None or most is None or ramp is None:
            return None
        return cls(minimum, flare, settings.least_export_nm3_h or 0, most, ramp)

    @property
    def room_nm3(self) -> float:
        return self.flare_nm3 - self.minimum_nm3

    @property
    def middle_nm3(self) -> float:
        return (self.flare_nm3 + self.minimum_nm3) / 2

    @property
    def largest_move_nm3_h(self) -> float:
        return self.ramp_nm3_h_min * DISPATCH_S / MINUTE_S

    @property
    def grain_nm3_h(self) -> float:
        """Set points are whole multiples of this."""
        return 10.0 ** math.floor(math.log10(self.largest_move_nm3_h / 10))

    def beyond(self, level_nm3: Floats, outward: int) -> Floats:
        """How far the level is past the flare (1) or the minimum (-1), as a share of the room."""
        return outward * (level_nm3 - self.middle_nm3) / self.room_nm3 - 0.5

    def moves_nm3_h(self, way: int = 0) -> tuple[float, float]:
        """The largest moves down and up in one block. With a `way` of 1 or -1, only up or only down."""
        return self.largest_move_nm3_h * (way <= 0), self.largest_move_nm3_h * (way >= 0)

    def reached(self, wanted_nm3_h: Iterable[float], present_nm3_h: float, first_way: int = 0) -> Floats:
        """For each block, the nearest round set point that the ramp can reach. The range comes first."""
        grain, exports, (down, up) = self.grain_nm3_h, [present_nm3_h], self.moves_nm3_h(first_way)
        for wanted in wanted_nm3_h:
            low, high = math.ceil((exports[-1] - down) / grain), math.floor((exports[-1] + up) / grain)
            export = min(max(round(wanted / grain), low), high) * grain
            exports.append(min(max(export, self.least_export_nm3_h), self.most_export_nm3_h))
            down, up = self.moves_nm3_h()
        return np.array(exports[1:])
