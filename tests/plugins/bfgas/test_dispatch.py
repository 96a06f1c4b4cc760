import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oss_bfgas.countdown import FLARE, minutes_until
from oss_bfgas.dispatch import ENDS_MIN, path_with, planned_exports
from oss_bfgas.holder import Course, within
from oss_bfgas.limits import Limits
from oss_bfgas.set_point import with_set_point
from oss_bfgas.settings import ALARM_DEADBAND_MIN, GasSettings
from oss_desktop.sdk import Advice

LIMITS = Limits(20_000, 120_000, 10_000, 250_000, 2_000)


def course(path, export, level=60_000.0, below=0, above=0):
    path = np.array(path, float)
    return Course(level, export, ENDS_MIN[: len(path)], path, path - below, path + above)


def advised(*arguments):
    return with_set_point(Advice(), course(*arguments), LIMITS, GasSettings())


@given(st.lists(st.floats(-1e6, 1e6), min_size=8, max_size=8), st.floats(0, 1e5), st.floats(10_000, 250_000))
def test_every_plan_keeps_the_range_and_the_ramp(path, half, export):
    exports = planned_exports(course(path, export, below=half, above=half), LIMITS, 7)
    assert ((exports >= 10_000) & (exports <= 250_000)).all()
    assert np.abs(np.diff(exports, prepend=export)).max() <= 30_000 + 1e-6


def test_the_alarms_the_minutes_and_the_set_point_agree(seeds=300):
    standing = dict.fromkeys(("minimum", "flare", "abstained"), 0)
    for seed in range(seeds):
        random = np.random.default_rng(seed)
        level, export = random.uniform(15_000, 125_000), random.uniform(0, 270_000)
        path = level + random.normal(0, 25_000, 8).cumsum().cumsum()
        below, above = random.exponential(random.choice([2e3, 6e4]), (2, 8)).cumsum(axis=1)
        settings = GasSettings(flare_price=10 ** random.uniform(-1, 2), alarm_minutes=random.uniform(1, 120))
        advice = with_set_point(Advice(), course(path, export, level, below, above), LIMITS, settings)
        alarms = [name for name, margin in advice.margins.items() if margin >= -ALARM_DEADBAND_MIN]
        assert len(alarms) <= 1
        if advice.figures.get("minutes_to_minimum", np.inf) < settings.alarm_minutes:
            assert advice.margins["minimum"] > 0
        for name in alarms:
            minutes = advice.figures[f"minutes_to_{name}"]
            assert advice.margins[name] == pytest.approx(settings.alarm_minutes - minutes)
            assert advice.figures[f"soonest_minutes_to_{name}"] <= minutes + 1e-9
            assert {"minimum": "runs dry", "flare": "flare opens"}[name] in advice.reasons[0]
            standing[name if advice.action else "abstained"] += 1
            if advice.action:
                rounding = 0 if 10_000 <= export <= 250_000 else LIMITS.grain_nm3_h
                assert {"minimum": -1, "flare": 1}[name] * (advice.action.amount - export) >= -rounding
            else:
                assert not 10_000 <= export <= 250_000
    assert min(standing.values()) > 0


def test_a_flare_that_only_a_wide_band_foresees_does_not_drain_the_holder():
    steady = course(np.full(8, 60_000), 100_000, above=ENDS_MIN**2 * 35)
    assert path_with(planned_exports(steady, LIMITS, 7), steady).min() >= 19_000


def test_a_dry_holder_is_not_drained_for_the_gas_that_will_come_back():
    advice = advised([0, -20e3, 30e3, 100e3, 170e3, 240e3, 310e3, 380e3], 60_400, 20_000.0)
    assert advice.action.amount <= 60_400 < advice.figures["export_in_45_min"]
    assert "the holder runs dry now, and the flare opens in 56 min" in advice.reasons[0]


def test_a_limit_that_only_the_band_reaches_is_named_when_it_is_near():
    near, far = (
        with_set_point(
            Advice(), course(np.full(8, level), 1e5, level, above=ENDS_MIN * 500), LIMITS, GasSettings()
        )
        for level in (115e3, 80e3)
    )
    assert near.reasons[0].endswith("at the edge of the band, the flare opens in 10 min.")
    assert far.reasons[0] == "If the export stays, no limit is expected for two hours."


def test_a_shortage_names_the_least_export_that_it_is_due_to():
    (warning,) = advised(20_000 - 500 * ENDS_MIN, 10_000, 20_000.0).warnings
    assert warning == "Even so, about 60,000 Nm³ will be short: the export may not go below 10,000."


def test_a_steady_holder_at_its_aim_is_left_alone():
    assert planned_exports(course(np.full(8, 60_000), 150_000), LIMITS, 7).tolist() == [150_000] * 8


def test_room_is_made_before_a_surplus_that_the_ramp_could_not_follow():
    filling = course(60_000 + (ENDS_MIN - 60).clip(0) / 60 * 190_000, 100_000)
    exports = planned_exports(filling, LIMITS, 7)
    assert exports[2] > 100_000
    assert path_with(exports, filling).max() <= 121_000


def test_gas_that_was_short_is_not_owed_to_the_holder():
    path = [-100_000, -200_000, -300_000, -400_000, -340_000, -280_000, -220_000, -160_000]
    assert planned_exports(course(path, 50_000), LIMITS, 7)[-1] > 100_000


def test_the_holder_refills_from_its_minimum_and_empties_from_its_top():
    assert within(100e3, np.array([130e3, 150e3, 140e3]), LIMITS).tolist() == [120e3, 120e3, 110e3]
    assert within(100e3, np.array([0.0, -50e3, -40e3]), LIMITS).tolist() == [20e3, 20e3, 30e3]


@pytest.mark.parametrize(
    ("level", "path", "minutes"),
    [
        (110, [116, 124], 22.5),
        (110, [115, 119], None),
        (121, [123, 125], 0),
        (121, [119, 118], None),
        (20, [-80, 120], 22.5),
    ],
)
def test_minutes_until_a_limit(level, path, minutes):
    rising = course(1000 * np.array(path), 0, 1000.0 * level)
    assert minutes_until(FLARE, rising, rising.path_nm3, LIMITS) == minutes


def test_the_soonest_meeting_is_never_after_the_expected_one():
    narrowing = course([150_000, 45_000], 100_000, 110_000.0, below=np.array([30_000, 10_000]))
    figures = with_set_point(Advice(), narrowing, LIMITS, GasSettings()).figures
    assert figures["soonest_minutes_to_minimum"] <= figures["minutes_to_minimum"]
