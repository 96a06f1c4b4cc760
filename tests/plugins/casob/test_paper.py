import pytest

from oss_casob.methods import mdp
from oss_casob.methods.episodes import episode
from oss_casob.methods.paper_policy import PaperParameters
from oss_casob.treatment import read_treatment
from oss_desktop.sdk import History, Sample, Simulation, heats_of
from oss_desktop.training.train import Recipe, train
from oss_desktop.training.twins import simulate

PAPERS_HEAT = {  # Tables 5 and 6, in seconds; the paper gives no weights for scrap or alloys
    0: {"temperature": 1659, "dissolved_oxygen": 8, "analysis.Mn": 1.22},
    52: {"addition.Al": 39, "addition.scrap": 500},
    232: {"addition.scrap": 500},
    576: {"temperature": 1628, "dissolved_oxygen": 6},
    721: {"addition.Al": 11, "addition.scrap": 500},
    889: {"addition.FeMnLC": 130},
    1102: {"temperature": 1603, "dissolved_oxygen": 4},
    1400: {"temperature": 1594, "dissolved_oxygen": 4},
    1449: {"addition.Al": 10, "addition.scrap": 300},
    1620: {"temperature": 1584, "dissolved_oxygen": 3},
}


def episode_of(unit, events):
    facts = {"mass": 125_000, "target_temperature": 1580, "min.Mn": 1.2, "max.Mn": 1.4}
    rows = [(-1, facts), *events.items()]
    history = History.of(
        Sample.of(t, "1", name, value) for t, values in rows for name, value in values.items()
    )
    (heat,) = heats_of(history, unit.signals)
    return episode(read_treatment(heat, unit.settings()))


def test_there_are_2520_states_and_28_actions():
    assert (mdp.STATES, len(set(mdp.ACTIONS))) == (2520, 28)
    assert all(mdp.State.numbered(number).number == number for number in range(2520))


def test_differences_code_as_in_table_3():
    differences = (79, 48, 23, 14, 4, 40, 10, 2, -2, -10, -20, -21)
    assert [mdp.difference_code(k) for k in differences] == [5, 5, 3, 2, 1, 5, 2, 0, 0, -1, -2, -3]


def test_110_tonnes_is_high_and_oxygen_has_seven_bins():
    assert [mdp.state_of(tonnes, 5, 0, 0, 1).high_mass for tonnes in (109.9, 110)] == [0, 1]
    assert [mdp.state_of(125, ppm, 0, 0, 1).oxygen for ppm in (0.5, 1, 2, 3.5, 5, 7, 10)] == list(range(7))


def test_tables_5_and_6_give_the_seven_actions_of_table_7(unit):
    states, actions = episode_of(unit, PAPERS_HEAT)
    assert list(map(mdp.action_title, actions)) == [
        *("aluminium 40 kg", "scrap", "aluminium 10 kg", "scrap", "alloy", "aluminium 10 kg", "scrap")
    ]
    assert [state.composition for state in states] == [mdp.CLOSE] * 5 + [mdp.GOOD] * 3
    assert (states[0].difference, states[5].difference, states[-1].difference) == (5, 2, 1)


def test_a_dose_after_the_last_probe_moves_the_end_state(unit):
    states, _ = episode_of(unit, PAPERS_HEAT | {1700: {"addition.scrap": 300}})
    assert states[-1].difference == 0


def test_a_probe_of_zero_is_dropped_and_its_heat_kept(unit):
    assert episode_of(unit, PAPERS_HEAT | {1200: {"temperature": 0}}) == episode_of(unit, PAPERS_HEAT)


def test_a_wrong_composition_is_the_worst_end():
    rewards = {state: mdp.end_reward(state) for state in map(mdp.State.numbered, range(2520))}
    assert all((reward == -100) == (state.composition != mdp.GOOD) for state, reward in rewards.items())


def test_training_converges_and_exports_the_table(models):
    figures = {figure.title: figure for figure in models["paper"].figures}
    assert figures["Convergence"].lines[0].y[-1] < 0.001
    assert figures["Q-table"].as_csv().splitlines()[0].endswith("Action,Q,Visits")
    assert dict(figures["Agreement with operators"].rows)["Episodes after cleaning"] == pytest.approx(
        400, abs=15
    )


def test_continued_learning_adds_to_the_visits_of_the_earlier_model(unit, models):
    later = simulate(unit, Simulation(unit.settings(), 40, seed=5))
    candidate = train(unit, later, Recipe("paper", previous=models["paper"])).model
    before, after = (model.load(PaperParameters).table.visits for model in (models["paper"], candidate))
    assert (after >= before).all()
    assert after.sum() > before.sum() + 40
