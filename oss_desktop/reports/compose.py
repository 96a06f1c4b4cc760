"""Puts heat, shift and model reports together."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from oss_desktop.reports import incidents, summaries
from oss_desktop.reports.account import course_of, verdict_on
from oss_desktop.reports.comparison import comparison_blocks
from oss_desktop.reports.document import Block, Report, Section, moment, titled
from oss_desktop.reports.findings import Finding, Selection, ordered
from oss_desktop.reports.overlay import overlay, signal_choices
from oss_desktop.reports.peers import differences
from oss_desktop.reports.runs import Run, model_version
from oss_desktop.reports.study import Study
from oss_desktop.sdk import HOUR_S, Table, counted
from oss_desktop.training.scoring import learned_from

WORST_LISTED = 10
WORST_EXPLAINED = ("the worst", "the second worst", "the third worst")
MOST_LISTED = 200
MOST_CHARTS_IN_BRIEF = 2


def heat_report(study: Study, finding: Finding, rival: Run | None = None) -> Report:
    kpis = finding.outcome.kpis
    rows = tuple((titled(k.title, k.unit), kpis[k.name]) for k in study.unit.kpis if k.name in kpis)
    verdict, *rest = explanation(study, finding)
    sections = [
        Section("How it ended", (verdict, *[Table("KPIs", ("KPI", "Value"), rows)] * bool(rows))),
        Section("What happened", tuple(rest)),
        *_compared(study, rival, [finding]),
        _incidents(study, [finding], finding.start, finding.end),
    ]
    return _report(study, heat_title(study, finding), [finding], Selection(), sections, rival)


def shift_report(study: Study, selection: Selection, rival: Run | None = None) -> Report:
    """How a period went, with each of its heats."""
    findings = study.selected(selection)
    note = f"The first {MOST_LISTED} of {len(findings):,}; the Excel report has them all."
    title = f"Each {study.unit.heat_word}"
    listed = summaries.heat_table(
        study, "In order", findings[:MOST_LISTED], note * (len(findings) > MOST_LISTED)
    )
    sections = _period(study, selection, findings, rival, Section(title, (listed,)), WORST_EXPLAINED[:1])
    return _report(study, "Shift report", findings, selection, sections, rival)


def model_report(study: Study, selection: Selection, rival: Run | None = None) -> Report:
    """How the model did, with the worst heats explained and the method's own figures."""
    findings = study.selected(selection)
    worst = ordered(findings, "worst")[:WORST_LISTED]
    note = "Those that missed their aim by most come first, then those with the largest error of prediction."
    listed = Section("The worst", (summaries.heat_table(study, "Worst first", worst, note),))
    sections = _period(study, selection, findings, rival, listed, WORST_EXPLAINED)
    if findings and (model := study.run.model) and model.figures:
        sections.append(Section("The model's own figures, from its training", model.figures))
    return _report(study, "Model report", findings, selection, sections, rival)


def heat_title(study: Study, finding: Finding) -> str:
    return f"{study.unit.heat_word.capitalize()} {finding.name}"


def explanation(study: Study, finding: Finding, most_charts: int | None = None) -> list[Block]:
    """A sentence on how the heat ended comes first."""
    charts, doses, steps = course_of(study, finding)
    usual = [overlay(study, [finding], name) for name in list(signal_choices(study))[:1]]
    notes = tuple(
        (moment(note.written, study.zone), note.who, note.text)
        for note in study.logbook.notes_on(study.heat_key(finding), finding.start)
    )
    return [
        verdict_on(study, finding),
        *[Table("Notes", ("Written", "By", "Note"), notes)] * bool(notes),
        *[doses] * bool(doses.rows),
        *charts[:most_charts],
        differences(study, finding),
        *(chart for chart in usual if len(chart.traces) > 1),
        *[steps] * bool(steps.rows),
    ]


def _period(
    study: Study,
    selection: Selection,
    findings: Sequence[Finding],
    rival: Run | None,
    listed: Section,
    explained: Sequence[str],
) -> list[Section]:
    start = max(selection.start, study.subject.since)
    troubles = _incidents(study, findings, start, selection.end)
    if not findings:
        empty = f"There is no {study.unit.heat_word} in this period."
        if study.findings:
            empty += f" The data runs from {_span(study, study.findings)}."
        return [Section("Nothing to report", (empty,)), troubles]
    sections = [
        Section("Results", tuple(summaries.result_blocks(study, findings))),
        Section("Predictions", tuple(summaries.prediction_blocks(study, findings))),
        *_compared(study, rival, findings),
        Section("Advice followed and overridden", tuple(summaries.response_blocks(study, findings))),
        troubles,
        listed,
    ]
    for rank, finding in zip(explained, ordered(findings, "worst"), strict=False):
        title = f"{heat_title(study, finding)}: {rank}"
        sections.append(Section(title, tuple(explanation(study, finding, MOST_CHARTS_IN_BRIEF))))
    return sections


def _compared(study: Study, rival: Run | None, findings: Sequence[Finding]) -> Iterator[Section]:
    if rival:
        yield Section("Two models side by side", tuple(comparison_blocks(study, rival, findings)))


def _incidents(study: Study, findings: Sequence[Finding], start: float, end: float) -> Section:
    blocks = incidents.alarm_blocks(study, findings, start, end) + incidents.outage_blocks(study, start, end)
    return Section("Alarms and outages", tuple(blocks))


def _report(
    study: Study,
    title: str,
    findings: Sequence[Finding],
    selection: Selection,
    sections: Sequence[Section],
    rival: Run | None,
) -> Report:
    limits = (("from", selection.start), ("until", selection.end))
    filters = replace(selection, start=0, end=0)
    facts = {
        "Data": study.subject.name,
        "Period": " ".join(f"{word} {moment(t, study.zone)}" for word, t in limits if math.isfinite(t)),
        "Only": ", ".join(filter(None, vars(filters).values())),
        "Covers": f"{counted(len(findings), study.unit.heat_word)}, {_span(study, findings)}"
        if findings
        else "",
        "Times": str(study.zone),
        "Model A" if rival else "Model": model_version(study.run.model),
        "Model B": model_version(rival.model) if rival else "",
    }
    warnings = [*cautions(study, [study.run, *filter(None, [rival])], findings)]
    if study.history and study.history.end + HOUR_S < selection.end < math.inf:
        warnings.append(f"The data ends at {moment(study.history.end, study.zone)}, before the period does.")
    return Report(
        f"{study.unit.title}: {title}",
        tuple((name, text) for name, text in facts.items() if text),
        tuple(warnings),
        study.simulated,
        tuple(sections),
        partial(summaries.data_tables, study, findings),
    )


def cautions(study: Study, runs: Sequence[Run], findings: Sequence[Finding]) -> Iterator[str]:
    if study.simulated:
        yield "Simulated data: these figures come from a twin, not from a plant."
    for run in runs:
        if (model := run.model) is None:
            continue
        if model.simulated and not study.simulated:
            yield f"The model {model.id[:6]} learned from simulated data, not from this plant."
        elif seen := sum(learned_from(model, study.history, run.reviews[f.place]) for f in findings):
            yield (
                f"The training period of {model.method} {model.id[:6]} covers {seen:,} of these "
                f"{len(findings):,}. If it learned from the same data, its scores here flatter it."
            )


def _span(study: Study, findings: Sequence[Finding]) -> str:
    start, end = min(f.start for f in findings), max(f.end for f in findings)
    return f"{moment(start, study.zone)} to {moment(end, study.zone)}"
