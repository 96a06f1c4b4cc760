"""The forecasts from the latest sample on, with their bands."""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import repeat

import numpy as np

from oss_bfgas import gaps
from oss_bfgas.bands import checked_steps
from oss_bfgas.frame import Frame
from oss_bfgas.health import Health
from oss_bfgas.holder import Balance, Course, expected_level, level_terms
from oss_bfgas.learned import Issued, Learned
from oss_bfgas.limits import Limits
from oss_bfgas.parameters import HEADROOM, Parameters, possible
from oss_bfgas.signals import BY_NAME, EXPORT, FLOW, HOLDER, NCV, WIND
from oss_desktop.sdk import HOUR_S, MINUTE_S, Floats, Prediction

PLAN_SLACK_S = 20 * MINUTE_S  # how early or late a plant may act on its plan
LEVEL_NOISE = 0.01  # of the holder's room
_prediction = partial(tuple.__new__, Prediction)  # an answer has 600, and this makes them twice as fast


@dataclass(frozen=True, eq=False)
class Outlook:
    """`reaches` has how far each band goes below and above its forecast, before `ranges` bound it.

    `balance` is None unless the holder's level and the draw on it are known.
    """

    frame: Frame
    health: Health
    issued: Issued
    reaches: dict[str, Floats]
    ranges: dict[str, tuple[float, float]]
    balance: Balance | None

    @classmethod
    def of(cls, frame: Frame, model: Parameters, limits: Limits | None, learned: Learned) -> Outlook:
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
        spreads, reaches, ranges, checked = {}, {}, {}, checked_steps(layout)
        for name, value in values.items():
            start = float(frame.start_of_forecast(name, frame.last)[0])
            widened = health.widened(frame, name, model.bands[name].latest(frame, name, value - start))
            half_widths = [calibrator.half_width() for calibrator in learned.calibrators[name]]
            factor = np.interp(layout.horizons, checked, half_widths)
            fall = start * _planned_fall(frame) if name == FLOW else np.inf
            reaches[name] = _reaches(value - start, widened * factor, fall)
            spreads[name] = reaches[name] / factor
            ranges[name] = _possible_range(frame, name, start, model, limits)
        return cls(frame, health, Issued(frame.end, forecast, values, spreads), reaches, ranges, balance)

    @cached_property
    def course(self) -> Course | None:
        """If nobody answers them, the errors of the gas flow add up in the holder."""
        if self.balance is None:
            return None
        layout, path, flow = self.frame.layout, self.balance.path_nm3[0], self.issued.values[FLOW]
        gas = np.abs(np.array(self._edges(FLOW, flow)) - flow).cumsum(axis=1) * layout.step_s / HOUR_S
        below, above = np.maximum(gas, self.reaches[HOLDER])
        level, export = float(self.balance.level_nm3[0]), float(self.balance.export_nm3_h[0])
        return Course(level, export, layout.minutes, path, path - below, path + above, EXPORT in layout.names)

    def predictions(self, values: dict[str, Floats]) -> tuple[Prediction, ...]:
        layout = self.frame.layout
        times = (self.frame.end + layout.horizons * layout.step_s).tolist()
        found: list[Prediction] = []
        for name, value in values.items():
            band = np.array([value, *self._edges(name, value)]).round(5 if name == NCV else 1).tolist()
            found += map(_prediction, zip(repeat(name), *band, repeat(BY_NAME[name].unit), times))
        return tuple(found)

    def _edges(self, name: str, value: Floats) -> tuple[Floats, Floats]:
        (below, above), (least, most) = self.reaches[name], self.ranges[name]
        low, high = np.maximum(value - below, least), np.minimum(value + above, most)
        return np.minimum(value, low), np.maximum(value, high)


def _reaches(change: Floats, half_widths: Floats, fall: Floats | float) -> Floats:
    """A foreseen change may not come, or may go further; but not the other way, nor past the planned fall."""
    half, steady = half_widths
    further = np.where(change > 0, [change, half], [np.maximum(change + fall, 0), -change])
    return np.minimum(half, steady + further)


def _planned_fall(frame: Frame) -> Floats | float:
    """The largest share of the wind that is to come off by each horizon, or soon after it."""
    layout = frame.layout
    if WIND not in layout.schedules:
        return 1.0
    slack = layout.steps(PLAN_SLACK_S)
    (plan,) = frame.planned(WIND, frame.last, np.arange(-slack, layout.horizons[-1] + slack + 1))
    if not (full := plan[: slack + 1].max()) > 0:
        return 1.0
    return gaps.or_else(1 - np.minimum.accumulate(plan)[2 * slack + 1 :] / full, 1.0)


def _possible_range(
    frame: Frame, name: str, now: float, model: Parameters, limits: Limits | None
) -> tuple[float, float]:
    """No band reaches past the holder's limits, or past what the plant made in training or makes lately."""
    if name == HOLDER and limits:
        noise = LEVEL_NOISE * limits.room_nm3
        return max(min(limits.minimum_nm3, now) - noise, 0), max(limits.flare_nm3, now) + noise
    return 0, max(model.highest[name], float(np.fmax.reduce(frame[name])), HEADROOM * now)
