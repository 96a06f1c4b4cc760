"""What the CAS-OB view draws."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ElementState:
    """In %. `percent` is None until the element is analysed; `high` is infinite with no maximum."""

    name: str
    percent: float | None
    low: float
    high: float
    confirmed: bool


@dataclass(frozen=True)
class CasobState:
    """`steps` are the times and names of the planned doses and probes."""

    arrived: float
    departure: float | None
    window_c: tuple[float, float] | None
    oxygen_ppm: float | None
    oxygen_at: float | None
    elements: tuple[ElementState, ...]
    steps: tuple[tuple[float, str], ...]
