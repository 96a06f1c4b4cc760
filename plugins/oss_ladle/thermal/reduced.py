"""The ladle as three chains of nodes on one mixed bath: wall, floor and slag. The twin runs on it."""

import math

import numpy as np
from scipy.linalg.lapack import dposv

from oss_desktop.sdk import MINUTE_S, Floats
from oss_ladle.physics import STEEL_EMISSIVITY, cavity_emissivity, radiation_slope, radiation_w_m2
from oss_ladle.settings import LadleSettings
from oss_ladle.thermal.layers import SLAG_LINE_SHARE, Layer, depths, lining, slag


class ReducedLadle:
    """Node 0 is the lining's face, and the bath too while the ladle is full. The slag's nodes come last."""

    def __init__(self, settings: LadleSettings, field: Floats | None = None) -> None:
        """`field` carries a lining's heat over from a ladle with other settings."""
        self.settings = s = settings
        wall_k = s.working_conductivity + SLAG_LINE_SHARE * (
            s.slag_line_conductivity - s.working_conductivity
        )
        wall, floor, cover = lining(s, wall_k), lining(s, s.floor_conductivity), (slag(s),)
        count = 1 + sum(layer.cells for layer in (*wall, *floor, *cover))
        self._conductance, self._capacity = np.zeros((count, count)), np.zeros(count)
        self._convecting, self._radiating = np.zeros(count), np.zeros(count)
        self._used = 1
        in_wall, in_floor, in_cover = depths(wall), depths(floor), depths(cover)
        wall_m2 = math.pi * (s.bore_m + 2 * in_wall) * (s.bath_depth_m + in_wall / 2)
        self._chain(wall, in_wall, wall_m2, s.shell_emissivity)
        self._chain(floor, in_floor, math.pi * (s.bore_m / 2 + in_floor / 2) ** 2, s.shell_emissivity)
        self._solid, self._face_j_k = self._used, self._capacity[0]
        self._solid_conductance = self._conductance[: self._solid, : self._solid].copy()
        self._chain(cover, in_cover, np.full(len(in_cover), s.bath_area_m2), s.slag_emissivity)
        self._cavity = cavity_emissivity(s) * (wall_m2[0] + s.bath_area_m2)
        self._capacity[0] += s.steel_mass_kg * s.steel_heat_capacity
        self.field = np.full(count, s.ambient_c) if field is None else field.copy()

    def _chain(self, layers: tuple[Layer, ...], nodes_m: Floats, areas: Floats, emissivity: float) -> None:
        cells = [layer for layer in layers for _ in range(layer.cells)]
        inner = 0
        for layer, length, area in zip(
            cells, np.diff(nodes_m).tolist(), ((areas[1:] + areas[:-1]) / 2).tolist(), strict=True
        ):
            outer, link = self._used, layer.conductivity * area / length
            for node, other in ((inner, outer), (outer, inner)):
                self._conductance[node, node] += link
                self._conductance[node, other] -= link
                self._capacity[node] += layer.capacity * area * length / 2
            inner, self._used = outer, outer + 1
        self._convecting[inner], self._radiating[inner] = (
            self.settings.convection * areas[-1],
            emissivity * areas[-1],
        )

    @property
    def bath_c(self) -> float:
        return float(self.field[0])

    def warm(self, joules: float) -> None:
        self.field[0] += joules / self._capacity[0]

    def fill(self, steel_c: float) -> None:
        self.field[0] = steel_c + (self.field[0] - steel_c) * self._face_j_k / self._capacity[0]
        self.field[self._solid :] = steel_c

    def hold(self, minutes: float, open_steel_m2: float = 0.0, step_s: float = 60.0) -> None:
        self._radiating[0] = STEEL_EMISSIVITY * open_steel_m2
        self._run(self._conductance, self._capacity, minutes, step_s)

    def stand_empty(self, minutes: float, step_s: float = 600.0) -> None:
        self._radiating[0] = self._cavity
        self._run(
            self._solid_conductance,
            np.append(self._face_j_k, self._capacity[1 : self._solid]),
            minutes,
            step_s,
        )

    def preheat(self, face_c: float, minutes: float = 600.0, step_s: float = 1800.0) -> None:
        self.field[0], self._radiating[0] = face_c, 0.0
        self._run(self._solid_conductance, np.append(1e18, self._capacity[1 : self._solid]), minutes, step_s)

    def _run(self, conductance: Floats, capacity: Floats, minutes: float, step_s: float) -> None:
        """Backward Euler, with the radiation linearised at each step."""
        size, steps = len(capacity), math.ceil(minutes * MINUTE_S / step_s)
        field, radiating, convecting = self.field[:size], self._radiating[:size], self._convecting[:size]
        ambient_c, matrix = self.settings.ambient_c, conductance.copy()
        diagonal = conductance.diagonal() + capacity * steps / (minutes * MINUTE_S or 1.0) + convecting
        for _ in range(steps):
            loss = (
                conductance @ field
                + convecting * (field - ambient_c)
                + radiating * radiation_w_m2(field, ambient_c)
            )
            matrix.flat[:: size + 1] = diagonal + radiating * radiation_slope(field)
            field -= dposv(matrix, loss)[1]  # a Cholesky solve, in half the time of numpy's general one
