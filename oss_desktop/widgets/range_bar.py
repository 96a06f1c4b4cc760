"""A value on a bar, against its range and its target."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from oss_desktop.sdk.digits import MISSING, number
from oss_desktop.widgets import theme

Span = tuple[float, float]
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class _Shown:
    value: float | None = None
    target: Span | None = None
    interval: Span | None = None
    scale: Span | None = None
    note: str = ""
    abnormal: bool = False


class RangeBar(QWidget):
    """Its title and value on one line, over the bar. It is 32 to 52 pixels high."""

    def __init__(self, title: str, unit: str = "", decimals: int | None = None) -> None:
        super().__init__()
        self.title, self.unit, self.decimals = title, unit, decimals
        self._shown = _Shown()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setMinimumSize(120, 32)
        self.setMaximumHeight(52)

    def show_value(
        self,
        value: float | None,
        target: Span | None = None,
        interval: Span | None = None,
        scale: Span | None = None,
        note: str = "",
        abnormal: bool = False,
    ) -> None:
        """Without a `scale` it fits the rest. `note` is a word such as "high", coloured if `abnormal`."""
        shown = _Shown(value, target, interval, scale, note, abnormal)
        if shown != self._shown:
            self._shown = shown
            self.setAccessibleName(f"{self.title} {self.text()}")
            self.update()

    def text(self) -> str:
        value = number(self._shown.value, self.decimals)
        return value if value == MISSING else f"{value} {self.unit}".strip()

    def sizeHint(self) -> QSize:
        return QSize(220, 40)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            size = min(16, max(12, self.height() / 3))
            self._paint_words(painter, QRectF(0, 0, self.width(), size + 5), size)
            self._paint_bar(painter, QRectF(2, size + 8, self.width() - 4, size * 0.6))

    def _paint_words(self, painter: QPainter, line: QRectF, size: float) -> None:
        colours, shown = theme.colours(), self._shown
        note = f"{theme.SHAPES['medium']} {shown.note}" if shown.abnormal else shown.note
        for text, colour, bold in (
            (self.text(), colours.text, True),
            (note, colours.medium if shown.abnormal else colours.muted, shown.abnormal),
        ):
            painter.setFont(theme.font(size, bold))
            painter.setPen(colour)
            painter.drawText(line, _RIGHT, text)
            line.setRight(line.right() - painter.fontMetrics().horizontalAdvance(text) - 8)
        painter.setFont(theme.font(size))
        painter.setPen(colours.muted)
        title = painter.fontMetrics().elidedText(self.title, Qt.TextElideMode.ElideRight, int(line.width()))
        painter.drawText(line, _LEFT, title)

    def _paint_bar(self, painter: QPainter, bar: QRectF) -> None:
        colours, shown = theme.colours(), self._shown
        low, high = self._scale()

        def part(start: float, end: float) -> QRectF:
            left, right = (bar.width() * min(1, max(0, (v - low) / (high - low))) for v in (start, end))
            return QRectF(bar.left() + left, bar.top(), right - left, bar.height())

        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colours.grid)
        painter.drawRoundedRect(bar, 2, 2)
        if shown.target:
            painter.fillRect(part(*shown.target).adjusted(-1, -1, 1, 1), colours.target)
        if shown.interval:
            inset = bar.height() / 3
            painter.fillRect(part(*shown.interval).adjusted(0, inset, 0, -inset), colours.accent)
        if shown.value is not None and math.isfinite(shown.value):
            painter.setBrush(colours.medium if shown.abnormal else colours.text)
            painter.drawRoundedRect(part(shown.value, shown.value).adjusted(-2, -3, 2, 3), 1.5, 1.5)

    def _scale(self) -> Span:
        shown = self._shown
        if shown.scale and 0 < shown.scale[1] - shown.scale[0] < math.inf:
            return shown.scale
        given = (shown.value, *(shown.target or ()), *(shown.interval or ()))
        values = [v for v in given if v is not None and math.isfinite(v)] or [0.0]
        margin = (max(values) - min(values)) * 0.4 or abs(values[0]) * 0.1 or 1.0
        return min(values) - margin, max(values) + margin
