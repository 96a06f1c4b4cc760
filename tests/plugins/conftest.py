import numpy as np
import pytest

from oss_desktop.sdk import Simulation, Station
from oss_desktop.testing.damage import shuffled_and_repeated, spoiled
from oss_desktop.training.twins import simulate


@pytest.fixture
def doses_on_damaged_heats(unit, models):
    """Each dose, with its heat, on twin heats whose samples are lost, late, bad, repeated and shuffled."""

    def doses(seed, heats):
        method = unit.methods[seed % len(unit.methods)].name
        random, station = np.random.default_rng(seed), Station(unit, models[method])
        clean = simulate(unit, Simulation(unit.settings(), heats, seed=seed))
        history = shuffled_and_repeated(spoiled(clean, random, random.uniform(0.01, 0.08)), random)
        for now in np.unique(history.rows.known_at).tolist():
            station.update(news := history.between(station.latest, now))
            for name in set(news.rows.heat):
                advice = station.advise(name, now)
                station.display(name, now, advice)
                assert advice.action or (advice.abstained and "impossible" not in advice.abstained)
                if advice.action and advice.action.name in unit.doses:
                    yield station.heat(name), advice

    return doses
