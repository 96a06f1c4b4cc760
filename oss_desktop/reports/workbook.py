"""A report as an Excel workbook: the report on its first sheet, and then its numbers."""

import math
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import xlsxwriter

from oss_desktop.reports.document import Block, Cell, Report
from oss_desktop.reports.drawing import SHARPNESS, height_of, picture
from oss_desktop.sdk import Table, Text

MOST_ROWS = 1_000_000
ROW_PX = 20
LOOKS = {
    "title": {"bold": True, "font_size": 16},
    "section": {"bold": True, "font_size": 13, "font_color": "#2a5c8f"},
    "heading": {"bold": True},
    "header": {"bold": True, "bg_color": "#eceef1", "text_wrap": True},
    "cell": {"text_wrap": True, "valign": "top"},
    "note": {"font_color": "#59626d"},
    "caution": {"bold": True, "font_color": "#a35a00"},
}


class _Sheet:
    """Text is always stored as text, so nothing from the plant can become a formula or a link."""

    def __init__(self, book: Any, looks: dict[str, Any], name: str) -> None:
        self.cells = book.add_worksheet(name)
        self.row = 0
        self._looks = looks

    def line(self, cells: Sequence[Cell], look: str = "") -> None:
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                text = f"{cell} " if cell.endswith("</r>") else cell  # XlsxWriter takes <r>…</r> for markup
                self.cells.write_string(self.row, column, text[:32_000], self._looks.get(look))
            elif math.isfinite(cell):
                self.cells.write_number(self.row, column, cell, self._looks.get(look))
        self.row += 1

    def block(self, block: Block) -> None:
        if isinstance(block, str):
            self.cells.merge_range(self.row, 0, self.row, 3, "", self._looks["cell"])
            self.cells.set_row_pixels(self.row, ROW_PX * (len(block) // 130 + 1))
            self.line([block], "cell")
            return
        self.row += 1
        self.line([block.title], "heading")
        if isinstance(block, Table):
            self.line(block.columns, "header")
            for row in block.rows:
                self.line(row, "cell")
        elif isinstance(block, Text):
            for text in block.text.splitlines():
                self.line([text])
        else:
            size = {"x_scale": 1 / SHARPNESS, "y_scale": 1 / SHARPNESS, "description": block.title}
            self.cells.insert_image(self.row, 0, "plot.png", {"image_data": BytesIO(picture(block)), **size})
            self.row += height_of(block) // ROW_PX + 1
        if block.note:
            self.line([block.note], "note")


def write_workbook(report: Report, path: Path) -> None:
    content = BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        looks = {name: book.add_format(look) for name, look in LOOKS.items()}
        _write_report(_Sheet(book, looks, "Report"), report)
        for number, table in enumerate(report.data, 1):
            plain = table.title.replace(" ", "").isalnum()
            _write_data(_Sheet(book, looks, table.title[:31] if plain else f"Data {number}"), table, report)
    path.write_bytes(content.getvalue())


def _write_report(sheet: _Sheet, report: Report) -> None:
    sheet.cells.hide_gridlines(2)
    sheet.cells.set_column(0, 3, 36)
    sheet.cells.set_column(4, 12, 18)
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
    sheet.line(table.columns, "header")
    for row in table.rows[:MOST_ROWS]:
        sheet.line(row)
    sheet.cells.set_column(0, len(table.columns) - 1, 19)
    sheet.cells.freeze_panes(header + 1, 1)
    sheet.cells.autofilter(header, 0, sheet.row - 1, len(table.columns) - 1)
