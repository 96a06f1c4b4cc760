"""Opens CSV, Excel and Parquet files as tables of named columns."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook, CellError

from oss_desktop.history.cells.numbers import Cells
from oss_desktop.history.mapping import FileMapping, TableRule
from oss_desktop.history.report import Fate, Lines, Report
from oss_desktop.history.tables import delimited
from oss_desktop.history.tables.headers import Header, find_header, unique
from oss_desktop.sdk import Refusal

LARGEST_BYTES = 2_000_000_000  # of a file, and of a workbook once unpacked
MOST_COLUMNS = 5_000
MOST_CELLS = 400_000_000
MOST_SHEET_CELLS = 100_000_000
BATCH_ROWS = 20_000
PREVIEW_ROWS = 1_000


@dataclass(frozen=True, eq=False)
class Sheet:
    """One table. `title` names it in messages and `table` in a mapping; a workbook has no `separator`."""

    title: str
    table: str
    rule: TableRule
    columns: dict[str, Cells] = field(default_factory=dict)
    lines: Lines = field(default_factory=lambda: np.empty(0, np.int64))
    units: dict[str, str] = field(default_factory=dict)
    separator: str = ""

    def first_rows(self, count: int) -> Iterator[tuple[str, ...]]:
        columns = (cells[:count].cast(pa.string()).fill_null("") for cells in self.columns.values())
        return zip(*(cells.to_pylist() for cells in columns), strict=True)

    def cell(self, column: str, row: int) -> str:
        """A cell and its place, to begin a message with."""
        text = (self.columns[column].slice(row, 1).cast(pa.string())[0].as_py() or "")[:40]
        return f"{self.title}, line {self.lines[row]}: {text!r} in {column!r}"


def sheets_of(path: Path, mapping: FileMapping, report: Report, whole: bool = True) -> list[Sheet]:
    """The tables of a file. Its content says what kind of file it is, since exports are often misnamed."""
    sheet = Sheet(path.name, path.name, mapping.for_table(path.name, path.stem))
    if sheet.rule.skip:
        return []
    try:
        _check_size(path, path.stat().st_size)
        with path.open("rb") as file:
            magic = file.read(4)
        if magic == b"PAR1" or path.suffix.lower() == ".parquet":
            return [_parquet(path, sheet, report, whole)]
        if magic in (b"PK\3\4", b"\xd0\xcf\x11\xe0"):
            return list(_workbook(path, mapping, report, whole))
        return _text(path, delimited.utf8_of(path, whole, mapping.encoding, report), sheet, report)
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        pa.ArrowException,
        UnicodeError,
        NotImplementedError,
    ) as error:
        cause = str(error).partition("\n")[0][:150]
        raise Refusal(f"{path} is damaged or locked by a password ({cause}). Export it again.") from None
    except OSError as error:
        cause = str(error.strerror or error).partition("\n")[0][:150]
        raise Refusal(f"{path} cannot be read: {cause}. Check the path, or copy it again.") from None


def _check_size(place: object, size_bytes: int = 0, columns: int = 0, rows: int = 0) -> None:
    limits = (size_bytes, LARGEST_BYTES, "bytes"), (columns, MOST_COLUMNS, "columns")
    for size, limit, what in (*limits, (rows * columns, MOST_CELLS, "cells")):
        if size > limit:
            raise Refusal(f"{place} has {size:,} {what}, and the limit is {limit:,}. Export it in parts.")


def _text(path: Path, data: bytes, sheet: Sheet, report: Report) -> list[Sheet]:
    first = data[: delimited.HEAD_BYTES].replace(b"\r", b"\n").partition(b"\n")[0]
    _check_size(path, columns=max(first.count(s.encode()) for s in delimited.SEPARATORS) + 1)
    if not (found := delimited.sniffed(data, path, sheet.rule.header_line)):
        if len(data[: delimited.HEAD_BYTES].strip().splitlines()) <= 1:
            report.note(f"{sheet.title} has no rows of data.")
            return []
        raise Refusal(
            f"{path}: no header row with data under it was found. Export a table of named columns, "
            "separated by commas, semicolons or tabs, or give its header line (header_line in a mapping)."
        )
    separator, header, lines = found
    _check_size(path, columns=len(header.names))
    sheet = replace(sheet, separator=separator)
    line = lines[header.body] if header.body < len(lines) else lines[-1] + 1
    if columns := delimited.even_columns(data, separator, len(header.names), line):
        return [_filled(sheet, header, columns, np.arange(len(columns[0])) + line)]
    rows = islice(delimited.numbered_rows(data, separator, path), header.body, None)
    return [_from_rows(sheet, header, rows, report)]


def _check_workbook(path: Path) -> None:
    """A sheet is loaded as one block up to its last cell, so its extent is checked before that."""
    with zipfile.ZipFile(path) as archive:
        _check_size(f"{path}, unpacked,", sum(member.file_size for member in archive.infolist()))
        for name in (name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+.xml", name)):
            with archive.open(name) as part:
                extent = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', part.read(4096))
            columns = sum((c - 64) * 26**n for n, c in enumerate(reversed(extent[1]))) if extent else 0
            if extent and columns * int(extent[2]) > MOST_SHEET_CELLS:
                raise Refusal(
                    f"{path} has a sheet that reaches cell {(extent[1] + extent[2]).decode()}, and the "
                    f"limit is {MOST_SHEET_CELLS:,} cells. Delete the stray cells, or save it as CSV."
                )


def _workbook(path: Path, mapping: FileMapping, report: Report, whole: bool) -> Iterator[Sheet]:
    if zipfile.is_zipfile(path):
        _check_workbook(path)
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        for name in book.sheet_names:
            title = f"{path.name} [{name}]"
            sheet = Sheet(title, name, mapping.for_table(path.name, path.stem, name, title))
            if sheet.rule.skip:
                continue
            cells = book.get_sheet_by_name(name, load_merged_cells=False)
            _check_size(title, columns=cells.width, rows=cells.height)
            typed = cells.to_python(
                skip_empty_area=False, nrows=None if whole else PREVIEW_ROWS, preserve_errors=True
            )
            rows = [list(map(_spelled, row)) for row in typed]
            if header := find_header(rows, sheet.rule.header_line and sheet.rule.header_line - 1):
                yield _from_rows(sheet, header, enumerate(rows[header.body :], header.body + 1), report)
            elif rows:
                report.note(f"{title} was left out: it has no header row with data under it.")


def _spelled(cell: object) -> str:
    """A workbook's cell as text that can be read in one way only."""
    if not isinstance(cell, float):
        return cell.value if isinstance(cell, CellError) else str(cell)
    text = repr(cell).removesuffix(".0")
    return f"{text}0" if text[-4:-3] == "." and 1 <= abs(cell) < 1000 else text


def _parquet(path: Path, sheet: Sheet, report: Report, whole: bool) -> Sheet:
    with pyarrow.parquet.ParquetFile(path) as file:
        _check_size(path, columns=file.metadata.num_columns, rows=file.metadata.num_rows)
        first = None if whole else next(file.iter_batches(PREVIEW_ROWS), None)
        table = file.read() if first is None else pa.Table.from_batches([first])
    table.validate(full=True)
    columns = {}
    for name, column in zip(unique([n.strip() for n in table.column_names]), table.columns, strict=True):
        kind = column.type
        if pa.types.is_nested(kind) or pa.types.is_duration(kind):
            report.note(f"{sheet.title}: the column {name!r} was left out, as it holds {kind}.")
        elif pa.types.is_timestamp(kind):
            columns["time" if name.startswith("__index") else name] = column.combine_chunks()
        elif not name.startswith("__index"):
            typed = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
            columns[name] = (column if typed else column.cast(pa.string())).combine_chunks()
    return replace(sheet, columns=columns, lines=np.arange(len(table)) + 1, separator=",")


def _from_rows(sheet: Sheet, header: Header, rows: Iterable[tuple[int, list[str]]], report: Report) -> Sheet:
    width = len(header.names)
    named = max((n for n, name in enumerate(header.names, 1) if name), default=0)
    chunks: list[list[Cells]] = [[pa.array([], pa.string())] for _ in range(width)]
    lines, long, short = [], [], []
    remaining = iter(rows)
    while batch := list(islice(remaining, BATCH_ROWS)):
        kept = []
        for line, row in batch:
            if len(row) > width and any(cell.strip() for cell in row[width:]):
                long.append(line)
                continue
            if 1 < len(row) < named and not row[0].startswith("$RT_"):
                short.append(line)
            kept.append(row if len(row) == width else (row + [""] * width)[:width])
            lines.append(line)
        for chunk, texts in zip(chunks, zip(*kept, strict=True), strict=False):
            cells = pa.array(texts, pa.string())
            chunk.append(pc.if_else(pc.equal(cells, ""), None, cells))
    if len(long) > max(1, len(lines) // 10):
        raise Refusal(
            f"{sheet.title}, line {long[0]}: this row and {len(long) - 1:,} more have more cells than the "
            "header has names. Name every column, and quote any cell that holds the separator."
        )
    report.add(Fate.DROPPED, "more cells than the header has names", sheet.title, long)
    report.add(Fate.DOUBTFUL, "fewer cells than the header has names", sheet.title, short)
    return _filled(sheet, header, [pa.concat_arrays(chunk) for chunk in chunks], np.array(lines, int))


def _filled(sheet: Sheet, header: Header, columns: Sequence[Cells], lines: Lines) -> Sheet:
    named, units = {}, {}
    for n, (name, unit, cells) in enumerate(zip(header.names, header.units, columns, strict=True), 1):
        if name or cells.null_count < len(cells):
            name = name or f"Column {n}"
            named[name], units[name] = cells, unit
    return replace(sheet, columns=named, lines=lines, units=units)
