"""How silicon gets into ferrochrome, and what it costs."""

import math

import numpy as np
from numpy.typing import ArrayLike

GAS_CONSTANT_J_PER_MOL_K = 8.314
SILICA_REDUCTION_J_PER_MOL = 690e3  # SiO2 + 2 C = Si + 2 CO
REFERENCE_ZONE_K = 2073.0


def reduction_factor(hotter_k: float, excess_carbon_percent: float, extra_basicity: float) -> float:
    """The silicon that the reaction zone makes, relative to that of the usual furnace.

    Heat and spare carbon favour the reaction; a basic slag binds the silica.
    """
    inverse_k = 1 / REFERENCE_ZONE_K - 1 / (REFERENCE_ZONE_K + hotter_k)
    heat = SILICA_REDUCTION_J_PER_MOL / GAS_CONSTANT_J_PER_MOL_K * inverse_k
    return math.exp(heat + 0.04 * excess_carbon_percent - extra_basicity)


def mixed_percent(hearth_percent: float, made_percent: float, hearth_taps: float) -> float:
    """The hearth's silicon after one more tap's worth of new alloy, if it holds that many taps."""
    return hearth_percent + (made_percent - hearth_percent) / hearth_taps


def excess_kwh_per_t(silicon_percent: ArrayLike, limit_percent: float, kwh_per_t: float) -> float:
    """The energy spent on silicon above the limit; for several possible results, its mean."""
    return float(np.mean(np.maximum(np.asarray(silicon_percent, float) - limit_percent, 0))) * kwh_per_t
