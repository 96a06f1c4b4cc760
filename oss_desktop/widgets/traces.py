"""One graphics item that draws a whole trend, so that no item is ever made or destroyed while it runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from oss_desktop.sdk import Curve, Floats
from oss_desktop.widgets import theme
from oss_desktop.widgets.envelope import Envelope, Points

Span = tuple[float, float]
_SMOOTH_UP_TO = 300  # points; a wide, smooth pen costs ten times as much as a plain one
_DOTS = ("reading", "pending")
_DASHES = {"forecast": Qt.PenStyle.DashLine, "earlier": Qt.PenStyle.DotLine}


class Trace:
    """A curve, ready to draw. `index` picks the colour of a measured one."""

    def __init__(self, curve: Curve, index: int = 0) -> None:
        columns = {name: getattr(curve, name) for name in ("time", "value", "low", "high")}
        arrays = {name: np.asarray(column, float) for name, column in columns.items() if column is not None}
        time = arrays["time"]
        if not (time[1:] >= time[:-1]).all():
            order = np.argsort(time, kind="stable")[: np.count_nonzero(~np.isnan(time))]
            arrays = {name: array[order] for name, array in arrays.items()}
        self.curve, self.index = replace(curve, **arrays), index  # type: ignore[arg-type]
        self.envelope = Envelope(self.curve.time, self.curve.value)
        self.dotted = curve.role in _DOTS

    @property
    def colour(self) -> QColor:
        colours = theme.colours()
        if self.curve.role in ("measured", "reading"):
            return colours.series[self.index % len(colours.series)]
        return colours.accent if self.curve.role in ("estimate", "forecast") else colours.equipment

    @property
    def fill(self) -> QColor:
        return theme.colours().panel if self.curve.role == "pending" else self.colour

    def pen(self, width: float) -> QPen:
        return QPen(self.colour, width, _DASHES.get(self.curve.role, Qt.PenStyle.SolidLine))

    def band(self, start: float, end: float) -> tuple[Points, Points] | None:
        curve = self.curve
        if curve.low is None or curve.high is None:
            return None
        return Points(curve.time, curve.low).within(start, end), Points(curve.time, curve.high).within(
            start, end
        )

    def value_at(self, time: float, reach_s: float) -> float:
        """NaN in a gap, and further than `reach_s` from any point or line."""
        times, values = self.envelope.points
        if not len(times):
            return math.nan
        if not self.dotted and times[0] <= time <= times[-1]:
            near = self.envelope.points.within(time, time)
            return float(np.interp(time, *near))
        nearest = np.abs(times - time).argmin()
        return float(values[nearest]) if abs(times[nearest] - time) <= reach_s else math.nan


@dataclass(frozen=True)
class Picture:
    """All that a trend shows. `marks` are times with their labels."""

    traces: Sequence[Trace] = ()
    target: Span | None = None
    marks: Sequence[tuple[float, str]] = ()
    now: float | None = None

    def value_range(self, start: float, end: float, pixels: float) -> Span:
        """What is visible and the target, with a margin."""
        columns = [np.array(self.target or ())]
        for trace in self.traces:
            for points in (trace.envelope.visible(start, end, pixels), *(trace.band(start, end) or ())):
                if len(points.time) and points.time[0] <= end and points.time[-1] >= start:
                    columns.append(points.value)
        values = np.concatenate(columns)
        values = values[np.isfinite(values)]
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
        margin = (high - low) * 0.12 or abs(high) * 0.01 or 1.0
        return low - margin, high + margin

    def paint(self, painter: QPainter, area: QRectF, times: Span, values: Span) -> None:
        canvas, colours = _Canvas(painter, area, times, values), theme.colours()
        if self.target:
            bottom, top = canvas.y(np.clip(self.target, *values))
            band = QRectF(area.left(), top - 0.5, area.width(), bottom - top + 1)
            painter.fillRect(band, theme.faded(colours.target, 0.6))
        canvas.marks(self.marks)
        if self.now is not None:
            canvas.upright(self.now, QPen(colours.muted, 1))
        for trace in sorted(self.traces, key=lambda trace: trace.dotted):
            canvas.trace(trace)


@dataclass(frozen=True)
class _Canvas:
    painter: QPainter
    area: QRectF
    times: Span
    values: Span

    def x(self, time: Any) -> Any:
        return self.area.left() + (time - self.times[0]) * (
            self.area.width() / (self.times[1] - self.times[0])
        )

    def y(self, value: Any) -> Any:
        scale = self.area.height() / (self.values[1] - self.values[0])
        return self.area.bottom() - (value - self.values[0]) * scale

    def upright(self, time: float, pen: QPen) -> None:
        if self.times[0] <= time <= self.times[1]:
            self.painter.setPen(pen)
            self.painter.drawLine(QLineF(self.x(time), self.area.top(), self.x(time), self.area.bottom()))

    def marks(self, marks: Sequence[tuple[float, str]]) -> None:
        """A label that would run into the one before it is left out."""
        painter, colours, free_from = self.painter, theme.colours(), -math.inf
        painter.setFont(theme.font(10))
        for time, label in sorted(mark for mark in marks if self.times[0] <= mark[0] <= self.times[1]):
            self.upright(time, QPen(colours.border, 1, Qt.PenStyle.DashLine))
            if (left := self.x(time) + 3) >= free_from:
                painter.setPen(colours.muted)
                painter.drawText(QPointF(left, self.area.top() + 9), label)
                free_from = left + painter.fontMetrics().horizontalAdvance(label) + 6

    def trace(self, trace: Trace) -> None:
        painter = self.painter
        points = trace.envelope.visible(*self.times, self.area.width())
        smooth = len(points.time) <= _SMOOTH_UP_TO
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, smooth)
        if band := trace.band(*self.times):
            self._band(trace, *band)
        painter.setPen(trace.pen(1.6 if smooth else 0))
        x, y = self.x(points.time), self.y(points.value)
        for run in _runs(np.isfinite(y)):
            if trace.dotted or run.stop - run.start == 1:
                painter.setBrush(trace.fill)
                radius = (2.8 if trace.dotted else 1.0) if smooth else 1.0
                for centre in map(QPointF, x[run].tolist(), y[run].tolist()):
                    painter.drawEllipse(centre, radius, radius)
            else:
                painter.drawPolyline(_polygon(x[run], y[run]))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def _band(self, trace: Trace, low: Points, high: Points) -> None:
        painter, x, bottom, top = self.painter, self.x(low.time), self.y(low.value), self.y(high.value)
        painter.setBrush(theme.faded(trace.colour, 0.18))
        for run in _runs(np.isfinite(bottom + top)):
            if trace.dotted or run.stop - run.start == 1:
                painter.setPen(QPen(theme.faded(trace.colour, 0.5), 2))
                painter.drawLines(list(map(QLineF, x[run], bottom[run], x[run], top[run])))
            else:
                painter.setPen(Qt.PenStyle.NoPen)
                outline = np.append(x[run], x[run][::-1]), np.append(bottom[run], top[run][::-1])
                painter.drawPolygon(_polygon(*outline))


class PictureItem(pg.GraphicsWidget):
    """Covers its view box, and draws in pixels: times since 1970 are too large for Qt's own transforms."""

    def __init__(self, box: pg.ViewBox) -> None:
        super().__init__(box)
        self.picture = Picture()
        self.cursor_time: float | None = None
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        box.sigResized.connect(self._fit)

    def paint(self, painter: QPainter, *_: object) -> None:
        times, values = self.parentItem().viewRange()
        self.picture.paint(painter, self.rect(), times, values)
        if self.cursor_time is not None:
            _Canvas(painter, self.rect(), times, values).upright(
                self.cursor_time, QPen(theme.colours().text, 1)
            )

    def _fit(self, box: pg.ViewBox) -> None:
        self.setGeometry(box.rect())


def _runs(present: Any) -> list[slice]:
    if present.all():
        return [slice(0, len(present))] if len(present) else []
    edges = np.flatnonzero(np.diff(present, prepend=False, append=False)).tolist()
    return list(map(slice, edges[::2], edges[1::2]))


def _polygon(x: Floats, y: Floats) -> QPolygonF:
    polygon: QPolygonF = create_qpolygonf(len(x))
    corners = ndarray_from_qpolygonf(polygon)
    corners[:, 0], corners[:, 1] = x, y
    return polygon
