"""One trend: its plot, under a legend that doubles as the cursor's read-out."""

import math
from collections.abc import Iterable, Sequence
from datetime import tzinfo

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPen

from oss_desktop.sdk import Trend, to_iso
from oss_desktop.sdk.digits import number
from oss_desktop.widgets import theme
from oss_desktop.widgets.canvas import Canvas, KeptCurves
from oss_desktop.widgets.drawing import Drawing, Pen
from oss_desktop.widgets.plot import ThemedPlot
from oss_desktop.widgets.traces import Picture, Span, Trace

AXIS_PX = 54
LEGEND_PX = 18
SHORTEST_S, LONGEST_S = 10.0, 4e8
_REACH_PX = 12


class TrendPlot(ThemedPlot):
    """`moved` gives the times dragged or zoomed to, and `pointed` the time under the mouse, or None."""

    moved = Signal(float, float)
    pointed = Signal(object)

    def __init__(self, trend: Trend, zone: tzinfo) -> None:
        super().__init__(zone=zone)
        self.trend, self.zone = trend, zone
        self._box = self.plotItem.getViewBox()
        self._box.setMouseEnabled(y=False)
        self._box.disableAutoRange()
        self._box.setLimits(minXRange=SHORTEST_S, maxXRange=LONGEST_S)
        self._box.sigRangeChangedManually.connect(self._dragged)
        self._item = _PictureItem(self._box)
        self._legend = _Legend(self)
        self.plotItem.showGrid(x=False)
        self.plotItem.getAxis("left").setWidth(AXIS_PX)
        self.plotItem.layout.setContentsMargins(0, LEGEND_PX + 1, 2, 4)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName(trend.title)

    @property
    def picture(self) -> Picture:
        return self._item.picture

    def draw(self, picture: Picture, times: Span) -> None:
        if bool(picture.traces) != (axis := self.plotItem.getAxis("left")).style["showValues"]:
            axis.setStyle(showValues=bool(picture.traces))
        self._item.picture = picture
        low, high = picture.value_range(*times, self._box.width() * self.devicePixelRatioF())
        bottom, top = self._box.viewRange()[1]
        slack = (high - low) * 0.08
        if not (bottom <= low + slack and high - slack <= top and top - bottom < 1.4 * (high - low)):
            self._box.setYRange(low, high, padding=0)  # a steady scale is easier to read, and to draw
        self._box.setXRange(*times, padding=0)
        self._redraw()

    def point_at(self, time: float | None) -> None:
        self._item.cursor_time = time
        self._redraw()

    def readout(self) -> list[tuple[Trace, str]]:
        """Each curve's label, with its value at the cursor if there is one."""
        time, (start, end) = self._item.cursor_time, self._box.viewRange()[0]
        reach_s = (end - start) * _REACH_PX / max(1.0, self._box.width())
        entries: dict[str, tuple[Trace, str]] = {}
        for trace in self.picture.traces:
            label, value = trace.curve.label, math.nan if time is None else trace.value_at(time, reach_s)
            if not math.isnan(value):
                entries[label] = trace, f"{label} {number(value)}"
            entries.setdefault(label, (trace, label))
        return list(entries.values())

    def table(self) -> tuple[Sequence[str], Iterable[Sequence[object]]]:
        rows = (
            (curve.label, to_iso(time, self.zone), *values, self.trend.unit)
            for curve in (trace.curve for trace in self.picture.traces)
            for none in [np.full(len(curve.time), np.nan)]
            for time, *values in np.column_stack(
                [none if c is None else c for c in (curve.time, curve.value, curve.low, curve.high)]
            ).tolist()
        )
        return ("series", "time", "value", "low", "high", "unit"), rows

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        place = self.mapToScene(event.position().toPoint())
        inside = self._box.sceneBoundingRect().contains(place)
        self.pointed.emit(self._box.mapSceneToView(place).x() if inside else None)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.pointed.emit(None)

    def resizeEvent(self, event: object) -> None:
        super().resizeEvent(event)
        if "_legend" in vars(self):
            self._legend.setGeometry(0, 0, self.width(), LEGEND_PX)

    def _redraw(self) -> None:
        self._item.update()
        self._legend.say(self.trend, self.readout(), self.picture.target is not None)

    def _dragged(self) -> None:
        self.moved.emit(*self._box.viewRange()[0])


class _PictureItem(pg.GraphicsWidget):
    """One item draws the whole trend, so that none is ever made or destroyed while it runs."""

    def __init__(self, box: pg.ViewBox) -> None:
        super().__init__(box)
        self.picture = Picture()
        self.cursor_time: float | None = None
        self._curves = KeptCurves()
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        box.sigResized.connect(self._fit)

    def paint(self, painter: QPainter, *_: object) -> None:
        canvas = Canvas(painter, self.rect(), *map(tuple, self.parentItem().viewRange()))
        canvas.ground(self.picture)
        self._curves.paint(canvas, self.picture)
        if self.cursor_time is not None:
            canvas.upright(self.cursor_time, QPen(theme.colours().text, 1))

    def _fit(self, box: pg.ViewBox) -> None:
        self.setGeometry(box.rect())


class _Legend(Drawing):
    def __init__(self, plot: TrendPlot) -> None:
        super().__init__(plot)
        self._title, self._target = "", False
        self._entries: list[tuple[Trace, str]] = []
        self._shown: object = None
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # so the plot is painted without it

    def say(self, trend: Trend, entries: list[tuple[Trace, str]], target: bool) -> None:
        self._title = ", ".join(filter(None, (trend.title, trend.unit)))
        self._entries, self._target = entries, target
        shown = self._title, target, [(trace.curve.role, trace.index, text) for trace, text in entries]
        if shown != self._shown:
            self._shown = shown
            self.update()

    def draw(self, pen: Pen, box: QRectF) -> None:
        colours, middle = theme.colours(), box.center().y()
        pen.fillRect(box, colours.panel)
        box.setLeft(pen.write(box, self._title, colour=colours.text, bold=True) + 14)

        def caption(text: str) -> None:
            box.setLeft(box.left() + 19)
            box.setLeft(box.left() + pen.write(box, text, pixels=11) + 14)

        for trace, text in self._entries:
            pen.setPen(trace.pen(1.6))
            pen.setBrush(trace.fill)
            if trace.dotted:
                pen.drawEllipse(QPointF(box.left() + 9, middle), 2.8, 2.8)
            else:
                pen.drawLine(QLineF(box.left(), middle, box.left() + 14, middle))
            caption(text)
        if not self._entries:
            box.setLeft(box.left() + pen.write(box, "No data to show", pixels=11) + 14)
        if self._target:
            pen.fillRect(QRectF(box.left(), middle - 4, 14, 8), colours.target)
            caption("Target")
