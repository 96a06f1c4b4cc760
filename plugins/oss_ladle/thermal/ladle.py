"""The finite-element ladle, whose lining carries its heat through preheating, filling and emptying."""

import math
from dataclasses import replace

import numpy as np
from skfem import MeshTri

from oss_desktop.sdk import MINUTE_S, Floats
from oss_ladle.physics import STEEL_EMISSIVITY, cavity_emissivity
from oss_ladle.settings import LadleSettings
from oss_ladle.thermal.conduction import Body, Stepper, assemble, surface
from oss_ladle.thermal.layers import SLAG_LINE_SHARE, depths, lining, slag


class Ladle:
    """Half a section, from the axis outwards, with the floor's face at height 0.

    `field` has a temperature for each node. The steel's nodes are mixed while it is full, and the
    lining's face is at the steel's temperature.
    """

    def __init__(self, settings: LadleSettings, fineness: int = 1) -> None:
        self.settings = settings
        bore, depth = settings.bore_m / 2, settings.bath_depth_m
        through = depths(lining(settings, 0.0), fineness)
        self.radii = np.append(bore * (1 - np.linspace(1, 0, 4 * fineness + 1)[:-1] ** 2), bore + through)
        bath = depth * (1 - np.cos(np.linspace(0, math.pi, 8 * fineness + 1)[1:-1])) / 2
        self.heights = np.concatenate([-through[::-1], bath, depth + depths((slag(settings),), fineness)])
        self.mesh = mesh = MeshTri.init_tensor(self.radii, self.heights)
        r, z = mesh.p
        self._steel = (r <= bore) & (z >= 0) & (z <= depth)
        self._face = self._steel | ((r == bore) & (z >= 0))
        self._bath_node = int(np.flatnonzero(self._steel)[0])

        self.conductivity, self.capacity, self.inside = self._materials()
        solid = assemble(mesh, self.conductivity * ~self.inside, self.capacity * ~self.inside)
        charge = assemble(mesh, self.conductivity * self.inside, self.capacity * self.inside)
        self._solid_j_k, self._charge_j_k = solid[1], charge[1]

        fr, fz = mesh.p[:, mesh.facets].mean(axis=1)
        on_wall, on_floor = (fr == bore) & (fz > 0), (fz == 0) & (fr < bore)
        shell = surface(mesh, np.flatnonzero((fr == self.radii[-1]) | (fz == self.heights[0])))
        cover = surface(mesh, np.flatnonzero((fz == self.heights[-1]) & (fr < bore)))
        cavity = surface(mesh, np.flatnonzero(on_wall | on_floor))
        convecting, radiating = settings.convection * shell, settings.shell_emissivity * shell
        self._bare = Body(*solid, convecting, radiating, settings.ambient_c)
        self._empty = replace(self._bare, radiating=radiating + cavity_emissivity(settings) * cavity)
        self._covered = Body(
            solid[0] + charge[0],
            solid[1] + charge[1],
            convecting + settings.convection * cover,
            radiating + settings.slag_emissivity * cover,
            settings.ambient_c,
            self._steel,
        )
        self.field = np.full(mesh.nvertices, settings.ambient_c)

    def _materials(self) -> tuple[Floats, Floats, np.ndarray]:
        """Each triangle's conductivity and capacity, and whether it is steel or slag."""
        settings = self.settings
        bore, depth = settings.bore_m / 2, settings.bath_depth_m
        r, z = self.mesh.p[:, self.mesh.t].mean(axis=1)
        behind = np.maximum(r - bore, -z)
        layers = lining(settings, settings.working_conductivity)
        layer = np.cumsum([layer.thickness_m for layer in layers]).searchsorted(behind)
        conductivity, capacity = np.array([(each.conductivity, each.capacity) for each in layers])[layer].T
        conductivity[(layer == 0) & (z < 0)] = settings.floor_conductivity
        conductivity[(layer == 0) & (z > depth * (1 - SLAG_LINE_SHARE))] = settings.slag_line_conductivity
        inside = behind < 0
        conductivity[inside] = np.where(z[inside] > depth, settings.slag_conductivity, 0.0)
        steel = settings.steel_density * settings.steel_heat_capacity
        capacity[inside] = np.where(z[inside] > depth, slag(settings).capacity, steel)
        return conductivity, capacity, inside

    @property
    def bath_c(self) -> float:
        return float(self.field[self._bath_node])

    @property
    def heat_j(self) -> float:
        """The heat in the full ladle, above 0 °C."""
        return float(self._covered.capacity @ self.field)

    def grid(self) -> Floats:
        """The field with a row for each of `heights` and a column for each of `radii`."""
        r, z = self.mesh.p
        return self.field[np.lexsort((r, z))].reshape(len(self.heights), len(self.radii))

    def full(self, open_steel_m2: float | None = None) -> Body:
        radiating = self._covered.radiating.copy()
        area = self.settings.open_steel_m2 if open_steel_m2 is None else open_steel_m2
        radiating[self._bath_node] += STEEL_EMISSIVITY * area
        return replace(self._covered, radiating=radiating)

    def preheat(self, face_c: float, minutes: float = 600.0, step_s: float = 1800.0) -> None:
        """A burner holds the lining's face at that temperature."""
        self._run(replace(self._bare, mixed=self._face, held=face_c), minutes, step_s)

    def fill(self, steel_c: float) -> None:
        """Steel and slag come in, and share their heat with the nodes that they touch."""
        heat = self._solid_j_k * self.field + self._charge_j_k * steel_c
        self.field = heat / self._covered.capacity
        self.field[self._steel] = heat[self._steel].sum() / self._covered.capacity[self._steel].sum()

    def hold(self, minutes: float, step_s: float = 10.0) -> float:
        """Stands full. Returns the heat lost, in J."""
        return self._run(self.full(), minutes, step_s)

    def stand_empty(self, minutes: float, step_s: float = 120.0) -> None:
        self._run(self._empty, minutes, step_s)

    def _run(self, body: Body, minutes: float, step_s: float) -> float:
        steps = max(math.ceil(minutes * MINUTE_S / step_s), 1)
        stepper = Stepper(body, minutes * MINUTE_S / steps)
        self.field = stepper.run(self.field, steps)
        return stepper.lost_j
