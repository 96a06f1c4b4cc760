"""A furnace's limits, when to warn, and which tags describe its electrodes."""

from typing import Self

from pydantic import Field, model_validator

from oss_desktop.sdk import Settings
from oss_fecr.signals import MOST_SILICON_PERCENT


class FurnaceSettings(Settings):
    upper_limit_percent: float = Field(default=4.5, gt=0, le=MOST_SILICON_PERCENT, title="Highest Si (%)")
    lower_limit_percent: float = Field(default=3.5, ge=0, lt=MOST_SILICON_PERCENT, title="Lowest Si (%)")
    warning_chance: float = Field(
        default=0.6, gt=0, lt=1, title="Chance of passing a limit that warns (0 to 1)"
    )
    energy_kwh_per_t: float = Field(default=45.0, ge=0, le=1000, title="Energy for each 1% of Si (kWh/t)")
    electrodes: int = Field(default=3, ge=0, le=6, title="Electrodes")
    resistance_tag: str = Field(
        default="tag.electrode_#_resistance", title="Resistance tag, # for the number (mΩ)"
    )
    holder_tag: str = Field(
        default="tag.electrode_#_holder", title="Holder position tag, # for the number (mm)"
    )
    current_tag: str = Field(default="tag.electrode_#_current", title="Current tag, # for the number (kA)")

    @model_validator(mode="after")
    def _limits_in_order(self) -> Self:
        if self.lower_limit_percent >= self.upper_limit_percent:
            raise ValueError("lower_limit_percent must be below upper_limit_percent")
        return self


class DefaultOptions(Settings):
    most_inputs: int = Field(default=224, ge=12, le=600, title="Most inputs to keep")
    rounds: int = Field(
        default=120, ge=0, le=2000, title="Boosting rounds, used only if they help on later taps"
    )


class PaperOptions(Settings):
    variance_kept: float = Field(default=0.9, gt=0, lt=1, title="Share of the variance that PCA keeps")
    rounds: int = Field(default=100, ge=1, le=2000, title="Boosting rounds")
    folds: int = Field(default=5, ge=2, le=10, title="Folds of the searches")
