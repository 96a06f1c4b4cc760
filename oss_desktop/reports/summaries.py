"""The tables and charts that sum up many heats."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from oss_desktop.reports.document import Block, Cell, Chart, Trace, moment, titled, without_blanks
from oss_desktop.reports.findings import RESPONSES, UNANSWERED, Finding
from oss_desktop.reports.runs import Run
from oss_desktop.reports.study import Study
from oss_desktop.sdk import Checked, Table, counted
from oss_desktop.training import scoring, tables

INTERVALS = "± is the 95% confidence interval."
MOST_POINTS = 10_000


def checked_in(run: Run, findings: Sequence[Finding]) -> list[Checked]:
    return scoring.all_checked(run.reviews[finding.place] for finding in findings)


def result_blocks(study: Study, findings: Sequence[Finding]) -> list[Block]:
    word = study.unit.heat_word
    judged = [finding.outcome.good for finding in findings if finding.outcome.good is not None]
    summary = (
        f"{sum(judged):,} of {counted(len(judged), f'judged {word}')} ended well."
        if judged
        else f"No {word} could be judged against its aim. {findings[0].outcome.why}"
    )
    kpis = tables.kpi_table("KPIs", study.unit, {"Mean": [f.outcome for f in findings]}, INTERVALS)
    endings = Counter(finding.outcome.label for finding in findings).most_common()
    well = Counter(finding.outcome.label for finding in findings if finding.outcome.good)
    rows = tuple(
        (label, count, f"{100 * count / len(findings):.1f}", well[label]) for label, count in endings
    )
    return [
        summary,
        *[kpis] * bool(kpis.rows),
        Table("Outcomes", ("Outcome", "Count", "Share (%)", "Ended well"), rows),
    ]


def response_blocks(study: Study, findings: Sequence[Finding]) -> list[Block]:
    groups = {name: [f for f in findings if f.response == name] for name in RESPONSES}
    if len(groups[UNANSWERED]) == len(findings):
        return ["No operator accepted or overrode advice in this period."]
    groups = {name: group for name, group in groups.items() if group}
    labels = [label for label, _ in Counter(f.outcome.label for f in findings).most_common()]
    rows: list[tuple[Cell, ...]] = [("Count", *map(len, groups.values()))]
    rows += [
        (label, *(sum(f.outcome.label == label for f in g) for g in groups.values())) for label in labels
    ]
    word = study.unit.heat_word
    note = f"One override makes a {word} overridden. Operators choose when, so this does not show a cause."
    outcomes = {name: [finding.outcome for finding in group] for name, group in groups.items()}
    reasons = Counter(reason for finding in findings for reason in finding.overrides).most_common(10)
    blocks = (
        Table("How each ended", ("", *groups), tuple(rows), note),
        tables.kpi_table("KPIs by response", study.unit, outcomes, INTERVALS),
        Table("Reasons for overriding", ("Reason", "Times"), tuple(reasons)),
    )
    return [table for table in blocks if table.rows]


def prediction_blocks(study: Study, findings: Sequence[Finding]) -> list[Block]:
    if study.run.model is None:
        return ["No model was chosen, so there are no predictions."]
    checked = checked_in(study.run, findings)
    if not checked:
        return ["This period has no measurement that a prediction could be held against."]
    note = f"Each prediction uses only what was known when it was made. {INTERVALS}"
    scores = tables.score_table("Scores", {study.run.name: scoring.scores(checked)}, note)
    main = [
        (one.check.measured, p) for one in checked if one.check.name == study.main and (p := one.prediction)
    ]
    if not main:
        return [scores]
    trend, step = study.unit.trends[0], math.ceil(len(main) / MOST_POINTS)
    measured, predicted = np.array([(value, p.value) for value, p in main[::step]]).T
    ends = np.array([measured.min(), measured.max()])
    agreement = Chart(
        f"{trend.title}: predicted against measured",
        titled("Measured", trend.unit),
        titled("Predicted", trend.unit),
        (Trace("Checks", measured, predicted, style="points"), Trace("Exact", ends, ends, style="envelope")),
        f"One check in every {step} is drawn." * (step > 1),
    )
    return [scores, agreement, error_chart(study, [study.run], findings)]


def error_chart(study: Study, runs: Sequence[Run], findings: Sequence[Finding]) -> Chart:
    """Each model's mean error in the main figure, over up to 40 stretches of heats."""
    size, traces = math.ceil(len(findings) / 40), []
    stretches = [findings[first : first + size] for first in range(0, len(findings), size)]
    for letter, run in zip("AB", runs, strict=False):
        scores = ((s[0].start, scoring.scores(checked_in(run, s))) for s in stretches)
        points = [(time, score.mae) for time, its in scores for score in its if score.name == study.main]
        if points:
            time, error = np.array(points).T
            traces.append(Trace(f"{letter}: " * (len(runs) > 1) + run.name, time, error, style="joined"))
    trend = study.unit.trends[0]
    note = f"Each point is the mean absolute error over {counted(size, study.unit.heat_word)}."
    y_label = titled("Mean error", trend.unit)
    return Chart(f"{trend.title}: error over time", "", y_label, tuple(traces), note, study.zone)


def heat_table(
    study: Study, title: str, findings: Sequence[Finding], note: str = "", exact: bool = False
) -> Table:
    columns: dict[str, list[Cell]] = {
        study.unit.heat_word.capitalize(): [f.name for f in findings],
        "Start": [moment(f.start, study.zone) * study.unit.has_heats for f in findings],
        "Grade": [f.grade for f in findings],
        "Outcome": [f.outcome.label for f in findings],
        "Advice": [f.response * (f.response != UNANSWERED) for f in findings],
        "Why": [f.outcome.why for f in findings],
        titled("Largest error", study.unit.trends[0].unit if study.main else ""): [
            "" if math.isnan(f.error) else f.error if exact else f.rough_error for f in findings
        ],
    }
    return without_blanks(Table(title, tuple(columns), tuple(zip(*columns.values(), strict=True)), note))


def data_tables(study: Study, findings: Sequence[Finding]) -> tuple[Table, ...]:
    """Every heat with its KPIs, and every prediction that was checked."""
    word, kpis = study.unit.heat_word.capitalize(), study.unit.kpis
    listed = heat_table(study, f"Each {word.lower()}", findings, exact=True)
    figures = ([finding.outcome.kpis.get(kpi.name, math.nan) for kpi in kpis] for finding in findings)
    heats = Table(
        listed.title,
        (*listed.columns, *(titled(kpi.title, kpi.unit) for kpi in kpis)),
        tuple((*row, *more) for row, more in zip(listed.rows, figures, strict=True)),
    )
    checks: tuple[tuple[Cell, ...], ...] = tuple(
        (
            finding.name,
            *(moment(time, study.zone, "%Y-%m-%d %H:%M:%S") for time in (asked, p.for_time or asked)),
            *(p.name, p.unit),
            *(one.check.measured, p.value, p.low, p.high),
        )
        for finding in findings
        for one in study.run.reviews[finding.place].checked
        for asked in [one.check.time]
        if (p := one.prediction)
    )
    columns = (word, "Asked", "For", "Prediction", "Unit", "Measured", "Predicted", "Low", "High")
    return tuple(table for table in (heats, Table("Each prediction", columns, checks)) if table.rows)
