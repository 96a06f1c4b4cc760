import numpy as np
import pytest

from oss_bfgas.frame import Frame
from oss_bfgas.methods.cascade import NCV_AHEAD
from oss_bfgas.methods.pages import nrmse_percent
from oss_bfgas.methods.selection import selected
from oss_bfgas.methods.study import Study
from oss_bfgas.parameters import Parameters
from oss_desktop.sdk import DAY_S, History, Series, Tags, Training

SMALL = {"trials": 2, "generations": 2, "most_layers": 2, "most_neurons": 25}


@pytest.fixture(scope="module")
def paper(gas, earlier):
    return gas.fit(earlier.between(until=earlier.start + 3 * DAY_S), "paper", **SMALL)


def test_four_networks_give_120_steps_and_the_last_is_fed_by_the_calorific_value_s(gas, paper, later, calm):
    networks = paper.load(Parameters).cascade.networks
    assert [len(network.core.readout.bias) for network in networks.values()] == [120] * 4
    assert [name for name, network in networks.items() if NCV_AHEAD in network.variables] == ["stove_cog"]
    advice = gas.fed(paper, later, calm).advise("", calm)
    assert advice.action
    came = later.tags["stove_bfg"].between(calm, calm + 7200).value
    assert np.corrcoef(gas.forecast(advice, "stove_bfg")[0], came)[0, 1] > 0.5


def test_the_wizard_gets_the_search_and_both_sensitivity_plots(paper):
    titles = [figure.title for figure in paper.figures]
    assert {"The search", "Gas flow: error by horizon"} <= set(titles)
    maps = [figure.values for figure in paper.figures if figure.kind == "map"]
    assert len(maps) == 2
    assert all(np.ptp(values) > 0 for values in maps)


def test_going_on_from_a_carried_state_is_the_same_as_a_fresh_washout(gas, paper, later, calm):
    model, tags = paper.load(Parameters), Tags(later.tags, gas.unit.signals)
    before, now = (Frame.read(model.layout, tags.as_of(end), end, DAY_S) for end in (calm - 1800, calm))
    resumed = model.forecast(now, model.forecast(before, None).carried)
    for name, fresh in model.forecast(now, None).values.items():
        assert resumed.values[name] == pytest.approx(fresh, rel=1e-3)


def test_half_of_thirty_days_splits_as_in_the_paper_with_two_hours_between(gas):
    flow = Series.of(60.0 * np.arange(21_600), np.random.default_rng(0).normal(4e5, 1e3, 21_600))
    study = Study.of(Training(History(tags={"bfg_flow": flow}), gas.unit.signals, gas.unit.settings()), 0.6)
    assert study.checked_from == pytest.approx(12_960, abs=1)
    assert study.checked_from - study.fitted_until == 120


def test_the_error_is_each_output_s_root_mean_square_over_the_range():
    measured = np.array([[0.0, 0.0], [10.0, 10.0]])
    assert nrmse_percent(measured + np.array([1, 3]), measured) == pytest.approx(20)


def test_the_genetic_algorithm_finds_the_variables_that_matter():
    rng = np.random.default_rng(0)
    variables = {name: rng.normal(size=(600, 2)) for name in "abcdefghij"}
    labels = variables["c"] - variables["h"] + rng.normal(0, 0.3, (600, 2))
    assert selected(variables, labels, np.arange(600), "ab", generations=15, seed=0) == ["c", "h"]
