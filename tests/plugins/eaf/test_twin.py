import numpy as np
import pytest

from oss_desktop.sdk import Simulation, Station, heats_of
from oss_desktop.training.twins import closed_loop, simulate


def test_the_melter_does_about_as_well_as_the_papers(unit):
    kpis = [unit.outcome(r).kpis for r in closed_loop(unit, None, Simulation(unit.settings(), 700, seed=3))]
    assert np.mean([k["success"] for k in kpis]) == pytest.approx(45, abs=5)
    assert np.mean([k["overblown"] for k in kpis]) == pytest.approx(40, abs=5)
    assert np.mean([k["blows"] == 1 for k in kpis]) == pytest.approx(0.83, abs=0.05)


def test_an_advisor_gets_the_heats_that_the_melter_had(unit, models):
    def firsts(advisor):
        history = simulate(unit, Simulation(unit.settings(), 8, seed=2, advisor=advisor))
        return [(h.value("mass"), h.all("analysis.C")[0].value) for h in heats_of(history, unit.signals)]

    assert firsts(Station(unit, models["default"])) == firsts(None)
