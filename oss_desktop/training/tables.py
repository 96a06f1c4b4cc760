"""Scores and KPIs as tables, for the terminal, the wizard and reports."""

import math
from collections.abc import Mapping, Sequence

from oss_desktop.learning.metrics import Estimate
from oss_desktop.sdk import Outcome, Score, Table, Unit
from oss_desktop.sdk.digits import MISSING, decimals_for, number
from oss_desktop.training.scoring import kpis, with_interval


def score_table(title: str, scores: Mapping[str, Sequence[Score]], note: str = "") -> Table:
    """`scores` is by the name of the model."""
    columns = ("Prediction", "Model", "Mean error", "Bias", "R²", "In 90% interval", "Answered", "Checks")
    rows = [
        (
            f"{score.name} ({score.unit})" if score.unit else score.name,
            model,
            with_interval(Estimate(score.mae, score.mae_low, score.mae_high)),
            number(score.bias, decimals_for(score.mae, 3)),
            number(score.r2, 2),
            MISSING if math.isnan(score.coverage) else f"{score.coverage:.0%}",
            f"{score.answered:.0%}",
            score.count,
        )
        for model, its_scores in scores.items()
        for score in its_scores
    ]
    return Table(title, columns, tuple(sorted(rows, key=lambda row: row[0])), note)


def kpi_table(title: str, unit: Unit, outcomes: Mapping[str, Sequence[Outcome]], note: str = "") -> Table:
    """`outcomes` is by who ran the heats."""
    columns = [kpis(unit, theirs) for theirs in outcomes.values()]
    rows = tuple(
        (
            f"{kpi.title} ({kpi.unit})" if kpi.unit else kpi.title,
            *(with_interval(column[kpi.name]) if kpi.name in column else MISSING for column in columns),
        )
        for kpi in unit.kpis
        if any(kpi.name in column for column in columns)
    )
    return Table(title, ("KPI", *outcomes), rows, note)
