"""The default method's small reservoir, with a readout that one upset cannot spoil."""

import numpy as np

from oss_bfgas.methods.cascade import Echo
from oss_bfgas.methods.procedure import Values
from oss_desktop.learning.reservoir import Readout, Reservoir

NEURONS = 100
RIDGE = 1.0
ROWS_A_HORIZON = 40  # closer ones say much the same
LARGE_ERROR = 3.0  # times the median one
ROUNDS = 2


def steady_echo(inputs: np.ndarray, labels: np.ndarray, rows: np.ndarray, values: Values, seed: int) -> Echo:
    """Huber's loss by thinning: a stop that was planned and called off would else unteach the plan."""
    reservoir = Reservoir.random(inputs.shape[1], 1, NEURONS, 0.85, 0.015, leak=0.35, seed=seed)
    stride = max(labels.shape[1] // ROWS_A_HORIZON, 1)
    states, labels = reservoir.states(inputs)[rows[::stride]], labels[rows[::stride]]
    readout, lots = (
        Readout.fit(states, labels, RIDGE / stride),
        np.random.default_rng(seed).random(len(states)),
    )
    for _ in range(ROUNDS):
        errors = np.abs(readout(states) - labels).mean(axis=1)
        kept = lots * errors <= LARGE_ERROR * np.median(errors)
        readout = Readout.fit(states[kept], labels[kept], RIDGE / stride)
    return Echo(reservoir, readout)
