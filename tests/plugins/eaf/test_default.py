from dataclasses import replace

import numpy as np
import pytest

from oss_desktop.sdk import History, Refusal, Simulation, Station
from oss_desktop.training.scoring import all_checked, scores
from oss_desktop.training.train import Recipe, train
from oss_desktop.training.twins import closed_loop, simulate
from oss_eaf.twin.furnace import Furnace


def means(unit, reviews):
    kpis = [unit.outcome(review).kpis for review in reviews]
    return {name: np.mean([k[name] for k in kpis]) for name in ("success", "on_aim", "overblown", "blows")}


@pytest.mark.parametrize("plant", [1, 2])
def test_it_brings_a_furnace_that_it_was_not_told_of_to_aim(unit, plant):
    job = Simulation(unit.settings(), 173, plant=plant)
    model = train(unit, simulate(unit, job), Recipe()).model
    reviews = closed_loop(unit, model, replace(job, size=200, seed=1, first_heat=174, start=model.data_end))
    found = means(unit, reviews)
    assert found["success"] >= 94
    assert found["overblown"] == 0
    assert found["on_aim"] >= max(65, 25 + 100 * (found["blows"] - 1))
    assert all(0.84 < score.coverage < 0.96 for score in scores(all_checked(reviews)))


def test_it_follows_a_lance_that_suddenly_does_less(unit, models, monkeypatch):
    monkeypatch.setattr(Furnace, "lance", lambda self, number: 0.85)
    station = Station(unit, models["default"])
    simulate(unit, Simulation(unit.settings(), 25, seed=4, start=station.model.data_end, advisor=station))
    assert station.checkpoint().learned.drift.level == pytest.approx(-0.15, abs=0.04)


def test_mistyped_oxygen_hardly_moves_the_dose(unit, history, heat):
    rows = history.rows
    wrong = np.flatnonzero(rows.signal == "oxygen")[::15]
    value = rows.value.copy()
    value[wrong] *= 1.6
    spoiled = heat()
    spoiled.station = Station(unit, train(unit, History(rows._replace(value=value)), Recipe()).model)
    clean = heat().melted().advice().action.amount
    assert spoiled.melted().advice().action.amount == pytest.approx(clean, rel=0.03)


def test_a_furnace_that_scatters_widely_does_not_blow_most_heats_twice(unit, history, heat):
    rows = history.rows
    scatter = np.random.default_rng(0).lognormal(0, 0.15, len(rows.value))
    value = np.where((rows.signal == "oxygen") & (rows.value > 20), rows.value * scatter, rows.value)
    model = train(unit, History(rows._replace(value=value)), Recipe()).model

    def chances(**settings):
        melt = heat()
        melt.station = Station(unit, model, settings)
        return melt.melted().advice().figures

    assert chances(scheduled_extra_blows=1)["chance_another_blow"] > 0.57
    assert chances()["chance_another_blow"] < 0.52
    assert chances()["chance_overblown"] < 0.03


def test_mass_carbon_and_oxygen_are_enough_for_a_furnace_of_another_size(unit, heat):
    rows = simulate(unit, Simulation(unit.settings(heat_mass_kg=48_000, oxygen_flow_nm3_min=80), 80)).rows
    bare = History(rows.take(np.isin(rows.signal, ["mass", "analysis.C", "oxygen"])))
    melt = heat()
    melt.station = Station(unit, train(unit, bare, Recipe()).model)
    assert 330 < melt.at(0, mass=50_000, C=0.85).advice().action.amount < 420
    with pytest.raises(Refusal, match="3 to 9 t"):
        train(unit, bare, Recipe("paper"))


def test_a_history_without_oxygen_is_refused_with_the_cause(unit, history):
    rows = history.rows.take(~np.isin(history.rows.signal, ["oxygen", "oxygen_on"]))
    with pytest.raises(Refusal, match="No oxygen recorded"):
        train(unit, History(rows), Recipe())


def test_training_names_the_grades_that_will_get_no_dose(unit, history):
    model = train(unit, history, Recipe(settings={"grades": {"GS 60": {}}})).model
    assert next(f for f in model.figures if f.title == "Grades that get no dose").rows == (("G22Mn7", 173),)


def test_shuffled_results_show_no_skill(unit, history):
    rows, seen, results = history.rows, set(), []
    for place, (name, signal) in enumerate(zip(rows.heat, rows.signal, strict=True)):
        if signal == "oxygen":
            seen.add(name)
        elif signal == "analysis.C" and name in seen:
            results.append(place)
    value = rows.value.copy()
    value[results] = np.random.default_rng(0).permutation(value[results])
    assert train(unit, History(rows._replace(value=value)), Recipe()).model.scores[0].r2 < 0.25
