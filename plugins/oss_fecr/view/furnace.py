"""The furnace in section, with each electrode's height and readings."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from oss_desktop.widgets import number, theme
from oss_fecr.state import Electrode
from oss_fecr.view.pen import CENTRE, LEFT, write

UNUSUAL_DEVIATIONS = 2.0
ROW = 14


def paint_furnace(painter: QPainter, box: QRectF, electrodes: Sequence[Electrode]) -> None:
    colours = theme.colours()
    write(painter, QRectF(box.left(), box.top(), box.width(), 16), "Electrodes", LEFT, colours.text, 12, True)
    shell = box.adjusted(30, 44, -2, -3 * ROW - 4)
    painter.fillRect(shell.adjusted(0, 5, 0, 0), theme.faded(colours.material, 0.6))
    painter.fillRect(shell.adjusted(0, shell.height() - 8, 0, 0), colours.equipment)
    painter.setPen(QPen(colours.equipment, 3))
    painter.drawPolyline([shell.topLeft(), shell.bottomLeft(), shell.bottomRight(), shell.topRight()])
    if all(value is None for electrode in electrodes for value in electrode[:3]):
        write(painter, shell, "No readings", CENTRE)
        hint = QRectF(box.left(), shell.bottom() + 6, box.width(), ROW)
        write(painter, hint, "Check their tags in Set-up", CENTRE)
        return
    for row, unit in enumerate(("mΩ", "mm", "kA")):
        write(painter, QRectF(box.left(), shell.bottom() + 4 + row * ROW, 28, ROW), unit)
    width = shell.width() / len(electrodes)
    for index, electrode in enumerate(electrodes):
        left, middle = shell.left() + index * width, shell.left() + (index + 0.5) * width
        lift = 4 * min(max(electrode.raised, -2.5), 2.5)
        body = QRectF(
            QPointF(middle - 9, shell.top() - 17 - lift), QPointF(middle + 9, shell.bottom() - 23 - lift)
        )
        painter.setPen(
            QPen(
                colours.muted,
                1,
                Qt.PenStyle.DashLine if electrode.holder_mm is None else Qt.PenStyle.SolidLine,
            )
        )
        painter.setBrush(colours.panel if electrode.holder_mm is None else colours.equipment)
        painter.drawRoundedRect(body, 3, 3)
        write(
            painter,
            QRectF(middle - 9, body.top() + 1, 18, ROW),
            str(index + 1),
            CENTRE,
            colours.text,
            bold=True,
        )
        if abs(electrode.raised) > UNUSUAL_DEVIATIONS:
            word = "▲ high" if electrode.raised > 0 else "▼ low"
            write(
                painter, QRectF(left, shell.bottom() - 22, width, ROW), word, CENTRE, colours.medium, 10, True
            )
        for row, (value, decimals) in enumerate(zip(electrode[:3], (2, 0, 0), strict=True)):
            cell = QRectF(left, shell.bottom() + 4 + row * ROW, width, ROW)
            write(painter, cell, number(value, decimals), CENTRE, colours.text)
