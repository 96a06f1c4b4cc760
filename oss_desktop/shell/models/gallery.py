"""Pages of figures, with a list to choose from when there are several."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy, QWidget

from oss_desktop.sdk import Figure, Plot
from oss_desktop.shell.turns import Turns
from oss_desktop.widgets import FigureView, ThemedPlot, row, theme

Page = tuple[str, Sequence[Figure]]
Framing = Callable[[Sequence[Figure], Figure], tuple[float, float]]  # a plot's heights, given its page


class Gallery(QWidget):
    """A page's figures stand side by side. Only the chosen page is drawn, and only while it is seen.

    They are drawn one a turn of the event loop, since several plots at once would stall the window.
    """

    def __init__(self) -> None:
        super().__init__()
        self.views: list[FigureView] = []
        self._pages: Sequence[Page] = ()
        self._framing: Framing | None = None
        self._turns = Turns(self)
        self.titles, self._row = QListWidget(), row()
        self.titles.setAccessibleName("Pages")
        self.titles.setWordWrap(True)
        self.titles.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.titles.setSpacing(2)
        self.titles.setFixedWidth(220)
        self.titles.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.titles.currentRowChanged.connect(self._draw)
        self.setLayout(layout := row(self.titles, self._row))
        layout.setContentsMargins(0, 8, 0, 0)
        self.titles.hide()

    def show_pages(self, pages: Sequence[Page], framing: Framing | None = None) -> None:
        """One without figures is a heading. The page that was open stays open, if it is still there."""
        index = self.titles.currentRow()
        opened = self._pages[index][0] if index >= 0 else ""
        self._pages, self._framing = pages, framing
        self.titles.clear()
        for title, figures in pages:
            item = QListWidgetItem(title, self.titles)
            if not figures:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
                item.setFont(theme.font(11, bold=True))
        self.titles.setVisible(len(pages) > 1)
        drawn = [index for index, (_, figures) in enumerate(pages) if figures]
        self.titles.setCurrentRow(min(drawn, key=lambda index: pages[index][0] != opened, default=-1))

    def showEvent(self, event: QShowEvent) -> None:
        self._draw()

    def hideEvent(self, event: QHideEvent) -> None:
        self._release()

    def _release(self) -> None:
        for view in self.views:
            view.hide()
            view.deleteLater()
        self.views = []

    def _draw(self) -> None:
        self._release()
        self._turns.add(self._draw_next)

    def _draw_next(self) -> None:
        index = self.titles.currentRow()
        figures = self._pages[index][1] if self.isVisible() and 0 <= index < len(self._pages) else ()
        if len(self.views) < len(figures):
            self.views.append(view := FigureView(figures[len(self.views)]))
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            self._row.addWidget(view, 1)
            view.hide()  # until the page is whole
            if self._framing and isinstance(view.body, ThemedPlot):
                view.body.setYRange(*self._framing(figures, view.figure))
            self._turns.add(self._draw_next)
        else:
            for view in self.views:
                view.show()


def on_one_scale(page: Sequence[Figure], own: Figure) -> tuple[float, float]:
    return _span(page)


def from_zero(page: Sequence[Figure], own: Figure) -> tuple[float, float]:
    """So that a small wobble looks small."""
    return 0, _span([own])[1]


def _span(figures: Sequence[Figure]) -> tuple[float, float]:
    heights = np.concatenate(
        [line.y for figure in figures if isinstance(figure, Plot) for line in figure.lines]
    )
    return float(np.nanmin(heights)), float(np.nanmax(heights))
