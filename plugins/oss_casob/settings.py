"""The settings of a CAS-OB station, and the options of its methods."""

from pydantic import Field

from oss_casob.catalogue import GRADES, MATERIALS, Grade, Material
from oss_casob.physics import OXYGEN_NM3_PER_KG_AL
from oss_desktop.sdk import Settings


class CasobSettings(Settings):
    window_k: float = Field(default=5.0, ge=1, le=30, title="Temperature window, either way (°C)")
    late_after_min: float = Field(default=1.0, ge=0, le=30, title="Late after (min)")
    most_probes: int = Field(default=3, ge=1, le=10, title="Probes a heat, with the arrival probe")
    mixing_min: float = Field(default=3.0, ge=1, le=10, title="Mixing after a dose (min)")
    probe_min: float = Field(default=1.0, ge=0.1, le=5, title="Time for a probe (min)")
    lab_min: float = Field(default=6.0, ge=0, le=30, title="First analysis is back after (min)")
    addition_min: float = Field(default=1.0, ge=0.1, le=10, title="Time for an addition (min)")
    reheat_setup_min: float = Field(default=1.5, ge=0.1, le=10, title="Time to start a reheat (min)")
    reheat_kg_per_min: float = Field(default=30.0, ge=1, le=500, title="Reheating rate (kg Al/min)")
    oxygen_nm3_per_kg: float = Field(default=OXYGEN_NM3_PER_KG_AL, ge=0.3, le=1.5, title="Oxygen (Nm³/kg Al)")
    most_reheat_kg: float = Field(default=300.0, ge=10, le=2000, title="Largest reheat (kg Al)")
    most_scrap_kg: float = Field(default=4000.0, ge=100, le=20_000, title="Largest scrap addition (kg)")
    aluminium_price: float = Field(default=2.5, ge=0, title="Aluminium price per kg")
    scrap_price: float = Field(default=0.35, ge=0, title="Scrap price per kg")
    grades: dict[str, Grade] = Field(default_factory=GRADES.copy, title="Grades")
    materials: dict[str, Material] = Field(default_factory=MATERIALS.copy, title="Alloy materials")


class PaperOptions(Settings):
    alpha: float = Field(default=0.05, gt=0, le=1, title="Learning rate")
    gamma: float = Field(default=0.95, ge=0, lt=1, title="Discount")
    tolerance: float = Field(default=0.001, gt=0, le=1, title="Largest change in Q at convergence")
    least_visits: int = Field(default=3, ge=1, le=1000, title="Visits before an action may win")
    action_penalty: float = Field(default=2.0, ge=0, le=50, title="Penalty for each action")
    allow_for_waiting: bool = Field(default=True, title="Take the cooling until departure off the difference")
