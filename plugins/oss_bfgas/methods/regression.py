"""Ridge regression on the absolute error, which a furnace's rare upsets cannot dominate."""

import numpy as np

from oss_desktop.sdk import Floats

ROUNDS = 3


def least_absolute(inputs: Floats, target: Floats, penalties: Floats, small_error: float) -> Floats:
    """The weights, by reweighted least squares. Below `small_error` the loss is quadratic.

    Rows without a target are left out.
    """
    known = ~np.isnan(target)
    inputs, target = inputs[known].astype(np.float32, copy=False), target[known].astype(np.float32)
    weights: np.ndarray = np.zeros(inputs.shape[1])
    for _ in range(ROUNDS):
        root = np.maximum(np.abs(target - inputs @ weights.astype(np.float32)), small_error) ** -0.5
        weighted = inputs * root[:, None]
        weights = np.linalg.solve(weighted.T @ weighted + np.diag(penalties), (target * root) @ weighted)
    return weights
