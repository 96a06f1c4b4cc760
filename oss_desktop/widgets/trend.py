"""One trend: its plot, under a legend that doubles as the cursor's read-out."""

import math
from collections.abc import Iterable, Sequence
from datetime import tzinfo

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from oss_desktop.sdk import Trend, to_iso
from oss_desktop.sdk.digits import number
from oss_desktop.widgets import theme
from oss_desktop.widgets.plot import ThemedPlot
from oss_desktop.widgets.traces import Picture, PictureItem, Span, Trace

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
        self._item = PictureItem(self._box)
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
        low, high = picture.value_range(*times, self._box.width())
        bottom, top = self._box.viewRange()[1]
        slack = (high - low) * 0.08
        if not (bottom <= low + slack and high - slack <= top and top - bottom < 1.4 * (high - low)):
            self._box.setYRange(low, high, padding=0)  # a steady scale is easier to read, and to draw
        self._box.setXRange(*times, padding=0)
        self._item.update()
        self._legend.update()

    def point_at(self, time: float | None) -> None:
        self._item.cursor_time = time
        self._item.update()
        self._legend.update()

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

    def _dragged(self) -> None:
        self.moved.emit(*self._box.viewRange()[0])


class _Legend(QWidget):
    def __init__(self, plot: TrendPlot) -> None:
        super().__init__(plot)
        self._plot = plot

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, trend, middle = theme.colours(), self._plot.trend, LEGEND_PX / 2
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours.panel)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)

            def write(left: float, text: str, bold: bool = False) -> float:
                painter.setFont(theme.font(12 if bold else 11, bold))
                painter.setPen(colours.text if bold else colours.muted)
                painter.drawText(QPointF(left, middle + 4), text)
                return left + painter.fontMetrics().horizontalAdvance(text) + 14

            left = write(0, ", ".join(filter(None, (trend.title, trend.unit))), bold=True)
            for trace, text in self._plot.readout():
                painter.setPen(trace.pen(1.6))
                painter.setBrush(trace.fill)
                if trace.dotted:
                    painter.drawEllipse(QPointF(left + 9, middle), 2.8, 2.8)
                else:
                    painter.drawLine(QLineF(left, middle, left + 14, middle))
                left = write(left + 19, text)
            if not self._plot.picture.traces:
                left = write(left, "No data to show")
            if self._plot.picture.target:
                painter.fillRect(QRectF(left, middle - 4, 14, 8), colours.target)
                write(left + 19, "Target")
