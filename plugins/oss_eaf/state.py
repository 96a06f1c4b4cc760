"""What the furnace's view draws."""

from dataclasses import dataclass

CHANCES = ("chance_overblown", "chance_under_aim", "chance_on_aim", "chance_another_blow")


@dataclass(frozen=True)
class Element:
    """`value` is None until it is analysed. `stale` means that oxygen has been blown since."""

    symbol: str
    value: float | None
    low: float | None
    high: float | None
    stale: bool


@dataclass(frozen=True)
class Countdown:
    """A blow under way. `planned_nm3` is None if there was no dose to follow."""

    blown_nm3: float
    planned_nm3: float | None
    left_s: float


@dataclass(frozen=True)
class EafState:
    """`path` has carbon and temperature at each sample. With no `largest_nm3`, no dose can be tried."""

    elements: tuple[Element, ...]
    path: tuple[tuple[float, float], ...]
    overblown_below: float | None
    overheated_above: float | None
    countdown: Countdown | None
    largest_nm3: float
    step_nm3: float
