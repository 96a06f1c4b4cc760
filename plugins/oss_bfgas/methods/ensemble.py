"""The default forecaster: a robust linear model of the change, and boosted trees on what it leaves."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oss_bfgas.frame import Frame
from oss_bfgas.methods.features import Features, features
from oss_desktop.learning.boosting import Trees
from oss_desktop.sdk import Floats

ORIGINS_AT_ONCE = 200
TREE_HORIZONS = 40
LARGEST_MOVE = 30.0  # times the usual one


@dataclass(frozen=True, eq=False)
class Scaling:
    """`size` is the usual size of each input, and `most` a bound on each column, in those units.

    The columns are the quantity's own inputs, the other signals' and the timed ones. Then come the own ones
    in two bent shapes, which let ripple and upsets fade at rates of their own, and the gas's moves unbent.
    """

    own: int
    fixed: int
    size: Floats
    most: Floats

    def __call__(self, inputs: Features) -> np.ndarray:
        """By origin, horizon and column. A wild value of another signal cannot take over."""
        own = inputs.own / self.size[: self.own]
        others = np.hstack([inputs.gas, inputs.others]) / self.size[self.own : self.fixed]
        gas = others[:, : inputs.gas.shape[1]].clip(-LARGEST_MOVE, LARGEST_MOVE)
        again = np.hstack([np.tanh(own / 1.5), np.arcsinh(np.abs(own)), gas], dtype=np.float32)
        rows = np.empty((*inputs.timed.shape[:2], len(self.size) + again.shape[1]), np.float32)
        rows[..., : self.fixed] = np.hstack([own, np.arcsinh(others)], dtype=np.float32)[:, None]
        rows[..., self.fixed : len(self.size)] = inputs.timed / self.size[self.fixed :].astype(np.float32)
        rows[..., len(self.size) :] = again[:, None]
        return np.maximum(np.minimum(rows, self.most, out=rows), -self.most, out=rows)  # quicker than clip

    def for_trees(self, rows: np.ndarray, linear: Floats, horizons: np.ndarray) -> np.ndarray:
        inputs = np.empty((*linear.shape, len(self.size) + 2), np.float32)
        inputs[..., :-2], inputs[..., -2], inputs[..., -1] = rows[..., : len(self.size)], linear, horizons
        return inputs.reshape(linear.size, -1)


@dataclass(frozen=True, eq=False)
class Member:
    """One quantity's model, with weights at the horizons `knots`. Its change is in units of `scale`."""

    scaling: Scaling
    scale: float
    knots: np.ndarray
    weights: np.ndarray
    trees: Trees | None = None
    tree_share: float = 0.0
    echo_share: float = 0.0

    @cached_property
    def _by_horizon(self) -> np.ndarray:
        horizons = np.arange(1, self.knots[-1] + 1)
        return np.column_stack([np.interp(horizons, self.knots, its) for its in self.weights.T]).astype(
            np.float32
        )

    def parts(self, rows: np.ndarray, horizons: np.ndarray) -> tuple[Floats, Floats]:
        """The change by the linear model, and the trees' correction to it."""
        linear = np.vecdot(rows, self._by_horizon[horizons - 1]).astype(float)
        if self.trees is None:
            return linear, np.zeros_like(linear)
        stride = max(len(horizons) // TREE_HORIZONS, 1)  # neighbours share the correction of their middle one
        asked = np.arange(stride // 2, len(horizons) + stride // 2, stride).clip(max=len(horizons) - 1)
        correction = self.trees.predict(
            self.scaling.for_trees(rows[:, asked], linear[:, asked], horizons[asked])
        )
        return linear, correction.reshape(len(rows), -1).repeat(stride, axis=1)[:, : len(horizons)]

    def change(self, rows: np.ndarray, horizons: np.ndarray) -> Floats:
        linear, correction = self.parts(rows, horizons)
        return (linear + self.tree_share * correction) * self.scale


@dataclass(frozen=True, eq=False)
class Ensemble:
    members: dict[str, Member]

    def forecast(self, frame: Frame, origins: np.ndarray) -> dict[str, Floats]:
        parts: dict[str, list[Floats]] = {name: [] for name in self.members}
        for start in range(0, len(origins), ORIGINS_AT_ONCE):
            for name, values, _ in self._each(frame, origins[start : start + ORIGINS_AT_ONCE]):
                parts[name].append(values)
        return {name: np.concatenate(values) for name, values in parts.items()}

    def latest(self, frame: Frame) -> tuple[dict[str, Floats], dict[str, np.ndarray]]:
        """The forecasts from the last step, and those of their inputs that all horizons share."""
        each = list(self._each(frame, frame.last))
        return {name: values[0] for name, values, _ in each}, {name: fixed[0] for name, _, fixed in each}

    def _each(self, frame: Frame, origins: np.ndarray) -> Iterator[tuple[str, Floats, np.ndarray]]:
        horizons = frame.layout.horizons
        for name, inputs in features(frame, origins, horizons).items():
            member = self.members[name]
            rows = member.scaling(inputs)
            values = frame.start_of_forecast(name, origins)[:, None] + member.change(rows, horizons)
            yield name, values, rows[:, 0, : member.scaling.fixed].copy()
