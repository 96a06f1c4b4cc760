"""Finds a table's header among titles, remarks and rows of units."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from oss_desktop.history.cells import names
from oss_desktop.history.cells.dates import is_stamp
from oss_desktop.history.cells.numbers import Cell, read_number
from oss_desktop.history.units import canonical

HEAD_ROWS = 200
LOOKED_AT_COLUMNS = 60

Row = Sequence[str]


class Header(NamedTuple):
    """`row` holds the names and `body` is the first row after the header. An unnamed column has ""."""

    row: int
    body: int
    names: list[str]
    units: list[str]


def find_header(rows: Sequence[Row], given: int | None = None) -> Header | None:
    """`given` is the index of the row of names, if the user has said."""
    rows = [[cell.strip() for cell in row] for row in rows[:HEAD_ROWS]]
    data = _data_rows(rows)
    if given is not None:
        return _header(rows, given, next((i for i in data if i > given), given + 1)) if rows[given:] else None
    if not data:
        return None
    filled = sorted(_filled(rows[i]) for i in data)[len(data) // 2]
    previous = -1
    for body in data:
        block = [i for i in range(previous + 1, body) if _can_name(rows[i], filled)]
        if block:
            timed = [i for i in block if any(map(names.is_time, rows[i])) and not _is_units(rows[i])]
            named = timed or [i for i in block if i == block[0] or not _is_units(rows[i])]
            most = max(_filled(rows[i]) for i in named)
            return _header(rows, [i for i in named if _filled(rows[i]) == most][-1], body)
        previous = body
    return None


def unique(written: Sequence[str]) -> list[str]:
    """The names, with a number after any that came before."""
    seen: Counter[str] = Counter()
    result = []
    for name in written:
        seen[name] += 1
        result.append(name if seen[name] == 1 or not name else f"{name} ({seen[name]})")
    return result


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _is_number(cell: str) -> bool:
    return read_number(cell)[1] == Cell.NUMBER


def _data_rows(rows: Sequence[Row]) -> list[int]:
    """The rows with a date where most rows have one; or, in a table without dates, those with numbers."""
    used = [i for i, row in enumerate(rows) if _filled(row) > 1]
    dated = {i: {n for n, cell in enumerate(rows[i][:LOOKED_AT_COLUMNS]) if is_stamp(cell)} for i in used}
    last = used[len(used) // 2 :]
    places = Counter(n for i in last for n in dated[i])
    if places and 2 * sum(bool(dated[i]) for i in last) >= len(last):
        return [i for i in used if dated[i] & places.keys() and not rows[i][0].startswith("# ")]
    return [i for i in used if any(map(_is_number, rows[i][:LOOKED_AT_COLUMNS]))]


def _can_name(row: Row, data_cells: int) -> bool:
    first = next(filter(None, row), "")
    named = _filled(row) + (len(row) > 1 and not row[0] and bool(row[1]))  # times often have no heading
    return named >= max(2, 0.6 * data_cells) and not _is_number(first)


def _unit(cell: str) -> str:
    return canonical(cell) or canonical(cell.strip("[]()")) or ""


def _is_units(row: Row) -> bool:
    units = sum(bool(_unit(cell)) and not re.fullmatch("[A-Z]", cell) for cell in row)
    return (
        units > 0 and 3 * units >= _filled(row) and not any(split[1] for split in map(names.split_unit, row))
    )


def _header(rows: Sequence[Row], row: int, body: int) -> Header:
    written = [unicodedata.normalize("NFC", " ".join(cell.split())) for cell in rows[row]]
    below = [
        i for i in range(row + 1, body) if any(map(_unit, rows[i])) and not any(map(_is_number, rows[i]))
    ]
    units = [cell.strip("[]") for cell in rows[below[0]]] if below else []
    units = [_unit(cell) or cell for cell in units] + [""] * len(written)
    if row and len(set(written)) < len(written):  # the row above may tell them apart, as merged cells do
        group, twice = "", {name for name, count in Counter(written).items() if name and count > 1}
        for n, name in enumerate(written if _filled(rows[row - 1]) > 1 else []):
            group = (rows[row - 1][n] if n < len(rows[row - 1]) else "") or group
            written[n] = f"{group} {name}".strip() if name in twice else name
    return Header(row, below[0] + 1 if below else row + 1, unique(written), units[: len(written)])
