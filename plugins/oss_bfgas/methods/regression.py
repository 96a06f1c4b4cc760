"""Ridge regression on the absolute error, which a furnace's rare upsets cannot dominate."""

import numpy as np

from oss_desktop.sdk import Floats

ROUNDS = 3
SMALL_ERROR = 0.4  # below this, in units of the target's usual size, the loss is quadratic


def least_absolute(inputs: Floats, target: Floats, penalties: Floats) -> Floats:
    """The weights, by reweighted least squares. Rows without a target are left out."""
    known = ~np.isnan(target)
    inputs, target = inputs[known].astype(np.float32, copy=False), target[known].astype(np.float32)
    weights: np.ndarray = np.zeros(inputs.shape[1])
    for _ in range(ROUNDS):
        root = np.maximum(np.abs(target - inputs @ weights.astype(np.float32)), SMALL_ERROR) ** -0.5
        weighted = inputs * root[:, None]
        weights = np.linalg.solve(weighted.T @ weighted + np.diag(penalties), (target * root) @ weighted)
    return weights
