import math

import numpy as np
import pytest
from skfem import MeshTri

from oss_desktop.sdk import Refusal, validated
from oss_ladle.settings import LadleSettings
from oss_ladle.thermal.conduction import Body, Stepper, assemble, surface
from oss_ladle.thermal.inverse import Spell, cooling_curve, identify
from oss_ladle.thermal.ladle import Ladle
from oss_ladle.thermal.reduced import ReducedLadle

SETTINGS = LadleSettings()


def just_filled(ladle):
    ladle.preheat(1100)
    ladle.fill(1600)
    return ladle


def drop(ladle, minutes, **step):
    before = ladle.bath_c
    ladle.hold(minutes, **step)
    return before - ladle.bath_c


def test_a_composite_cylinder_at_steady_state_matches_its_thermal_resistances():
    mesh = MeshTri.init_tensor(np.linspace(0.2, 0.6, 21), np.linspace(0, 1, 41))
    inner = mesh.p[0, mesh.t].mean(axis=0) < 0.4
    conductance, capacity = assemble(mesh, np.where(inner, 8.0, 0.95), np.ones(len(inner)))
    outside = surface(mesh, mesh.facets_satisfying(lambda x: x[0] > 0.599))
    body = Body(conductance, capacity, 15 * outside, 0 * outside, 30.0, mesh.p[0] < 0.201, 1600.0)
    field = Stepper(body, 1e6).run(np.zeros(mesh.nvertices), 2)
    resistances = np.array([math.log(0.4 / 0.2) / 8, math.log(0.6 / 0.4) / 0.95, 1 / (15 * 0.6)])
    exact = 1600 - 1570 * resistances.cumsum()[:2] / resistances.sum()
    for radius, temperature in zip((0.4, 0.6), exact, strict=True):
        assert field[np.isclose(mesh.p[0], radius)] == pytest.approx(temperature, rel=0.003)


def test_a_slab_heated_on_one_face_follows_its_fourier_series():
    mesh = MeshTri.init_tensor(np.linspace(1, 1.01, 3), np.linspace(0, 0.16, 41))
    conductance, capacity = assemble(mesh, np.full(mesh.nelements, 8.0), np.full(mesh.nelements, 2.4e6))
    body = Body(conductance, capacity, 0 * capacity, 0 * capacity, 0.0, mesh.p[1] == 0, 1000.0)
    field = Stepper(body, 5.0).run(np.zeros(mesh.nvertices), 360)
    roots = (np.arange(50)[:, None] + 0.5) * math.pi
    series = 2 / roots * np.sin(roots * mesh.p[1] / 0.16) * np.exp(-(roots**2) * 8 / 2.4e6 * 1800 / 0.16**2)
    assert field == pytest.approx(1000 * (1 - series.sum(axis=0)), rel=0.005)


def test_a_thin_radiating_disc_cools_as_the_fourth_power_of_its_kelvins():
    mesh = MeshTri.init_tensor(np.linspace(0, 1, 3), np.linspace(0, 0.01, 2))
    conductance, capacity = assemble(mesh, np.full(mesh.nelements, 1e6), np.full(mesh.nelements, 5e6))
    top = surface(mesh, mesh.facets_satisfying(lambda x: x[1] > 0.009))
    field = Stepper(Body(conductance, capacity, 0 * top, 0.8 * top, -273.15), 0.5).run(
        np.full(6, 1500.0), 600
    )
    assert field + 273.15 == pytest.approx(
        (1773.15**-3 + 3 * 0.8 * 5.67e-8 * 300 / 5e4) ** (-1 / 3), rel=0.002
    )


def test_the_heat_that_the_ladle_loses_is_the_heat_that_leaves_its_surfaces():
    ladle = just_filled(Ladle(LadleSettings(open_steel_m2=1)))
    before = ladle.heat_j
    lost = ladle.hold(30)
    assert lost > 1e8
    assert before - ladle.heat_j == pytest.approx(lost, rel=1e-6)


def test_the_drop_converges_with_the_mesh_and_with_the_step():
    by_mesh = [drop(just_filled(Ladle(SETTINGS, fineness)), 30, step_s=60) for fineness in (1, 2, 4)]
    by_step = [drop(just_filled(Ladle(SETTINGS)), 30, step_s=step) for step in (120, 60, 30)]
    for coarse, middle, fine in (by_mesh, by_step):
        assert abs(fine - middle) < 0.65 * abs(middle - coarse)
        assert middle == pytest.approx(fine, rel=0.03)


def test_a_ladle_just_filled_after_preheating_cools_at_the_papers_rate():
    ladle = just_filled(Ladle(SETTINGS, 2))
    ladle.hold(30)
    assert 1.18 <= (1600 - ladle.bath_c) / 30 <= 1.39


def test_the_lining_remembers_how_long_it_stood_empty():
    drops = []
    for empty_min in (20, 240):
        ladle = just_filled(Ladle(SETTINGS))
        ladle.hold(120, 300)
        ladle.stand_empty(empty_min, 600)
        ladle.fill(1600)
        drops.append(drop(ladle, 30, step_s=60))
    assert drops[1] > drops[0] + 10


def test_the_reduced_model_follows_the_finite_elements_through_a_cycle():
    drops = []
    for ladle in (Ladle(SETTINGS, 2), ReducedLadle(SETTINGS)):
        just_filled(ladle)
        first = [drop(ladle, minutes, step_s=60) for minutes in (45, 30, 50)]
        ladle.stand_empty(90)
        ladle.fill(1600)
        drops.append([*first, drop(ladle, 45, step_s=60), drop(ladle, 30, step_s=60)])
    assert drops[1] == pytest.approx(drops[0], rel=0.06)


def test_inverse_analysis_finds_the_parameters_that_made_noisy_temperatures():
    ladle, random = Ladle(SETTINGS), np.random.default_rng(0)
    curve = cooling_curve(ladle, 850.0, 1.5, 1620.0)
    starts = random.uniform(3, 70, 600)
    ends = starts + random.uniform(10, 60, 600)
    drops = np.interp(starts, *curve) - np.interp(ends, *curve) + 18 + random.normal(0, 2, 600)
    found = identify(ladle, [Spell(*spell, True) for spell in zip(starts, ends, drops, strict=True)], 1620.0)
    assert found.preheat_c == pytest.approx(850, abs=30)
    assert found.open_steel_m2 == pytest.approx(1.5, abs=0.3)
    assert found.tundish_c == pytest.approx(18, abs=1)


@pytest.mark.parametrize(
    "given",
    [
        {"working_mm": -5},
        {"slag_line_conductivity": 6e-3},
        {"shell_emissivity": 1.2},
        {"bore_m": 0.5},
        {"open_steel_m2": 20},
    ],
)
def test_an_impossible_ladle_is_refused_by_name(given):
    with pytest.raises(Refusal, match=next(iter(given))):
        validated(LadleSettings, given, "lf1")
