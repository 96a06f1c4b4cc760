"""The forecasts from the latest sample on, with their bands."""

from dataclasses import dataclass
from itertools import repeat

import numpy as np

from oss_bfgas.bands import checked_steps
from oss_bfgas.frame import Frame
from oss_bfgas.health import Health
from oss_bfgas.holder import Balance, expected_level, level_terms
from oss_bfgas.learned import Issued, Learned
from oss_bfgas.limits import Limits
from oss_bfgas.parameters import HEADROOM, Parameters, possible
from oss_bfgas.signals import BY_NAME, FLOW, HOLDER, NCV
from oss_desktop.sdk import HOUR_S, Floats, Prediction

LEVEL_NOISE = 0.01  # of the holder's room


@dataclass(frozen=True, eq=False)
class Outlook:
    """`balance` is None unless the holder's level and the draw on it are known. `ranges` bound the bands."""

    frame: Frame
    health: Health
    issued: Issued
    half_widths: dict[str, Floats]
    ranges: dict[str, tuple[float, float]]
    balance: Balance | None

    @classmethod
    def of(cls, frame: Frame, model: Parameters, limits: Limits | None, learned: Learned) -> "Outlook":
        layout = frame.layout
        forecast = model.forecast(frame, learned.issued[-1].forecast.carried if learned.issued else None)
        rows = {name: value[None] for name, value in forecast.values.items()}
        for name, member in model.ensemble.members.items() if model.ensemble else ():
            inputs, apart = forecast.inputs[name], forecast.disagreement[name]
            rows[name] = rows[name] + learned.drifts[name].correction(member, inputs, apart)
        rows, balance = possible(frame, frame.last, rows, model.highest), None
        if limits and model.level_weights is not None:
            balance = Balance.of(frame, frame.last, rows, limits)
            terms = level_terms(frame, frame.last, balance, limits, model.habit)
            rows[HOLDER] = expected_level(balance.level_nm3, terms, model.level_weights, limits)
            balance = balance if np.isfinite(balance.path_nm3).all() else None
        health = Health.of(frame, model.highest)
        values = {name: row[0] for name, row in rows.items() if np.isfinite(row).all()}
        spreads, half_widths = {}, {}
        for name in values:
            spread = model.bands[name].spread(frame, name, frame.last, rows[name])[0]
            spreads[name] = health.widened(frame, name, spread)
            factors = [calibrator.half_width() for calibrator in learned.calibrators[name]]
            half_widths[name] = spreads[name] * np.interp(layout.horizons, checked_steps(layout), factors)
        ranges = {name: _possible_range(frame, name, model, limits) for name in values}
        return cls(frame, health, Issued(frame.end, forecast, values, spreads), half_widths, ranges, balance)

    @property
    def balance_half_width_nm3(self) -> Floats:
        """If nobody answers them, the errors of the gas flow add up in the holder."""
        gas = self.half_widths[FLOW].cumsum() * self.frame.layout.step_s / HOUR_S
        return np.maximum(gas, self.half_widths[HOLDER])

    def predictions(self, name: str, value: Floats) -> list[Prediction]:
        half, layout = self.half_widths[name], self.frame.layout
        least, most = self.ranges[name]
        low, high = np.maximum(value - half, least), np.minimum(value + half, most)
        band = np.array([value, np.minimum(value, low), np.maximum(value, high)])
        columns = band.round(5 if name == NCV else 1).tolist()
        times = (self.frame.end + layout.horizons * layout.step_s).tolist()
        return list(map(Prediction, repeat(name), *columns, repeat(BY_NAME[name].unit), times))


def _possible_range(frame: Frame, name: str, model: Parameters, limits: Limits | None) -> tuple[float, float]:
    """No band reaches past the holder's limits, or past what the plant made in training or makes lately."""
    now = float(frame.start_of_forecast(name, frame.last)[0])
    if name == HOLDER and limits:
        noise = LEVEL_NOISE * limits.room_nm3
        return max(min(limits.minimum_nm3, now) - noise, 0), max(limits.flare_nm3, now) + noise
    return 0, max(model.highest[name], float(np.fmax.reduce(frame[name])), HEADROOM * now)
