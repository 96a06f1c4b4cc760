"""Tabular Q-learning in which an action that was hardly tried never wins."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oss_desktop.sdk import Floats, Line, Plot, counted

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

END = -1  # the next state of an episode's last step
NO_ACTION = -1


class Steps(NamedTuple):
    """Transitions as columns, in the order in which they are learned."""

    state: Ints
    action: Ints
    reward: Floats
    next_state: Ints

    @classmethod
    def of(cls, rows: Iterable[tuple[int, int, float, int]]) -> Steps:
        state, action, reward, next_state = np.array(list(rows), float).reshape(-1, 4).T
        return cls(state.astype(np.int64), action.astype(np.int64), reward, next_state.astype(np.int64))


@dataclass(frozen=True, eq=False)
class QTable:
    """Values and visits, a row for each state. An action is trusted once it has `floor` visits.

    `lowest` is the worst return that an episode can have. It is the value of a state in which nothing
    was tried, and it keeps an undiscounted loop of penalties from sinking for ever.
    """

    values: Floats
    visits: Ints
    floor: int
    lowest: float

    @classmethod
    def empty(cls, states: int, actions: int, floor: int, lowest: float) -> QTable:
        return cls(np.zeros((states, actions)), np.zeros((states, actions), np.int64), max(floor, 1), lowest)

    def best(self, states: ArrayLike, allowed: Mask | None = None) -> Ints:
        """The best trusted action of each state among those `allowed`, or else `NO_ACTION`."""
        rows = np.asarray(states, np.int64)
        trusted = self.visits[rows] >= self.floor
        if allowed is not None:
            trusted = trusted & allowed
        winner = np.where(trusted, self.values[rows], -np.inf).argmax(axis=-1)
        return np.where(trusted.any(axis=-1), winner, NO_ACTION)

    def explore(self, states: Ints, epsilon: ArrayLike, rng: np.random.Generator) -> Ints:
        """Epsilon-greedy actions for a simulator. With nothing trusted yet, the choice is random."""
        best = self.best(states)
        wander = (rng.random(len(states)) < np.asarray(epsilon)) | (best == NO_ACTION)
        return np.where(wander, rng.integers(self.values.shape[1], size=len(states)), best)

    def worth(self, states: Ints) -> Floats:
        """What each state is bootstrapped with: its best trusted value, or else the mean of what was done."""
        values, visits = self.values[states], self.visits[states]
        best = np.where(visits >= self.floor, values, -np.inf).max(axis=1)
        count = visits.sum(axis=1)
        usual = np.where(count > 0, (values * visits).sum(axis=1) / np.maximum(count, 1), self.lowest)
        return np.where(states == END, 0.0, np.where(np.isfinite(best), best, usual))


class Converged(NamedTuple):
    """`changes` has the largest change of a value in each sweep."""

    table: QTable
    changes: Floats


def learn(table: QTable, steps: Steps, alpha: float, gamma: float) -> QTable:
    """The table once it has seen each step once: online learning, a step or a batch at a time."""
    return converge(table, steps, alpha, gamma, most_sweeps=1).table


def converge(
    table: QTable,
    steps: Steps,
    alpha: float,
    gamma: float,
    tolerance: float = 1e-4,
    most_sweeps: int = 20_000,
    each_sweep: Callable[[int, float], None] | None = None,
) -> Converged:
    """Sweeps the steps until no value moves by `tolerance`. Visits count once; `table` is left as it is.

    A sweep equals the update rule applied step by step, with the next states' worth read at its start.
    That is linear, so all visits of a pair fold into one decay and a weight for each next state.
    """
    if not len(steps.state):
        return Converged(table, np.empty(0))
    cells, cell, count = np.unique(
        steps.state * table.values.shape[1] + steps.action, return_inverse=True, return_counts=True
    )
    weight = alpha * (1 - alpha) ** _later_visits(cell, count)
    decay, rewards = (1 - alpha) ** count, np.bincount(cell, weight * steps.reward)
    reached, target = np.unique(steps.next_state, return_inverse=True)
    links, link = np.unique(cell * len(reached) + target, return_inverse=True)
    link_cell, link_target = np.divmod(links, len(reached))
    link_weight = gamma * np.bincount(link, weight)

    table = replace(table, values=table.values.copy(), visits=table.visits.copy())
    table.visits.reshape(-1)[cells] += count
    values, changes = table.values.reshape(-1), []
    for sweep in range(most_sweeps):
        ahead = np.bincount(link_cell, link_weight * table.worth(reached)[link_target])
        old = values[cells]
        values[cells] = new = np.maximum(decay * old + rewards + ahead, table.lowest)
        changes.append(float(np.abs(new - old).max()))
        if each_sweep:
            each_sweep(sweep, changes[-1])
        if changes[-1] < tolerance:
            break
    return Converged(table, np.array(changes))


def convergence_plot(changes: Floats, title: str = "Convergence") -> Plot:
    line = Line("Largest change", np.arange(1.0, len(changes) + 1), np.maximum(changes, 1e-12))
    note = f"{counted(len(changes), 'sweep')} of the history."
    return Plot(title, "Sweep", "Largest change of a Q-value", (line,), note, log_y=True)


def _later_visits(cell: Ints, count: Ints) -> Ints:
    """For each step, how many of the steps after it visit the same pair."""
    order = np.argsort(cell, kind="stable")
    later = np.empty_like(cell)
    later[order] = np.repeat(np.cumsum(count), count) - 1 - np.arange(len(cell))
    return later
