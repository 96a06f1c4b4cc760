"""One simulated furnace with coarse tags, and models trained on its earlier taps."""

from dataclasses import dataclass
from functools import cache

import pytest

from oss_desktop.sdk import History, Model, Simulation, Station, Training
from oss_desktop.sdk.plain import to_plain
from oss_desktop.training.scoring import all_checked, replayed, reviews, scores
from oss_fecr import oss_unit
from oss_fecr.twin import simulate

UNIT = oss_unit()
TRAINING_TAPS, LATER_TAPS = 600, 150


@dataclass(frozen=True, eq=False)
class Furnace:
    history: History
    unit = UNIT

    @property
    def starts(self):
        rows = self.history.rows
        return rows.time[rows.signal == "tap_start"]

    @property
    def earlier(self):
        return self.history.between(until=self.starts[TRAINING_TAPS] - 1)

    @staticmethod
    def fit(history, method="default", **options):
        chosen = UNIT.method(method)
        fit = chosen.train(Training(history, UNIT.signals, UNIT.settings(), chosen.options(**options)))
        return Model("fecr", method, to_plain(fit.parameters), figures=fit.figures)

    def model(self, method="default"):
        return trained(self, method)

    def score(self, model):
        later = reviews(UNIT, UNIT.settings(), self.history)[TRAINING_TAPS:]
        history = self.history.between(self.starts[TRAINING_TAPS - 20])
        return scores(all_checked(replayed(Station(UNIT, model), history, later)))[0]


@cache
def trained(furnace, method):
    return furnace.fit(furnace.earlier, method, **({"rounds": 20} if method == "paper" else {}))


@pytest.fixture(scope="session")
def furnace():
    return Furnace(simulate(Simulation(UNIT.settings(), TRAINING_TAPS + LATER_TAPS, seed=1), 1200.0))
