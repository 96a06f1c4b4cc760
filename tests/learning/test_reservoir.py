import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from oss_desktop.learning.reservoir import Readout, Reservoir

INPUTS = np.random.default_rng(0).normal(size=(1300, 3))


def by_the_equation(reservoir, inputs):
    states, rows = [np.zeros(len(loop)) for loop in reservoir.loops], []
    for below in inputs:
        for layer, (feed, loop) in enumerate(zip(reservoir.feeds, reservoir.loops, strict=True)):
            news = np.tanh(below @ feed + states[layer] @ loop)
            below = states[layer] = (1 - reservoir.leak) * states[layer] + reservoir.leak * news
        rows.append(np.concatenate(states))
    return np.array(rows)


@settings(max_examples=12)
@given(st.integers(1, 1300), st.floats(0.02, 1), st.floats(0.1, 0.99))
def test_states_follow_the_equation_however_long_the_series_or_the_memory(steps, leak, radius):
    reservoir = Reservoir.random(3, 2, 30, radius, leak=leak)
    expected = by_the_equation(reservoir, INPUTS[-max(steps, 1300 * (steps % 2)) :])
    np.testing.assert_allclose(reservoir.states(INPUTS[-len(expected) :]), expected, atol=1e-4)


def test_layers_are_sparse_and_have_the_spectral_radius():
    for loop in Reservoir.random(3, 3, 100, radius=0.7).loops:
        assert np.count_nonzero(loop) < 0.05 * loop.size
        assert np.abs(np.linalg.eigvals(loop)).max() == pytest.approx(0.7, rel=1e-3)


def test_the_initial_state_is_forgotten():
    reservoir = Reservoir.random(3, 3, 40, leak=0.5)
    apart = np.abs(reservoir.states(INPUTS[:400], np.ones(120, np.float32)) - reservoir.states(INPUTS[:400]))
    assert apart[0].max() > 0.1
    assert apart[-1].max() < 1e-5


def test_a_run_goes_on_from_its_last_state():
    reservoir = Reservoir.random(3, 2, 40, leak=0.3)
    whole = reservoir.states(INPUTS)
    np.testing.assert_allclose(reservoir.states(INPUTS[600:], whole[599]), whole[600:], atol=1e-4)


def test_live_steps_give_the_states_of_a_whole_run():
    reservoir, state = Reservoir.random(3, 3, 40, leak=0.3), None
    for row, expected in zip(INPUTS[:50, None], reservoir.states(INPUTS[:50]), strict=True):
        (state,) = reservoir.states(row, state)
        np.testing.assert_allclose(state, expected, atol=1e-6)


def test_the_readout_is_ridge_regression():
    states = Reservoir.random(3, 2, 20).states(INPUTS)
    targets = np.column_stack([np.roll(INPUTS[:, 0], 2) + 5, INPUTS[:, 1]])
    expected = Ridge(0.5).fit(states.astype(float), targets).predict(states)
    np.testing.assert_allclose(Readout.fit(states, targets, 0.5)(states), expected, atol=1e-3)
