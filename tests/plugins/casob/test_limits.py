import numpy as np
import pytest

from oss_desktop.sdk import Simulation, Station
from oss_desktop.testing.damage import shuffled_and_repeated, spoiled
from oss_desktop.training.twins import simulate

METHODS = ("default", "paper", "baseline")


@pytest.mark.parametrize("seed", range(3))
def test_damaged_samples_never_bring_advice_past_a_hard_limit(unit, models, seed):
    random, station = np.random.default_rng(seed), Station(unit, models[METHODS[seed % 3]])
    clean = simulate(unit, Simulation(unit.settings(), 6, seed=seed))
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
    action, tonnes = advice.action, heat.value("mass") / 1000
    probes = [sample for sample in heat.samples if sample.signal == "temperature"]
    assert probes[-1].usable
    assert heat.value("departure")
    assert heat.value("target_temperature")
    additions = {s.signal for s in heat.samples if s.signal.startswith("addition.") and s.value != 0}
    alloyed = bool(additions - {"addition.Al", "addition.scrap"})
    for step in (action, *advice.plan):
        assert not (alloyed and step.name == "reheat")
        alloyed |= step.name == "alloy"
    if action.name == "scrap":
        fall = 1.5 * action.amount / tonnes
        assert advice.figures["excess_if_left_alone"] - fall > -5.5
    if action.name == "aluminium":
        most = heat.value("max.Al") or (0.06 if heat.text("grade") == "WR400" else 0.05)
        assert advice.prediction("Al").value + action.amount / tonnes / 10 <= most + 0.001
