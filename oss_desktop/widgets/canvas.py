"""Paints a trend's picture, in pixels: times since 1970 are too large for Qt's own transforms."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen, QPolygonF

from oss_desktop.sdk import Floats
from oss_desktop.widgets import theme
from oss_desktop.widgets.envelope import Points
from oss_desktop.widgets.traces import Picture, Span, Trace

# A wide, smooth pen costs ten times as much as a plain one. These are points in a curve, and in all of them.
_SMOOTH_UP_TO, _ALL_SMOOTH_UP_TO = 300, 1500
_SMOOTHING = QPainter.RenderHint.Antialiasing


class Canvas:
    """An area that spans the given times and values."""

    def __init__(self, painter: QPainter, area: QRectF, times: Span, values: Span) -> None:
        self.painter, self.area, self.times, self.values = painter, area, times, values
        self.px_per_s = area.width() / (times[1] - times[0])
        self._left, self._bottom = area.left(), area.bottom()
        self._px_per_unit = area.height() / (values[1] - values[0])

    def x(self, time: Any) -> Any:
        return self._left + (time - self.times[0]) * self.px_per_s

    def y(self, value: Any) -> Any:
        return self._bottom - (value - self.values[0]) * self._px_per_unit

    def ground(self, picture: Picture) -> None:
        """What lies under the curves: the target, the marks and the present."""
        colours = theme.colours()
        if picture.target:
            bottom, top = self.y(np.clip(picture.target, *self.values))
            band = QRectF(self._left, top - 0.5, self.area.width(), bottom - top + 1)
            self.painter.fillRect(band, theme.faded(colours.target, 0.6))
        self._marks(picture.marks)
        if picture.now is not None:
            self.upright(picture.now, QPen(colours.muted, 1))

    def curves(self, picture: Picture, beyond: float = 0.0) -> None:
        """They run on for `beyond` seconds past each side."""
        pixels, (start, end) = self.area.width() * self.painter.device().devicePixelRatioF(), self.times
        traces = sorted(picture.traces, key=lambda trace: trace.dotted)
        shown = [trace.envelope.visible(start, end, pixels) for trace in traces]
        few = [len(points.time) if len(points.time) <= _SMOOTH_UP_TO else None for points in shown]
        affordable = sum(filter(None, few)) <= _ALL_SMOOTH_UP_TO
        for trace, points, count in zip(traces, shown, few, strict=True):
            smooth = affordable and count is not None
            self.painter.setRenderHint(_SMOOTHING, smooth)
            if band := trace.band(start - beyond, end + beyond):
                self._band(trace, *band)
            wider = trace.envelope.visible(start, end, pixels, beyond) if beyond else points
            self._line(trace, wider, smooth)
        self.painter.setRenderHint(_SMOOTHING, False)

    def upright(self, time: float, pen: QPen) -> None:
        if self.times[0] <= time <= self.times[1]:
            self.painter.setPen(pen)
            self.painter.drawLine(QLineF(self.x(time), self.area.top(), self.x(time), self._bottom))

    def _marks(self, marks: Sequence[tuple[float, str]]) -> None:
        """A label that would run into the one before it is left out."""
        painter, colours, free_from = self.painter, theme.colours(), -math.inf
        painter.setFont(theme.font(10))
        for time, label in sorted(mark for mark in marks if self.times[0] <= mark[0] <= self.times[1]):
            self.upright(time, QPen(colours.border, 1, Qt.PenStyle.DashLine))
            if (left := self.x(time) + 3) >= free_from:
                painter.setPen(colours.muted)
                painter.drawText(QPointF(left, self.area.top() + 9), label)
                free_from = left + painter.fontMetrics().horizontalAdvance(label) + 6

    def _line(self, trace: Trace, points: Points, smooth: bool) -> None:
        painter, x, y = self.painter, self.x(points.time), self.y(points.value)
        painter.setPen(trace.pen(1.6 if smooth else 0))
        for run in _runs(np.isfinite(y)):
            if trace.dotted or run.stop - run.start == 1:
                painter.setBrush(trace.fill)
                radius = 2.8 if trace.dotted and smooth else 1.0
                for centre in map(QPointF, x[run].tolist(), y[run].tolist(), strict=True):
                    painter.drawEllipse(centre, radius, radius)
            else:
                painter.drawPolyline(_polygon(x[run], y[run]))

    def _band(self, trace: Trace, low: Points, high: Points) -> None:
        painter, x, bottom, top = self.painter, self.x(low.time), self.y(low.value), self.y(high.value)
        painter.setBrush(theme.faded(trace.colour, 0.18))
        for run in _runs(np.isfinite(bottom + top)):
            if trace.dotted or run.stop - run.start == 1:
                painter.setPen(QPen(theme.faded(trace.colour, 0.5), 2))
                painter.drawLines(list(map(QLineF, x[run], bottom[run], x[run], top[run], strict=True)))
            else:
                painter.setPen(Qt.PenStyle.NoPen)
                outline = np.append(x[run], x[run][::-1]), np.append(bottom[run], top[run][::-1])
                painter.drawPolygon(_polygon(*outline))


class KeptCurves:
    """Curves that are painted again at one scale, as under a drag or the cursor, are kept as an image.

    It is wider than the view, and slides by whole pixels of the screen.
    """

    def __init__(self) -> None:
        self._picture: Picture | None = None
        self._scale: object = None
        self._image: QImage | None = None
        self._start = 0.0

    def paint(self, canvas: Canvas, picture: Picture) -> None:
        ratio, area, (start, end) = canvas.painter.device().devicePixelRatioF(), canvas.area, canvas.times
        scale = round(end - start, 4), canvas.values, area.size(), ratio, theme.name()
        if picture is not self._picture or scale != self._scale:
            self._picture, self._scale, self._image = picture, scale, None
            canvas.curves(picture)
            return
        margin = round(area.width() * ratio / 8)
        shift = round((start - self._start) * canvas.px_per_s * ratio)
        size = (area.size() * ratio).toSize()
        if self._image is None or abs(shift) > margin:
            image = QImage(
                size.width() + 2 * margin, size.height(), QImage.Format.Format_ARGB32_Premultiplied
            )
            image.setDevicePixelRatio(ratio)
            image.fill(0)
            with QPainter(image) as painter:
                middle = QRectF(QPointF(margin / ratio, 0), area.size())
                Canvas(painter, middle, canvas.times, canvas.values).curves(picture, (end - start) / 8)
            self._image, self._start, shift = image, start, 0
        part = QRectF(margin + shift, 0, size.width(), size.height())
        canvas.painter.drawImage(area.topLeft(), self._image, part)


def _runs(present: Any) -> list[slice]:
    if present.all():
        return [slice(0, len(present))] if len(present) else []
    edges = np.flatnonzero(np.diff(present, prepend=False, append=False)).tolist()
    return list(map(slice, edges[::2], edges[1::2], strict=True))


def _polygon(x: Floats, y: Floats) -> QPolygonF:
    polygon: QPolygonF = create_qpolygonf(len(x))
    corners = ndarray_from_qpolygonf(polygon)
    corners[:, 0], corners[:, 1] = x, y
    return polygon
