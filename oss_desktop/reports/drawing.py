"""Draws a chart, in the window or as a report's picture."""

import html
import math
import os
import sys
from functools import cache
from itertools import cycle

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QCoreApplication, QEvent, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QApplication, QWidget

from oss_desktop.reports.document import Chart, Trace
from oss_desktop.sdk import Bars, HeatMap, Plot
from oss_desktop.widgets import FigureView, ThemedPlot, theme

WIDTH_PX = 700
HEIGHT_PX = 230
SHARPNESS = 2
QUICK_PNG = 60  # Qt's scale, on which more is less compression
DOT_PX = {"predicted": 8, "points": 7, "background": 5}

Drawn = Chart | Plot | Bars | HeatMap


class ChartPlot(ThemedPlot):
    def __init__(self, chart: Chart) -> None:
        super().__init__(chart.x_label, chart.y_label, chart.zone)
        self.chart = chart
        self.add_legend()
        self._key = self.plotItem.legend
        self._key.setLabelTextSize("8pt")
        self.restyled.connect(self._draw)
        self._draw()

    def _draw(self) -> None:
        colours, chart = theme.colours(), self.chart
        self.plotItem.clear()
        self._key.clear()
        if chart.target:
            self._target(*chart.target)
        for index, x in enumerate(chart.marks):
            look = {"position": 0.95 - index % 3 * 0.08, "color": colours.muted}
            pen = theme.faded(colours.equipment, 0.7)
            mark = pg.InfiniteLine(x, pen=pen, label=str(index + 1), labelOpts=look)
            mark.label.setFont(theme.font(10))
            self.plotItem.addItem(mark)
        plain = cycle((colours.series[0], *colours.series[2:]))
        fixed = {"envelope": colours.equipment, "estimate": colours.series[4], "predicted": colours.accent}
        fixed["background"] = colours.equipment
        for trace in chart.traces:
            self._trace(trace, fixed.get(trace.style) or next(plain))
        self.plotItem.getViewBox().setDefaultPadding(0.05)

    def _target(self, low: float, high: float) -> None:
        if math.isfinite(low + high):
            brush = theme.faded(theme.colours().target, 0.6)
            band = pg.LinearRegionItem((low, high), "horizontal", brush, pg.mkPen(brush), movable=False)
            band.setZValue(-10)
            self.plotItem.addItem(band)
            self._key.addItem(pg.BarGraphItem(x=[0], height=[0], width=0, brush=brush, pen=None), "Target")

    def _trace(self, trace: Trace, colour: QColor) -> None:
        x, y = np.asarray(trace.x, float), np.asarray(trace.y, float)
        lined = trace.style not in ("points", "background", "predicted")
        dotted = not lined or trace.style == "joined"
        if trace.low is not None and trace.high is not None:
            kept = np.isfinite(trace.low + trace.high)
            at, low, high = x[kept], trace.low[kept], trace.high[kept]
            if lined:
                edges = pg.PlotCurveItem(at, low), pg.PlotCurveItem(at, high)
                self.plotItem.addItem(pg.FillBetweenItem(*edges, theme.faded(colour, 0.2)))
            else:
                pen = pg.mkPen(theme.faded(colour, 0.6), width=2)
                bars = pg.ErrorBarItem(x=at, y=low, top=high - low, bottom=0, pen=pen)
                self.plotItem.addItem(bars)
        dash = Qt.PenStyle.DashLine if trace.style == "envelope" else Qt.PenStyle.SolidLine
        crowded = len(x) > 200
        self.plotItem.plot(
            x,
            y,
            name=html.escape(trace.label[:60]),
            pen=pg.mkPen(colour, style=dash, width=2 if len(x) < 1000 else 1) if lined else None,
            symbol=("d" if trace.style == "predicted" else "o") if dotted else None,
            symbolSize=3 if crowded else DOT_PX.get(trace.style, 6),
            symbolPen=None,
            symbolBrush=theme.faded(colour, 0.5 if crowded else 1),
            connect="finite",
            antialias=len(x) < 5000,
        )


@cache
def application() -> QCoreApplication:
    """Qt, without a display. Windows always has one, and its offscreen platform has no fonts."""
    if existing := QApplication.instance():
        return existing
    if sys.platform != "win32":
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    made = QApplication(["oss-desktop"])
    made.setFont(theme.font(12))
    return made


def height_of(figure: Drawn) -> int:
    if isinstance(figure, Bars):
        return min(800, 60 + 20 * len(figure.labels))
    return 340 if isinstance(figure, HeatMap) else HEIGHT_PX


def png(figure: Drawn) -> bytes:
    buffer = QBuffer()
    picture(figure).save(buffer, "PNG", QUICK_PNG)  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def picture(figure: Drawn) -> QImage:
    """To be shown at `WIDTH_PX` by `height_of(figure)`."""
    app = application()
    owner = ChartPlot(figure) if isinstance(figure, Chart) else FigureView(figure)
    plot = owner.body if isinstance(owner, FigureView) else owner
    plot.setParent(None)
    plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    plot.setFixedSize(WIDTH_PX, height_of(figure))
    plot.show()
    image = QImage(plot.size() * SHARPNESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(SHARPNESS)
    for _ in range(3):  # an axis learns the width of its labels by drawing them, and the legend its height
        app.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        app.sendPostedEvents(None, QEvent.Type.MetaCall)
        QWidget.render(plot, image)
    plot.hide()
    return image
