"""Predicts the open or the next tap, and learns from each result that comes in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from oss_desktop.sdk import Action, Advice, Display, Heat, Known, Model, chance, listed
from oss_desktop.sdk.tags import CLOCK_SKEW_S
from oss_fecr.display import display_of
from oss_fecr.features import Moment
from oss_fecr.forecast import Forecast
from oss_fecr.limits import reason_for_no_warning
from oss_fecr.parameters import Issued, Learned, Parameters
from oss_fecr.physics import excess_kwh_per_t
from oss_fecr.settings import FurnaceSettings
from oss_fecr.signals import plain_name
from oss_fecr.taps import MOST_EARLIER_TAPS

SETTLES_AFTER_TAPS = 2  # by then a tap's samples are all in, and a mistyped one has been corrected


class FurnaceTracker:
    def __init__(self, settings: FurnaceSettings, model: Model) -> None:
        self._settings = settings
        self._parameters = model.load(Parameters)
        self._predictor = self._parameters.predictor
        self._reader = self._predictor.layout.reader()
        self.learned = Learned(self._predictor.readout, self._parameters.calibrator)

    def learn(self, known: Known, changed: Sequence[Heat]) -> None:
        for heat in changed:
            issued, tap = self.learned.issued, self._reader.read(heat)
            if issued and tap.start <= issued[-1].start:
                continue
            if tap.start > known.now + CLOCK_SKEW_S:
                continue  # announced ahead or misdated: every tap until then would seem an old one
            if any(old.tap == tap.id and old.row is None and old.start >= heat.opened for old in issued):
                continue  # its opening time was corrected after it had been learned from
            moment = self._moment(known, heat)
            forecast = self._forecast(known, moment)
            _, value, low, high, *_ = forecast.prediction
            new = Issued(tap.id, tap.start, (value, low, high), forecast.score, forecast.spread, forecast.row)
            others = [old for old in issued if old.tap != tap.id][1 - MOST_EARLIER_TAPS :]
            self.learned = replace(self.learned, issued=(*others, new))
            self._learn_from_results(known, {old.id for old in moment.earlier if old.repeated})

    def advise(self, known: Known, heat: Heat, trying: Action | None) -> Advice:
        settings, moment = self._settings, self._moment(known, heat)
        forecast = self._forecast(known, moment)
        warnings = tuple(_warnings(moment, forecast))
        copy = self._reader.silicon_if_stuck(moment.earlier)
        figures = {} if copy is None else {"si_if_stuck": copy}
        if reason := reason_for_no_warning(moment):
            return Advice((forecast.prediction,), abstained=reason, warnings=warnings, figures=figures)
        above = forecast.chance_above(settings.upper_limit_percent)
        below = 1 - forecast.chance_above(settings.lower_limit_percent)
        excess = excess_kwh_per_t(forecast.possible, settings.upper_limit_percent, settings.energy_kwh_per_t)
        return Advice(
            (forecast.prediction,),
            reasons=tuple(self._reasons(self._result(known, heat.id), forecast, above, below)),
            warnings=warnings,
            figures={"chance_above": above, "chance_below": below, "excess_kwh_per_t": excess} | figures,
            margins={"si_high": above - settings.warning_chance, "si_low": below - settings.warning_chance},
        )

    def display(self, known: Known, heat: Heat, advice: Advice) -> Display:
        moment = self._moment(known, heat)
        predicted = {issued.tap: issued.predicted for issued in self.learned.issued}
        return display_of(self._settings, known, moment, self._forecast(known, moment), predicted)

    def _moment(self, known: Known, heat: Heat) -> Moment:
        own = self._reader.read(heat) if heat.id else None
        time = min(own.start, known.now) if own else known.now
        others = (self._reader.read(other) for other in known.heats.values() if other.id != heat.id)
        # The next tap comes after one that opens at this very instant.
        taps = self._reader.earlier(others, time if own else np.nextafter(time, np.inf))
        return Moment(time, taps, own and self._reader.at_opening(heat))

    def _forecast(self, known: Known, moment: Moment) -> Forecast:
        weights = (self.learned.readout or self._predictor).weights
        return Forecast.of(self._parameters, weights, self.learned.calibrator, moment, known.tags)

    def _learn_from_results(self, known: Known, repeated: set[str]) -> None:
        readout, calibrator, issued = self.learned.readout, self.learned.calibrator, list(self.learned.issued)
        for index, old in enumerate(issued[:-SETTLES_AFTER_TAPS]):
            if old.row is None or (silicon := self._result(known, old.tap)) is None:
                continue
            if old.tap not in repeated:
                score = self._predictor.scale.score([silicon])
                calibrator = calibrator.after(float(score[0]) - old.score, old.spread)
                readout = readout and readout.after(old.row[None], score)
            issued[index] = replace(old, row=None)
        self.learned = Learned(readout, calibrator, tuple(issued))

    def _result(self, known: Known, tap: str) -> float | None:
        return self._reader.read(known.heats[tap]).silicon if tap in known.heats else None

    def _reasons(self, result: float | None, forecast: Forecast, above: float, below: float) -> Iterator[str]:
        if result is not None:
            yield f"The laboratory has since found {result:.2f}% Si. This is the prediction without it."
        if above >= below:
            yield f"{chance(above).capitalize()} chance of Si above {self._settings.upper_limit_percent:g}%."
        else:
            yield f"{chance(below).capitalize()} chance of Si below {self._settings.lower_limit_percent:g}%."
        if drivers := forecast.drivers(2):
            yield "Goes with: " + ", ".join(f"{name} {percent:+.2f}" for name, percent in drivers) + "."


def _warnings(moment: Moment, forecast: Forecast) -> Iterator[str]:
    waiting = moment.earlier[: moment.pending]
    if forecast.extreme:
        yield "A recent Si result is far from all those of training. Check it; the range is wider."
    if repeated := [tap.id for tap in waiting if tap.repeated]:
        yield f"The Si of tap {listed(repeated, 2)} repeats an earlier one, so it is not used. Check it."
    elif len(waiting) > (0 if moment.own else 1):  # between taps, it is normal to wait for the last one
        yield f"Waiting for the Si of tap {listed((tap.id for tap in waiting), 2)}: the range is wider."
    if forecast.lost:
        yield f"Missing, stuck or wild, so estimated: {listed(map(plain_name, forecast.lost), 2)}."
    if forecast.new:
        yield f"New since training, so not used: {listed(map(plain_name, forecast.new), 2)}."
