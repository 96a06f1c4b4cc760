import numpy as np
import pytest

from oss_desktop.learning.network import fit_networks

RANDOM = np.random.default_rng(0)
INPUTS = RANDOM.uniform(-2, 2, (600, 2))
TARGET = 1500 + 10 * np.sin(INPUTS[:, 0]) * INPUTS[:, 1]


def test_networks_learn_an_interaction():
    networks = fit_networks(INPUTS[:500], TARGET[:500], count=2, decay=1e-5)
    assert np.abs(networks.predict(INPUTS[500:]) - TARGET[500:]).mean() < 0.1 * TARGET.std()


def test_one_network_can_be_picked_from_the_restarts():
    networks = fit_networks(INPUTS, TARGET, count=3, steps=20)
    each = networks.each(INPUTS)
    assert networks.only(1).predict(INPUTS) == pytest.approx(each[1])
    assert not np.allclose(each[0], each[1], rtol=0, atol=1e-3)


def test_missing_and_constant_inputs_have_no_say():
    inputs = np.column_stack([INPUTS, np.full(600, 7.0), np.full(600, np.nan)])
    networks = fit_networks(inputs, TARGET, steps=20)
    assert networks.predict([1, np.nan, 99, 5]) == pytest.approx(
        networks.predict([1, INPUTS[:, 1].mean(), 7, np.nan])
    )


def test_the_huber_loss_shrugs_off_wild_targets():
    wild = TARGET + 300 * (np.arange(600) % 20 == 0)
    squared, robust = (fit_networks(INPUTS, wild, count=1, steps=300, huber=h) for h in (np.inf, 2.0))
    errors = [np.abs(networks.predict(INPUTS) - TARGET).mean() for networks in (squared, robust)]
    assert errors[1] < errors[0] / 2
