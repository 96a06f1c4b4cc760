"""A comparison as an engineer reads it: verdicts, doubts, plots, and how the advice fares on the twin."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from oss_desktop.sdk import Checked, Line, Model, Outcome, Plot, Refusal, Score, Simulation, Table, Unit
from oss_desktop.training.comparison import BASELINE, Comparison
from oss_desktop.training.process import part_of
from oss_desktop.training.tables import kpi_table
from oss_desktop.training.twins import closed_loop

LOW_COVERAGE = 0.8
FEW_ANSWERS = 0.8
MOST_POINTS = 2_000


@dataclass(frozen=True, eq=False)
class Finding:
    """What became of one method. `doubt` is why it should not be approved lightly, if there is a reason.

    `plots` hold predicted against measured, by the name of the prediction.
    """

    model: Model
    verdicts: tuple[str, ...]
    doubt: str
    plots: dict[str, Plot]

    @property
    def headline(self) -> str:
        better, count = sum(v.startswith("Better") for v in self.verdicts), len(self.model.scores)
        where = f" on {better} of {count} quantities" if better < count else ""
        return self.doubt or f"It predicts better than the baseline{where}."


def findings(comparison: Comparison) -> dict[str, Finding]:
    found = {}
    for method, trained in comparison.trained.items():
        verdicts, scores = comparison.verdicts(method), trained.model.scores
        cautions = [caution for score in scores for caution in _cautions(score)]
        plots = {s.name: _against_measured(method, s, trained.checked) for s in scores if s.answered}
        doubt = _doubt(method, verdicts) or ("Its intervals or answers fall short." if cautions else "")
        found[method] = Finding(trained.model, (*verdicts, *cautions), doubt, plots)
    return found


def on_the_twin(
    unit: Unit, models: Mapping[str, Model], simulation: Simulation, given: Mapping[str, Any]
) -> Table:
    """The KPIs of the twin's operator and of each model's advice, on the same heats and `given` settings."""
    drivers: dict[str, Model | None] = {"operator": None, **models}
    outcomes: dict[str, list[Outcome]] = {}
    notes = ["± is the 95% confidence interval. The operator is the twin's own."]
    for done, (name, model) in enumerate(drivers.items()):
        span = done / len(drivers), (done + 1) / len(drivers)
        progress = part_of(simulation.progress, *span, f"{name} in closed loop")
        progress(0.0, "Simulating")
        try:
            heats = closed_loop(unit, model, replace(simulation, progress=progress), given)
            outcomes[name] = [unit.outcome(review) for review in heats]
        except Refusal as refusal:
            notes.append(f"{name} did not run: {refusal}")
    size = f"{simulation.size} new {unit.heat_word if unit.has_heats else 'day'}s"
    return kpi_table(
        f"Following the advice for {size} on the twin (simulated)", unit, outcomes, " ".join(notes)
    )


def _doubt(method: str, verdicts: Sequence[str]) -> str:
    words = {verdict.split()[0] for verdict in verdicts}
    if method == BASELINE:
        return "It is the naive baseline."
    if not words:
        return "The unit has no baseline to judge it against."
    if words == {"Too"}:
        return "There is too little data to judge it."
    if "Better" not in words:
        return f"It predicts {'worse' if 'Worse' in words else 'no better'} than the baseline."
    return "It predicts worse than the baseline on some quantities." if "Worse" in words else ""


def _cautions(score: Score) -> list[str]:
    cautions = []
    if score.answered < FEW_ANSWERS:
        cautions.append(f"It answered only {score.answered:.0%} of the checks of {score.name}.")
    if score.coverage < LOW_COVERAGE:
        cautions.append(f"Its 90% intervals held only {score.coverage:.0%} of the measured {score.name}.")
    return cautions


def _against_measured(method: str, score: Score, checked: Sequence[Checked]) -> Plot:
    its = [one for one in checked if one.check.name == score.name]
    pairs = [(one.check.measured, p.value) for one in its if (p := one.prediction)]
    measured, predicted = np.array(pairs[:: 1 + len(pairs) // MOST_POINTS]).T
    ends = np.array([min(one.check.measured for one in its), max(one.check.measured for one in its)])
    name = f"{score.name} ({score.unit})" if score.unit else score.name
    lines = (Line("checks", measured, predicted, points=True), Line("exact", ends, ends))
    return Plot(method, f"Measured {name}", f"Predicted {name}", lines)
