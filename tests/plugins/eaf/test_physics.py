import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oss_eaf.physics import DEMAND, Bath, Kinetics, blow, burnt_by
from oss_eaf.twin.furnace import Furnace

A1 = Bath(5322.2, 1577.0, C=0.946, Si=0.26, Mn=1.11, Al=0.01, Cr=0.12, P=0.022, S=0.0042, H=7.5, O=0.034)


def test_the_first_blow_of_the_papers_heat_is_reproduced():
    after = blow(A1, 50, 50 / 10.5, Kinetics())
    share = {
        e: (getattr(A1, e) - getattr(after, e)) * DEMAND[e] * 5.3222 / 50 for e in ("C", "Si", "Mn", "P")
    }
    assert share["C"] == pytest.approx(0.66, abs=0.015)
    assert sum(share.values()) == pytest.approx(0.95, abs=0.015)
    assert after.temperature - A1.temperature >= 123
    assert pytest.approx((0.0147, 0.004), rel=0.05) == (after.P, after.S)
    assert after.H < 6


def test_the_papers_charges_need_38_plus_or_minus_9_cubic_metres():
    rng, doses = np.random.default_rng(0), np.arange(1.0, 90)
    baths = Furnace().charges(rng, rng.uniform(4000, 5600, 600))
    need = doses[np.abs(blow(baths, doses[:, None], 8, Kinetics()).C - 0.215).argmin(axis=0)]
    assert (need.mean(), need.std()) == pytest.approx((38, 9), abs=1)


@given(st.floats(0.02, 2), st.floats(0, 0.6), st.floats(0.01, 1))
def test_every_cubic_metre_burns_something(carbon, silicon, oxygen):
    burnt = burnt_by(A1._replace(C=carbon, Si=silicon), oxygen, Kinetics())
    assert sum(percent * DEMAND[element] for element, percent in burnt.items()) == pytest.approx(oxygen)


def test_silicon_burns_before_carbon():
    after = blow(A1, 10, 8, Kinetics())
    assert after.Si < 0.35 * A1.Si
    assert after.C > 0.95 * A1.C


def test_at_low_carbon_spare_oxygen_makes_iron_oxide_and_more_heat():
    rich, lean = (blow(A1._replace(C=carbon, Si=0.0), 10, 8, Kinetics()) for carbon in (0.8, 0.08))
    assert lean.iron_oxide_kg > rich.iron_oxide_kg + 3
    assert lean.temperature > rich.temperature
    assert 0 < lean.C < 0.08


def test_heats_blown_side_by_side_end_as_they_do_alone():
    baths = Furnace().charges(np.random.default_rng(1), np.full(3, 5000.0))
    together = blow(baths, np.array([5.0, 40, 80]), 8, Kinetics())
    assert together.take(1) == pytest.approx(blow(baths.take(1), 40.0, 8, Kinetics()))
