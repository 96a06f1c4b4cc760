"""What a station tells the operator."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from oss_desktop.sdk.times import MINUTE_S, to_iso


class Prediction(NamedTuple):
    """`low` to `high` is the 90% interval. No `for_time` means after the action, or the whole heat."""

    name: str
    value: float
    low: float
    high: float
    unit: str
    for_time: float | None = None

    @classmethod
    def around(
        cls, name: str, value: float, half_width: float, unit: str, for_time: float | None = None
    ) -> Prediction:
        return cls(name, value, value - half_width, value + half_width, unit, for_time)


@dataclass(frozen=True)
class Action:
    """`extras` become further fields of the answer, such as the `oxygen` of a reheat."""

    name: str
    amount: float | None = None
    unit: str | None = None
    extras: Mapping[str, float | Mapping[str, float]] = field(default_factory=dict)

    @classmethod
    def wait(cls, seconds: float) -> Action:
        return cls("wait", max(round(seconds / MINUTE_S, 1), 0.1), "min")

    def __str__(self) -> str:
        amount = "" if self.amount is None else f"{self.amount:,.{_decimals(self.amount)}f}"
        unit = (self.unit or "").replace("m3", "m³")
        return " ".join(filter(None, (self.name.replace("_", " ").upper(), amount, unit)))


@dataclass(frozen=True)
class Advice:
    """Predictions and at most one action, or else why there is none and what to do about it.

    `reasons` and `warnings` are short sentences for the operator. `plan` is the steps after the
    action. `figures` holds further named numbers, such as a chance or a latest time. `margins` says
    for each of the unit's alarms how far past its limit the process is (negative: within it).
    """

    predictions: tuple[Prediction, ...] = ()
    action: Action | None = None
    abstained: str | None = None
    reasons: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    plan: tuple[Action, ...] = ()
    figures: Mapping[str, float] = field(default_factory=dict)
    margins: Mapping[str, float] = field(default_factory=dict)

    def prediction(self, name: str, for_time: float | None = None) -> Prediction | None:
        """The prediction for that time, to within half a second, or else the first of its name."""
        for found in self._by_name.get(name, ()):
            if for_time is None or abs((found.for_time or 0) - for_time) < 0.5:
                return found
        return None

    @cached_property
    def _by_name(self) -> dict[str, list[Prediction]]:
        by_name: dict[str, list[Prediction]] = {}
        for prediction in self.predictions:
            by_name.setdefault(prediction.name, []).append(prediction)
        return by_name

    def as_json(self) -> dict[str, Any]:
        """The fields of an answer line."""
        return {
            "abstained": self.abstained,
            "action": self.action and _action_json(self.action),
            "predictions": [
                {
                    "name": name,
                    "for_time": None if time is None else to_iso(time),
                    "value": value,
                    "low": low,
                    "high": high,
                    "unit": unit,
                }
                for name, value, low, high, unit, time in self.predictions
            ],
            "reasons": list(self.reasons),
            "warnings": list(self.warnings),
            "plan": [_action_json(step) for step in self.plan],
            "figures": {name: value for name, value in self.figures.items() if math.isfinite(value)},
        }


@dataclass(frozen=True)
class Alarm:
    """Raised once its margin has been above zero for `on_delay_s`; returns below minus `deadband`."""

    name: str
    title: str
    response: str
    priority: Literal["high", "medium", "low"] = "medium"
    deadband: float = 0.0
    on_delay_s: float = 0.0


def _action_json(action: Action) -> dict[str, Any]:
    return {"name": action.name, "amount": action.amount, "unit": action.unit, **action.extras}


def _decimals(amount: float) -> int:
    return 0 if abs(amount) >= 100 or amount == round(amount) else 1 if abs(amount) >= 2 else 2
