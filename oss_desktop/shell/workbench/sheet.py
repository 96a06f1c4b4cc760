"""Shows a report's paragraphs, tables and charts in the window."""

from collections import deque
from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from oss_desktop.reports.document import Block, Chart
from oss_desktop.reports.drawing import ChartPlot
from oss_desktop.sdk import Table
from oss_desktop.shell.turns import Turns
from oss_desktop.shell.workbench.wrapped_table import WrappedTable
from oss_desktop.widgets import FigureView, Label, column

CHART_PX = 250


class Sheet(QScrollArea):
    """It draws one block a turn, and holds widgets only while it is visible.

    With `filling`, a chart takes all the room that there is.
    """

    def __init__(self, empty: str, filling: bool = False) -> None:
        super().__init__()
        self._empty, self._filling, self._turns = empty, filling, Turns(self)
        self.blocks: list[Block] = []
        self._undrawn: deque[Block] = deque()
        self._layout = column(margin=4)
        contents = QWidget()
        contents.setObjectName("contents")
        contents.setLayout(self._layout)
        if not filling:
            self._layout.addStretch(1)
        self._drawn: list[QWidget] = []
        self.setWidget(contents)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_blocks(self, blocks: Iterable[Block]) -> None:
        self.blocks = list(blocks)
        self._clear()
        if self.isVisible():
            self._undrawn.extend(self.blocks)
            if not self.blocks:
                self._add(Label(self._empty, "muted", wrap=True))
            self._turns.add(self._draw_next)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._drawn:
            self.show_blocks(self.blocks)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._clear()

    def _clear(self) -> None:
        for part in self._drawn:
            self._layout.removeWidget(part)
            part.hide()
            part.deleteLater()
        self._drawn.clear()
        self._undrawn.clear()

    def _draw_next(self) -> None:
        if self._undrawn:
            for part in self._parts(self._undrawn.popleft()):
                self._add(part)
            self._turns.add(self._draw_next)

    def _add(self, part: QWidget) -> None:
        self._layout.insertWidget(len(self._drawn), part)
        self._drawn.append(part)

    def _parts(self, block: Block) -> list[QWidget]:
        if isinstance(block, str):
            return [Label(block, wrap=True)]
        if isinstance(block, Table):
            body: QWidget = WrappedTable(block)
        elif isinstance(block, Chart):
            body = plot = ChartPlot(block)
            if not self._filling:
                plot.setFixedHeight(CHART_PX)
                plot.wheelEvent = lambda event: event.ignore()  # the wheel scrolls the sheet
        else:
            return [FigureView(block)]
        return [
            Label(block.title, "heading", True),
            body,
            *[Label(block.note, "muted", True)] * bool(block.note),
        ]
