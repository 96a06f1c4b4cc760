"""What the ladle view draws."""

import math
from dataclasses import dataclass

import numpy as np

from oss_desktop.sdk import Floats


@dataclass(frozen=True, eq=False)
class Field:
    """Temperatures over half the ladle's section, a row for each height and a column for each radius."""

    radii: Floats
    heights: Floats
    temperatures: Floats
    bore_radius: float
    bath_depth: float


@dataclass(frozen=True, eq=False)
class Section:
    """Finite-element fields at each of `ages_min` after filling, for each of `empty_min` before it."""

    radii: np.ndarray
    heights: np.ndarray
    ages_min: np.ndarray
    empty_min: np.ndarray
    temperatures: np.ndarray
    bore_radius: float
    bath_depth: float

    def field(self, age_min: float, empty_min: float, bath_c: float) -> Field:
        """Between the stored fields, and scaled to the bath's estimated temperature."""
        empty_min = float(self.empty_min[1]) if math.isnan(empty_min) else empty_min
        field = _between(_between(self.temperatures, self.empty_min, empty_min), self.ages_min, age_min)
        bath = field[self.heights.searchsorted(self.bath_depth / 2), 0]
        return Field(self.radii, self.heights, field * (bath_c / bath), self.bore_radius, self.bath_depth)


def _between(fields: Floats, places: Floats, place: float) -> Floats:
    position = float(np.interp(place, places, np.arange(len(places))))
    low = min(int(position), len(places) - 2)
    return fields[low] + (fields[low + 1] - fields[low]) * (position - low)


@dataclass(frozen=True, eq=False)
class Path:
    """The temperature from now to the caster, if no more heat is given, with its 90% band."""

    time: Floats
    value: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class LadleState:
    """`leaves` is when the ladle left or is expected to, and `window` the target range at the caster."""

    field: Field
    path: Path
    leaves: float | None
    window: tuple[float, float] | None
