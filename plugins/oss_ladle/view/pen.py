"""Text at the view's own scale."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from oss_desktop.widgets import theme

LEFT, CENTRE, RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight
LINE = 16.0


def write(
    painter: QPainter,
    x: float,
    y: float,
    width: float,
    text: str,
    colour: QColor | None = None,
    align: Qt.AlignmentFlag = LEFT,
    bold: bool = False,
) -> None:
    """One line in the box whose top left corner is given, shortened to fit."""
    painter.setFont(theme.font(12, bold))
    painter.setPen(colour or theme.colours().text)
    shown = painter.fontMetrics().elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, int(width))
    painter.drawText(QRectF(x, y, width, LINE), align | Qt.AlignmentFlag.AlignVCenter, shown)
