import math

import numpy as np
import pytest

from oss_desktop.learning.qlearning import QTable
from oss_desktop.sdk import History, Sample, Simulation, Training
from oss_desktop.training.train import Recipe, train
from oss_desktop.training.twins import simulate
from oss_eaf.methods import mdp
from oss_eaf.methods.episodes import episode_of
from oss_eaf.methods.lessons import Lessons
from oss_eaf.parameters import Parameters
from oss_eaf.settings import Grade

IN_RANGE = {"C": 0.2, "P": 0.01, "S": 0.005, "H": 3.0, "O": 0.02}
USUAL = {"C": 0.85, "P": 0.02, "S": 0.008, "O": 0.02}


def logged(unit, samples):
    return Lessons.of(Training(History.of(samples), unit.signals, unit.settings())).heats[0]


def changed(samples, signal, old, new):
    return [s._replace(value=new) if (s.signal, s.value) == (signal, old) else s for s in samples]


def test_there_are_405_states_and_12_actions_for_each_size():
    assert len(set(mdp.STATES)) == 405
    assert mdp.ACTIONS_NM3.shape == (2, 12)


@pytest.mark.parametrize(
    ("changes", "state", "reward"),
    [
        ({"C": 0.0999}, "ETTTT", -50),
        ({"C": 0.1}, "LTTTT", 0),
        ({"C": 0.195}, "TTTTT", 10),
        ({"C": 0.235}, "TTTTT", 10),
        ({"C": 0.236}, "CTTTT", -10),
        ({"C": 0.35}, "FTTTT", -10),
        ({"P": 0.0219}, "TTTTT", 10),
        ({"P": 0.022}, "TCTTT", -10),
        ({"P": 0.03, "S": 0.0125, "O": 0.25}, "TFFTF", -10),
        ({"H": 12.0}, "TTTCT", -10),
        ({"H": math.nan}, "TTTFT", 10),
    ],
)
def test_analyses_fall_in_the_papers_states(changes, state, reward):
    index = mdp.state_of(IN_RANGE | changes, Grade())
    assert (mdp.STATES[index], mdp.reward_of(index)) == (state, reward)


def test_the_papers_heat_gives_its_two_sequences(unit, table_a1):
    episode = episode_of(logged(unit, table_a1), Grade(), USUAL)
    assert episode.sequences == [("FCTFT", 50, "CTTFT", -10), ("CTTFT", 4, "LTTTT", 0)]


def test_a_probe_from_the_end_of_a_blow_is_its_result(unit, table_a1):
    first = logged(unit, table_a1).records[0]
    assert (first.melt.temperature, first.probe.value) == (1577, 1700)


def test_blows_with_no_sample_between_them_are_one_action(unit, table_a1):
    blow = next(s for s in table_a1 if s.signal == "oxygen")
    split = [*changed(table_a1, "oxygen", 50, 20), Sample.of(blow.time - 240, "A1", "oxygen", 30)]
    assert [step.nm3 for step in episode_of(logged(unit, split), Grade(), USUAL).sequences] == [50, 4]


def test_a_failed_first_carbon_takes_the_mean_in_training_only(unit, table_a1):
    heat = logged(unit, changed(table_a1, "analysis.C", 0.946, math.nan))
    assert episode_of(heat, Grade(), USUAL).sequences[0].state[0] == "F"


@pytest.mark.parametrize(
    ("signal", "old", "new", "reason"),
    [
        ("sample_number", 2, 5, "Sample numbers out of order"),
        ("oxygen", 50, math.nan, "A blow without its amount of oxygen"),
        ("oxygen", 50, 5, "More carbon went than the recorded oxygen can burn"),
        ("oxygen", 50, 500, "Far more oxygen recorded than the heat can have taken"),
        ("analysis.C", 0.184, 1.84, "Carbon rose during a blow"),
        ("mass", 5322.2, 0, "No mass"),
    ],
)
def test_a_defective_heat_is_rejected_with_its_reason(unit, table_a1, signal, old, new, reason):
    heat = logged(unit, changed(table_a1, signal, old, new))
    assert heat.defect == reason
    assert episode_of(heat, Grade(), USUAL) is None


@pytest.mark.parametrize(("floor", "nm3"), [(10, 40), (1, 4)])
def test_the_papers_table_advises_40_only_with_a_floor_of_ten_visits(floor, nm3):
    values = [-6.7, -3.368, 0, -14.85, -4.3, -15.88, -22.06, -12.73, -15.74, -31.71, -10, -22.08]
    visits = [3, 3, 0, 4, 7, 5, 15, 19, 13, 12, 2, 5]
    table = QTable(np.array([values]), np.array([visits]), floor, mdp.WORST_RETURN)
    assert mdp.ACTIONS_NM3[mdp.MEDIUM, table.best(0)] == nm3


@pytest.mark.parametrize(("mass", "size"), [(5000, mdp.MEDIUM), (7000, mdp.LARGE)])
def test_each_size_of_heat_gets_one_of_its_own_actions(heat, mass, size):
    assert heat("paper").melted(mass=mass).advice().action.amount in mdp.ACTIONS_NM3[size]


def test_practice_on_the_twin_cuts_the_overblows(models):
    table = next(f for f in models["paper"].figures if f.title == "Outcomes on the twin: medium heats")
    _, exploring, greedy = next(row for row in table.rows if row[0].startswith("Overblown"))
    assert greedy < exploring - 10


def test_continued_learning_takes_each_new_heat_once(unit, history, models):
    def visits(model):
        return model.load(Parameters).agent.tables[mdp.MEDIUM].visits.sum()

    later = simulate(unit, Simulation(unit.settings(), 20, seed=1, start=history.end + 1, first_heat=500))
    candidate = train(unit, History.join([history, later]), Recipe("paper", previous=models["paper"])).model
    assert 18 <= visits(candidate) - visits(models["paper"]) <= 32
    assert visits(train(unit, later, Recipe("paper", previous=candidate)).model) == visits(candidate)
