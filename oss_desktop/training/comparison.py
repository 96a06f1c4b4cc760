"""Trains several methods on one history, with the baseline beside them."""

from collections.abc import Sequence
from dataclasses import dataclass

from oss_desktop.sdk import History, Progress, Refusal, Table, Unit, quietly
from oss_desktop.training.scoring import verdict
from oss_desktop.training.tables import score_table
from oss_desktop.training.train import Recipe, Trained, train

BASELINE = "baseline"


@dataclass(frozen=True, eq=False)
class Comparison:
    """By method: what was trained, and why the others could not be."""

    trained: dict[str, Trained]
    refused: dict[str, str]

    def table(self) -> Table:
        models = {method: trained.model for method, trained in self.trained.items()}
        origin = "simulated data" if any(model.simulated for model in models.values()) else "the history"
        return score_table(
            f"Scores on the later part of {origin}, which the fit had not seen",
            {method: model.scores for method, model in models.items()},
            "± is the 95% confidence interval.",
        )

    def verdicts(self, method: str) -> list[str]:
        """In plain words, how the method did against the baseline."""
        trained = self.trained[method]
        if not trained.checked:
            return ["Too little data to judge: the later part of the history has nothing to check against."]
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
    weights = {method: 0.15 if method == BASELINE else 1.0 for method in every}
    comparison, done = Comparison({}, {}), 0.0
    for method, recipe in every.items():

        def report(share: float, step: str, method: str = method, done: float = done) -> None:
            progress((done + share * weights[method]) / sum(weights.values()), f"{method}: {step}")

        try:
            comparison.trained[method] = train(unit, history, recipe, report)
        except Refusal as refusal:
            comparison.refused[method] = str(refusal)
            if asked.keys() <= comparison.refused.keys():
                raise
        done += weights[method]
    return comparison
