import numpy as np

from oss_desktop.sdk import HOUR_S, Station
from oss_desktop.training.replay import answers, moments


def test_bands_stay_within_what_the_plant_can_do_and_still_cover(gas, earlier, model):
    history = gas.twin(2, seed=5)
    made = {
        name: max(its.tags[name].value.max() for its in (earlier, history))
        for name in ("stove_bfg", "holder_volume")
    }
    flow = history.tags["bfg_flow"]
    questions, covered, lowest = moments(gas.unit, history)[8:-8:2], [], np.inf
    for position, advice in answers(Station(gas.unit, model), history, questions):
        now = questions[position].time
        value, low, high = gas.forecast(advice, "bfg_flow")
        assert high.max() < 1.2 * np.median(flow.value)
        assert gas.forecast(advice, "stove_bfg")[2].max() < 1.11 * made["stove_bfg"]
        _, least, most = gas.forecast(advice, "holder_volume")
        assert least.min() > 0.9 * model.settings["holder_minimum_nm3"]
        assert most.max() < 1.02 * made["holder_volume"]
        came = np.interp(now + 2 * HOUR_S, flow.time, flow.value)
        covered.append(low[-1] <= came <= high[-1])
        lowest = min(lowest, value[0])
    assert lowest < 0.75 * np.median(flow.value), "the days must include a wind reduction"
    assert np.mean(covered) > 0.8
