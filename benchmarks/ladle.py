"""The ladle: its solver beside plain scikit-fem, its replay speed, and its advice on the twin."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import sparse
from skfem import Basis, BilinearForm, ElementTriP0, ElementTriP1, solve
from skfem.helpers import dot, grad

from benchmarks.measure import Result, cpu_seconds
from oss_desktop.sdk import Floats, History, Model, Simulation, Station, Training, Unit
from oss_desktop.sdk.plain import to_plain
from oss_desktop.training.scoring import all_checked, kpis, paired_difference, replayed, reviews, scores
from oss_desktop.training.twins import closed_loop, simulate
from oss_ladle import oss_unit
from oss_ladle.physics import radiation_slope, radiation_w_m2
from oss_ladle.settings import LadleSettings
from oss_ladle.thermal.ladle import Ladle

FINENESS, STEPS, STEP_S = 4, 180, 10.0
PLANT = 11


def run() -> Iterator[Result]:
    yield from _solver()
    yield from _twin()


def _solver() -> Iterator[Result]:
    settings = LadleSettings()
    ladle = Ladle(settings, FINENESS)
    ladle.preheat(1100)
    ladle.fill(1600)
    ladle.hold(45, 60)
    start, fields = ladle.field, {}

    def ours() -> None:
        fresh = Ladle(settings, FINENESS)  # meshing and assembly count
        fresh.field = start
        fresh.hold(STEPS * STEP_S / 60, STEP_S)
        fields["ours"] = fresh.field

    seconds = cpu_seconds(ours, 3)
    peer = cpu_seconds(lambda: fields.update(peer=_plain_scikit_fem(ladle, start)))
    name = f"30 min transport, {ladle.mesh.nvertices:,} nodes"
    yield Result(name, seconds, "s", peer, "scikit-fem, assembling each step", "20 times faster")
    yield Result(
        "largest difference at any node", np.abs(fields["ours"] - fields["peer"]).max(), "°C", goal="0.1"
    )


def _plain_scikit_fem(ladle: Ladle, field: Floats) -> Floats:
    """The same equations, assembled and solved at each step, with one Newton step on the radiation."""
    body, basis = ladle.full(), Basis(ladle.mesh, ElementTriP1())
    conductivity = basis.with_element(ElementTriP0()).interpolate(ladle.conductivity)
    conduct = BilinearForm(lambda u, v, w: math.tau * w.x[0] * w.k * dot(grad(u), grad(v)))
    nodes = np.arange(len(field))
    tie = sparse.csr_array(
        (np.ones(len(field)), (nodes, np.unique(np.where(body.mixed, -1, nodes), return_inverse=True)[1]))
    )
    for _ in range(STEPS):
        conductance = conduct.assemble(basis, k=conductivity)
        diagonal = body.capacity / STEP_S + body.convecting + body.radiating * radiation_slope(field)
        loss = conductance @ field + body.convecting * (field - body.ambient_c)
        loss += body.radiating * radiation_w_m2(field, body.ambient_c)
        field = field - tie @ solve(
            (tie.T @ (conductance + sparse.diags_array(diagonal)) @ tie).tocsr(), tie.T @ loss
        )
    return field


def _fit(unit: Unit, history: History, name: str, **options: str) -> Model:
    method = unit.method(name)
    fit = method.train(Training(history, unit.signals, unit.settings(), method.options(**options)))
    return Model(unit.name, name, to_plain(fit.parameters))


def _twin() -> Iterator[Result]:
    unit = oss_unit()
    settings = unit.settings()
    history, later = simulate(unit, Simulation(settings, 600, 1, PLANT)), Simulation(settings, 300, 2, PLANT)
    model, test = _fit(unit, history, "default"), simulate(unit, later)
    heats, ours = reviews(unit, settings, test), []
    seconds = cpu_seconds(lambda: ours.extend(all_checked(replayed(Station(unit, model), test, heats))))
    yield Result("replay, asked before each probe and at departure", len(heats) / seconds, "heats/s")

    name = "caster_temperature"
    mine = next(score for score in scores(ours) if score.name == name)
    yield Result("simulated arrivals in the 90% interval", 100 * mine.coverage, "%")
    rivals = {kind: _fit(unit, history, "paper", model=kind) for kind in ("tree", "polynomial", "network")}
    for kind, rival in (rivals | {"baseline": _fit(unit, history, "baseline")}).items():
        theirs = all_checked(replayed(Station(unit, rival), test, heats))
        error, lead = (
            next(s.mae for s in scores(theirs) if s.name == name),
            paired_difference(ours, theirs, name),
        )
        goal = f"below 0: {lead.low:.2f} to {lead.high:.2f} at 95%"
        yield Result("simulated arrival error", mine.mae, "°C", error, kind, goal)

    operator, advised = (
        kpis(unit, list(map(unit.outcome, closed_loop(unit, m, later)))) for m in (None, model)
    )
    misses = 100 - advised["hit_rate"].value, 100 - operator["hit_rate"].value
    yield Result("simulated misses of ±5 °C", misses[0], "%", misses[1], "operator", "half")
    for kpi in unit.kpis[1:]:
        yield Result(
            f"simulated: {kpi.title}", advised[kpi.name].value, kpi.unit, operator[kpi.name].value, "operator"
        )
