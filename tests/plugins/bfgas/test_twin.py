import numpy as np
import pytest

from oss_bfgas.twin import limits_of
from oss_bfgas.twin.works import Plant
from oss_desktop.sdk import Station
from oss_desktop.training.scoring import replayed, reviews


@pytest.mark.parametrize("plant", [0, 1, 2, 3])
def test_the_works_has_a_blast_furnace_s_proportions(gas, plant):
    usual = {name: np.median(series.value) for name, series in gas.twin(5, plant=plant).tags.items()}
    assert 1.35 < usual["bfg_flow"] / usual["blast_flow"] < 1.6
    assert 0.28 < usual["stove_bfg"] / usual["bfg_flow"] < 0.45
    assert 2.9 < usual["bfg_ncv"] < 3.8
    assert limits_of(Plant.of(plant)).flare_nm3 < usual["bfg_flow"]


def test_the_stoves_take_more_coke_oven_gas_when_the_gas_is_lean(earlier):
    ncv, cog, bfg = (earlier.tags[name].value for name in ("bfg_ncv", "stove_cog", "stove_bfg"))
    lean, rich = np.quantile(ncv, [0.25, 0.75])
    assert np.median((cog / bfg)[ncv < lean]) > 1.1 * np.median((cog / bfg)[ncv > rich])


def test_the_export_follows_the_advice_and_nothing_upstream_changes(gas, model, later):
    advised = gas.twin(1, seed=3, advisor=Station(gas.unit, model))
    np.testing.assert_array_equal(advised.tags["bfg_flow"].value, later.tags["bfg_flow"].value)
    now = later.start + 599 * 60
    station = Station(gas.unit, model)
    station.update(advised.between(until=now))
    reached = advised.tags["export"].between(now, now + 900).value[-1]
    assert reached == pytest.approx(station.advise("", now).action.amount, abs=50)


def test_shifts_start_when_the_plant_s_do_and_the_model_keeps_the_setting(gas, later):
    model = gas.fit(later, "baseline", {"shift_starts": "6, 18", "shift_timezone": "Asia/Kolkata"})
    shifts = reviews(gas.unit, Station(gas.unit, model).settings, later)
    assert {shift.start % 43_200 for shift in shifts} == {1800}


def test_shifts_add_up_to_the_gas_flared_and_show_skill_by_horizon(gas, model, earlier, later):
    shifts = reviews(gas.unit, gas.unit.settings(), earlier)
    flared = sum(gas.unit.outcome(shift).kpis["flared"] for shift in shifts)
    assert flared == pytest.approx(earlier.tags["flare"].value.sum() / 60)
    assert flared > 0
    station = Station(gas.unit, model)
    (shift,) = replayed(station, later, reviews(gas.unit, station.settings, later)[1:2])
    assert gas.unit.outcome(shift).kpis.keys() == {kpi.name for kpi in gas.unit.kpis}
