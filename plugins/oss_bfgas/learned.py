"""What adapts while running: the bands' calibration and the correction for drift."""

from dataclasses import dataclass

import numpy as np

from oss_bfgas.bands import checked_steps
from oss_bfgas.drift import Drift
from oss_bfgas.frame import Frame
from oss_bfgas.parameters import Forecast, Parameters
from oss_desktop.learning.intervals import Calibrator
from oss_desktop.sdk import Floats

MOST_WAITING = 8


@dataclass(frozen=True, eq=False)
class Issued:
    """From one origin: the model's own forecast, what was shown, and its reach down and up, uncalibrated."""

    origin: float
    forecast: Forecast
    values: dict[str, Floats]
    spreads: dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Learned:
    """`issued` are the forecasts that still wait for some of their outcome, oldest first."""

    calibrators: dict[str, tuple[Calibrator, ...]]
    drifts: dict[str, Drift]
    issued: tuple[Issued, ...] = ()

    @classmethod
    def of(cls, model: Parameters) -> Learned:
        members = model.ensemble.members if model.ensemble else {}
        drifts = {name: Drift.none(member) for name, member in members.items()}
        return cls({name: band.calibrators for name, band in model.bands.items()}, drifts)

    @property
    def until(self) -> float:
        """The time of the latest sample that has been learnt from."""
        return self.issued[-1].origin if self.issued else -np.inf

    def after(self, frame: Frame, model: Parameters, newest: Issued) -> Learned:
        """Once it has seen the outcomes that came since the last time."""
        layout, drifts, waiting = frame.layout, dict(self.drifts), []
        calibrators = {name: list(its) for name, its in self.calibrators.items()}
        for issued in self.issued:
            came, seen = (round((time - issued.origin) / layout.step_s) for time in (frame.end, self.until))
            news = [(k, ahead - 1) for k, ahead in enumerate(checked_steps(layout)) if seen < ahead <= came]
            if came < len(layout.horizons):
                waiting.append(issued)
            for name, value in issued.values.items() if news else ():
                measured = frame.ahead(name, frame.last - came)[0]
                for which, step in news:
                    error = float(measured[step] - value[step])
                    spread = float(issued.spreads[name][int(error > 0), step])
                    calibrators[name][which] = calibrators[name][which].after(error, spread)
                if came >= len(measured) and name in drifts and model.ensemble:
                    member, made = model.ensemble.members[name], issued.forecast
                    errors = measured - made.values[name]
                    drifts[name] = drifts[name].after(
                        member, made.inputs[name], made.disagreement[name], errors
                    )
        calibrated = {name: tuple(its) for name, its in calibrators.items()}
        return Learned(calibrated, drifts, (*waiting, newest)[-MOST_WAITING:])
