"""The default forecaster: a robust linear model of the change, and boosted trees on what it leaves."""

from dataclasses import dataclass

import numpy as np

from oss_bfgas.frame import Frame
from oss_bfgas.methods.features import Features, features
from oss_desktop.learning.boosting import Trees
from oss_desktop.sdk import Floats

ORIGINS_AT_ONCE = 200


@dataclass(frozen=True, eq=False)
class Scaling:
    """The usual size of each input, and the most of it that training saw, in those units."""

    size: Floats
    most: Floats

    def __call__(self, inputs: Features) -> Floats:
        """By origin, horizon and input. A wild value of another signal counts only by its logarithm."""
        own, others = inputs.own.shape[1], inputs.others.shape[1]
        fixed = np.hstack([inputs.own, inputs.others]) / self.size[: own + others]
        fixed[:, own:] = np.arcsinh(fixed[:, own:])
        rows = np.empty((*inputs.timed.shape[:2], len(self.size) + own), np.float32)
        rows[..., : own + others] = fixed[:, None]
        rows[..., own + others : -own] = inputs.timed / self.size[own + others :]
        rows[..., -own:] = np.tanh(
            fixed[:, None, :own] / 1.5
        )  # lets ripple and upsets fade at their own rates
        return rows.clip(-self.most, self.most, out=rows)


@dataclass(frozen=True, eq=False)
class Member:
    """One quantity's model, fitted at the horizons `knots`. Its change is in units of `scale`."""

    scaling: Scaling
    scale: float
    knots: np.ndarray
    weights: np.ndarray
    trees: Trees | None = None
    tree_share: float = 0.0

    def parts(self, rows: Floats, horizons: np.ndarray) -> tuple[Floats, Floats]:
        """The change by the linear model, and the trees' correction to it."""
        place = np.interp(horizons, self.knots, np.arange(len(self.knots)))
        blend = (1 - np.abs(place[:, None] - np.arange(len(self.knots)))).clip(0)
        linear = np.einsum("ohi,hi->oh", rows, blend @ self.weights)
        if self.trees is None:
            return linear, np.zeros_like(linear)
        return linear, self.trees.predict(tree_inputs(rows, linear, horizons)).reshape(linear.shape)

    def change(self, inputs: Features, horizons: np.ndarray) -> Floats:
        linear, correction = self.parts(self.scaling(inputs), horizons)
        return (linear + self.tree_share * correction) * self.scale


@dataclass(frozen=True, eq=False)
class Ensemble:
    members: dict[str, Member]

    def forecast(self, frame: Frame, origins: np.ndarray) -> dict[str, Floats]:
        horizons = frame.layout.horizons
        changes: dict[str, list[Floats]] = {name: [] for name in self.members}
        for start in range(0, len(origins), ORIGINS_AT_ONCE):
            for name, inputs in features(frame, origins[start : start + ORIGINS_AT_ONCE], horizons).items():
                changes[name].append(self.members[name].change(inputs, horizons))
        return {
            name: frame.start_of_forecast(name, origins)[:, None] + np.concatenate(parts)
            for name, parts in changes.items()
        }


def tree_inputs(rows: Floats, linear: Floats, horizons: np.ndarray) -> Floats:
    extra = np.stack(np.broadcast_arrays(linear, horizons), axis=-1).astype(np.float32)
    return np.concatenate([rows, extra], axis=-1).reshape(linear.size, -1)
