import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oss_bfgas.dispatch import ENDS_MIN, planned_exports, taken_nm3
from oss_bfgas.holder import minutes_until, within
from oss_bfgas.limits import Limits

LIMITS = Limits(20_000, 120_000, 10_000, 250_000, 2_000)
NO_BAND = np.zeros(8)


@given(st.lists(st.floats(-1e6, 1e6), min_size=8, max_size=8), st.floats(0, 1e5), st.floats(10_000, 250_000))
def test_every_plan_keeps_the_range_and_the_ramp(path, half, export):
    exports = planned_exports(np.array(path), np.full(8, half), export, LIMITS, 7)
    assert ((exports >= 10_000) & (exports <= 250_000)).all()
    assert np.abs(np.diff(exports, prepend=export)).max() <= 30_000 + 1e-6


def test_a_steady_holder_at_its_aim_is_left_alone():
    assert planned_exports(np.full(8, 60_000.0), NO_BAND, 150_000, LIMITS, 7).tolist() == [150_000] * 8


def test_room_is_made_before_a_surplus_that_the_ramp_could_not_follow():
    path = 60_000 + (ENDS_MIN - 60).clip(0) / 60 * 190_000
    exports = planned_exports(path, NO_BAND, 100_000, LIMITS, 7)
    assert exports[2] > 100_000
    assert (path - taken_nm3(exports, 100_000, ENDS_MIN)).max() <= 121_000


def test_gas_that_was_short_is_not_owed_to_the_holder():
    path = np.array([-100_000.0, -200_000, -300_000, -400_000, -340_000, -280_000, -220_000, -160_000])
    assert planned_exports(path, NO_BAND, 50_000, LIMITS, 7)[-1] > 100_000


def test_the_holder_refills_from_its_minimum_and_empties_from_its_top():
    level = np.array(100_000.0)
    assert within(level, np.array([130e3, 150e3, 140e3]), LIMITS).tolist() == [120e3, 120e3, 110e3]
    assert within(level, np.array([0.0, -50e3, -40e3]), LIMITS).tolist() == [20e3, 20e3, 30e3]


@pytest.mark.parametrize(
    ("level", "path", "minutes"),
    [(90, [96, 104], 15), (90, [95, 99], None), (101, [103, 105], 0), (101, [99, 98], None)],
)
def test_minutes_until_a_limit(level, path, minutes):
    assert minutes_until(100, level, np.array(path, float), np.array([10.0, 20.0])) == minutes
