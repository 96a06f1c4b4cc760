"""What the Heats page can ask of its process. Each takes the source, so a new process can carry on."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from oss_desktop.engine.messages import OpenReplay
from oss_desktop.history.questions import Question
from oss_desktop.reports import audit, compose
from oss_desktop.reports import overlay as overlays
from oss_desktop.reports.comparison import comparison_blocks
from oss_desktop.reports.document import Block, Chart, Reproduction, moment
from oss_desktop.reports.findings import UNANSWERED, Anchor, Finding, Order, Selection, ordered
from oss_desktop.reports.saving import write_report
from oss_desktop.reports.study import Study
from oss_desktop.sdk import Progress, Refusal
from oss_desktop.shell.replay.choices import ModelChoice
from oss_desktop.shell.replay.models import model_file
from oss_desktop.shell.workbench import loading
from oss_desktop.shell.workbench.loading import rival_of, store_of, study_of
from oss_desktop.shell.workbench.messages import PAGE_ROWS, Listed, Opened, Source
from oss_desktop.store.database import Store
from oss_desktop.store.records import ADVICE, Record

STATION = "Replay ‹heats›"  # no station of a plant file can have this name


def warm_up(progress: Progress) -> None:
    """Importing this module is the work, which is done while the user chooses what to open."""


def open_source(source: Source, progress: Progress) -> Opened | Question:
    try:
        study, read = study_of(source, progress), loading.read(source)
    except Question as question:
        return question
    model = model_file(study.run.model, source.scratch)
    return Opened(
        study.subject.name,
        read.note,
        OpenReplay(STATION, study.unit.name, read.file, model, dict(study.subject.settings)),
        loading.chosen_model(source, study.unit),
        loading.model_choices(source, study.unit),
        tuple(compose.cautions(study, [study.run], study.findings)),
        tuple(sorted({finding.grade for finding in study.findings} - {""})),
        tuple(sorted({finding.outcome.label for finding in study.findings})),
        all(sum(one.check.name == study.main for one in review.checked) < 2 for review in study.run.reviews),
        any(finding.response != UNANSWERED for finding in study.findings),
        overlays.signal_choices(study),
        overlays.anchor_choices(study),
    )


def listing(
    source: Source, selection: Selection, order: Order, descending: bool, first: int, progress: Progress
) -> Listed:
    found = ordered(study_of(source, progress).selected(selection), order, descending)
    return Listed(found[first : first + PAGE_ROWS], first, len(found))


def explanation(source: Source, finding: Finding, progress: Progress) -> list[Block]:
    study = study_of(source, progress)
    return compose.explanation(study, _current(study, finding))


def note(source: Source, finding: Finding, text: str, progress: Progress) -> None:
    study = study_of(source, progress)
    heat = study.heat_key(_current(study, finding))
    with store_of(source) as store:
        study.logbook.write_note(store.journal, heat, finding.start, text)


def overlay(
    source: Source, findings: Sequence[Finding], signal: str, anchor: Anchor, progress: Progress
) -> Chart:
    study = study_of(source, progress)
    return overlays.overlay(study, [_current(study, finding) for finding in findings], signal, anchor)


def comparison(source: Source, selection: Selection, model: ModelChoice, progress: Progress) -> list[Block]:
    study, rival = study_of(source, progress), rival_of(source, model, progress)
    findings = study.selected(selection)
    return [*comparison_blocks(study, rival, findings), *compose.cautions(study, [rival], findings)]


def advice_given(
    source: Source, finding: Finding, progress: Progress
) -> list[tuple[Record, tuple[str, ...]]]:
    """Each record, without its long body, beside its row in the list."""
    study = study_of(source, progress)
    with store_of(source) as store:
        records = audit.advice_on(store, source.station, study, _current(study, finding))
    return [
        (
            replace(record, body={}),
            (
                moment(record.time, study.zone, "%d %b %H:%M:%S"),
                *audit.gist(record),
                record.body["model"][:6] + ", shadow" * record.body["shadow"],
            ),
        )
        for record in records
    ]


def evidence(source: Source, record: Record, progress: Progress) -> list[Block]:
    study = study_of(source, progress)
    with store_of(source) as store:
        return audit.evidence(store, study.unit, _whole(store, record), study.history, study.zone)


def reproduction(source: Source, record: Record, progress: Progress) -> Reproduction:
    with store_of(source) as store:
        return audit.reproduce(store, study_of(source, progress).unit, _whole(store, record), progress)


def report(
    source: Source,
    about: Finding | Selection,
    of_shift: bool,
    model: ModelChoice,
    path: Path,
    progress: Progress,
) -> None:
    study = study_of(source, progress)
    rival = rival_of(source, model, progress) if model else None
    progress(0.9, "Writing the report")
    if isinstance(about, Finding):
        write_report(compose.heat_report(study, _current(study, about), rival), path)
    else:
        write_report((compose.shift_report if of_shift else compose.model_report)(study, about, rival), path)


def _current(study: Study, finding: Finding) -> Finding:
    """After a cancel the source is read again, and a journal's heats may have moved along."""
    for found in study.findings[finding.place : finding.place + 1]:
        if (found.name, found.start) == (finding.name, finding.start):
            return found
    raise Refusal("The list is out of date. Press Refresh.")


def _whole(store: Store, record: Record) -> Record:
    for found in store.journal.records(record.station, ADVICE, record.time - 1, record.time, record.heat):
        if found.key == record.key:
            return found
    raise Refusal("That advice is no longer in the journal. Press Refresh.")
