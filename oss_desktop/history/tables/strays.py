"""Judges the rows that give no sample: a heading or a total, a loss, or the start of another table."""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from oss_desktop.history.cells import names
from oss_desktop.history.cells.numbers import Cell, Cells, as_text, mask, read_number
from oss_desktop.history.report import NOT_DATA, Fate, Report
from oss_desktop.history.tables.sheets import Sheet
from oss_desktop.sdk import Refusal

TOTAL = r"(?i)^((grand )?totals?|sum|summe|average|mean|итого|合计)\W*$"


def count_dropped(sheet: Sheet, rows: NDArray[np.bool_], reason: str, report: Report) -> None:
    """Counts those of the rows that are not empty."""
    if not len(index := np.flatnonzero(rows)):
        return
    texts = [as_text(cells.take(index)) for cells in sheet.columns.values()]
    filled, numbers = _matching(texts, "."), _matching(texts, r"^[-+(]?[.,]?\d")
    other = ((numbers == 0) & ((filled == 1) | (filled == len(texts)))) | (_matching(texts, TOTAL) > 0)
    other |= reason == NOT_DATA
    for chosen, cause in ((other, NOT_DATA), (~other & (filled > 0), reason)):
        report.add(Fate.DROPPED, cause, sheet.title, sheet.lines[index[chosen]])


def refuse_second_table(sheet: Sheet, time: str, untimed: NDArray[np.bool_]) -> None:
    """Exports that were pasted one under another must have the same columns in the same order."""
    timed_above = np.cumsum(~untimed)
    index = np.flatnonzero(untimed & (timed_above > 0) & (timed_above < timed_above[-1]))
    stamps = as_text(sheet.columns[time].take(index)).fill_null("").to_pylist()
    unnamed = time.startswith("Column ")
    index = index[np.array([names.is_time(s) or s == time or (unnamed and not s) for s in stamps], bool)]
    columns = (as_text(cells.take(index)).fill_null("").to_pylist() for cells in sheet.columns.values())
    repeated, others = set(), {}
    for row, cells in zip(index, zip(*columns, strict=True), strict=True):
        kinds = [read_number(cell)[1] for cell in cells]
        if all(map(_same_name, cells, sheet.columns, strict=True)):
            repeated.add(timed_above[row])
        elif kinds.count(Cell.WORD) > (not unnamed) and Cell.NUMBER not in kinds:
            others[timed_above[row]] = row
    for row in (row for gap, row in others.items() if gap not in repeated):
        raise Refusal(
            f"{sheet.title}, line {sheet.lines[row]}: another table starts here, with other columns. "
            "Give each table a file or a sheet of its own."
        )


def _same_name(cell: str, name: str) -> bool:
    """A column's name may have gained a number or a group's name, and a cell the heading of its date."""
    a, b = (f" {' '.join(names.words(text))} " for text in (cell, name))
    return not cell or a in b or (b in a and names.is_time(name))


def _matching(texts: list[Cells], pattern: str) -> NDArray[np.int64]:
    return np.sum([mask(pc.match_substring_regex(cells, pattern)) for cells in texts], 0)
