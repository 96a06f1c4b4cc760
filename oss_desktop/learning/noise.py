"""Slow disturbances for twins."""

import numpy as np
from scipy.signal import lfilter

from oss_desktop.sdk import Floats


def wander(random: np.random.Generator, count: int, memory: float) -> Floats:
    """Noise of deviation one that forgets over `memory` steps."""
    kept = np.exp(-1 / memory)
    shocks = random.standard_normal(count)
    shocks[1:] *= np.sqrt(1 - kept**2)
    return lfilter([1.0], [1.0, -kept], shocks)
