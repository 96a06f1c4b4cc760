"""Axisymmetric transient conduction on three-node triangles, with a matrix that is factorised once."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from skfem import Basis, BilinearForm, ElementTriP0, ElementTriP1, FacetBasis, LinearForm
from skfem.helpers import dot, grad

from oss_desktop.sdk import Floats
from oss_ladle.physics import radiation_slope, radiation_w_m2

TOLERANCE_C = 0.02
MOST_ITERATIONS = 500


def assemble(mesh: Any, conductivity: Floats, capacity: Floats) -> tuple[Any, Floats]:
    """Conductances in W/K and lumped capacities in J/K, from each triangle's material. x is the radius."""
    basis = Basis(mesh, ElementTriP1())
    cells = basis.with_element(ElementTriP0())
    conduct = BilinearForm(lambda u, v, w: math.tau * w.x[0] * w.k * dot(grad(u), grad(v)))
    store = LinearForm(lambda v, w: math.tau * w.x[0] * w.c * v)
    return conduct.assemble(basis, k=cells.interpolate(conductivity)), store.assemble(
        basis, c=cells.interpolate(capacity)
    )


def surface(mesh: Any, facets: Any) -> Floats:
    """Each node's share of the area of those facets, in m²."""
    basis = FacetBasis(mesh, ElementTriP1(), facets=facets)
    return LinearForm(lambda v, w: math.tau * w.x[0] * v).assemble(basis)


@dataclass(frozen=True, eq=False)
class Body:
    """For each node: `convecting` is area × coefficient, and `radiating` area × emissivity.

    The `mixed` nodes share one temperature. With `held`, it is kept at that value.
    """

    conductance: Any
    capacity: Floats
    convecting: Floats
    radiating: Floats
    ambient_c: float
    mixed: Any = None
    held: float | None = None


class Stepper:
    """Backward Euler. Radiation is implicit too, but iterated on the right-hand side, so the matrix stays.

    `lost_j` adds up the heat that has left through the surfaces.
    """

    def __init__(self, body: Body, step_s: float) -> None:
        self._body, self._step_s, self.lost_j = body, step_s, 0.0
        count = len(body.capacity)
        owner = np.arange(count)
        if body.mixed is not None:
            owner[body.mixed] = -1
        self._unknown = np.unique(owner, return_inverse=True)[1]  # the mixed nodes are unknown 0
        self._gather = sparse.csr_array((np.ones(count), (self._unknown, np.arange(count))))
        self._inertia, self._convecting, radiating = (
            self._gather @ values for values in (body.capacity / step_s, body.convecting, body.radiating)
        )
        diagonal = self._inertia + self._convecting
        self._constant = self._convecting * body.ambient_c
        if body.held is not None:
            diagonal[0] += 1e14
            self._constant[0] += 1e14 * body.held
        diagonal[diagonal == 0] = 1.0  # nodes of a material that is absent
        matrix = self._gather @ body.conductance @ self._gather.T + sparse.diags_array(diagonal)
        options = {"SymmetricMode": True}
        self._solve = splu(matrix.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0.0, options=options).solve
        self._face = np.flatnonzero(radiating)
        self._area = radiating[self._face]
        self._response = self._solve(radiating)[self._face]  # the fall of the face for each W/m² it loses

    def run(self, temperatures: Floats, steps: int) -> Floats:
        """The field after that many steps. Mixed nodes first pool their heat."""
        stored = self._gather @ (self._body.capacity / self._step_s * temperatures)
        field = stored / np.where(self._inertia > 0, self._inertia, 1.0)
        face = before = field[self._face]
        for _ in range(steps):
            field, reached = self._step(field, np.clip(2 * face - before, face - 50, face + 50))
            face, before = reached, face
        return field[self._unknown]

    def _step(self, field: Floats, guess: Floats) -> tuple[Floats, Floats]:
        ambient_c, known = self._body.ambient_c, self._inertia * field + self._constant
        for _ in range(MOST_ITERATIONS):
            loss, right = self._area * radiation_w_m2(guess, ambient_c), known.copy()
            right[self._face] -= loss
            field = self._solve(right)
            miss = field[self._face] - guess
            guess = guess + miss / (1 + self._response * radiation_slope(guess))
            if np.abs(miss).max(initial=0.0) < TOLERANCE_C:
                self.lost_j += (loss.sum() + self._convecting @ (field - ambient_c)) * self._step_s
                return field, guess
        raise ArithmeticError("the radiation did not converge; take shorter steps")
