from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest

from oss_desktop.sdk import HOUR_S, Action, History, Sample, Series, Station
from oss_desktop.sdk.guards import IMPOSSIBLE
from oss_desktop.testing import damage

NAMES = ("bfg_flow", "bfg_ncv", "stove_bfg", "stove_cog", "holder_volume")


@pytest.fixture
def ask(gas, model, calm):
    return lambda history, now=calm, **settings: gas.fed(model, history, now, **settings).advise("", now)


def test_each_quantity_is_forecast_at_every_step_after_the_latest_sample(ask, later, calm):
    advice = ask(later, calm + 20)
    for name in NAMES:
        times = [p.for_time for p in advice.predictions if p.name == name]
        assert times == (calm + 60 * np.arange(1, 121)).tolist()
    assert (advice.action.name, advice.action.unit) == ("set_export", "Nm³/h")
    assert {f"export_in_{minutes}_min" for minutes in range(15, 120, 15)} <= advice.figures.keys()


@pytest.mark.parametrize("ago", [0, 60, 600])
def test_a_spike_is_flagged_and_barely_moves_the_forecast(gas, ask, later, calm, ago):
    spiked = gas.altered(later, "bfg_flow", calm - ago - 60, calm - ago, lambda flow: flow * 1.6)
    advice = ask(spiked)
    assert "A spike was left out: Gas flow." in advice.warnings
    assert gas.forecast(advice, "bfg_flow")[0] == pytest.approx(
        gas.forecast(ask(later), "bfg_flow")[0], rel=0.02
    )


def test_a_fall_that_two_instruments_see_is_believed_at_once(gas, ask, later, calm):
    for name in ("bfg_flow", "blast_flow"):
        later = gas.altered(later, name, calm - 60, calm, lambda value: value / 2)
    advice = ask(later)
    assert not any("spike" in warning for warning in advice.warnings)
    fallen, first = later.tags["bfg_flow"].between(calm - 60, calm).value[0], advice.prediction("bfg_flow")
    assert first.low < fallen < first.high
    assert first.value < 1.6 * fallen


def test_a_frozen_analyser_is_flagged_and_widens_the_band_but_leaves_the_set_point(gas, ask, later, calm):
    frozen = later
    for name in ("co", "co2", "h2", "bfg_ncv"):
        frozen = gas.altered(frozen, name, calm - HOUR_S, calm, lambda value: value[0])
    advice, sound = ask(frozen), ask(later)
    assert advice.warnings[0].startswith("Frozen, and not used: Calorific value")
    assert advice.margins["frozen"] > 0 > sound.margins["frozen"]
    assert advice.action
    assert np.diff(gas.forecast(advice, "bfg_ncv")[1:, 0]) > 2 * np.diff(
        gas.forecast(sound, "bfg_ncv")[1:, 0]
    )


def test_a_lost_flow_meter_is_replaced_by_the_nitrogen_balance(gas, ask, later, calm):
    advice = ask(gas.altered(later, "bfg_flow", calm - 3 * HOUR_S, calm, lambda flow: np.nan))
    assert advice.action
    assert "gas analysis" in advice.warnings[0]
    assert gas.forecast(advice, "bfg_flow")[0] == pytest.approx(
        gas.forecast(ask(later), "bfg_flow")[0], rel=0.03
    )


@pytest.mark.parametrize("name", ["holder_volume", "stove_bfg", "export"])
def test_a_lost_term_of_the_balance_stops_the_set_point_but_not_the_forecasts(gas, ask, later, calm, name):
    advice = ask(gas.altered(later, name, calm - HOUR_S, calm, lambda value: np.nan))
    assert advice.action is None
    assert "Dispatch by hand" in advice.abstained
    assert advice.prediction("bfg_flow")


@pytest.mark.parametrize(("level", "frozen"), [(80_000, True), (22_500, False)])
def test_a_holder_that_stands_still_is_frozen_unless_it_is_at_a_limit(gas, ask, later, calm, level, frozen):
    advice = ask(gas.altered(later, "holder_volume", calm - 35 * 60, calm, lambda value: level))
    assert ("Frozen, and not used: Holder." in advice.warnings) == frozen == (advice.action is None)


@pytest.fixture
def wary(model):
    """A model that has learnt to distrust every change of the flow that it foresees."""
    parameters = deepcopy(model.parameters)
    parameters["bands"]["bfg_flow"]["weights"] = np.array([1.0, 0, 0, 5])
    return replace(model, parameters=parameters)


def test_a_foreseen_recovery_does_not_open_the_band_downwards(gas, wary, later, calm):
    for name in ("bfg_flow", "blast_flow", "schedule.blast"):
        later = gas.altered(later, name, 0, np.inf, lambda value: value / 2)
    station = gas.fed(wary, later, calm)
    steady = gas.forecast(station.advise("", calm), "bfg_flow")
    station.update(History.of([Sample.of(calm + 1800, "", "schedule.blast", 320_000, known_at=calm)]))
    value, low, _ = gas.forecast(station.advise("", calm), "bfg_flow")
    assert value[-1] > 1.3 * steady[0, -1]
    assert low[-1] > 0.9 * steady[1, -1]


def test_the_band_reaches_far_down_before_a_planned_stop_but_not_before_a_reduction(gas, wary, later, calm):
    lowest = []
    for blast in (200_000, 0):
        station = gas.fed(wary, later, calm)
        station.update(History.of([Sample.of(calm + 1800, "", "schedule.blast", blast, known_at=calm)]))
        value, low, _ = gas.forecast(station.advise("", calm), "bfg_flow")
        lowest.append(low.min() / value[0])
    assert lowest[1] < 0.3 < 0.45 < lowest[0] < 200 / 320


def test_schedules_are_shown_with_their_units(gas, model, later, calm):
    station = gas.fed(model, later, calm, schedule_units={"blast": "kNm³/h"})
    state = station.display("", calm, station.advise("", calm)).state
    assert [schedule.unit for schedule in state.schedules] == ["kNm³/h", "Nm³/h", "stoves"]


def test_damaged_data_gives_no_crash_and_no_advice_past_a_limit(gas, model, earlier, seeds=range(6)):
    actions = 0
    for seed in seeds:
        random = np.random.default_rng(seed)
        start = random.uniform(earlier.start, earlier.end - 4 * HOUR_S)
        history = earlier.between(start, start + 3 * HOUR_S)
        for name in random.choice(sorted(history.tags), random.integers(3)):
            history = damage.without(history, name)
        history = damage.spoiled(history, random, random.choice([0.002, 0.02, 0.1, 0.4]))
        history = damage.shuffled_and_repeated(history, random)
        station = Station(gas.unit, model, {"least_export_nm3_h": 90_000, "most_export_nm3_h": 230_000})
        for now in np.sort(random.uniform(start, start + 4 * HOUR_S, 6)).tolist():
            station.update(history.between(station.latest, now))
            advice = station.advise("", now)
            station.display("", now, advice)
            assert advice.action or not advice.abstained.startswith(IMPOSSIBLE)
            assert all(p.low >= min(p.value, 0) and p.high < 3e6 for p in advice.predictions)
            if advice.action:
                actions += 1
                plan = [advice.action.amount, *(v for k, v in advice.figures.items() if "export_in" in k)]
                export, ramp = advice.figures["export_now"], station.settings.export_ramp_nm3_h_min
                assert 90_000 <= min(plan) <= max(plan) <= 230_000
                assert np.abs(np.diff(plan, prepend=np.clip(export, 90_000, 230_000))).max() <= 15 * ramp
                assert advice.margins["minimum"] < 0 or plan[0] <= export + 1000
                assert advice.margins["flare"] < 0 or plan[0] >= export - 1000
    assert actions


def test_a_flow_in_the_wrong_unit_gives_no_set_point(gas, ask, later, calm):
    advice = ask(gas.altered(later, "bfg_flow", 0, calm, lambda flow: flow * 3.6))
    assert advice.action is None
    assert "far above" in advice.abstained


def test_it_says_so_until_it_is_warm(ask, later, calm):
    cold = ask(later.between(calm - 21 * 60))
    assert cold.abstained.startswith("Warming up: 20 of 60 minutes")
    assert cold.prediction("bfg_flow")
    assert ask(later.between(calm - 61 * 60)).action


def test_silence_first_stops_the_set_point_and_then_the_forecasts(ask, later, calm):
    stopped = later.between(until=calm)
    assert "for 30 minutes" in ask(stopped, calm + 1800).abstained
    assert ask(stopped, calm + 2 * HOUR_S).predictions == ()


def test_a_reissued_schedule_moves_the_forecast_at_once(gas, model, later, calm):
    station = gas.fed(model, later, calm)
    before = gas.forecast(station.advise("", calm), "bfg_flow")[0]
    station.update(History.of([Sample.of(calm + 1800, "", "schedule.blast", 200_000, known_at=calm)]))
    after = gas.forecast(station.advise("", calm), "bfg_flow")[0]
    assert after[10] == pytest.approx(before[10], rel=0.03)
    assert after[80] < 0.85 * before[80]


@pytest.mark.parametrize(("sign", "limit"), [(1, "flare"), (-1, "minimum")])
def test_a_holder_on_its_way_to_a_limit_is_timed_and_steered_back(gas, ask, later, calm, sign, limit):
    start = {"flare": 90_000, "minimum": 68_000}[limit]
    moving = gas.altered(
        later,
        "holder_volume",
        0,
        calm,
        lambda v: start + sign * np.append(np.zeros(len(v) - 20), np.arange(1, 21) * 1200),
    )
    advice = ask(moving, holder_minimum_nm3=20_000, holder_flare_nm3=138_000)
    assert advice.figures[f"minutes_to_{limit}"] == pytest.approx(20, abs=9)
    assert advice.figures[f"soonest_minutes_to_{limit}"] < advice.figures[f"minutes_to_{limit}"]
    assert sign * (advice.action.amount - advice.figures["export_now"]) > 20_000


def test_more_export_tried_leaves_less_in_the_holder(gas, model, later, calm):
    station = gas.fed(model, later, calm)
    now = station.advise("", calm).figures["export_now"]
    less, more = (
        station.advise("", calm, Action("set_export", now + change)) for change in (-10_000, 10_000)
    )
    gap = gas.forecast(less, "holder_volume")[0] - gas.forecast(more, "holder_volume")[0]
    assert gap[29] == pytest.approx(20_000 * (30 - 7.5) / 60, rel=0.15)


def test_timestamps_that_jitter_and_arrive_late_give_the_same_forecast(gas, ask, later, calm):
    rng = np.random.default_rng(0)
    tags = dict(later.tags)
    for name in (name for name in tags if not name.startswith("schedule.")):
        time = tags[name].time + rng.uniform(-3, 3, len(tags[name].time))
        tags[name] = Series.of(time, tags[name].value, time + 2)
    advice = ask(replace(later, tags=tags), calm + 6)
    assert gas.forecast(advice, "bfg_flow")[0] == pytest.approx(
        gas.forecast(ask(later), "bfg_flow")[0], rel=0.02
    )


def test_bands_widen_when_the_plant_gets_rougher_than_they_say(gas, model, later):
    noise = np.random.default_rng(0).normal(0, 0.02, len(later.tags["bfg_ncv"].time)).cumsum()
    station = Station(gas.unit, model)
    station.update(gas.altered(later, "bfg_ncv", 0, np.inf, lambda ncv: ncv + noise))
    learned = station.checkpoint().learned
    assert learned.calibrators["bfg_ncv"][-1].stretch > 0.1
    assert len(learned.issued) <= 8
