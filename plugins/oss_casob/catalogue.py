"""Grades and alloy materials: their form, and the examples that a station starts with."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from oss_desktop.sdk import Settings

ELEMENTS = ("C", "Si", "Mn", "P", "S", "Al", "Nb", "N", "V", "Ni", "Ti", "B", "Ca", "Cu", "Cr", "Mo")

Percent = Annotated[float, Field(ge=0, le=100)]


class Limits(Settings):
    min: Percent | None = Field(default=None, title="Minimum (%)")
    aim: Percent | None = Field(default=None, title="Aim (%)")
    max: Percent | None = Field(default=None, title="Maximum (%)")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        given = [limit for limit in (self.min, self.aim, self.max) if limit is not None]
        if given != sorted(given):
            raise ValueError("min, aim and max must be in rising order")
        return self


class Grade(Settings):
    group: int = Field(default=1, ge=1, le=4, title="Grade group")
    limits: dict[str, Limits] = Field(default_factory=dict, title="Limits by element")


class Material(Settings):
    price: float = Field(default=1.0, gt=0, title="Price per kg")
    chill: float = Field(default=2.0, ge=-10, le=20, title="Chill (°C per kg/t)")
    content: dict[str, Percent] = Field(default_factory=dict, title="Content by element (%)")


_RESIDUALS = {
    "Si": 0.04, "P": 0.025, "S": 0.015, "Nb": 0.01, "N": 0.009, "V": 0.02, "Ni": 0.15, "Ti": 0.01,
    "B": 0.0006, "Ca": 0.005, "Cu": 0.2, "Cr": 0.15, "Mo": 0.05,
}  # fmt: skip


def _grade(group: int, **ranges: tuple[float, float]) -> Grade:
    limits = {element: Limits(max=most) for element, most in _RESIDUALS.items()}
    limits |= {element: Limits(min=low, max=high) for element, (low, high) in ranges.items()}
    return Grade(group=group, limits={element: limits[element] for element in ELEMENTS})


GRADES = {
    "LC04": _grade(1, C=(0.03, 0.06), Mn=(0.17, 0.27), Al=(0.02, 0.05)),
    "MA500": _grade(
        2, C=(0.06, 0.09), Si=(0.15, 0.25), Mn=(1.35, 1.5), Al=(0.02, 0.05),
        Nb=(0.035, 0.05), V=(0.04, 0.06), Ti=(0.01, 0.025),
    ),
    "ST355": _grade(3, C=(0.14, 0.18), Si=(0.3, 0.42), Mn=(1.25, 1.4), Al=(0.02, 0.05), Ca=(0.001, 0.004)),
    "WR400": _grade(
        4, C=(0.2, 0.24), Si=(0.2, 0.32), Mn=(1.0, 1.15), Al=(0.025, 0.06), Ti=(0.02, 0.04),
        B=(0.001, 0.003), Cr=(0.6, 0.75), Mo=(0.18, 0.25), Ni=(0.3, 0.42), Cu=(0.15, 0.25),
    ),
}  # fmt: skip

MATERIALS = {
    "carbon": Material(price=0.6, chill=5.5, content={"C": 98, "S": 0.3, "N": 0.3}),
    "FeSi": Material(price=1.5, chill=-0.4, content={"Si": 75, "C": 0.1}),
    "FeMnHC": Material(price=1.1, chill=2.2, content={"Mn": 76, "C": 6.8, "P": 0.2}),
    "FeMnLC": Material(price=2.0, chill=1.9, content={"Mn": 82, "C": 0.5, "P": 0.15}),
    "SiMn": Material(price=1.15, chill=1.5, content={"Mn": 66, "Si": 17, "C": 1.7, "P": 0.15}),
    "FeNb": Material(price=30, chill=1.3, content={"Nb": 65}),
    "FeV": Material(price=24, chill=1.5, content={"V": 80}),
    "FeTi": Material(price=5, chill=1.0, content={"Ti": 70}),
    "FeB": Material(price=3.5, chill=2.0, content={"B": 18}),
    "CaSi": Material(price=2.5, chill=1.0, content={"Ca": 30, "Si": 60}),
    "FeCrHC": Material(price=1.6, chill=2.3, content={"Cr": 62, "C": 7}),
    "FeCrLC": Material(price=3.0, chill=1.9, content={"Cr": 68, "C": 0.1}),
    "FeMo": Material(price=28, chill=1.4, content={"Mo": 68}),
    "nickel": Material(price=17, chill=1.4, content={"Ni": 99}),
    "copper": Material(price=9, chill=1.7, content={"Cu": 99}),
}
