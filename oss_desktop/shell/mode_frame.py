"""The border that tells a replay and a simulation from the live plant."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from oss_desktop.engine.messages import Mode
from oss_desktop.widgets import theme

BORDER_PX = 4


class ModeFrame(QWidget):
    """Live has no border, a replay a solid one on a tinted ground, and a simulation a broken one."""

    mode = Mode.LIVE

    def show_mode(self, mode: Mode) -> None:
        if mode is not self.mode:
            self.mode = mode
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.mode is Mode.LIVE:
            return
        colour, inset = getattr(theme.colours(), self.mode.value), BORDER_PX / 2
        line = Qt.PenStyle.SolidLine if self.mode is Mode.REPLAY else Qt.PenStyle.DashLine
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme.faded(colour, 0.12))
            painter.setPen(QPen(colour, BORDER_PX, line, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.MiterJoin))
            painter.drawRect(QRectF(self.rect()).adjusted(inset, inset, -inset, -inset))
