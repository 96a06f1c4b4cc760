import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oss_desktop.learning.qlearning import END, NO_ACTION, QTable, Steps, converge, learn


def table(floor=1):
    return QTable.empty(4, 3, floor, lowest=-100.0)


@pytest.mark.parametrize(("rewards", "value"), [((0, -10), -5.025), ((-10, 0), -4.975), ((-50, 10), -19.85)])
def test_sweeps_converge_to_the_values_of_the_rule_applied_in_order(rewards, value):
    steps = Steps.of((0, 0, reward, END) for reward in rewards)
    learned, changes = converge(table(), steps, alpha=0.01, gamma=1.0, tolerance=1e-7)
    assert learned.values[0, 0] == pytest.approx(value, abs=1e-3)
    assert learned.visits[0, 0] == 2
    assert changes[-1] < 1e-7 < changes[-2]


@given(
    st.lists(st.tuples(st.integers(0, 1), st.integers(0, 2), st.integers(-50, 10), st.sampled_from([END, 3])))
)
def test_a_batch_equals_its_steps_learned_one_at_a_time(rows):
    start = learn(table(), Steps.of([(3, 1, -8.0, END)]), 1.0, 0.9)
    expected = start.values.copy()
    for state, action, reward, after in rows:
        target = reward + (0 if after == END else 0.9 * -8.0)
        expected[state, action] += 0.1 * (target - expected[state, action])
    assert learn(start, Steps.of(rows), 0.1, 0.9).values == pytest.approx(expected)


def test_untried_and_barely_tried_actions_win_neither_advice_nor_bootstrap():
    rows = [(1, 0, -20.0, END)] * 3 + [(1, 1, 10.0, END), (0, 2, -1.0, 1)]
    learned = converge(table(floor=3), Steps.of(rows), 0.5, 1.0, 1e-9).table
    assert learned.best([0, 1, 2]).tolist() == [NO_ACTION, 0, NO_ACTION]
    assert learned.values[0, 2] == pytest.approx(-21)
    assert learned.best(1, allowed=np.array([False, True, True])) == NO_ACTION


def test_a_state_without_a_trusted_action_is_worth_what_was_done_in_it_and_never_zero():
    learned = converge(table(floor=5), Steps.of([(1, 0, -20.0, END), (1, 1, -10.0, END)]), 1.0, 1.0).table
    assert learned.worth(np.array([1, 2, END])).tolist() == [-15, -100, 0]


def test_an_undiscounted_loop_of_penalties_stops_at_the_lowest_return():
    learned, changes = converge(table(), Steps.of([(0, 0, -10.0, 0)]), 0.5, 1.0)
    assert learned.values[0, 0] == -100
    assert changes[-1] == 0


def test_continued_learning_adds_visits_and_leaves_the_earlier_table_alone():
    first = learn(table(), Steps.of([(0, 0, 10.0, END)]), 0.5, 1.0)
    second = learn(first, Steps.of([(0, 0, 10.0, END)]), 0.5, 1.0)
    assert (first.values[0, 0], first.visits[0, 0]) == (5, 1)
    assert (second.values[0, 0], second.visits[0, 0]) == (7.5, 2)


def test_exploration_is_greedy_at_epsilon_zero_unless_nothing_is_trusted():
    learned, rng = learn(table(), Steps.of([(0, 2, -5.0, END)]), 1.0, 1.0), np.random.default_rng(0)
    known, unknown = np.zeros(60, int), np.ones(60, int)
    assert set(learned.explore(known, 0.0, rng)) == {2}
    assert set(learned.explore(known, 1.0, rng)) == set(learned.explore(unknown, 0.0, rng)) == {0, 1, 2}
