"""The limits of one gas network, and the options of the methods."""

from typing import Self

from pydantic import Field, model_validator

from oss_desktop.sdk import HOUR_S, MINUTE_S, Settings, ShiftSettings

HORIZON_S = 2 * HOUR_S
DISPATCH_S = 15 * MINUTE_S  # how long one export set point stands
LOOK_BACK_S = 48 * HOUR_S
MEMORY_S = 72 * HOUR_S
SKILL_MINUTES = (30, 60, 120)
ALARM_DEADBAND_MIN = 15


class GasSettings(ShiftSettings):
    """What is left empty is read off the history in training."""

    sampling_period_s: float | None = Field(None, ge=60, le=HORIZON_S, title="Sampling period (s)")
    holder_minimum_nm3: float | None = Field(None, ge=0, title="Holder minimum (Nm³)")
    holder_flare_nm3: float | None = Field(None, gt=0, title="Holder level that opens the flare (Nm³)")
    least_export_nm3_h: float | None = Field(None, ge=0, title="Least export (Nm³/h)")
    most_export_nm3_h: float | None = Field(None, gt=0, title="Most export (Nm³/h)")
    export_ramp_nm3_h_min: float | None = Field(None, gt=0, title="Export ramp (Nm³/h a minute)")
    flare_price: float = Field(7, ge=0.1, le=100, title="Price of gas flared, as a multiple of gas short")
    alarm_minutes: float = Field(20, ge=1, le=120, title="Alarm before the flare or the minimum (min)")
    schedule_units: dict[str, str] = Field({}, title="Unit of each schedule, for its editor")

    @model_validator(mode="after")
    def _limits_are_in_order(self) -> Self:
        if self.holder_flare_nm3 and (self.holder_minimum_nm3 or 0) >= self.holder_flare_nm3:
            raise ValueError("holder_minimum_nm3 must be below holder_flare_nm3")
        if self.most_export_nm3_h and (self.least_export_nm3_h or 0) >= self.most_export_nm3_h:
            raise ValueError("least_export_nm3_h must be below most_export_nm3_h")
        return self


class DefaultOptions(Settings):
    trees: int = Field(40, ge=0, le=1000, title="Boosted trees for each quantity")
    origins: int = Field(12_000, ge=200, le=50_000, title="Most moments to learn from")


class SearchOptions(Settings):
    trials: int = Field(8, ge=1, le=100_000, title="Search trials for each quantity (the paper: 1,000)")
    minutes: float = Field(20, gt=0, title="Time budget of the whole search (min)")
    generations: int = Field(12, ge=0, le=500, title="Generations of variable selection")


class PaperOptions(SearchOptions):
    most_layers: int = Field(5, ge=1, le=10, title="Most layers")
    most_neurons: int = Field(200, ge=20, le=1000, title="Most neurons in a layer")
    sensitivity: bool = Field(True, title="Draw the sensitivity plots")


class LstmOptions(SearchOptions):
    trials: int = Field(2, ge=1, le=100_000, title="Search trials for each quantity (the paper: 1,000)")
    cells: int = Field(48, ge=4, le=512, title="LSTM cells")
    updates: int = Field(300, ge=1, le=100_000, title="Adam updates in a fit")
