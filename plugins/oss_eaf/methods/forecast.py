"""What a dose will do to a melt, how sure that is, and what each result teaches."""

import math
from dataclasses import dataclass, replace

import numpy as np

from oss_desktop.learning.intervals import Calibrator
from oss_desktop.sdk import Floats, Prediction
from oss_eaf.methods import heating
from oss_eaf.methods.balance import Balance
from oss_eaf.methods.drift import Drift
from oss_eaf.physics import Amount
from oss_eaf.records import Record
from oss_eaf.stages import Melt

# Student's t with 8 degrees of freedom, in units of the 90% interval's half-width.
_T = np.linspace(-12, 12, 961)
_DENSITY = (1 + _T**2 / 8) ** -4.5
_BELOW = (np.cumsum(_DENSITY) - _DENSITY / 2) / _DENSITY.sum()
_HALF_WIDTHS = _T / np.interp(0.95, _BELOW, _T)


def chance_below(half_widths: Amount) -> Amount:
    return np.interp(half_widths, _HALF_WIDTHS, _BELOW)


@dataclass(frozen=True, eq=False)
class Learned:
    """All that adapts while running. First and later blows keep their own interval widths."""

    drift: Drift
    first: Calibrator
    later: Calibrator
    temperature: Calibrator


@dataclass(frozen=True, eq=False)
class Forecaster:
    """`follows` says whether the lance's drift is followed."""

    balance: Balance
    heating: heating.Heating
    follows: bool = True

    def chance_above(self, carbon: float, sampled: Amount) -> Amount:
        """That the bath holds more than `carbon`, when a sample near it read `sampled`."""
        return chance_below((sampled - carbon) / self.balance.lab_half_width(carbon))

    def after_carbon(self, learned: Learned, record: Record) -> Learned:
        outlook = Outlook(self, learned, record.melt, record.time)
        error, dose = outlook.error(record), record.nm3 / record.melt.tonnes
        calibrator = outlook.calibrator.after(error, outlook.spread(record.nm3))
        drift = (
            outlook.drift.after(-error, dose, outlook.noise(record.nm3)) if self.follows else learned.drift
        )
        if record.melt.first:
            return replace(learned, drift=drift, first=calibrator)
        return replace(learned, drift=drift, later=calibrator)

    def after_probe(self, learned: Learned, record: Record) -> Learned:
        error = Outlook(self, learned, record.melt, record.time).temperature_error(record)
        spread = heating.spread(record.melt, record.nm3)
        return replace(learned, temperature=learned.temperature.after(error, spread))


class Outlook:
    """One melt's response to any dose. `doubt` is a further relative error of the oxygen's yield."""

    def __init__(
        self, forecaster: Forecaster, learned: Learned, melt: Melt, time: float, doubt: float = 0.0
    ) -> None:
        self.balance, self.melt = forecaster.balance, melt
        self.drift = learned.drift.at(time, melt.first)
        self.calibrator = learned.first if melt.first else learned.later
        self.terms = self.balance.usual.terms([melt])
        start, rate = self.balance.line(self.terms, self.drift.level)
        self._start, self._rate = float(start[0]), float(rate[0]) / melt.tonnes
        self._heating, self._probes, self.doubt = forecaster.heating, learned.temperature, doubt

    def potential(self, nm3: Amount) -> Amount:
        return self._start - self._rate * nm3

    def carbon(self, nm3: Amount) -> Amount:
        return np.minimum(self.balance.carbon(self.potential(nm3)), self.melt.carbon)

    def dose_to(self, carbon: float) -> float:
        return max((self._start - float(self.balance.potential(carbon))) / self._rate, 0.0)

    def noise(self, nm3: float) -> float:
        dose = np.array([nm3 / self.melt.tonnes])
        return float(self.balance.variance(self.terms, dose, np.array([self.carbon(nm3)]))[0])

    def spread(self, nm3: float) -> float:
        return math.sqrt(
            self.noise(nm3) + (self.drift.variance + self.doubt**2) * (nm3 / self.melt.tonnes) ** 2
        )

    def half_width(self, nm3: float) -> float:
        """Of the potential."""
        return self.calibrator.half_width(self.spread(nm3))

    def error(self, record: Record) -> float:
        return float(self.balance.potential(record.carbon)) - self.potential(record.nm3)

    def temperature(self, nm3: float) -> float:
        return self._heating.after(self.melt, nm3 * (1 + self.drift.level), float(self.carbon(nm3)))

    def temperature_error(self, record: Record) -> float:
        return record.probe.value - self.temperature(record.nm3) if record.probe else math.nan

    def predictions(self, nm3: float, half_width: float) -> tuple[Prediction, ...]:
        centre = min(self.potential(nm3), float(self.balance.potential(self.melt.carbon)))
        value, low, high = self.balance.carbon([centre, centre - half_width, centre + half_width]).tolist()
        carbon = Prediction("C", value, low, high, "%")
        temperature = self.temperature(nm3)
        if math.isnan(temperature):
            return (carbon,)
        half = self._probes.half_width(heating.spread(self.melt, nm3))
        return carbon, Prediction.around("temperature", temperature, half, "°C")

    def chances_below(self, carbons: Floats, nm3: Amount, half_width: float) -> Floats:
        """That the next sample shows less than each content. A column of doses gives a row for each."""
        return chance_below((self.balance.potential(carbons) - self.potential(nm3)) / half_width)
