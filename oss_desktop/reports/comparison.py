"""Two models side by side over the same heats."""

from collections.abc import Sequence

from oss_desktop.reports.document import Block, titled
from oss_desktop.reports.findings import Finding
from oss_desktop.reports.runs import Run
from oss_desktop.reports.study import Study
from oss_desktop.reports.summaries import INTERVALS, checked_in, error_chart
from oss_desktop.sdk import Table
from oss_desktop.training import scoring, tables

MOST_LISTED = 10


def comparison_blocks(study: Study, rival: Run, findings: Sequence[Finding]) -> list[Block]:
    ours, theirs = checked_in(study.run, findings), checked_in(rival, findings)
    if not ours or not theirs:
        return ["There is nothing to compare: it takes two models, and measurements to hold them against."]
    judged = scoring.scores(theirs)
    scores = {f"A: {study.run.name}": scoring.scores(ours), f"B: {rival.name}": judged}
    verdicts = [f"B: {scoring.verdict(theirs, ours, score.name, 'A')}" for score in judged]
    rows = tuple(
        (titled(score.name, score.unit), *scoring.paired_difference(theirs, ours, score.name))
        for score in judged
    )
    note = "B's absolute error less A's, where both answered. Below zero, B is better."
    blocks: list[Block] = [
        *verdicts,
        Table("Paired difference", ("Prediction", "B less A", "95% interval: from", "to"), rows, note),
        tables.score_table("Both models' scores", scores, INTERVALS),
    ]
    if study.main:
        blocks += [error_chart(study, [study.run, rival], findings), _disagreements(study, rival, findings)]
    return blocks


def _disagreements(study: Study, rival: Run, findings: Sequence[Finding]) -> Table:
    found = []
    for finding in findings:
        pairs = zip(checked_in(study.run, [finding]), checked_in(rival, [finding]), strict=True)
        rows = [
            (
                abs(a.value - b.value),
                (finding.name, finding.outcome.label, ours.check.measured, a.value, b.value),
            )
            for ours, theirs in pairs
            if ours.check.name == study.main and (a := ours.prediction) and (b := theirs.prediction)
        ]
        found += [max(rows)] if rows else []
    found.sort(key=lambda pair: -pair[0])
    trend = study.unit.trends[0]
    columns = (study.unit.heat_word.capitalize(), "Outcome", titled("Measured", trend.unit), "A", "B")
    return Table(f"{trend.title}: where they differ most", columns, tuple(r for _, r in found[:MOST_LISTED]))
