"""Draws any of the SDK's figures."""

import html
import math
from collections.abc import Iterable, Sequence
from itertools import cycle

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QFontDatabase, QFontMetrics
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from oss_desktop.sdk import Bars, Figure, HeatMap, Plot, Table, Text
from oss_desktop.widgets import theme
from oss_desktop.widgets.controls import Label, column
from oss_desktop.widgets.plot import ThemedPlot
from oss_desktop.widgets.table import DataTable

_MOST_LABELS = 24
_POINTS = {"pen": None, "symbolSize": 6, "symbolPen": None}
_SMOOTH_UP_TO = 2000  # points; a longer line is drawn one device pixel wide, for speed


class FigureView(QWidget):
    """The figure's title, its drawing (`body`) and its note."""

    def __init__(self, figure: Figure) -> None:
        super().__init__()
        self.figure, self.body = figure, _drawing(figure)
        layout = column(Label(figure.title, "heading", wrap=True), spacing=4)
        layout.addWidget(self.body, 1)
        if figure.note:
            layout.addWidget(Label(figure.note, "muted", wrap=True))
        self.setLayout(layout)


def _drawing(figure: Figure) -> QWidget:
    match figure:
        case Plot():
            return _LinePlot(figure)
        case Bars():
            return _BarPlot(figure)
        case HeatMap():
            return _MapPlot(figure)
        case Table():
            table = DataTable(figure.columns, "There is nothing to list.")
            table.set_rows(figure.rows)
            return table
        case Text():
            text = QPlainTextEdit(figure.text, readOnly=True)
            text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
            text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
            return text


class _LinePlot(ThemedPlot):
    def __init__(self, figure: Plot) -> None:
        super().__init__(figure.x_label, figure.y_label)
        self._figure = figure
        if len(figure.lines) > 1:
            self.add_legend()
        self.plotItem.setLogMode(figure.log_x, figure.log_y)
        symbols = cycle("otsd")
        self._items = [
            self.plotItem.plot(
                np.asarray(line.x, float),
                np.asarray(line.y, float),
                name=html.escape(line.label),
                connect="finite",
                antialias=len(line.x) < _SMOOTH_UP_TO,
                **(_POINTS | {"symbol": next(symbols)} if line.points else {}),
            )
            for line in figure.lines
        ]
        self.restyled.connect(self._colour)
        self._colour()

    def _colour(self) -> None:
        series = theme.colours().series
        colours = (theme.colours().accent, *(series[index] for index in (2, 0, 1, 5, 6, 3, 7)))  # far apart
        for index, (line, item) in enumerate(zip(self._figure.lines, self._items, strict=True)):
            colour = colours[index % len(colours)]
            if line.points:
                item.setSymbolBrush(theme.faded(colour, 0.7))
            else:
                item.setPen(colour, width=self.devicePixelRatio() if len(line.x) < _SMOOTH_UP_TO else 1)


class _BarPlot(ThemedPlot):
    def __init__(self, figure: Bars) -> None:
        super().__init__(figure.value_label)
        self._figure = figure
        widths = np.nan_to_num(np.asarray(figure.values, float))
        self._bars = pg.BarGraphItem(x0=0, y=np.arange(len(widths)), height=0.65, width=widths, pen=None)
        if len(widths):
            self.plotItem.addItem(self._bars)
        self.plotItem.invertY()
        self.plotItem.showGrid(y=False)
        _name_ticks(self.plotItem.getAxis("left"), figure.labels, len(widths))
        self.restyled.connect(self._colour)
        self._colour()

    def table(self) -> tuple[Sequence[str], Iterable[Sequence[object]]]:
        figure = self._figure
        return ("label", figure.value_label), zip(figure.labels, map(float, figure.values), strict=True)

    def _colour(self) -> None:
        self._bars.setOpts(brush=theme.colours().accent, pen=theme.colours().accent)


class _MapPlot(ThemedPlot):
    def __init__(self, figure: HeatMap) -> None:
        super().__init__()
        self._figure = figure
        values = np.asarray(figure.values, float)
        finite = values[np.isfinite(values)]
        self.plotItem.invertY()
        self.plotItem.showGrid(x=False, y=False)
        self.plotItem.getViewBox().setDefaultPadding(0)
        _name_ticks(self.plotItem.getAxis("left"), figure.rows, _MOST_LABELS)
        self.plotItem.getViewBox().sigResized.connect(self._name_columns)
        low, high = (finite.min(), finite.max()) if finite.size else (0.0, 1.0)
        self._key = pg.ColorBarItem(
            (low, high if high > low else low + 1),
            width=12,
            colorMap="cividis",
            interactive=False,
            colorMapMenu=False,
        )
        self.adopt_menu(self._key)
        if finite.size:
            image = pg.ImageItem(values, axisOrder="row-major")
            image.setPos(-0.5, -0.5)
            self.plotItem.addItem(image)
            self._key.setImageItem(image, insert_in=self.plotItem)
        self.restyled.connect(self._colour)
        self._colour()

    def table(self) -> tuple[Sequence[str], Iterable[Sequence[object]]]:
        figure = self._figure
        rows = zip(figure.rows, np.asarray(figure.values, float).tolist(), strict=True)
        return (figure.value_label, *figure.columns), ((name, *values) for name, values in rows)

    def _name_columns(self, box: pg.ViewBox) -> None:
        """As many as fit side by side, on two lines if that helps."""
        labels, axis = self._figure.columns, self.plotItem.getAxis("bottom")
        if len(labels) * (_widest(labels) + 8) > box.width():
            labels = tuple(label.replace(" ", "\n", 1) for label in labels)
        axis.setStyle(hideOverlappingLabels=False)  # which would hide those at the ends
        axis.setHeight(20 + 14 * any("\n" in label for label in labels))
        _name_ticks(axis, labels, int(box.width() // (_widest(labels) + 8)))

    def _colour(self) -> None:
        muted = theme.colours().muted
        self._key.axis.setTextPen(muted)
        self._key.getAxis("left").setLabel(html.escape(self._figure.value_label), color=muted.name())


def _widest(labels: Sequence[str]) -> int:
    return max(map(QFontMetrics(theme.font(11)).horizontalAdvance, "\n".join(labels).split("\n")))


def _name_ticks(axis: pg.AxisItem, labels: Sequence[str], most: int) -> None:
    if axis.orientation == "left":
        axis.setWidth(_widest(labels) + 14)
    axis.setTicks([list(enumerate(labels))[:: max(1, math.ceil(len(labels) / max(1, most)))]])
