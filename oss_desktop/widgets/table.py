"""A read-only table of plain values, which sorts by value and exports as CSV."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QHeaderView, QStyle, QStyleOptionViewItem, QTableView

from oss_desktop.sdk.digits import number
from oss_desktop.widgets import theme
from oss_desktop.widgets.controls import tip
from oss_desktop.widgets.drawing import LEFT, RIGHT
from oss_desktop.widgets.files import ask_to_save, save_csv

Cell = str | int | float | None
Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_DISPLAY, _ALIGN, _TIP = (
    int(Qt.ItemDataRole.DisplayRole),
    int(Qt.ItemDataRole.TextAlignmentRole),
    int(Qt.ItemDataRole.ToolTipRole),
)
_SELECTED, _FOCUSED = QStyle.StateFlag.State_Selected, QStyle.StateFlag.State_HasFocus
_WRAPPING, _WRAP = QStyleOptionViewItem.ViewItemFeature.WrapText, Qt.TextFlag.TextWordWrap.value
_ELIDE = Qt.TextElideMode.ElideRight
_PADDING_PX, _MEASURED_ROWS = 6, 60
_PRIORITIES = {shape: priority for priority, shape in theme.SHAPES.items()}


class _Cells(QAbstractTableModel):
    """`order` lists the rows as they are shown."""

    columns: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()
    order: Sequence[int] = ()
    numeric: frozenset[int] = frozenset()
    decimals: int | None = None
    sorted_by = (-1, Qt.SortOrder.AscendingOrder)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role == _ALIGN:
            return RIGHT if section in self.numeric else LEFT
        return (
            self.columns[section] if role == _DISPLAY and orientation is Qt.Orientation.Horizontal else None
        )

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TIP):
            return None
        text = self.text(index.row(), index.column())
        return text if role == _DISPLAY else tip(text)

    def text(self, row: int, column: int) -> str:
        value = self.rows[self.order[row]][column]
        return str(value) if isinstance(value, str | int) else number(value, self.decimals)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.sorted_by = column, order
        self.fill(self.columns, self.rows)

    def fill(self, columns: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
        self.beginResetModel()
        self.columns, self.rows, self.order = columns, rows, range(len(rows))
        self.numeric = frozenset(
            i for row in rows[:50] for i, value in enumerate(row) if isinstance(value, int | float)
        )
        column, order = self.sorted_by
        if 0 <= column < len(columns):
            backwards = order is Qt.SortOrder.DescendingOrder
            self.order = sorted(self.order, key=lambda i: _rank(rows[i][column]), reverse=backwards)
        self.endResetModel()


class _CellPainter(QAbstractItemDelegate):
    """Qt's own asks the model seven questions a cell, which made tables the slowest part of a page."""

    def __init__(self, cells: _Cells) -> None:
        super().__init__(cells)
        self._cells = cells

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        colours, box, state, column = theme.colours(), option.rect, option.state, index.column()
        if _SELECTED in state:
            painter.fillRect(box, colours.material)
        if _FOCUSED in state:
            painter.fillRect(box.adjusted(0, box.height() - 1, 0, 0), colours.accent)
        text, box = self._cells.text(index.row(), column), box.adjusted(_PADDING_PX, 0, -_PADDING_PX, 0)
        align = (RIGHT if column in self._cells.numeric else LEFT).value
        painter.setPen(getattr(colours, _PRIORITIES.get(text[:1], "text")))
        if _WRAPPING in option.features:
            painter.drawText(box, align | _WRAP, text)
        else:
            painter.drawText(
                box, align, option.fontMetrics.elidedText(text.replace("\n", " "), _ELIDE, box.width())
            )

    def sizeHint(self, option: Any, index: Index) -> QSize:
        box = option.rect.adjusted(_PADDING_PX, 0, -_PADDING_PX, 0)
        words = option.fontMetrics.boundingRect(box, _WRAP, self._cells.text(index.row(), index.column()))
        return words.size() + QSize(2 * _PADDING_PX, _PADDING_PX)


class DataTable(QTableView):
    """Row numbers are those given to `set_rows`, however the user has sorted them.

    A cell that starts with one of `theme.SHAPES` takes that priority's colour. `empty` says what to do
    when there are no rows.
    """

    chosen = Signal(int)
    opened = Signal(int)

    def __init__(self, columns: Sequence[str] = (), empty: str = "", sortable: bool = True) -> None:
        super().__init__()
        self.empty = empty
        self._cells = _Cells(self)
        self._cells.fill(tuple(columns), ())
        self.setModel(self._cells)
        self.setItemDelegate(_CellPainter(self._cells))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(23)
        header = self.horizontalHeader()
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        header.setMaximumSectionSize(420)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(sortable)
        self.activated.connect(self._activated)
        export = QAction("Export as CSV…", self)
        export.triggered.connect(self._ask_to_export)
        self.addAction(export)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    @property
    def rows(self) -> Sequence[Sequence[Cell]]:
        return self._cells.rows

    def set_rows(
        self,
        rows: Iterable[Sequence[Cell]],
        columns: Sequence[str] | None = None,
        decimals: int | None = None,
    ) -> None:
        """Equal rows change nothing. The selection stays on a row that is still there."""
        new, names = [tuple(row) for row in rows], tuple(self._cells.columns if columns is None else columns)
        if (new, names, decimals) == (self.rows, self._cells.columns, self._cells.decimals):
            return
        selected = self.selected()
        kept = None if selected is None else self.rows[selected]
        self._cells.decimals = decimals
        self._cells.fill(names, new)
        self.horizontalHeader().setStretchLastSection(len(names) - 1 not in self._cells.numeric)
        self.resizeColumnsToContents()
        if kept is not None and kept in new:
            self.select(new.index(tuple(kept)))

    def selected(self) -> int | None:
        rows = self.selectionModel().selectedRows()
        return self._cells.order[rows[0].row()] if rows else None

    def select(self, row: int) -> None:
        self.selectRow(self._cells.order.index(row))

    def export_csv(self, path: Path) -> None:
        save_csv(path, self._cells.columns, (self.rows[i] for i in self._cells.order))

    def sizeHintForColumn(self, column: int) -> int:
        rows = range(min(len(self.rows), _MEASURED_ROWS))
        texts = {self._cells.text(row, column).replace("\n", " ") for row in rows}
        return max(map(self.fontMetrics().horizontalAdvance, texts), default=0) + 2 * _PADDING_PX + 2

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows:
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.colours().muted)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect(), flags, self.empty)

    def selectionChanged(self, selected: Any, deselected: Any) -> None:
        super().selectionChanged(selected, deselected)
        if (row := self.selected()) is not None:
            self.chosen.emit(row)

    def _activated(self, index: QModelIndex) -> None:
        self.opened.emit(self._cells.order[index.row()])

    def _ask_to_export(self) -> None:
        ask_to_save(self, "Export the table", "csv", self.export_csv)


def _rank(value: Cell) -> tuple[int, float, str]:
    if isinstance(value, str):
        return 1, 0.0, value.casefold()
    return (2, 0.0, "") if value is None or math.isnan(value) else (0, value, "")
