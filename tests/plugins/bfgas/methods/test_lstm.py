import numpy as np
import pytest

torch = pytest.importorskip("torch")

from oss_bfgas.methods.lstm import exported  # noqa: E402


def test_the_plain_arrays_compute_what_torch_does_and_can_be_resumed():
    torch.manual_seed(0)
    cells, dense = torch.nn.LSTM(3, 5), [torch.nn.Linear(5, 7), torch.nn.Linear(7, 2)]
    inputs = np.random.default_rng(0).normal(size=(40, 3)).astype(np.float32)
    expected = dense[1](dense[0](cells(torch.from_numpy(inputs))[0]).relu()).detach().numpy()
    plain = exported(cells, dense)
    states = plain.states(inputs[25:], plain.states(inputs[:25])[-1])
    np.testing.assert_allclose(plain.outputs(states), expected[25:], atol=1e-5)


def test_it_learns_the_stoves_cycle_and_advises(gas, earlier):
    history = gas.only(earlier, "stove_bfg", "blast_flow", every=5)
    history.tags["schedule.stoves_on_gas"] = earlier.tags["schedule.stoves_on_gas"]
    model = gas.fit(history, "lstm", trials=1, generations=0, cells=16, updates=120)
    assert model.figures[0].rows[0][1] > 0.2
    assert len(gas.fed(model, history, history.end).advise("", history.end).predictions) == 24
