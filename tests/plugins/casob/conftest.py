import pytest

from oss_casob import oss_unit
from oss_desktop.sdk import History, Sample, Simulation, Station, from_iso, to_iso
from oss_desktop.training.train import Recipe, train
from oss_desktop.training.twins import simulate

NOON = from_iso("2025-03-01T12:00:00")
ARRIVAL = {
    "grade": "own",
    "mass": 125_000,
    "target_temperature": 1590,
    "departure": to_iso(NOON + 30 * 60),
    "min.Al": 0.02,
    "max.Al": 0.05,
    "analysis.Al": 0.04,
    "temperature": 1640,
}


class Treated:
    """Feeds a station one heat, by the minute. A value of None is left out."""

    def __init__(self, station, changes):
        self.station = station
        self.at(0, ARRIVAL | changes)

    def at(self, minute, values):
        self.now = NOON + 60 * minute
        samples = (
            Sample.of(self.now, "1", name, value) for name, value in values.items() if value is not None
        )
        self.station.update(History.of(samples))
        return self

    def advice(self, minute=None):
        return self.station.advise("1", self.now if minute is None else NOON + 60 * minute)

    def steps(self, minute=None):
        advice = self.advice(minute)
        return [advice.action, *advice.plan] if advice.action else []

    def kg(self, name, minute=None):
        return sum(step.amount for step in self.steps(minute) if step.name == name)


@pytest.fixture(scope="session")
def unit():
    return oss_unit()


@pytest.fixture(scope="session")
def history(unit):
    return simulate(unit, Simulation(unit.settings(), 400))


@pytest.fixture(scope="session")
def models(unit, history):
    return {method.name: train(unit, history, Recipe(method.name)).model for method in unit.methods}


@pytest.fixture(scope="session")
def arrive(unit, models):
    return lambda changes=None, method="default": Treated(
        Station(unit, models.get(method, method)), changes or {}
    )
