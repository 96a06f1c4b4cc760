"""The paper's method: Q-learning on the operators' heats, until no value moves by the tolerance."""

from collections.abc import Sequence

import numpy as np

from oss_casob.balances import COOLING
from oss_casob.methods import mdp
from oss_casob.methods.baseline import textbook_plant
from oss_casob.methods.episodes import Episode, episode
from oss_casob.methods.paper_policy import PaperParameters
from oss_casob.methods.survey import calibrated, survey
from oss_casob.settings import PaperOptions
from oss_desktop.learning.qlearning import END, NO_ACTION, QTable, Steps, converge, convergence_plot
from oss_desktop.sdk import Fit, HeatMap, Refusal, Table, Training

LOWEST_RETURN = 2 * mdp.WRONG_COMPOSITION
MAP_LETTERS = {"reheat": "R", "aluminium": "Al", "scrap": "Sc", "alloy": "Ay"}


def train(training: Training) -> Fit:
    options: PaperOptions = training.options
    training.progress(0.05, "Cleaning the heats")
    found = survey(training)
    training.progress(0.6, "Building episodes")
    table = QTable.empty(mdp.STATES, len(mdp.ACTIONS), options.least_visits, LOWEST_RETURN)
    waiting = options.allow_for_waiting
    if training.previous:
        earlier = training.previous.load(PaperParameters)
        table, waiting = earlier.table, earlier.allow_for_waiting  # its states must keep their meaning
    plant = textbook_plant(found.treatments)
    cooling = float(plant.temperature.gains[COOLING]) if waiting else 0.0
    episodes = [one for treatment in found.treatments if (one := episode(treatment, cooling))]
    steps = steps_of(episodes, options)
    if not len(steps.state):
        raise Refusal(
            "The paper method needs heats with a `target_temperature` and doses. Check the mapping."
        )
    training.progress(0.8, "Q-learning")
    table, changes = converge(table, steps, options.alpha, options.gamma, options.tolerance)
    figures = (
        _agreement(table, steps, len(training.heats), len(episodes)),
        convergence_plot(changes),
        _policy_map(table),
        _q_table(table),
    )
    parameters = PaperParameters(plant, calibrated(plant, found.treatments), table, waiting)
    return Fit(parameters, figures, found.inferred)


def steps_of(episodes: Sequence[Episode], options: PaperOptions) -> Steps:
    """An episode's last action also earns the reward of the state that it ended in."""
    rows = []
    for states, actions in episodes:
        for index, action in enumerate(actions, 1):
            reached, last = states[index], index == len(actions)
            reward = mdp.step_reward(reached, options.action_penalty) + last * mdp.end_reward(reached)
            rows.append((states[index - 1].number, action, reward, END if last else reached.number))
    return Steps.of(rows)


def _agreement(table: QTable, steps: Steps, heats: int, episodes: int) -> Table:
    best = table.best(steps.state)
    kinds, advised = np.array([kind for kind, _ in mdp.ACTIONS]), best != NO_ACTION
    shares = {
        "Steps with a trusted action (%)": advised,
        "Same action as the operator (%)": best == steps.action,
        "Same kind of action (%)": advised & (kinds[best] == kinds[steps.action]),
    }
    rows = (
        ("Heats", heats),
        ("Episodes after cleaning", episodes),
        ("Steps", len(best)),
        *((title, round(100 * float(share.mean()), 1)) for title, share in shares.items()),
    )
    return Table("Agreement with operators", ("Figure", "Value"), rows, "On the heats that it learned from.")


def _policy_map(table: QTable) -> HeatMap:
    shape = (14, 9, 20, len(mdp.ACTIONS))
    visits = table.visits.reshape(shape).sum(axis=(0, 2))
    totals = (table.values * table.visits).reshape(shape).sum(axis=(0, 2))
    means = np.where(visits > 0, totals / np.maximum(visits, 1), np.nan)
    rows = ("< -20", "-20 to -10", "-10 to -2", "±2", "2 to 10", "10 to 20", "20 to 30", "30 to 40", "≥ 40")
    columns = tuple(f"{MAP_LETTERS[kind]}{kg or ''}" for kind, kg in mdp.ACTIONS)
    note = "R reheats and Al adds so many kg of aluminium; Sc is scrap and Ay alloys."
    return HeatMap("Action values by temperature difference (°C)", "Mean Q", rows, columns, means, note)


def _q_table(table: QTable) -> Table:
    rows = []
    for number, action in np.argwhere(table.visits).tolist():
        state = mdp.State.numbered(number)
        words = ("high" if state.high_mass else "low", *state[1:3], mdp.COMPOSITIONS[state.composition])
        value, visits = round(float(table.values[number, action]), 3), int(table.visits[number, action])
        rows.append((number, *words, state.group, mdp.action_title(action), value, visits))
    columns = ("State", "Mass", "Oxygen", "Difference", "Composition", "Group", "Action", "Q", "Visits")
    return Table("Q-table", columns, tuple(rows), "Pairs that were never tried are left out.")
