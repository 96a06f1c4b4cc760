"""The paper's regression tree: pruned by cross-validation, and written out to be read."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.tree import DecisionTreeRegressor

from oss_desktop.learning.boosting import Trees
from oss_desktop.sdk import Bars, Figure, Floats, Text
from oss_ladle.metamodel import INPUTS

UNITS = ("", "°C", "min", "kg")


def fit_tree(rows: Floats, rates: Floats, folds: int, seed: int) -> tuple[Trees, Any]:
    """The tree as arrays, and scikit-learn's own."""
    grown = DecisionTreeRegressor(min_samples_leaf=max(5, len(rows) // 200), random_state=seed)
    path = grown.cost_complexity_pruning_path(rows, rates).ccp_alphas.clip(0)
    prunings = {"ccp_alpha": np.unique(np.quantile(path, np.linspace(0, 1, 12) ** 0.5))[::-1]}
    search = GridSearchCV(grown, prunings, cv=KFold(min(folds, len(rows))), scoring="neg_mean_squared_error")
    fitted = search.fit(rows, rates).best_estimator_
    nodes = fitted.tree_
    children, leaf = np.column_stack([nodes.children_left, nodes.children_right]), nodes.children_left < 0
    children[leaf] = np.flatnonzero(leaf)[:, None]
    tree = Trees(
        roots=np.zeros(1, int),
        column=nodes.feature.clip(0),
        threshold=np.where(leaf, nodes.value[:, 0, 0], nodes.threshold),
        children=children.ravel(),
        depth=max(nodes.max_depth, 1),
        gain=fitted.feature_importances_,
    )
    return tree, fitted


def tree_figures(fitted: Any, grades: dict[str, float]) -> tuple[Figure, ...]:
    text = "\n".join(_lines(fitted.tree_, 0, grades, ""))
    shares = 100 * fitted.feature_importances_
    return (
        Text("Regression tree", text, "Each leaf gives the mean rate, its standard deviation and its heats."),
        Bars.largest("Importances in the tree", "Share of the variance removed (%)", INPUTS, shares),
    )


def _lines(nodes: Any, node: int, grades: dict[str, float], indent: str) -> Iterator[str]:
    if nodes.children_left[node] < 0:
        spread = max(nodes.impurity[node], 0.0) ** 0.5
        rate, heats = nodes.value[node, 0, 0], nodes.n_node_samples[node]
        yield f"{indent}{rate:.2f} ± {spread:.2f} °C/min ({heats} heats)"
        return
    column, threshold = nodes.feature[node], nodes.threshold[node]
    for sign, child in (("≤", nodes.children_left[node]), (">", nodes.children_right[node])):
        left, test = grades, f"{INPUTS[column]} {sign} {threshold:.1f} {UNITS[column]}"
        if column == 0:
            left = {name: effect for name, effect in grades.items() if (effect <= threshold) == (sign == "≤")}
            test = f"Grade is {', '.join(name or 'not given' for name in left)}"
        yield indent + test
        yield from _lines(nodes, child, left, indent + "│   ")
