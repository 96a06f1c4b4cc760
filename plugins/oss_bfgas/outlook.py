"""The forecasts from the latest sample on, with their bands."""

from dataclasses import dataclass, field

import numpy as np

from oss_bfgas.bands import checked_steps
from oss_bfgas.frame import Frame
from oss_bfgas.health import Health
from oss_bfgas.holder import Balance, expected_level, level_terms
from oss_bfgas.limits import Limits
from oss_bfgas.methods.cascade import Carried
from oss_bfgas.parameters import Parameters
from oss_bfgas.signals import BY_NAME, FLOW, HOLDER
from oss_desktop.learning.intervals import Calibrator
from oss_desktop.sdk import Floats, Prediction


@dataclass(frozen=True, eq=False)
class Issued:
    """The forecasts from one origin, and their half-widths before the running calibration."""

    origin: float
    values: dict[str, Floats]
    spreads: dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Learned:
    """`issued` are the forecasts that still wait for their outcome, which is known up to `until`."""

    calibrators: dict[str, tuple[Calibrator, ...]]
    issued: tuple[Issued, ...] = field(default=())
    until: float = 0.0
    carried: Carried | None = None


@dataclass(frozen=True, eq=False)
class Outlook:
    """`balance` is None unless the holder's level and the draw on it are known."""

    frame: Frame
    health: Health
    issued: Issued
    balance: Balance | None
    carried: Carried | None

    @classmethod
    def of(cls, frame: Frame, model: Parameters, limits: Limits | None, carried: Carried | None) -> "Outlook":
        forecasts, carried = model.forecast(frame, carried)
        balance = None
        if limits and model.level_weights is not None and FLOW in forecasts:
            balance = Balance.of(frame, frame.last, forecasts, limits)
            terms = level_terms(frame, frame.last, balance, limits)
            forecasts[HOLDER] = expected_level(balance.level_nm3, terms, model.level_weights, limits)
            balance = balance if np.isfinite(balance.path_nm3).all() else None
        health = Health.of(frame, model.highest)
        values = {name: forecast[0] for name, forecast in forecasts.items() if np.isfinite(forecast).all()}
        spreads = {
            name: model.bands[name].spread(frame, name, frame.last, value[None])[0]
            * health.widening(frame, name)
            for name, value in values.items()
        }
        return cls(frame, health, Issued(frame.end, values, spreads), balance, carried)

    def half_width(self, name: str, learned: Learned) -> Floats:
        layout = self.frame.layout
        factors = [calibrator.half_width() for calibrator in learned.calibrators[name]]
        return self.issued.spreads[name] * np.interp(layout.horizons, checked_steps(layout), factors)

    def predictions(self, name: str, value: Floats, learned: Learned) -> list[Prediction]:
        half, unit = self.half_width(name, learned), BY_NAME[name].unit
        times = self.frame.end + self.frame.layout.horizons * self.frame.layout.step_s
        low = np.minimum(value, (value - half).clip(0))
        rows = np.array([value, low, value + half, times]).T.tolist()
        return [Prediction(name, middle, low, high, unit, time) for middle, low, high, time in rows]


def recalibrated(learned: Learned, frame: Frame) -> dict[str, tuple[Calibrator, ...]]:
    """The calibrators, once they have seen the outcomes that came since the last time."""
    calibrators = {name: list(its) for name, its in learned.calibrators.items()}
    step_s = frame.layout.step_s
    for issued in learned.issued:
        for which, ahead in enumerate(checked_steps(frame.layout)):
            time = issued.origin + ahead * step_s
            ago = round((frame.end - time) / step_s)
            if time > learned.until + step_s / 2 and 0 <= ago < len(frame):
                for name, value in issued.values.items():
                    error, spread = frame[name][-1 - ago] - value[ahead - 1], issued.spreads[name][ahead - 1]
                    calibrators[name][which] = calibrators[name][which].after(float(error), float(spread))
    return {name: tuple(its) for name, its in calibrators.items()}
