"""Pages of figures, with a list to choose from when there are several."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QSizePolicy, QWidget

from oss_desktop.sdk import Figure, Plot
from oss_desktop.widgets import FigureView, ThemedPlot, row

Page = tuple[str, Sequence[Figure]]


class Gallery(QWidget):
    """A page's figures stand side by side. Only the chosen page is drawn."""

    def __init__(self) -> None:
        super().__init__()
        self.views: list[FigureView] = []
        self._pages: Sequence[Page] = ()
        self._same_scale = False
        self.titles, self._row = QListWidget(), row()
        self.titles.setAccessibleName("Pages")
        self.titles.setWordWrap(True)
        self.titles.setSpacing(2)
        self.titles.setFixedWidth(220)
        self.titles.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.titles.currentRowChanged.connect(self._draw)
        self.setLayout(layout := row(self.titles, self._row))
        layout.setContentsMargins(0, 8, 0, 0)
        self.titles.hide()

    def show_pages(self, pages: Sequence[Page], same_scale: bool = False) -> None:
        """`same_scale` suits plots of predicted against measured. An open page stays open."""
        titles, index = [title for title, _ in pages], self.titles.currentRow()
        opened = self._pages[index][0] if index >= 0 else ""
        self._pages = ()
        self.titles.clear()
        self._pages, self._same_scale = pages, same_scale
        self.titles.addItems(titles)
        self.titles.setVisible(len(pages) > 1)
        self.titles.setCurrentRow(titles.index(opened) if opened in titles else 0)

    def _draw(self, index: int) -> None:
        for view in self.views:
            view.hide()
            view.deleteLater()
        figures = self._pages[index][1] if 0 <= index < len(self._pages) else ()
        self.views = [FigureView(figure) for figure in figures]
        heights = [line.y for figure in figures if isinstance(figure, Plot) for line in figure.lines]
        for view in self.views:
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            self._row.addWidget(view, 1)
            if self._same_scale and isinstance(view.body, ThemedPlot):
                view.body.setYRange(min(map(np.min, heights)), max(map(np.max, heights)))
                view.body.plotItem.legend.setOffset((8, 4))  # the upper right is where the points are
