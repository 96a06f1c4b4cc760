"""The oxygen balance that predicts carbon. It is linear in its coefficients, all in Nm³/t as blown.

    potential(carbon before) - potential(carbon after) = oxygen x yield - side demand

The potential is the oxygen that it takes to burn the carbon out: a straight line at high carbon that
steepens once removal turns first order. Its shape is fitted, not assumed.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from oss_desktop.sdk import Floats
from oss_eaf.physics import DEMAND, Amount
from oss_eaf.stages import Melt

KNOTS = np.array([0.02, 0.05, 0.09, 0.14, 0.2, 0.27, 0.36, 0.5, 0.8, 1.4])
GRID = np.geomspace(0.001, 5, 700)
INPUTS = ("Si", "Al", "Mn", "Cr", "temperature", "mass")
SIDE = slice(len(KNOTS), len(KNOTS) + 4)  # the coefficients of Si, Al, a first blow and every blow
YIELD = slice(SIDE.stop, SIDE.stop + 5)  # those of Mn, Cr, temperature, mass and a later blow
TAIL, T_95 = 6.0, 1.943  # the errors follow Student's t: its degrees of freedom and 95% point
FARTHEST = 6.0  # standard deviations from the usual, past which an input is not followed

_OF_INPUTS = np.r_[SIDE.start : SIDE.start + 2, YIELD.start : YIELD.start + 4]
_PLACES = np.arange(len(GRID), dtype=float)
_TEXTBOOK = DEMAND["C"] * (1 + (0.22 / GRID) ** 3) ** (1 / 3)
SLOPES = np.array([np.interp(np.log(GRID), np.log(KNOTS), hat) * _TEXTBOOK for hat in np.eye(len(KNOTS))]).T
POTENTIALS = np.cumsum(np.diff(GRID, prepend=GRID[0])[:, None] * (SLOPES + np.roll(SLOPES, 1, 0)) / 2, axis=0)


class Terms(NamedTuple):
    """A row for each melt. `doubt` is how far each of `INPUTS` may be from the value that was used."""

    carbon: Floats
    side: Floats
    yields: Floats
    doubt: Floats


@dataclass(frozen=True, eq=False)
class Usual:
    """The mean and standard deviation of each of `INPUTS`: a row for later blows, then one for first."""

    mean: Floats
    deviation: Floats

    def terms(self, melts: Sequence[Melt]) -> Terms:
        first = np.array([melt.first for melt in melts], int)
        given, mean = inputs(melts), self.mean[first]
        missing, reach = np.isnan(given), FARTHEST * self.deviation[1]
        offset = np.where(missing, 0.0, given - mean)
        followed = np.minimum(np.maximum(offset, -reach), reach)
        doubt = np.where(missing, self.deviation[first], np.minimum(np.abs(offset - followed), reach) / 2)
        doubt[:, 1] *= first
        silicon, aluminium = (mean + followed)[:, :2].T
        side = np.array([silicon, aluminium * first, first, np.ones(len(melts))]).T
        yields = np.concatenate([followed[:, 2:], 1.0 - first[:, None]], axis=1)
        return Terms(np.array([melt.carbon for melt in melts]), side, yields, doubt)


@dataclass(frozen=True, eq=False)
class Balance:
    """`noise` holds four variances: of the yield, of a first blow, of any blow, and of an analysis."""

    usual: Usual
    coefficients: Floats
    covariance: Floats
    noise: Floats

    @cached_property
    def _curves(self) -> tuple[Floats, Floats]:
        shape = self.coefficients[: len(KNOTS)]
        return POTENTIALS @ shape, SLOPES @ shape

    def potential(self, carbon: Amount) -> Amount:
        return np.interp(carbon, GRID, self._curves[0])

    def carbon(self, potential: Amount) -> Amount:
        return np.interp(potential, self._curves[0], GRID)

    def slope(self, carbon: Amount) -> Amount:
        return np.interp(carbon, GRID, self._curves[1])

    def lab_half_width(self, carbon: float) -> float:
        """Of the 90% interval of one analysis."""
        return T_95 * math.sqrt(self.noise[3]) * float(_lab_shape(carbon))

    def line(self, terms: Terms, drift: Amount) -> tuple[Floats, Floats]:
        """The potential after a dose is the first of these less the dose times the second."""
        start = self.potential(terms.carbon) + terms.side @ self.coefficients[SIDE]
        return start, np.maximum(1 + drift + terms.yields @ self.coefficients[YIELD], 0.3)

    def noise_terms(self, terms: Terms, dose: Amount, after: Floats) -> Floats:
        """What each of the variances in `noise` is multiplied by."""
        ends = np.array([terms.carbon, after])
        analyses = ((self.slope(ends) * _lab_shape(ends)) ** 2).sum(axis=0)
        return np.array([dose**2, terms.side[:, 2], terms.side[:, 3], analyses]).T

    def input_errors(self, terms: Terms, dose: Amount) -> Floats:
        """The error that each missing or outlandish input may cause."""
        errors = terms.doubt * self.coefficients[_OF_INPUTS]
        errors[:, 2:] *= np.reshape(dose, (-1, 1))
        return errors

    def input_variance(self, terms: Terms, dose: Floats) -> Floats:
        return (self.input_errors(terms, dose) ** 2).sum(axis=1)

    def variance(self, terms: Terms, dose: Floats, after: Floats) -> Floats:
        """Of the potential that the next sample will show, the doubt in the coefficients included."""
        row = design(terms, dose, after)
        unsure = ((row @ self.covariance) * row).sum(axis=1)
        return self.noise_terms(terms, dose, after) @ self.noise + self.input_variance(terms, dose) + unsure


def inputs(melts: Sequence[Melt]) -> Floats:
    return np.array(
        [
            [
                *(melt.analysis.get(element, math.nan) for element in INPUTS[:4]),
                math.nan if melt.unprobed_nm3 else melt.temperature,
                math.log(melt.mass_kg),
            ]
            for melt in melts
        ]
    )


def design(terms: Terms, dose: Floats, after: Floats) -> Floats:
    """Rows whose product with the coefficients is the dose that the change of carbon calls for."""
    burnt = on_grid(POTENTIALS, terms.carbon) - on_grid(POTENTIALS, after)
    return np.concatenate([burnt, terms.side, -dose[:, None] * terms.yields], axis=1)


def on_grid(table: Floats, carbon: Floats) -> Floats:
    place = np.interp(carbon, GRID, _PLACES)
    below = np.minimum(place.astype(int), len(GRID) - 2)
    return table[below] + (place - below)[:, None] * (table[below + 1] - table[below])


def _lab_shape(carbon: Amount) -> Amount:
    return np.hypot(1, carbon / 0.4)
