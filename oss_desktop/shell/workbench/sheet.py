"""Shows a report's paragraphs, tables and charts in the window."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget

from oss_desktop.reports.document import Block, Chart
from oss_desktop.reports.drawing import ChartPlot
from oss_desktop.widgets import DataTable, FigureView, Label, column

MOST_ROWS_SHOWN = 14


class Sheet(QScrollArea):
    """With `filling`, a chart takes all the room that there is."""

    def __init__(self, empty: str, filling: bool = False) -> None:
        super().__init__()
        self._empty, self._filling = empty, filling
        self.blocks: list[Block] = []
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.show_blocks(())

    def show_blocks(self, blocks: Iterable[Block]) -> None:
        self.blocks = list(blocks)
        parts = [part for block in self.blocks for part in self._parts(block)]
        layout = column(*(parts or [Label(self._empty, "muted", wrap=True)]), margin=4)
        if not (self._filling and parts):
            layout.addStretch(1)
        contents = QWidget()
        contents.setObjectName("contents")
        contents.setLayout(layout)
        if old := self.takeWidget():
            old.deleteLater()
        self.setWidget(contents)

    def _parts(self, block: Block) -> list[QWidget]:
        if isinstance(block, str):
            return [Label(block, wrap=True)]
        if isinstance(block, Chart):
            plot = ChartPlot(block)
            if not self._filling:
                plot.setFixedHeight(230)
                plot.wheelEvent = lambda event: event.ignore()  # the wheel scrolls the sheet
            return [
                Label(block.title, "heading", True),
                plot,
                *[Label(block.note, "muted", True)] * bool(block.note),
            ]
        view = FigureView(block)
        if isinstance(view.body, DataTable):
            view.body.setFixedHeight(44 + 23 * min(len(view.body.rows), MOST_ROWS_SHOWN))
        return [view]
