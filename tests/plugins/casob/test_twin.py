from statistics import mean

import numpy as np
import pytest

from oss_casob import physics
from oss_casob.methods.survey import survey
from oss_casob.parameters import Parameters
from oss_casob.twin.bay import Bay
from oss_casob.twin.ladle import Constants
from oss_desktop.sdk import History, Simulation, Station, Training, heats_of
from oss_desktop.testing.damage import without
from oss_desktop.training.scoring import kpis, reviews
from oss_desktop.training.train import Recipe, train
from oss_desktop.training.twins import simulate


def test_the_physics_gives_the_textbook_values():
    assert physics.equilibrium_oxygen_ppm(0.03, 1600) == pytest.approx(3, abs=0.1)
    assert physics.equilibrium_aluminium_percent(
        physics.equilibrium_oxygen_ppm(0.02, 1580), 1580
    ) == pytest.approx(0.02)
    assert 32 < 150 / 125 * physics.REHEAT_K_PER_KG_T < 45


def test_the_twin_looks_like_the_papers_plant(unit, history):
    heats = heats_of(history, unit.signals)
    masses = [heat.value("mass") / 1000 for heat in heats]
    assert 4 < mean(s.value for heat in heats for s in heat.all("dissolved_oxygen")) < 6.5
    assert 0.18 < mean(bool(heat.all("reheat_aluminium")) for heat in heats) < 0.32
    assert mean(masses) == pytest.approx(125, abs=1.5)
    assert 0.02 < mean(mass < 110 for mass in masses) < 0.15


def test_default_finds_the_stations_hidden_gains(models):
    law, truth = models["default"].load(Parameters).plant.temperature, Constants.of(0)
    assert law.gains[4] == pytest.approx(truth.scrap_k_per_kg_t, rel=0.08)
    assert law.noise[0] ** 0.5 == pytest.approx(truth.probe_error_k, rel=0.25)
    score = next(score for score in models["default"].scores if score.name == "temperature")
    assert score.mae < 5


def test_training_reads_how_long_doses_and_analyses_take(unit, monkeypatch):
    add = Bay.add
    monkeypatch.setattr(Bay, "add", lambda bay, *doses: (bay.wait(1.5), add(bay, *doses)))
    history = simulate(unit, Simulation(unit.settings(), 150))
    inferred = survey(Training(history, unit.signals, unit.settings())).inferred
    assert inferred["addition_min"] == 2.5
    assert inferred["lab_min"] == pytest.approx(5.7, abs=0.3)


def test_a_setting_that_is_given_wins_even_at_its_default_value(unit, history):
    settings = unit.settings(lab_min=unit.settings().lab_min)
    assert survey(Training(history, unit.signals, settings)).settings.lab_min == 6


def test_learning_on_from_a_few_heats_keeps_every_material(unit, models):
    few = simulate(unit, Simulation(unit.settings(grades={"x": {}}), 12, seed=3))
    model = train(unit, few, Recipe("paper", previous=models["paper"])).model
    assert model.settings["materials"] == models["paper"].settings["materials"] != {}


def test_default_beats_the_operator_in_closed_loop(unit, models):
    def run(advisor):
        history = simulate(unit, Simulation(unit.settings(), 80, seed=9, advisor=advisor, truth=True))
        outcomes = [unit.outcome(review) for review in reviews(unit, unit.settings(), history)]
        return {name: estimate.value for name, estimate in kpis(unit, outcomes).items()}

    operator, advised = run(None), run(Station(unit, models["default"]))
    assert operator["hit"] < 88 < 94 < advised["hit"]
    assert advised["probes"] <= 3
    assert advised["aluminium_in_range"] > 97
    assert all(advised[name] < 1.25 * operator[name] for name in ("scrap_kg", "reheat_kg"))


def test_with_one_reading_of_aluminium_a_heat_it_says_that_the_fade_is_unsure(unit, history, arrive):
    rows = without(history, "dissolved_oxygen").rows
    samples = np.flatnonzero(rows.signal == "analysis.Al")
    repeats = np.delete(samples, np.unique(rows.heat[samples], return_index=True)[1])
    model = train(unit, History(rows.take(np.delete(np.arange(len(rows.time)), repeats))), Recipe()).model
    assert not any("may fade" in warning for warning in arrive().advice().warnings)
    assert any("may fade" in warning for warning in arrive({"max.Al": 0.042}, model).advice().warnings)


def test_a_plant_without_a_lab_still_learns_what_aluminium_does(unit, history):
    model = train(unit, without(history, "analysis."), Recipe()).model
    assert 0.45 < model.load(Parameters).plant.aluminium.gains[2] < 1.1
