"""The files' first rows, and their columns with a rule for each. This runs in the other process."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from oss_desktop.history import importer
from oss_desktop.history.channels import Channel
from oss_desktop.history.mapping import ColumnRule, FileMapping
from oss_desktop.history.questions import Question
from oss_desktop.history.suggestions import Suggestion
from oss_desktop.sdk import History, Progress, Refusal, listed, to_iso
from oss_desktop.shell.wizard.loading import plugins_without, reading_of, unit_of
from oss_desktop.shell.wizard.plan import Files, Plan

MOST_PREVIEWS = 24
MOST_TABLES_APART = 5
PREVIEW_ROWS = 50


@dataclass(frozen=True)
class Column:
    """`key` is its key in the mapping. A name that many tables share is one column."""

    key: str
    name: str
    place: str
    holds: str
    rule: ColumnRule
    reason: str
    sure: bool = True


def previews(plan: Plan, files: Files, progress: Progress) -> list[importer.Preview | str]:
    """For a file that cannot be shown, the reason as well. A table that is left out is shown all the same."""
    paths, mapping = importer.files_in(files.paths)[:MOST_PREVIEWS], plan.mapping
    every = {key: rule.model_copy(update={"skip": False}) for key, rule in mapping.tables.items()}
    found: list[importer.Preview | str] = []
    for done, path in enumerate(paths):
        progress(done / len(paths), f"Opening {path.name}")
        nothing = importer.Preview(path.name, path.name, (), (), ())
        try:
            if (history := plugins_without(plan.disabled).read_file(path)) is not None:
                found.append(_as_read(path.name, history))
            else:
                found += importer.preview(path, mapping.changed(tables=every), PREVIEW_ROWS) or [nothing]
        except Refusal as refusal:
            found += [nothing] if mapping.for_table(path.name, path.stem).skip else [nothing, str(refusal)]
    return found


def mapped(plan: Plan, files: Files, progress: Progress) -> tuple[FileMapping, list[Column]] | Question:
    try:
        reading = reading_of(plan, files, progress)
    except Question as question:
        return question
    progress(0.9, "Matching columns to signals")
    mapping, reasons, signals = plan.mapping, {}, unit_of(plan).signals
    by_name: dict[str, list[Channel]] = {}
    for channel in reading.channels:
        by_name.setdefault(channel.name, []).append(channel)
    if plan.suggesting:
        if mapping.heats and mapping.heats.column not in by_name:  # the files are now read in another way
            mapping = mapping.changed(heats=None)
        reasons = importer.explain(reading, signals, mapping)
        mapping = importer.suggest(reading, signals, mapping)
    columns = []
    for name, channels in by_name.items():
        apart = 1 < len({channel.table for channel in channels}) <= MOST_TABLES_APART
        by_key: dict[str, list[Channel]] = {}
        for channel in channels:
            own = f"{channel.table}/{name}"
            by_key.setdefault(own if apart or own in mapping.columns else name, []).append(channel)
        for key, same in by_key.items():
            given = mapping.for_column(same[0].table, name, by_name)
            columns.append(_column(key, same, given, mapping.keep_others, reasons.get(name)))
    return mapping, columns


def _as_read(name: str, history: History) -> importer.Preview:
    """The first samples of a file that a plugin has read."""
    rows = tuple(
        (to_iso(sample.time), sample.heat, sample.signal, sample.text or f"{sample.value:g}")
        for sample in islice(history.samples(), PREVIEW_ROWS)
    )
    columns, lines = ("Time", "Heat", "Signal", "Value"), tuple(range(1, len(rows) + 1))
    return importer.Preview(f"{name}, as a plugin reads it", name, columns, rows, lines)


def _column(
    key: str, same: Sequence[Channel], given: ColumnRule | None, keep: bool, suggestion: Suggestion | None
) -> Column:
    longest = max(same, key=len)
    place = listed([longest.table, *(one.table for one in same if one is not longest)], 1)
    rule = given or ColumnRule(signal=longest.name if keep else "")
    why = suggestion or Suggestion(rule, "as the mapping says" if given else "the mapping does not name it")
    return Column(key, longest.name, place, longest.summary, rule, why.reason, why.sure)
