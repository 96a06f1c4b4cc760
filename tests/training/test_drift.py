from dataclasses import replace

import numpy as np
import pytest
from dense_unit import UNIT, DenseSettings
from plants import dense_history, dense_model

from oss_desktop.sdk import DAY_S, Advice, Check, Checked, History, Model, Prediction, Simulation
from oss_desktop.training.drift import drift, running
from oss_desktop.training.scoring import scores
from oss_desktop.training.twins import simulate


def later_history(size):
    return simulate(UNIT, Simulation(DenseSettings(), size, 5, start=dense_model().data_end + DAY_S))


def checks(random, count, error=1.0, half_width=1.645, silent=0.0):
    said = Advice((Prediction("x", 0, -half_width, half_width, "kg"),))
    return [
        Checked(Check(time, "x", measured), Advice(abstained="no") if random.random() < silent else said)
        for time, measured in enumerate(random.normal(0, error, count))
    ]


def trained_on(checked):
    return Model("unit", "default", {}, scores=scores(checked))


def test_a_steady_plant_seldom_raises_a_notice():
    random = np.random.default_rng(0)
    assert sum(bool(drift(trained_on(checks(random, 75)), checks(random, 100))) for _ in range(100)) <= 3


@pytest.mark.parametrize(
    ("change", "sign"),
    [
        ({"error": 2, "half_width": 3.3}, "its error in x"),
        ({"half_width": 0.8}, "its intervals hold"),
        ({"silent": 0.5}, "it answers"),
    ],
)
def test_each_kind_of_drift_is_named(change, sign):
    random = np.random.default_rng(1)
    (found,) = drift(trained_on(checks(random, 200)), checks(random, 200, **change))
    assert found.startswith(sign)


def test_a_few_bad_heats_are_not_drift():
    random = np.random.default_rng(2)
    assert drift(trained_on(checks(random, 200)), checks(random, 29, error=5)) == []


def test_a_shifted_lab_is_noticed_and_the_shadow_is_judged_on_the_same_heats():
    history = later_history(60)
    models = {"in service": dense_model(), "in shadow": dense_model("baseline")}
    steady = running(UNIT, models, {}, history)
    assert "The model in service shows no sign of drift." in steady.remarks
    assert "worse than the model in service on purity" in steady.remarks[-1]
    shifted = History(history.rows._replace(value=history.rows.value + 4), history.tags)
    assert "in service has drifted: its error in purity" in running(UNIT, models, {}, shifted).notices[0]


def test_many_checks_of_a_few_heats_are_too_few():
    unit = replace(UNIT, checks=lambda review: [Check(review.start + n, "purity", 99) for n in range(10)])
    found = running(unit, {"in service": dense_model()}, {}, later_history(10))
    assert (found.notices, found.remarks[0][:9]) == ((), "Too early")


def test_a_model_is_never_scored_on_the_heats_that_it_learned_from():
    found = running(UNIT, {"in service": dense_model()}, {}, dense_history(60))
    assert found.plots == {}
    assert "there are 0 heats" in found.remarks[0]


def test_plant_heats_are_new_to_a_twin_trained_model_whatever_their_dates():
    history = dense_history(60)
    real = replace(history, rows=history.rows.take(history.rows.signal != "simulated"))
    assert "purity" in running(UNIT, {"in service": dense_model()}, {}, real).plots
