"""Splits a text file into cells, whatever its encoding and separator."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import chardet
import pyarrow as pa
import pyarrow.csv

from oss_desktop.history.cells.numbers import Cells
from oss_desktop.history.report import Report
from oss_desktop.history.tables.headers import HEAD_ROWS, Header, find_header
from oss_desktop.sdk import Refusal

SEPARATORS = "\t;,|"
HEAD_BYTES = 1 << 20
# With more to choose from, the library takes the odd ° or ü among digits for Chinese or Russian.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def utf8_of(path: Path, whole: bool, encoding: str, report: Report) -> bytes:
    with path.open("rb") as file:
        data = file.read(-1 if whole else HEAD_BYTES)
    if data.isascii() and b"\0" not in data[:200]:  # there is nothing to convert
        return data
    used = (
        encoding
        or chardet.detect(data, max_bytes=len(data), include_encodings=ENCODINGS)["encoding"]
        or "utf-8"
    )
    if not encoding and not used.lower().startswith("utf"):
        report.note(f"{path.name} was read as {used}. If its names look wrong, give the encoding.")
    try:
        return codecs.getincrementaldecoder(used)().decode(data, final=whole).removeprefix("\ufeff").encode()
    except UnicodeError:
        raise Refusal(
            f"{path} is not text in {used}. Save it as UTF-8, or choose its encoding (--encoding)."
        ) from None


def numbered_rows(data: bytes, separator: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line on which it starts."""
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8", "replace", newline="")
    reader, line = csv.reader(text, delimiter=separator, skipinitialspace=True), 1
    try:
        for row in reader:
            if reader.line_num > line and any(_swallows_rows(cell, separator) for cell in row):
                raise csv.Error
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise Refusal(f"{path}, line {line}: a quote is not closed, or a cell is huge. Correct it.") from None


def sniffed(data: bytes, path: Path, header_line: int | None) -> tuple[str, Header, list[int]] | None:
    """The separator that gives the best header, that header, and the lines of the first rows."""
    found, refusals = [], []
    for separator in (s for s in SEPARATORS if s.encode() in data[:HEAD_BYTES]):
        try:
            head = list(islice(numbered_rows(data, separator, path), HEAD_ROWS))
        except Refusal as refusal:
            refusals.append(refusal)
            continue
        lines, rows = [line for line, _ in head], [row for _, row in head]
        given = None if header_line is None else sum(line < header_line for line in lines)
        if header := find_header(rows, given):
            body = [row for row in rows[header.body :] if any(row)]
            even = sum(len(row) == len(header.names) for row in body) / max(len(body), 1)
            mixed = sum(other in cell for row in body[:5] for cell in row for other in "\t;|")
            found.append(((not mixed, even > 0.5, len(header.names)), separator, header, lines))
            if not mixed and even > 0.9 and len(header.names) > 2:
                break
    if not found and refusals:
        raise refusals[0]
    return max(found, key=lambda candidate: candidate[0])[1:] if found else None


def even_columns(data: bytes, separator: str, width: int, first_line: int) -> list[Cells] | None:
    """The quick way, for a body with one row of the header's width on every line; else None."""
    keys = list(map(str, range(width)))
    header = sum(map(len, data[:HEAD_BYTES].splitlines(keepends=True)[: first_line - 1]))
    quoted = data.find(b'"', header) >= 0
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=1 << 20, skip_rows=first_line - 1, column_names=keys
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(keys, pa.string()), null_values=[""], strings_can_be_null=True
            ),
        )
    except pa.ArrowInvalid:
        return None
    if quoted:
        lines = data.count(b"\n") + (not data.endswith(b"\n"))
        if lines != first_line - 1 + len(table) or f'{separator} "'.encode() in data:
            return None
    chunked = table.columns[::-1]
    del table  # so that each column's chunks are freed as soon as they are joined
    return [chunked.pop().combine_chunks() for _ in keys]


def _swallows_rows(cell: str, separator: str) -> bool:
    return any(separator in line and re.search(r"\d:\d\d", line) for line in cell.splitlines()[1:])
