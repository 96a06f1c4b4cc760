import pytest

from oss_desktop.sdk import History, Sample, Simulation, Station, from_iso
from oss_desktop.training.train import Recipe, train
from oss_desktop.training.twins import simulate
from oss_eaf import oss_unit

NOON = from_iso("2025-03-01T12:00:00")
FIRST = {"grade": "G22Mn7", "mass": 5000, "temperature": 1540, "C": 0.85, "Si": 0.12, "Mn": 0.86}


class Heat:
    """Feeds a station one heat, by the minute. Element symbols stand for their analyses."""

    def __init__(self, station):
        self.station, self.now = station, NOON

    def at(self, minute, known=None, quality=0, **values):
        time, self.now = NOON + 60 * minute, NOON + 60 * (minute if known is None else known)
        named = {f"analysis.{k}" if len(k) <= 2 else k: v for k, v in values.items() if v is not None}
        self.station.update(
            History.of(Sample.of(time, "1", k, v, self.now, quality) for k, v in named.items())
        )
        return self

    def melted(self, **changes):
        return self.at(0, **FIRST | changes)

    def advice(self, minute=None, trying=None):
        return self.station.advise("1", self.now if minute is None else NOON + 60 * minute, trying)


@pytest.fixture(scope="session")
def unit():
    return oss_unit()


@pytest.fixture(scope="session")
def history(unit):
    return simulate(unit, Simulation(unit.settings(), 173))


@pytest.fixture(scope="session")
def models(unit, history):
    options = {"default": {}, "baseline": {}, "paper": {"twin_heats": 4000}}
    return {
        name: train(unit, history, Recipe(name, options=chosen)).model for name, chosen in options.items()
    }


@pytest.fixture(scope="session")
def heat(unit, models):
    return lambda method="default", **settings: Heat(Station(unit, models[method], settings))


@pytest.fixture(scope="session")
def table_a1():
    """The paper's example heat."""
    rows = {
        "01:26:21": {"mass": 5322.2},
        "02:59:01": {"temperature": 1461},
        "03:11:17": {"temperature": 1570},
        "03:15:58": {"sample_number": 1, "C": 0.946, "Si": 0.26, "P": 0.022, "S": 0.0042, "O": 0.034},
        "03:22:29": {"temperature": 1577},
        "03:33:26": {"temperature": 1700},
        "03:34:33": {"oxygen": 50},
        "03:36:46": {"sample_number": 2, "C": 0.286, "P": 0.0147, "S": 0.004, "H": "nan", "O": 0.032},
        "03:41:30": {"oxygen": 6},
        "03:44:45": {"sample_number": 3, "C": 0.184, "P": 0.0138, "S": 0.0045, "H": "nan", "O": 0.002},
        "03:52:21": {"temperature": 1707},
        "04:13:02": {"sample_number": 4, "C": 0.208, "P": 0.0199, "S": 0.0036, "H": 3.397, "O": 0.021},
    }
    return [
        Sample.of(from_iso(f"2019-02-01T{time}"), "A1", f"analysis.{k}" if len(k) <= 2 else k, float(v))
        for time, values in rows.items()
        for k, v in values.items()
    ]
