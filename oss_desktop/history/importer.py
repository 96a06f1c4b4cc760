"""Imports plant files: `import_files` in one step, or `read_files`, `suggest` and `build` in three."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from oss_desktop.history.channels import Channel
from oss_desktop.history.mapping import FileMapping
from oss_desktop.history.questions import Question
from oss_desktop.history.report import Report
from oss_desktop.history.samples.assembly import assembled
from oss_desktop.history.samples.joins import joined
from oss_desktop.history.suggestions import Suggestion, suggestions
from oss_desktop.history.tables.layouts import channels_of
from oss_desktop.history.tables.sheets import Sheet, sheets_of
from oss_desktop.sdk import History, Progress, Refusal, Signals, quietly

SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MOST_FILES = 20_000

OtherReader = Callable[[Path], History | None]


@dataclass(frozen=True)
class Preview:
    """The first rows of one file or sheet as text, under the header that was found."""

    title: str
    table: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    lines: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Reading:
    """The files' columns and tags, read but not yet mapped. `ready` holds what plugins read."""

    channels: tuple[Channel, ...]
    report: Report
    ready: tuple[History, ...] = ()


@dataclass(frozen=True, eq=False)
class Imported:
    """`mapping` is the one that was applied, with any suggestions."""

    history: History
    report: Report
    mapping: FileMapping


def import_files(
    paths: Sequence[Path],
    mapping: FileMapping | None = None,
    signals: Signals | None = None,
    *,
    suggested: bool = False,
    other_reader: OtherReader | None = None,
    progress: Progress = quietly,
) -> Imported:
    """Files and folders as one history. Raises `Question` at an ambiguity, and `Refusal` at a fault.

    With `suggested`, the columns that the mapping does not name are mapped to `signals` by suggestion.
    `other_reader` gets each file first; pass `Plugins.read_file`.
    """
    mapping = mapping or FileMapping()
    reading = read_files(paths, mapping, other_reader=other_reader, progress=progress)
    if suggested and signals:
        mapping = suggest(reading, signals, mapping)
    progress(0.9, "Checking the samples")
    return build(reading, mapping, signals)


def preview(path: Path, mapping: FileMapping | None = None, rows: int = 50) -> list[Preview]:
    """The start of each table in a file. It asks nothing, and reads only the start of a text file."""
    return [
        Preview(
            sheet.title,
            sheet.table,
            tuple(sheet.columns),
            tuple(sheet.first_rows(rows)),
            tuple(sheet.lines[:rows].tolist()),
        )
        for sheet in sheets_of(path, mapping or FileMapping(), Report(), whole=False)
    ]


def read_files(
    paths: Sequence[Path],
    mapping: FileMapping | None = None,
    *,
    other_reader: OtherReader | None = None,
    progress: Progress = quietly,
) -> Reading:
    """The slow step, and the only one that raises `Question`.

    It needs repeating when anything in the mapping changes but `columns`, `heats` and `keep_others`.
    """
    mapping, report, files = mapping or FileMapping(), Report(), files_in(paths)
    sheets: list[Sheet] = []
    ready = []
    for done, path in enumerate(files):
        progress(0.5 * done / len(files), f"Reading {path.name}")
        if other_reader and (history := other_reader(path)) is not None:
            ready.append(history)
        else:
            sheets += sheets_of(path, mapping, report)
    channels: list[Channel] = []
    orders: dict[tuple[str, ...], set[str]] = {}
    waiting = []
    for done, sheet in enumerate(sheets):
        progress(0.5 + 0.4 * done / len(sheets), f"Reading {sheet.title}")
        try:
            channels += channels_of(sheet, mapping.timezone, report, orders)
        except Question:  # a later file with the same columns may settle the order of its dates
            waiting.append(sheet)
    for sheet in waiting:
        channels += channels_of(sheet, mapping.timezone, report, orders)
    if not (found := joined(channels, report)) and not ready:
        cause = " ".join([f"{finding}." for finding in report.findings[:2]] or report.notes[-2:])
        remedy = "Export a table with a header row, a column of dates with times, and values."
        raise Refusal(f"{', '.join(path.name for path in files[:3])}: no samples found. {cause} {remedy}")
    return Reading(tuple(found), report, tuple(ready))


def explain(reading: Reading, signals: Signals, mapping: FileMapping | None = None) -> dict[str, Suggestion]:
    """By `Channel.name`, the suggested rule and its reason for each column that `mapping` does not name."""
    mapping, present = mapping or FileMapping(), {channel.name for channel in reading.channels}
    rules = {c: mapping.for_column(c.table, c.name, present) for c in reading.channels}
    taken = {rule.signal for rule in rules.values() if rule}
    return suggestions([channel for channel, rule in rules.items() if not rule], signals, taken)


def suggest(reading: Reading, signals: Signals, mapping: FileMapping | None = None) -> FileMapping:
    """The mapping with a rule for every column. Its own rules are kept; set its `unit` before saving."""
    mapping = mapping or FileMapping()
    found = explain(reading, signals, mapping)
    markers = [s.heats for s in found.values() if s.heats]
    return mapping.changed(
        columns={**mapping.columns, **{name: s.rule for name, s in found.items()}},
        heats=mapping.heats or min(markers, key=lambda rule: rule.by != "value", default=None),
        keep_others=False,
    )


def build(reading: Reading, mapping: FileMapping, signals: Signals | None = None) -> Imported:
    """The quick step: applies the columns' rules. `signals` gives their units, forms and ranges."""
    report = Report()
    report.extend(reading.report)
    history = History.join([assembled(reading.channels, mapping, signals, report), *reading.ready])
    if not history:
        names = ", ".join(list(dict.fromkeys(channel.name for channel in reading.channels))[:8])
        raise Refusal(f"No samples are left after mapping. Map a column to a signal; the files have {names}.")
    return Imported(history, report, mapping)


def files_in(paths: Sequence[Path]) -> list[Path]:
    """The files given, and the tables within the folders given, each once."""
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise Refusal(f"{path} does not exist. Check the path.")
        inside = (p for p in path.rglob("*") if is_table(p) and p.is_file()) if path.is_dir() else [path]
        if not (found := list(islice(inside, MOST_FILES + 1))):
            raise Refusal(f"{path} holds no CSV, Excel or Parquet file. Choose the folder of the exports.")
        files |= {file.resolve(): file for file in found}
        if len(files) > MOST_FILES:
            raise Refusal(f"{path} brings more than {MOST_FILES:,} files. Import it in parts.")
    return sorted(files.values())


def is_table(path: Path) -> bool:
    """Whether a file in a folder is one to import, and not a hidden file or Excel's lock file."""
    return path.suffix.lower() in SUFFIXES and not path.name.startswith((".", "~$"))
