"""The mass and energy balance of an oxygen blow, for one heat or an array of heats."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

Amount = Any  # a float, or an array with one for each heat

OXYGEN_NM3_PER_KG = {"C": 0.933, "Si": 0.798, "Mn": 0.204, "Al": 0.623, "P": 0.905, "Cr": 0.323, "Fe": 0.201}
HEAT_MJ_PER_KG = {"C": 11.5, "Si": 29.0, "Mn": 7.4, "Al": 30.0, "P": 24.0, "Cr": 11.0, "Fe": 4.3}
OXIDE_KG_PER_KG = {"C": 0.0, "Si": 2.139, "Mn": 1.291, "Al": 1.889, "P": 2.291, "Cr": 1.462, "Fe": 1.286}
DEMAND = {element: 10 * nm3 for element, nm3 in OXYGEN_NM3_PER_KG.items()}  # Nm³/t for each 1% burnt

STEEL_MJ_PER_T_K = 0.82
OXYGEN_WARMING_MJ_PER_NM3 = 2.5
CARBON_OXYGEN_PRODUCT = 0.0025  # [%C][%O] under 1 bar of CO
SLICES = 12


class Bath(NamedTuple):
    """Contents in %, hydrogen in ppm. The slag's amounts are for each tonne of steel."""

    mass_kg: Amount
    temperature: Amount
    C: Amount
    Si: Amount
    Mn: Amount
    Al: Amount
    Cr: Amount
    P: Amount
    S: Amount
    H: Amount
    O: Amount  # noqa: E741
    slag_kg: Amount = 30.0
    lime_kg: Amount = 15.0
    iron_oxide_kg: Amount = 4.0
    slag_phosphorus: Amount = 0.0  # as % of the steel

    def take(self, index: Any) -> Bath:
        return Bath._make(part[index] if np.ndim(part) else part for part in self)


@dataclass(frozen=True)
class Kinetics:
    """A furnace's constants. The rates are shares removed by each Nm³/t."""

    efficiency: float = 0.97  # the share of the oxygen that reacts in the bath
    critical_carbon: float = 0.2  # below it, carbon's transport limits its removal
    knee_sharpness: float = 4.0
    silicon_priority: float = 0.8  # the most that Si and Al take of the oxygen
    manganese_rate: float = 0.042
    chromium_rate: float = 0.003
    phosphorus_rate: float = 0.15
    sulphur_rate: float = 0.006
    hydrogen_flush: float = 0.022  # rise of 1/[H] with each Nm³/t that leaves as CO
    loss_k_per_min: float = 6.0


def blow(bath: Bath, nm3: Amount, flow_nm3_min: float, kinetics: Kinetics, lance: Amount = 1.0) -> Bath:
    """The bath after a blow. `lance` scales the furnace's efficiency for this blow."""
    blown = nm3 / SLICES / (bath.mass_kg / 1000)
    reacting = blown * kinetics.efficiency * lance
    cooling = blown * OXYGEN_WARMING_MJ_PER_NM3 / STEEL_MJ_PER_T_K
    cooling = cooling + kinetics.loss_k_per_min * nm3 / SLICES / flow_nm3_min
    for _ in range(SLICES):
        bath = _react(bath, reacting, cooling, kinetics)
    return bath


def burnt_by(bath: Bath, oxygen: Amount, kinetics: Kinetics) -> dict[str, Amount]:
    """The % of each element that a little oxygen (Nm³/t) burns. Iron takes what the others leave."""
    eager = bath.Si * DEMAND["Si"] + bath.Al * DEMAND["Al"]
    first = np.minimum(1.0, kinetics.silicon_priority * oxygen / (eager + 1e-12))
    left = oxygen - first * eager
    share = _carbon_share(bath.C, kinetics)
    oxidising = left * (4 - 3 * share)  # oxygen that carbon cannot take raises the slag's potential
    burnt = {
        "Si": first * bath.Si,
        "Al": first * bath.Al,
        "Mn": bath.Mn * -np.expm1(-kinetics.manganese_rate * oxidising),
        "Cr": bath.Cr * -np.expm1(-kinetics.chromium_rate * oxidising),
        "P": (bath.P - _settled_phosphorus(bath)) * -np.expm1(-kinetics.phosphorus_rate * oxygen),
    }
    left = np.maximum(left - sum(burnt[element] * DEMAND[element] for element in ("Mn", "Cr", "P")), 0.0)
    full = left / DEMAND["C"]
    halfway = bath.C * np.exp(-full * share / bath.C / 2)
    burnt["C"] = np.minimum(full * _carbon_share(halfway, kinetics), 0.9 * bath.C)
    burnt["Fe"] = (full - burnt["C"]) * DEMAND["C"] / DEMAND["Fe"]
    return burnt


def _react(bath: Bath, oxygen: Amount, cooling_k: Amount, kinetics: Kinetics) -> Bath:
    burnt = burnt_by(bath, oxygen, kinetics)
    heat_mj = 10 * sum(percent * HEAT_MJ_PER_KG[element] for element, percent in burnt.items())
    carbon = bath.C - burnt["C"]
    return bath._replace(
        temperature=bath.temperature + heat_mj / STEEL_MJ_PER_T_K - cooling_k,
        C=carbon,
        Si=bath.Si - burnt["Si"],
        Mn=bath.Mn - burnt["Mn"],
        Al=bath.Al - burnt["Al"],
        Cr=bath.Cr - burnt["Cr"],
        P=bath.P - burnt["P"],
        S=bath.S * np.exp(-kinetics.sulphur_rate * oxygen),
        H=1 / (1 / bath.H + kinetics.hydrogen_flush * burnt["C"] * DEMAND["C"]),
        O=np.minimum(CARBON_OXYGEN_PRODUCT / carbon + 0.05 * bath.iron_oxide_kg / bath.slag_kg, 0.3),
        slag_kg=bath.slag_kg + 10 * sum(percent * OXIDE_KG_PER_KG[name] for name, percent in burnt.items()),
        iron_oxide_kg=bath.iron_oxide_kg + 10 * burnt["Fe"] * OXIDE_KG_PER_KG["Fe"],
        slag_phosphorus=bath.slag_phosphorus + burnt["P"],
    )


def _carbon_share(carbon: Amount, kinetics: Kinetics) -> Amount:
    """One at high carbon, and proportional to carbon (first order) well below the critical content."""
    sharpness = kinetics.knee_sharpness
    return (1 + (kinetics.critical_carbon / carbon) ** sharpness) ** (-1 / sharpness)


def _settled_phosphorus(bath: Bath) -> Amount:
    """Phosphorus in equilibrium with the slag, which holds more when cold, limy and rich in FeO."""
    warmth = np.exp(20_000 * (1 / (bath.temperature + 273.15) - 1 / 1900))
    partition = 220 * warmth * bath.lime_kg / bath.slag_kg * (bath.iron_oxide_kg / bath.slag_kg) ** 0.5
    return (bath.P + bath.slag_phosphorus) / (1 + partition * bath.slag_kg / 1000)
