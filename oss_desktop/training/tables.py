"""Scores and KPIs as tables, for the terminal, the wizard and reports."""

import math
from collections.abc import Mapping, Sequence

from oss_desktop.learning.metrics import Estimate
from oss_desktop.sdk import Outcome, Score, Table, Unit
from oss_desktop.training.scoring import kpis


def number(value: float) -> str:
    if math.isnan(value):
        return "-"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def with_interval(estimate: Estimate) -> str:
    half = (estimate.high - estimate.low) / 2
    return number(estimate.value) + (f" ± {number(float(f'{half:.2g}'))}" if half > 0 else "")


def score_table(title: str, scores: Mapping[str, Sequence[Score]], note: str = "") -> Table:
    """`scores` is by the name of the model."""
    columns = ("Prediction", "Model", "Mean error", "Bias", "R²", "In 90% interval", "Answered", "Checks")
    rows = [
        (
            f"{score.name} ({score.unit})" if score.unit else score.name,
            model,
            with_interval(Estimate(score.mae, score.mae_low, score.mae_high)),
            number(score.bias),
            "-" if math.isnan(score.r2) else f"{score.r2:.2f}",
            "-" if math.isnan(score.coverage) else f"{score.coverage:.0%}",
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
            *(with_interval(column[kpi.name]) if kpi.name in column else "-" for column in columns),
        )
        for kpi in unit.kpis
        if any(kpi.name in column for column in columns)
    )
    return Table(title, ("KPI", *outcomes), rows, note)
