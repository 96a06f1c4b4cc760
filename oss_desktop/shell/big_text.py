"""Text to be read from two metres: the action, and a prediction against its target."""

import math

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF
from PySide6.QtWidgets import QSizePolicy

from oss_desktop.shell.summary import Expected
from oss_desktop.widgets import Drawing, Pen, number, theme, with_interval


def _fitting(text: str, pixels: float, width: float, bold: bool = True) -> float:
    """The largest size, up to `pixels`, at which the whole text fits. An amount is never cut off."""
    natural = QFontMetricsF(theme.font(pixels, bold)).horizontalAdvance(text)
    return pixels if natural <= width else max(8, int(pixels * width / natural) - 1)


def _target(low: float, high: float) -> str:
    if math.isinf(low):
        return f"target at most {number(high)}"
    return f"target at least {number(low)}" if math.isinf(high) else f"target {number(low)} to {number(high)}"


class BigText(Drawing):
    """One line, as large as the widget allows."""

    def __init__(self) -> None:
        super().__init__()
        self.text, self._colour = "", "text"
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def say(self, text: str, colour: str) -> None:
        if (text, colour) != (self.text, self._colour):
            self.text, self._colour = text, colour
            self.setAccessibleName(text)
            self.update()

    def draw(self, pen: Pen, box: QRectF) -> None:
        size = _fitting(self.text, box.height() * (0.78 if self._colour == "text" else 0.58), box.width())
        pen.write(box, self.text, colour=getattr(theme.colours(), self._colour), pixels=size, bold=True)


class ExpectedFigure(Drawing):
    """Its title, the value with its interval, and the target, in three lines that scale with its height."""

    def __init__(self) -> None:
        super().__init__()
        self.lines = ("", "", "", "")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def say(self, figure: Expected | None) -> None:
        lines = ("", "", "", "")
        if figure:
            value, interval = with_interval(figure.prediction)
            target = _target(*figure.target) if figure.target else ""
            lines = figure.title, value, f"{interval} {figure.prediction.unit}", target
        if lines != self.lines:
            self.lines = lines
            self.setAccessibleName(" ".join(lines))
            self.update()

    def draw(self, pen: Pen, box: QRectF) -> None:
        scale, (title, value, interval, target) = box.height() / 62, self.lines
        big, small = theme.font(27 * scale, bold=True), theme.font(13 * scale)
        value_px = QFontMetricsF(big).horizontalAdvance(value) + 5
        needed = value_px + QFontMetricsF(small).horizontalAdvance(interval)
        pen.write(QRectF(0, 0, box.width(), 14 * scale), title, pixels=11.5 * scale)
        below = QRectF(0, 46 * scale, box.width(), 14 * scale)
        if needed > box.width() and not target:  # the interval takes the free line, rather than shrink
            size = _fitting(interval, 13 * scale, box.width(), bold=False)
            pen.write(below, interval, colour=theme.colours().text, pixels=size)
            interval, needed = "", value_px
        pen.write(below, target, pixels=11.5 * scale)
        pen.translate(0, 40 * scale)
        pen.scale(*[min(1.0, box.width() / needed)] * 2)
        pen.setPen(theme.colours().text)
        for font, left, text in ((big, 0.0, value), (small, value_px, interval)):
            pen.setFont(font)
            pen.drawText(QPointF(left, 0), text)
