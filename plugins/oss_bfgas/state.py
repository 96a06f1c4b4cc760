"""What the view draws."""

from dataclasses import dataclass

from oss_bfgas.limits import Limits
from oss_desktop.sdk import Floats


@dataclass(frozen=True, eq=False)
class Schedule:
    """The points at which the planned value changes, beginning with the one in force now."""

    name: str
    unit: str
    time: Floats
    value: Floats


@dataclass(frozen=True, eq=False)
class GasState:
    """`values` has the signals that are known now, and `doubts` a word for those that are not sound."""

    values: dict[str, float]
    doubts: dict[str, str]
    consumers_nm3_h: float | None
    limits: Limits | None
    schedules: tuple[Schedule, ...]
