"""Genetic selection of a network's input variables."""

from collections.abc import Collection, Mapping
from functools import cache

import numpy as np

POPULATION = 24
ELITE = 4
VARIABLE_COST = 0.002  # a variable must lower the error by this share to be worth keeping
RIDGE = 0.02
PARTS = 4


def selected(
    variables: Mapping[str, np.ndarray],
    labels: np.ndarray,
    rows: np.ndarray,
    first_guess: Collection[str],
    generations: int,
    seed: int,
) -> list[str]:
    """The subset with the least error on each part of the rows, by a linear model of the other parts.

    Chromosomes have a bit for each variable, and breed by tournament, uniform crossover and mutation.
    """
    names, rng = list(variables), np.random.default_rng(seed)
    inputs = np.hstack([*variables.values(), np.ones((len(labels), 1))])
    owner = np.repeat(np.arange(len(names) + 1), [*(columns.shape[1] for columns in variables.values()), 1])
    parts = [(inputs[part], labels[part].astype(float)) for part in np.array_split(rows, PARTS)]
    grams = np.array([x.T @ x for x, _ in parts]) / len(rows)
    moments = np.array([x.T @ y for x, y in parts]) / len(rows)
    power = (labels[rows].astype(float) ** 2).mean(axis=0)

    @cache
    def error(chromosome: tuple[bool, ...]) -> float:
        if not any(chromosome):
            return np.inf
        used = np.append(chromosome, True)[owner]
        gram, moment = grams[:, used][:, :, used], moments[:, used]
        others = gram.sum(axis=0) - gram + RIDGE * np.eye(used.sum())
        weights = np.linalg.inv(others) @ (moment.sum(axis=0) - moment)  # quicker than solving for 120
        squares = power + (weights * (gram @ weights - 2 * moment)).sum(axis=(0, 1))
        return float(np.sqrt(squares.clip(0)).mean()) * (1 + VARIABLE_COST * sum(chromosome))

    def ranked(population: np.ndarray) -> np.ndarray:
        return population[np.argsort([error(tuple(bits)) for bits in population.tolist()], kind="stable")]

    guess = np.array([name in first_guess for name in names])
    if generations:
        population = ranked(np.vstack([guess, rng.random((POPULATION - 1, len(names))) < 0.5]))
        for _ in range(generations):
            mothers, fathers = population[
                rng.integers(POPULATION, size=(2, POPULATION - ELITE, 2)).min(axis=-1)
            ]
            children = np.where(rng.random(mothers.shape) < 0.5, mothers, fathers)
            children ^= rng.random(children.shape) < 1 / len(names)
            population = ranked(np.vstack([population[:ELITE], children]))
        guess = population[0]
    return [name for name, kept in zip(names, guess, strict=True) if kept]
