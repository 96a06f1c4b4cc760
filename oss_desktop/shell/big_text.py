"""Text to be read from two metres: the action, and a prediction against its target."""

import math

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from oss_desktop.shell.summary import Expected
from oss_desktop.widgets import number, theme, with_interval


def fitting(text: str, pixels: float, width: float) -> float:
    """The largest bold size, up to `pixels`, at which the whole text fits. An amount is never cut off."""
    natural = QFontMetricsF(theme.font(pixels, bold=True)).horizontalAdvance(text)
    return pixels if natural <= width else max(8, int(pixels * width / natural) - 1)


def _target(low: float, high: float) -> str:
    if math.isinf(low):
        return f"target at most {number(high)}"
    return f"target at least {number(low)}" if math.isinf(high) else f"target {number(low)} to {number(high)}"


class BigText(QWidget):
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

    def paintEvent(self, event: QPaintEvent) -> None:
        size = self.height() * (0.78 if self._colour == "text" else 0.58)
        with QPainter(self) as painter:
            painter.setFont(theme.font(fitting(self.text, size, self.width()), bold=True))
            painter.setPen(getattr(theme.colours(), self._colour))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, self.text)


class ExpectedFigure(QWidget):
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

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, scale, (title, value, interval, target) = theme.colours(), self.height() / 62, self.lines
        with QPainter(self) as painter:
            painter.setPen(colours.muted)
            painter.setFont(theme.font(11.5 * scale))
            for text, baseline in ((title, 11), (target, 57)):
                shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, self.width())
                painter.drawText(QPointF(0, baseline * scale), shown)
            big, small = theme.font(27 * scale, bold=True), theme.font(13 * scale)
            value_px = QFontMetricsF(big).horizontalAdvance(value) + 5
            needed = value_px + QFontMetricsF(small).horizontalAdvance(interval)
            painter.translate(0, 40 * scale)
            painter.scale(*[min(1.0, self.width() / needed)] * 2)
            painter.setPen(colours.text)
            for font, left, text in ((big, 0.0, value), (small, value_px, interval)):
                painter.setFont(font)
                painter.drawText(QPointF(left, 0), text)
