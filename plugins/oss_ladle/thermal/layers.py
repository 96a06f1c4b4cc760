"""The ladle's materials, and where the nodes lie in each layer."""

from typing import NamedTuple

import numpy as np

from oss_desktop.sdk import Floats
from oss_ladle.settings import LadleSettings

SLAG_LINE_SHARE = 1 / 6  # of the bath's depth


class Layer(NamedTuple):
    """`capacity` is in J/m³ K. Cells grow with the power `grading`, from the side that faces the steel."""

    thickness_m: float
    conductivity: float
    capacity: float
    cells: int
    grading: float = 1.0


def lining(s: LadleSettings, working_conductivity: float) -> tuple[Layer, ...]:
    """From the steel outwards."""
    return (
        Layer(s.working_mm / 1000, working_conductivity, s.working_density * s.working_heat_capacity, 7, 1.6),
        Layer(
            s.insulation_mm / 1000,
            s.insulation_conductivity,
            s.insulation_density * s.insulation_heat_capacity,
            3,
        ),
        Layer(s.shell_mm / 1000, s.shell_conductivity, s.shell_density * s.shell_heat_capacity, 1),
    )


def slag(s: LadleSettings) -> Layer:
    return Layer(s.slag_mm / 1000, s.slag_conductivity, s.slag_density * s.slag_heat_capacity, 8, 0.75)


def depths(layers: tuple[Layer, ...], fineness: int = 1) -> Floats:
    """The nodes' distances from the steel."""
    nodes = [0.0]
    for layer in layers:
        start, cells = nodes[-1], layer.cells * fineness
        nodes += [start + layer.thickness_m * ((cell + 1) / cells) ** layer.grading for cell in range(cells)]
    return np.array(nodes)
