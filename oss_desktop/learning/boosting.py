"""Boosted trees: fitted by LightGBM, then kept as plain arrays that predict without it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy import lightgbm

from oss_desktop.sdk import Floats

ROWS_AT_ONCE = 256
REPEATABLE = {"num_threads": 1, "deterministic": True, "force_col_wise": True, "verbosity": -1}


@dataclass(frozen=True, eq=False)
class Trees:
    """The nodes of all trees. Node n leads to `children[2 n]` or, above its threshold, `children[2 n + 1]`.

    A leaf leads to itself and keeps its value in `threshold`. `column` is the input's index, plus the
    number of inputs where a missing value goes right. `gain` is each input's share of the loss removed.
    """

    roots: np.ndarray
    column: np.ndarray
    threshold: np.ndarray
    children: np.ndarray
    depth: int
    gain: np.ndarray

    def predict(self, inputs: ArrayLike) -> Floats:
        """One value for each row. NaN is a missing value."""
        rows = np.atleast_2d(np.asarray(inputs, float))
        if not len(rows):
            return np.empty(0)
        if len(rows) > ROWS_AT_ONCE:
            starts = range(0, len(rows), ROWS_AT_ONCE)
            return np.concatenate([self.predict(rows[start : start + ROWS_AT_ONCE]) for start in starts])
        flat = np.hstack([np.fmax(rows, -np.inf), np.fmin(rows, np.inf)]).ravel()
        offsets = np.arange(len(rows))[:, None] * 2 * rows.shape[1]
        nodes, column, threshold, children = self._doubled
        for _ in range(self.depth):
            places = column[nodes] + offsets if len(rows) > 1 else column[nodes]
            nodes = children[nodes + (flat[places] > threshold[nodes])]
        return threshold[nodes].reshape(len(rows), -1).sum(axis=1)

    @cached_property
    def _doubled(self) -> tuple[np.ndarray, ...]:
        """With node n at 2 n, and indices that numpy need not convert: over twice as quick for one row."""
        roots, column, children = (a.astype(np.intp) for a in (self.roots, self.column, self.children))
        return 2 * roots, column.repeat(2), self.threshold.repeat(2), 2 * children


def fit_trees(
    inputs: ArrayLike,
    target: ArrayLike,
    rounds: int = 200,
    seed: int = 0,
    weight: ArrayLike | None = None,
    **parameters: Any,
) -> Trees:
    """A regression on numeric inputs. `parameters` are LightGBM's; equal data gives equal trees."""
    parameters = {"objective": "l2", "seed": seed, "max_depth": 6, **REPEATABLE, **parameters}
    data = lightgbm.Dataset(np.asarray(inputs, float), np.asarray(target, float), weight=weight)
    return trees_of(lightgbm.train(parameters, data, rounds))


def trees_of(booster: Any) -> Trees:
    """The trees of a LightGBM regression without categorical inputs."""
    width = booster.num_feature()
    nodes: list[tuple[int, float, int, int, int]] = []  # column, threshold, left, right, depth

    def add(node: dict[str, Any], depth: int) -> int:
        if "leaf_value" in node:
            nodes.append((0, node["leaf_value"], len(nodes), len(nodes), depth))
        else:
            left, right = add(node["left_child"], depth + 1), add(node["right_child"], depth + 1)
            # Where training saw no missing value, LightGBM sends one the way of a zero.
            missing_left = node["default_left"] if node["missing_type"] == "NaN" else node["threshold"] >= 0
            column = node["split_feature"] + (0 if missing_left else width)
            nodes.append((column, node["threshold"], left, right, depth))
        return len(nodes) - 1

    roots = [add(tree["tree_structure"], 0) for tree in booster.dump_model()["tree_info"]]
    table = np.array(nodes)
    gain = booster.feature_importance("gain")
    return Trees(
        roots=np.array(roots, np.int32),
        column=table[:, 0].astype(np.int32),
        threshold=table[:, 1].copy(),
        children=table[:, 2:4].astype(np.int32).ravel(),
        depth=max(int(table[:, 4].max()), 1),
        gain=gain / (gain.sum() or 1.0),
    )
