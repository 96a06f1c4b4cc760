"""Trains several methods on one history, with the baseline beside them."""

from collections.abc import Sequence
from dataclasses import dataclass

from oss_desktop.sdk import History, Progress, Refusal, Table, Unit, quietly
from oss_desktop.training.process import part_of
from oss_desktop.training.scoring import verdict
from oss_desktop.training.split import Split
from oss_desktop.training.tables import score_table
from oss_desktop.training.train import Recipe, Trained, train_on

BASELINE = "baseline"
BASELINE_WEIGHT = 0.15  # of the progress bar, beside 1 for any other method


@dataclass(frozen=True, eq=False)
class Comparison:
    """By method: what was trained, and why the others could not be."""

    trained: dict[str, Trained]
    refused: dict[str, str]

    def table(self) -> Table:
        models = {method: trained.model for method, trained in self.trained.items()}
        origin = "simulated data" if any(model.simulated for model in models.values()) else "the history"
        left_out = "".join(
            f" {method} is not scored where its previous model had already learned."
            for method, trained in self.trained.items()
            if trained.left_out
        )
        return score_table(
            f"Scores on the later part of {origin}, which the fit had not seen",
            {method: model.scores for method, model in models.items()},
            f"± is the 95% confidence interval.{left_out}",
        )

    def verdicts(self, method: str) -> list[str]:
        """In plain words, how the method did against the baseline."""
        trained = self.trained[method]
        if not trained.checked:
            why = "is not new to the previous model" if trained.left_out else "has nothing to check against"
            return [f"Too little data to judge: the later part of the history {why}."]
        if method == BASELINE or BASELINE not in self.trained:
            return []
        return [
            verdict(trained.checked, self.trained[BASELINE].checked, s.name) for s in trained.model.scores
        ]


def train_and_compare(
    unit: Unit, history: History, recipes: Sequence[Recipe], progress: Progress = quietly
) -> Comparison:
    """Refuses only if none of the recipes can be trained."""
    asked = {recipe.method: recipe for recipe in recipes}
    every = dict(asked)
    if any(method.name == BASELINE for method in unit.methods):
        every.setdefault(BASELINE, Recipe(BASELINE, recipes[0].settings, seed=recipes[0].seed))
    weights = {method: BASELINE_WEIGHT if method == BASELINE else 1.0 for method in every}
    split, comparison, done = Split(unit, history, recipes[0].settings), Comparison({}, {}), 0.0
    for method, recipe in every.items():
        start, done = done, done + weights[method] / sum(weights.values())
        try:
            comparison.trained[method] = train_on(
                split, recipe, part_of(progress, start, done, method), scores_only=method not in asked
            )
        except Refusal as refusal:
            comparison.refused[method] = str(refusal)
            if asked.keys() <= comparison.refused.keys():
                raise
    return comparison
