"""What the furnace view draws."""

from dataclasses import dataclass
from typing import NamedTuple


class RunTap(NamedTuple):
    """A recent tap with what was predicted as it opened. `measured` is None while its result is pending."""

    id: str
    predicted: tuple[float, float, float] | None  # value, low, high
    measured: float | None


class Driver(NamedTuple):
    """How much of this prediction's distance from the usual goes with one signal, in % Si."""

    name: str
    percent: float


class Electrode(NamedTuple):
    """Recent means, None without data. `raised` is the holder's height in deviations from its usual."""

    resistance_mohm: float | None
    holder_mm: float | None
    current_ka: float | None
    raised: float = 0.0


@dataclass(frozen=True)
class FurnaceState:
    """`tap` is empty for the next tap. `run` has the taps before it, oldest first."""

    tap: str
    lower_percent: float
    upper_percent: float
    run: tuple[RunTap, ...]
    drivers: tuple[Driver, ...]
    electrodes: tuple[Electrode, ...]
