"""The furnace, its grades, and what the plant is willing to risk."""

from typing import Self

from pydantic import Field, model_validator

from oss_desktop.sdk import Settings, named, spelling


class Grade(Settings):
    """Where blowing should leave a grade. The defaults are G22Mn7, laboratory tolerance included."""

    carbon_overblown: float = Field(default=0.1, gt=0, title="Overblown below (% C)")
    carbon_low: float = Field(default=0.195, gt=0, title="Aim from (% C)")
    carbon_high: float = Field(default=0.235, le=3, title="Aim up to (% C)")
    phosphorus_max: float = Field(default=0.0219, gt=0, title="Highest phosphorus (%)")
    sulphur_max: float = Field(default=0.01, gt=0, title="Highest sulphur (%)")
    hydrogen_max: float = Field(default=6.0, gt=0, title="Highest hydrogen (ppm)")
    oxygen_max: float = Field(default=0.1, gt=0, title="Highest oxygen content (%)")
    temperature_max: float = Field(default=1734.0, ge=1500, le=1900, title="Overheated above (°C)")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.carbon_overblown <= self.carbon_low < self.carbon_high:
            raise ValueError("carbon_overblown, carbon_low and carbon_high must rise in that order")
        return self

    @property
    def aim(self) -> float:
        return (self.carbon_low + self.carbon_high) / 2

    @property
    def maxima(self) -> dict[str, float]:
        return {
            "P": self.phosphorus_max,
            "S": self.sulphur_max,
            "H": self.hydrogen_max,
            "O": self.oxygen_max,
        }


class EafSettings(Settings):
    grades: dict[str, Grade] = Field(default={"G22Mn7": Grade()}, min_length=1, title="Grades")
    assumed_grade: str = Field(default="", title="Grade of a heat that names none")
    heat_mass_kg: float = Field(default=4800.0, ge=200, le=400_000, title="Usual heat (kg)")
    oxygen_flow_nm3_min: float = Field(default=8.0, gt=0, le=1000, title="Lance flow (Nm³/min)")
    smallest_blow_nm3: float = Field(default=1.0, gt=0, title="Smallest blow (Nm³)")
    largest_blow_nm3_t: float = Field(default=20.0, gt=0, le=60, title="Largest blow (Nm³/t)")
    dose_step_nm3: float = Field(default=0.1, ge=0.01, title="Dose step (Nm³)")
    most_blows: int = Field(default=6, ge=1, le=20, title="Most blows a heat")
    sample_life_min: float = Field(default=120.0, ge=5, title="A carbon analysis holds for (min)")
    extra_blow_cost: float = Field(
        default=0.55, ge=0, le=10, title="Cost of another blow (ending under aim costs 1)"
    )
    scheduled_extra_blows: float = Field(
        default=0.5, ge=0, le=1, title="Chance of another blow past which it costs double"
    )
    overblow_cost: float = Field(
        default=4.0, ge=1, le=100, title="Cost of an overblow (ending under aim costs 1)"
    )
    resample_chance: float = Field(
        default=0.2, ge=0.05, le=1, title="Chance of being above aim that calls for a second sample"
    )

    @model_validator(mode="after")
    def _grades_are_distinct_and_known(self) -> Self:
        if len(set(map(spelling, self.grades))) < len(self.grades):
            raise ValueError("two grades differ only in case or spaces")
        if self.assumed_grade and self.grade(self.assumed_grade) is None:
            raise ValueError("assumed_grade must be one of the grades")
        return self

    def grade(self, name: str | None) -> Grade | None:
        return named(self.grades, name or self.assumed_grade)


class BaselineOptions(Settings):
    first_blow_nm3: float = Field(default=0.0, ge=0, title="First blow (Nm³; 0 takes the history's median)")
    later_blow_nm3: float = Field(default=0.0, ge=0, title="Later blows (Nm³; 0 takes the history's median)")


class PaperOptions(Settings):
    history_alpha: float = Field(default=0.01, gt=0, le=1, title="Step size on the history")
    history_gamma: float = Field(default=1.0, gt=0, le=1, title="Discount on the history")
    tolerance: float = Field(default=1e-4, gt=0, title="Converged below a change of")
    twin_heats: int = Field(default=30_000, ge=0, le=1_000_000, title="Twin heats for each heat size")
    heats_at_once: int = Field(default=200, ge=1, le=10_000, title="Twin heats blown side by side")
    epsilon: float = Field(default=0.5, ge=0, le=1, title="First share of random actions")
    alpha: float = Field(default=0.1, gt=0, le=1, title="Step size on the twin and on new heats")
    gamma: float = Field(default=0.9, gt=0, le=1, title="Discount on the twin and on new heats")
    visit_floor: int = Field(default=10, ge=1, title="Visits before an action is trusted")
