"""The few strokes that the parts of the view are drawn with."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from oss_desktop.widgets import theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter


def write(
    painter: QPainter,
    box: QRectF,
    text: str,
    align: Qt.AlignmentFlag = LEFT,
    colour: QColor | None = None,
    pixels: int = 11,
    bold: bool = False,
) -> None:
    painter.setFont(theme.font(pixels, bold))
    painter.setPen(colour or theme.colours().muted)
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(box.width()))
    painter.drawText(box, align, shown)


def line(painter: QPainter, start: QPointF, end: QPointF, colour: QColor, width: float = 1.0) -> None:
    painter.setPen(QPen(colour, width))
    painter.drawLine(start, end)
