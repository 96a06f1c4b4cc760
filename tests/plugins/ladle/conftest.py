import pytest

from oss_desktop.sdk import History, Model, Sample, Simulation, Station, Training, to_iso
from oss_desktop.sdk.plain import to_plain
from oss_desktop.sdk.simulation import FIRST_DAY
from oss_ladle import oss_unit

UNIT = oss_unit()


class Furnace:
    """A station with one heat, "A", told and asked in minutes from its start."""

    def __init__(self, model, target=1540, casting=55, grade="B500SP", **settings):
        self.station = Station(UNIT, model, settings)
        self.tell(0, grade=grade, mass=140_000)
        if target:
            self.tell(0, target_temperature=target)
        if casting:
            self.plan(0, casting)

    @staticmethod
    def time(minute):
        return FIRST_DAY + 60 * minute

    def tell(self, minute, heat="A", **values):
        names = {name: name.replace("__", ".") for name in values}
        self.station.update(
            History.of(Sample.of(self.time(minute), heat, names[n], v) for n, v in values.items())
        )
        return self

    def plan(self, minute, casting):
        return self.tell(minute, casting_time=to_iso(self.time(casting)))

    def ask(self, minute, trying=None):
        return self.station.advise("A", self.time(minute), trying)


@pytest.fixture(scope="session")
def unit():
    return UNIT


@pytest.fixture(scope="session")
def furnace():
    return Furnace


@pytest.fixture(scope="session")
def history():
    return UNIT.twin(Simulation(UNIT.settings(), 200, seed=1))


@pytest.fixture(scope="session")
def fitted():
    def fit(name, history, **options):
        method = UNIT.method(name)
        result = method.train(Training(history, UNIT.signals, UNIT.settings(), method.options(**options)))
        model = Model("ladle", name, to_plain(result.parameters), figures=result.figures)
        return Model.from_content(model.content, name)

    return fit


@pytest.fixture(scope="session")
def model(fitted, history):
    return fitted("default", history, trees=30)


@pytest.fixture(scope="session")
def paper(fitted, history):
    return fitted("paper", history, restarts=4, folds=3)


@pytest.fixture(scope="session")
def baseline(fitted, history):
    return fitted("baseline", history)
