"""The furnace in section, with each electrode's height and readings."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF

from oss_desktop.widgets import CENTRE, LEFT, Pen, number, theme
from oss_fecr.state import Electrode

UNUSUAL_DEVIATIONS = 2.0
ROW = 14


def draw_furnace(pen: Pen, box: QRectF, electrodes: Sequence[Electrode]) -> None:
    colours = theme.colours()
    pen.write(QRectF(box.left(), box.top(), box.width(), 16), "Electrodes", LEFT, colours.text, bold=True)
    shell = box.adjusted(30, 44, -2, -3 * ROW - 4)
    pen.shape(shell.adjusted(0, 5, 0, 0), theme.faded(colours.material, 0.6))
    pen.shape(shell.adjusted(0, shell.height() - 8, 0, 0), colours.equipment)
    pen.line(
        [shell.topLeft(), shell.bottomLeft(), shell.bottomRight(), shell.topRight()], colours.equipment, 3
    )
    if all(value is None for electrode in electrodes for value in electrode[:3]):
        pen.write(shell, "No readings", CENTRE, pixels=11)
        hint = QRectF(box.left(), shell.bottom() + 6, box.width(), ROW)
        pen.write(hint, "Check their tags in Set-up", CENTRE, pixels=11)
        return
    for row, unit in enumerate(("mΩ", "mm", "kA")):
        pen.write(QRectF(box.left(), shell.bottom() + 4 + row * ROW, 28, ROW), unit, pixels=11)
    width = shell.width() / len(electrodes)
    for index, electrode in enumerate(electrodes):
        _draw_electrode(
            pen,
            QRectF(shell.left() + index * width, shell.top(), width, shell.height()),
            index + 1,
            electrode,
        )


def _draw_electrode(pen: Pen, bay: QRectF, place: int, electrode: Electrode) -> None:
    colours, unknown = theme.colours(), electrode.holder_mm is None
    lift = 4 * min(max(electrode.raised, -2.5), 2.5)
    body = QRectF(bay.center().x() - 9, bay.top() - 17 - lift, 18, bay.height() - 6)
    pen.shape(body, colours.panel if unknown else colours.equipment, colours.muted, dashed=unknown, radius=3)
    pen.write(QRectF(body.left(), body.top() + 1, 18, ROW), str(place), CENTRE, colours.text, 11, True)
    line = QRectF(bay.left(), bay.bottom() + 4, bay.width(), ROW)
    if abs(electrode.raised) > UNUSUAL_DEVIATIONS:
        word = "▲ high" if electrode.raised > 0 else "▼ low"
        pen.write(line.translated(0, -26), word, CENTRE, colours.medium, 10, True)
    for row, (value, decimals) in enumerate(zip(electrode[:3], (2, 0, 0), strict=True)):
        pen.write(line.translated(0, row * ROW), number(value, decimals), CENTRE, colours.text, 11)
