"""A value on a bar, against its range and its target."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSize
from PySide6.QtWidgets import QSizePolicy

from oss_desktop.sdk.digits import MISSING, number
from oss_desktop.widgets import theme
from oss_desktop.widgets.drawing import RIGHT, Drawing, Pen

Span = tuple[float, float]


@dataclass(frozen=True)
class _Shown:
    value: float | None = None
    target: Span | None = None
    interval: Span | None = None
    scale: Span | None = None
    note: str = ""
    abnormal: bool = False


class RangeBar(Drawing):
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

    def draw(self, pen: Pen, box: QRectF) -> None:
        size = min(16, max(12, box.height() / 3))
        self._draw_words(pen, QRectF(0, 0, box.width(), size + 5), size)
        self._draw_bar(pen, QRectF(2, size + 8, box.width() - 4, size * 0.6))

    def _draw_words(self, pen: Pen, line: QRectF, size: float) -> None:
        colours, shown = theme.colours(), self._shown
        note = f"{theme.SHAPES['medium']} {shown.note}" if shown.abnormal else shown.note
        for text, colour, bold in (
            (self.text(), colours.text, True),
            (note, colours.medium if shown.abnormal else colours.muted, shown.abnormal),
        ):
            line.setRight(line.right() - pen.write(line, text, RIGHT, colour, size, bold) - 8)
        pen.write(line, self.title, pixels=size)

    def _draw_bar(self, pen: Pen, bar: QRectF) -> None:
        colours, shown = theme.colours(), self._shown
        low, high = self._scale()

        def part(start: float, end: float) -> QRectF:
            left, right = (bar.width() * min(1, max(0, (v - low) / (high - low))) for v in (start, end))
            return QRectF(bar.left() + left, bar.top(), right - left, bar.height())

        pen.shape(bar, colours.grid, radius=2)
        if shown.target:
            pen.fillRect(part(*shown.target).adjusted(-1, -1, 1, 1), colours.target)
        if shown.interval:
            inset = bar.height() / 3
            pen.fillRect(part(*shown.interval).adjusted(0, inset, 0, -inset), colours.accent)
        if shown.value is not None and math.isfinite(shown.value):
            pointer = part(shown.value, shown.value).adjusted(-2, -3, 2, 3)
            pen.shape(pointer, colours.medium if shown.abnormal else colours.text, radius=1.5)

    def _scale(self) -> Span:
        shown = self._shown
        if shown.scale and 0 < shown.scale[1] - shown.scale[0] < math.inf:
            return shown.scale
        given = (shown.value, *(shown.target or ()), *(shown.interval or ()))
        values = [v for v in given if v is not None and math.isfinite(v)] or [0.0]
        margin = (max(values) - min(values)) * 0.4 or abs(values[0]) * 0.1 or 1.0
        return min(values) - margin, max(values) + margin
