"""Small networks with one hidden layer, trained side by side and kept as plain arrays."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from oss_desktop.sdk import Floats

WILDEST_INPUT = 5.0  # standard deviations


@dataclass(frozen=True, eq=False)
class Networks:
    """Networks of tanh neurons. The first axis of `hidden` and `output` is the network; biases come last."""

    centre: np.ndarray
    scale: np.ndarray
    hidden: np.ndarray
    output: np.ndarray

    def each(self, inputs: ArrayLike) -> Floats:
        """A row of predictions for each network. A missing input counts as its training mean."""
        neurons = np.tanh(_standard(inputs, self.centre, self.scale) @ self.hidden)
        return (neurons @ self.output[:, :-1] + self.output[:, -1:])[..., 0]

    def predict(self, inputs: ArrayLike) -> Floats:
        """The mean of the networks, for each row."""
        return self.each(inputs).sum(axis=0) / len(self.hidden)

    def only(self, index: int) -> Networks:
        return replace(self, hidden=self.hidden[[index]], output=self.output[[index]])


def fit_networks(
    inputs: ArrayLike,
    target: ArrayLike,
    neurons: int = 16,
    count: int = 5,
    steps: int = 1000,
    decay: float = 1e-3,
    huber: float = math.inf,
    seed: int = 0,
) -> Networks:
    """`count` networks from different random starts, by Adam on batches of 64 rows.

    The loss is squared up to an error of `huber`, in the target's unit, and linear beyond it. `decay` is
    the L2 penalty on the weights, for standardised inputs and target.
    """
    random = np.random.default_rng(seed)
    table, values = np.ma.masked_invalid(np.asarray(inputs, float)), np.asarray(target, float)
    centre, scale = table.mean(axis=0).filled(0.0), table.std(axis=0).filled(0.0)
    scale[scale < 1e-9] = math.inf  # an input that never varied can have no say
    level, size = float(values.mean()), float(values.std()) or 1.0
    rows = _standard(inputs, centre, scale).astype(np.float32)
    wanted = ((values - level) / size).astype(np.float32)[:, None]

    width = rows.shape[1]
    hidden = random.normal(0, 0.7 / math.sqrt(width), (count, width, neurons)).astype(np.float32)
    output = random.normal(0, 0.3 / math.sqrt(neurons), (count, neurons + 1, 1)).astype(np.float32)
    moments = [(np.zeros_like(weights), np.zeros_like(weights)) for weights in (hidden, output)]
    for step in range(1, steps + 1):
        chosen = random.integers(len(rows), size=(count, 64))
        batch = rows[chosen]
        active = np.tanh(batch @ hidden)
        error = active @ output[:, :-1] + output[:, -1:] - wanted[chosen]
        error = error.clip(-huber / size, huber / size) / 64
        back = error * output[:, :-1].mT * (1 - active * active)
        slopes = batch.mT @ back, np.concatenate([active.mT @ error, error.sum(1, keepdims=True)], axis=1)
        rate = 0.01 * (1 + math.cos(math.pi * step / steps)) * math.sqrt(1 - 0.99**step) / (1 - 0.9**step)
        for weights, slope, (mean, square) in zip((hidden, output), slopes, moments, strict=True):
            slope[:, :-1] += decay * weights[:, :-1]
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            weights -= rate * mean / (np.sqrt(square) + 1e-8)
    output *= size
    output[:, -1] += level
    return Networks(centre, scale, hidden.astype(float), output.astype(float))


def _standard(inputs: ArrayLike, centre: Floats, scale: Floats) -> Floats:
    """Standardised rows, with a last column of ones."""
    scaled = (np.atleast_2d(np.asarray(inputs, float)) - centre) / scale
    rows = np.ones((len(scaled), len(centre) + 1))
    rows[:, :-1] = np.where(np.isnan(scaled), 0.0, scaled.clip(-WILDEST_INPUT, WILDEST_INPUT))
    return rows
