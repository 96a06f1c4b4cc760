"""The ladle's heat physics, for checking against a textbook."""

from oss_desktop.sdk import Floats
from oss_ladle.settings import LadleSettings

STEFAN_BOLTZMANN = 5.670374e-8  # W/m² K⁴
KELVIN = 273.15
JOULES_PER_MWH = 3.6e9
STEEL_EMISSIVITY = 0.4
ARC_EFFICIENCY = 0.6  # the share of the electric energy that reaches the steel
CHILL_C_PER_KG_PER_T = 1.7  # cold scrap; most alloys and fluxes are near it


def heating_c(mwh: float, mass_kg: float, settings: LadleSettings) -> float:
    """How much this heat warms the steel if none is lost."""
    return mwh * JOULES_PER_MWH / (mass_kg * settings.steel_heat_capacity)


def radiation_w_m2[T: (float, Floats)](surface_c: T, ambient_c: float) -> T:
    """What a black surface loses to its surroundings."""
    return STEFAN_BOLTZMANN * (((surface_c + KELVIN) ** 2) ** 2 - (ambient_c + KELVIN) ** 4)


def radiation_slope[T: (float, Floats)](surface_c: T) -> T:
    """How much more a black surface loses for each kelvin, in W/m² K."""
    kelvin = surface_c + KELVIN
    return 4 * STEFAN_BOLTZMANN * kelvin * kelvin * kelvin


def mouth_share(settings: LadleSettings) -> float:
    """The mouth's area over the lining's: the share of an empty ladle's face that sees the outside."""
    return 1 / (1 + 4 * settings.bath_depth_m / settings.bore_m)


def cavity_emissivity(settings: LadleSettings) -> float:
    """The lining of an empty ladle, as a grey enclosure whose mouth is black."""
    return 1 / (1 / settings.working_emissivity - 1 + 1 / mouth_share(settings))
