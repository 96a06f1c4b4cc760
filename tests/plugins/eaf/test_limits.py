import numpy as np
import pytest

from oss_desktop.sdk import Simulation, Station
from oss_desktop.testing.damage import shuffled_and_repeated, spoiled
from oss_desktop.training.twins import simulate

METHODS = ("default", "paper", "baseline")


@pytest.mark.parametrize("seed", range(6))
def test_damaged_samples_never_bring_advice_past_a_hard_limit(unit, models, seed):
    random, station = np.random.default_rng(seed), Station(unit, models[METHODS[seed % 3]])
    clean = simulate(unit, Simulation(unit.settings(), 8, seed=seed))
    history = shuffled_and_repeated(spoiled(clean, random, random.uniform(0.01, 0.08)), random)
    doses = 0
    for now in np.unique(history.rows.known_at).tolist():
        news = history.between(station.latest, now)
        station.update(news)
        for name in set(news.rows.heat):
            advice = station.advise(name, now)
            station.display(name, now, advice)
            assert advice.action or (advice.abstained and "impossible" not in advice.abstained)
            if advice.action and advice.action.name in unit.doses:
                doses += 1
                assert_within_limits(station.heat(name), advice)
    assert doses


def assert_within_limits(heat, advice):
    carbon, tonnes = heat.latest("analysis.C"), heat.value("mass") / 1000
    silicon = max([0.3, *(sample.value for sample in heat.all("analysis.Si"))])
    assert heat.text("grade") == "G22Mn7"
    assert carbon.value > 0.235
    assert 1 <= advice.action.amount <= tonnes * min(20, 2 * (9.33 * (carbon.value - 0.1) + 7.98 * silicon))
    for later in (sample for sample in heat.samples if sample.time > carbon.time and sample.value != 0):
        assert later.signal != "oxygen"
        assert not (later.signal == "oxygen_on" and later.usable)
