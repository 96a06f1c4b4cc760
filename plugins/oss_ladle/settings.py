"""A ladle furnace's settings, and its methods' options. The defaults describe the paper's 140 t ladle."""

import math
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from oss_desktop.sdk import Settings


def _between(low: float, default: float, high: float, title: str) -> Any:
    return Field(float(default), ge=low, le=high, title=title)


class LadleSettings(Settings):
    window_c: float = _between(1, 5, 30, "Allowed miss at the caster (± °C)")
    travel_min: float = _between(0, 0, 120, "Shortest way to the caster (min; 0: as in the history)")
    highest_temperature_c: float = _between(1500, 1680, 1750, "Never heat above (°C)")
    largest_dose_mwh: float = _between(0.01, 3, 30, "Most energy in one advice (MWh)")
    oldest_probe_min: float = _between(2, 20, 120, "Measure again before acting after (min)")
    arc_power_mw: float = _between(0.1, 18, 100, "Arc power, until the history shows it (MW)")
    target_superheat_c: float = _between(0, 30, 100, "Target above the liquidus (°C)")

    steel_mass_kg: float = _between(1_000, 140_000, 500_000, "Usual steel mass (kg)")
    steel_density: float = _between(6000, 7100, 8000, "Steel density (kg/m³)")
    steel_heat_capacity: float = _between(500, 750, 1000, "Steel heat capacity (J/kg K)")
    bore_m: float = _between(0.4, 2.9, 6, "Inner diameter (m)")

    working_mm: float = _between(20, 160, 500, "Working lining thickness (mm)")
    working_conductivity: float = _between(0.3, 8, 40, "Wall lining conductivity (W/m K)")
    slag_line_conductivity: float = _between(0.3, 5.5, 40, "Slag line conductivity (W/m K)")
    floor_conductivity: float = _between(0.3, 3.5, 40, "Floor lining conductivity (W/m K)")
    working_density: float = _between(1000, 2960, 5000, "Working lining density (kg/m³)")
    working_heat_capacity: float = _between(400, 800, 2000, "Working lining heat capacity (J/kg K)")
    working_emissivity: float = _between(0.05, 0.75, 1, "Working lining emissivity")

    insulation_mm: float = _between(2, 70, 300, "Insulation thickness (mm)")
    insulation_conductivity: float = _between(0.02, 0.95, 10, "Insulation conductivity (W/m K)")
    insulation_density: float = _between(100, 2750, 5000, "Insulation density (kg/m³)")
    insulation_heat_capacity: float = _between(400, 1056, 2000, "Insulation heat capacity (J/kg K)")

    shell_mm: float = _between(4, 30, 150, "Shell thickness (mm)")
    shell_conductivity: float = _between(10, 52, 80, "Shell conductivity (W/m K)")
    shell_density: float = _between(7000, 7800, 8500, "Shell density (kg/m³)")
    shell_heat_capacity: float = _between(400, 787, 1000, "Shell heat capacity (J/kg K)")
    shell_emissivity: float = _between(0, 0.8, 1, "Shell emissivity")

    slag_mm: float = _between(5, 80, 400, "Slag thickness (mm)")
    slag_conductivity: float = _between(0.1, 1.21, 20, "Slag conductivity (W/m K)")
    slag_density: float = _between(1500, 3807, 5000, "Slag density (kg/m³)")
    slag_heat_capacity: float = _between(400, 838, 2000, "Slag heat capacity (J/kg K)")
    slag_emissivity: float = _between(0, 0.8, 1, "Slag emissivity")

    open_steel_m2: float = _between(0, 0, 28, "Steel not covered by slag (m²)")
    preheat_c: float = _between(20, 1100, 1500, "Lining face after preheating (°C)")
    ambient_c: float = _between(-40, 30, 80, "Air temperature (°C)")
    convection: float = _between(1, 12, 200, "Convection to the air (W/m² K)")

    @property
    def bath_area_m2(self) -> float:
        return math.pi * self.bore_m**2 / 4

    @property
    def bath_depth_m(self) -> float:
        return self.steel_mass_kg / self.steel_density / self.bath_area_m2

    @model_validator(mode="after")
    def _is_a_ladle(self) -> Self:
        if not 0.25 <= self.bath_depth_m / self.bore_m <= 4:
            raise ValueError(
                f"steel_mass_kg and bore_m give a bath {self.bath_depth_m:.2f} m deep, "
                "but it must be between a quarter of the bore and four times the bore"
            )
        if self.open_steel_m2 > self.bath_area_m2:
            raise ValueError(f"open_steel_m2 is more than the {self.bath_area_m2:.1f} m² that bore_m gives")
        return self


class DefaultOptions(Settings):
    trees: int = Field(400, ge=1, le=2000, title="Boosted trees")


class PaperOptions(Settings):
    model: Literal["best", "tree", "polynomial", "network"] = Field("best", title="Model that advises")
    folds: int = Field(10, ge=2, le=20, title="Folds for pruning the tree")
    neurons: int = Field(19, ge=1, le=100, title="Hidden neurons")
    restarts: int = Field(100, ge=1, le=500, title="Restarts of the network")
