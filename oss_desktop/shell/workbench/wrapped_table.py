"""A report's table in the window: as tall as its rows, with long text wrapped to the width that there is."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent

from oss_desktop.sdk import Table
from oss_desktop.widgets import DataTable

MOST_WRAPPED = 60  # a longer table scrolls by itself, and does not wrap
ROWS_SHOWN = 14
NARROW_PX = 90
PADDING_PX = 8


class WrappedTable(DataTable):
    def __init__(self, table: Table) -> None:
        super().__init__(table.columns, "There is nothing to list.", sortable=False)
        header, wraps = self.horizontalHeader(), len(table.rows) <= MOST_WRAPPED
        self.set_rows(table.rows)
        self._natural: list[int] = []
        self._row_px = self.verticalHeader().defaultSectionSize()
        self._fit_height(self._row_px * min(max(len(table.rows), 1), ROWS_SHOWN))
        if wraps:
            header.setStretchLastSection(False)
            header.setMaximumSectionSize(-1)
            header.setResizeContentsPrecision(-1)
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self._natural = [
                max(self.sizeHintForColumn(index), header.sectionSizeHint(index)) + PADDING_PX
                for index in range(len(table.columns))
            ]
            self.setWordWrap(True)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._natural and self.rows and event.size().width() != event.oldSize().width():
            widths = _shared(self._natural, event.size().width())
            for index, width in enumerate(widths):
                self.setColumnWidth(index, width)
            self.setShowGrid(widths != self._natural)
            for row in range(len(self.rows)):
                wanted = self.sizeHintForRow(row) if widths != self._natural else 0
                self.setRowHeight(row, max(self._row_px, wanted))
            bar = self.horizontalScrollBar().sizeHint().height() * (sum(widths) > event.size().width())
            self._fit_height(self.verticalHeader().length() + bar)

    def _fit_height(self, rows_px: int) -> None:
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows_px + 2 * self.frameWidth() + 4)


def _shared(natural: list[int], room: int) -> list[int]:
    """The widest columns give way, all to one width."""
    limit = next(
        (w for w in range(max(natural), NARROW_PX, -2) if sum(min(n, w) for n in natural) <= room), NARROW_PX
    )
    return [min(width, limit) for width in natural]
