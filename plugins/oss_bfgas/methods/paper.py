"""The deep echo state networks of Dettori, Matino, Colla and Speets (2021)."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from oss_bfgas.methods.cascade import Echo
from oss_bfgas.methods.procedure import Task, Values, train_cascade
from oss_bfgas.settings import PaperOptions
from oss_bfgas.signals import title
from oss_desktop.learning.reservoir import Readout, Reservoir
from oss_desktop.learning.search import Range
from oss_desktop.sdk import Figure, Fit, HeatMap, Training

NOISE = 1e-4
RADII = (0.3, 0.6, 0.9)


def train(training: Training) -> Fit:
    options = training.options
    space = {
        "layers": Range(1, options.most_layers),
        "neurons": Range(20, options.most_neurons),
        "radius": Range(0.1, 0.99),
        "input_scaling": Range(0.01, 0.5, log=True),
        "inter_scaling": Range(0.01, 0.5, log=True),
        "leak": Range(0.1, 1.0),
        "ridge": Range(0.1, 1000.0, log=True),
    }
    fitter = partial(fitted_echo, seed=training.seed)
    return train_cascade(training, "echo", space, fitter, partial(_sensitivity, options=options))


def fitted_echo(inputs: np.ndarray, labels: np.ndarray, rows: np.ndarray, values: Values, seed: int) -> Echo:
    reservoir = Reservoir.random(
        inputs.shape[1],
        int(values["layers"]),
        int(values["neurons"]),
        values["radius"],
        values["input_scaling"],
        values["inter_scaling"],
        values["leak"],
        seed,
    )
    states = reservoir.states(inputs, noise=NOISE, seed=seed)
    return Echo(reservoir, Readout.fit(states[rows], labels[rows], values["ridge"]))


def _sensitivity(task: Task, values: Values, options: PaperOptions) -> tuple[Figure, ...]:
    """The paper's study of its last network: size against depth and against radius, the rest as found."""
    if not options.sensitivity:
        return ()
    totals = [options.most_neurons * share for share in (1, 2, 3)]

    def page(varied: str, heading: str, levels: Sequence[float]) -> HeatMap:
        trials = [{**values, varied: level} for level in levels]
        errors = [
            [task.error(one | {"neurons": max(n // one["layers"], 1)}) for n in totals] for one in trials
        ]
        return HeatMap(
            f"{title(task.name)}: sensitivity to size and {heading}",
            "NRMSE (%)",
            tuple(f"{heading.capitalize()} {level}" for level in levels),
            tuple(f"{total} neurons" for total in totals),
            np.array(errors),
            "Neurons are counted over all layers. The other hyperparameters are those of the best trial.",
        )

    depths = sorted({1, (options.most_layers + 1) // 2, options.most_layers})
    return page("layers", "layers", depths), page("radius", "spectral radius", RADII)
