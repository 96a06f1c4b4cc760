"""The paper's comparison: an LSTM layer, dense layers and a linear readout, trained by Adam in torch."""

from functools import partial
from itertools import pairwise

import numpy as np
import torch

from oss_bfgas.methods.cascade import Lstm
from oss_bfgas.methods.procedure import Values, train_cascade
from oss_bfgas.settings import LstmOptions
from oss_desktop.learning.reservoir import Readout
from oss_desktop.learning.search import Range
from oss_desktop.sdk import Fit, Training

SPACE = {
    "dense_layers": Range(1, 3),
    "dense_neurons": Range(16, 128),
    "weight_decay": Range(1e-5, 1e-2, log=True),
}
BATCH = 12
LEARNING_RATE = 0.01


def train(training: Training) -> Fit:
    options = training.options
    torch.set_num_threads(1)
    fitter = partial(_fitted, options=options, seed=training.seed)
    return train_cascade(training, f"lstm {options.cells} {options.updates}", SPACE, fitter)


def _fitted(
    inputs: np.ndarray, labels: np.ndarray, rows: np.ndarray, values: Values, options: LstmOptions, seed: int
) -> Lstm:
    """Learns from stretches of one horizon. The first quarter of each only warms the cells."""
    torch.manual_seed(seed)
    rng, length = np.random.default_rng(seed), labels.shape[1]
    cells = torch.nn.LSTM(inputs.shape[1], options.cells, batch_first=True)
    widths = [options.cells, *[int(values["dense_neurons"])] * int(values["dense_layers"]), length]
    dense = [torch.nn.Linear(*pair) for pair in pairwise(widths)]
    head = torch.nn.Sequential(*[part for layer in dense for part in (layer, torch.nn.ReLU())][:-1])
    weights = [*cells.parameters(), *head.parameters()]
    adam = torch.optim.Adam(weights, LEARNING_RATE, weight_decay=values["weight_decay"])
    cooling = torch.optim.lr_scheduler.CosineAnnealingLR(adam, options.updates)
    learnable = np.isin(np.arange(len(inputs)), rows)
    for _ in range(options.updates):
        steps = (rng.choice(rows, BATCH)[:, None] + np.arange(1 - length, 1)).clip(0)
        counted = learnable[steps] & (np.arange(length) >= length // 4)
        outputs = head(cells(torch.from_numpy(inputs[steps]))[0][torch.from_numpy(counted)])
        adam.zero_grad()
        torch.nn.functional.mse_loss(outputs, torch.from_numpy(labels[steps[counted]])).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        adam.step()
        cooling.step()
    return exported(cells, dense)


def exported(cells: torch.nn.LSTM, dense: list[torch.nn.Linear]) -> Lstm:
    """The trained layers as plain arrays."""

    def plain(tensor: torch.Tensor) -> np.ndarray:
        return tensor.detach().numpy().T.copy()

    feed = Readout(plain(cells.weight_ih_l0), plain(cells.bias_ih_l0 + cells.bias_hh_l0))
    layers = tuple(Readout(plain(layer.weight), plain(layer.bias)) for layer in dense)
    return Lstm(feed, plain(cells.weight_hh_l0), layers)
