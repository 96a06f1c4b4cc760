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
        by_age = interpolated(self.temperatures, self.empty_min, empty_min)
        field = interpolated(by_age, self.ages_min, age_min)
        bath = field[self.heights.searchsorted(self.bath_depth / 2), 0]
        return Field(self.radii, self.heights, field * (bath_c / bath), self.bore_radius, self.bath_depth)


def interpolated(rows: Floats, places: Floats, wanted: Floats | float) -> Floats:
    """Linearly along the first axis, whose rows stand at the `places`, and never beyond its ends."""
    shares = [np.interp(wanted, places, one) for one in np.eye(len(places))]
    return np.tensordot(shares, rows, (0, 0))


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
