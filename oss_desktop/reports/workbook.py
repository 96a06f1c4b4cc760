"""A report as an Excel workbook: the report on its first sheet, and then its numbers."""

import math
import textwrap
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

import xlsxwriter

from oss_desktop.reports.document import Block, Cell, Report, numeric_columns
from oss_desktop.reports.drawing import SHARPNESS, height_of, png
from oss_desktop.sdk import Table, Text
from oss_desktop.sdk.digits import decimals_for

MOST_ROWS = 1_000_000
ROW_PX = 20
A4 = 9
REPORT_WIDTHS = (34, 34, 34, 24, 34, 34, 14, 14)  # in characters
PARAGRAPH_COLUMNS = 4
DATA_WIDTH = 19
TIME_COLUMNS = ("Shift", "Start", "Asked", "For")
LOOKS: dict[str, dict[str, Any]] = {
    "plain": {},
    "title": {"bold": True, "font_size": 16},
    "section": {"bold": True, "font_size": 13, "font_color": "#2a5c8f"},
    "heading": {"bold": True},
    "header": {"bold": True, "bg_color": "#eceef1", "text_wrap": True, "valign": "top"},
    "cell": {"text_wrap": True, "valign": "top"},
    "note": {"font_color": "#59626d"},
    "caution": {"bold": True, "font_color": "#a35a00"},
}


class _Sheet:
    """Text is always stored as text, so nothing from the plant can become a formula or a link."""

    def __init__(self, book: Any, name: str, widths: Sequence[int]) -> None:
        self.cells, self.row, self._widths = book.add_worksheet(name), 0, widths
        self._look: Callable[[str, bool, str], Any] = cache(
            lambda look, right, digits: book.add_format(
                {**LOOKS[look], "align": "right" if right else "left", "indent": 1, "num_format": digits}
            )
        )
        for column, width in enumerate(widths):
            self.cells.set_column(column, column, width)
        self.cells.set_paper(A4)
        self.cells.set_landscape()
        self.cells.fit_to_pages(1, 0)

    def line(
        self, cells: Sequence[Cell | datetime], look: str = "plain", right: Collection[int] = ()
    ) -> None:
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                text = f"{cell} " if cell.endswith("</r>") else cell  # XlsxWriter takes <r>…</r> for markup
                self.cells.write_string(
                    self.row, column, text[:32_000], self._look(look, column in right, "")
                )
            elif isinstance(cell, datetime):
                self.cells.write_datetime(self.row, column, cell, self._look(look, False, "yyyy-mm-dd hh:mm"))
            elif math.isfinite(cell):
                self.cells.write_number(self.row, column, cell, self._look(look, True, _digits(cell)))
        self.row += 1

    def wrapped(self, cells: Sequence[Cell], look: str, right: Collection[int] = ()) -> None:
        self._fit(cells, self._widths)
        self.line(cells, look, right)

    def block(self, block: Block) -> None:
        if isinstance(block, str):
            self.cells.merge_range(self.row, 0, self.row, PARAGRAPH_COLUMNS - 1, "")
            self._fit([block], [sum(self._widths[:PARAGRAPH_COLUMNS])])
            self.line([block], "cell")
            return
        self.row += 1
        self.line([block.title], "heading")
        if isinstance(block, Table):
            right = numeric_columns(block)
            self.wrapped(block.columns, "header", right)
            for row in block.rows:
                self.wrapped(row, "cell", right)
        elif isinstance(block, Text):
            for text in block.text.splitlines():
                self.line([text])
        else:
            size = {"x_scale": 1 / SHARPNESS, "y_scale": 1 / SHARPNESS, "description": block.title}
            self.cells.insert_image(self.row, 0, "plot.png", {"image_data": BytesIO(png(block)), **size})
            self.row += height_of(block) // ROW_PX + 1
        if block.note:
            self.line([block.note], "note")

    def _fit(self, cells: Sequence[Cell], widths: Sequence[int]) -> None:
        """A row that grew by itself would move the pictures below it out of place."""
        texts = ((cell, width) for cell, width in zip(cells, widths, strict=False) if isinstance(cell, str))
        lines = max((len(textwrap.wrap(text[:2000], width - 3)) for text, width in texts), default=1)
        self.cells.set_row_pixels(self.row, ROW_PX * min(max(lines, 1), 25))


def _digits(value: float) -> str:
    """About four are shown; the cell holds them all."""
    decimals = len(f"{value:.{min(max(decimals_for(abs(value), 4), 0), 9)}f}".partition(".")[2].rstrip("0"))
    return "0." + "0" * decimals if decimals else "#,##0" if abs(value) >= 10_000 else "0"


def write_workbook(report: Report, path: Path) -> None:
    content = BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        _write_report(_Sheet(book, "Report", REPORT_WIDTHS), report)
        for number, table in enumerate(report.data(), 1):
            name = table.title[:31] if table.title.replace(" ", "").isalnum() else f"Data {number}"
            widths = [3 * DATA_WIDTH if column == "Why" else DATA_WIDTH for column in table.columns]
            _write_data(_Sheet(book, name, widths), table, report)
    path.write_bytes(content.getvalue())


def _write_report(sheet: _Sheet, report: Report) -> None:
    sheet.cells.hide_gridlines(2)
    sheet.line([report.title], "title")
    for fact in report.facts:
        sheet.line(fact)
    for caution in report.cautions:
        sheet.line([caution], "caution")
    for section in report.sections:
        sheet.row += 1
        sheet.line([section.title], "section")
        for block in section.blocks:
            sheet.block(block)


def _write_data(sheet: _Sheet, table: Table, report: Report) -> None:
    if report.simulated:
        sheet.line(["Simulated data"], "caution")
    if len(table.rows) > MOST_ROWS:
        sheet.line(
            [f"The first {MOST_ROWS:,} of {len(table.rows):,} rows. Choose a shorter period."], "caution"
        )
    header = sheet.row
    sheet.wrapped(table.columns, "header", numeric_columns(table))
    times = {index for index, column in enumerate(table.columns) if column in TIME_COLUMNS}
    for row in table.rows[:MOST_ROWS]:
        sheet.line([datetime.fromisoformat(str(c)) if i in times else c for i, c in enumerate(row)])
    sheet.cells.freeze_panes(header + 1, 1)
    sheet.cells.repeat_rows(header)
    sheet.cells.autofilter(header, 0, sheet.row - 1, len(table.columns) - 1)
