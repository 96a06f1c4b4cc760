"""Textbook heat and mass balances of a ladle under the bell."""

import math

OXYGEN_NM3_PER_KG_AL = 0.623  # 4 Al + 3 O2 -> 2 Al2O3
AL_KG_PER_KG_OXYGEN = 1.125
STEEL_KJ_PER_KG_K = 0.82
REHEAT_MJ_PER_KG_AL = 27.0
REHEAT_K_PER_KG_T = REHEAT_MJ_PER_KG_AL / STEEL_KJ_PER_KG_K
SCRAP_K_PER_KG_T = 1.7
COOLING_K_PER_MIN = 1.4
USUAL_MASS_T = 125.0
PERCENT_PER_KG_T = 0.1

# The share of an added element that stays in the steel; nearly all of any other does.
RECOVERY = {"C": 0.9, "Si": 0.9, "Mn": 0.95, "Al": 0.8, "Ti": 0.7, "B": 0.75, "Ca": 0.15}
USUAL_RECOVERY = 0.97
# What the oxygen of a reheat burns besides aluminium: the share of the element's content per kg Al/t.
BURNT_PER_KG_T = {"Si": 0.08, "Mn": 0.025}


def _solubility_product(temperature_c: float) -> float:
    """[%Al]² [%O]³ in equilibrium with alumina."""
    return 10 ** (-64_000 / (temperature_c + 273.15) + 20.57)


def equilibrium_oxygen_ppm(aluminium_percent: float, temperature_c: float) -> float:
    return 1e4 * (_solubility_product(temperature_c) / aluminium_percent**2) ** (1 / 3)


def equilibrium_aluminium_percent(oxygen_ppm: float, temperature_c: float) -> float:
    return math.sqrt(_solubility_product(temperature_c) / (oxygen_ppm / 1e4) ** 3)


def mixed_share(minutes: float, time_constant_min: float) -> float:
    """How much of a dose's effect has spread through the bath."""
    return -math.expm1(-minutes / time_constant_min) if minutes > 0 else 0.0
