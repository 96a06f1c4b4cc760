"""The elements against their limits, each marked confirmed or assumed."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from oss_casob.state import ElementState
from oss_desktop.widgets import theme

COLUMNS = 4
_ALIGN = Qt.AlignmentFlag


def fault(element: ElementState) -> str:
    if element.percent is None or element.low <= element.percent <= element.high:
        return ""
    return "high" if element.percent > element.high else "low"


class Elements(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shown: tuple[ElementState, ...] = ()
        self.setMinimumHeight(120)

    def show_elements(self, elements: tuple[ElementState, ...]) -> None:
        if elements != self.shown:
            self.shown = elements
            faults = (f"{element.name} {fault(element)}" for element in elements if fault(element))
            self.setAccessibleName(f"Composition: {', '.join(faults) or 'nothing outside its limits'}")
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.shown:
            return
        rows = max(math.ceil(len(self.shown) / COLUMNS), 4)
        width, height = (self.width() + 16) / COLUMNS, self.height() / (rows + 0.55)
        size = min(max(min(height / 2.9, width / 11), 10), 20)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(size))
            painter.setPen(theme.colours().muted)
            heading = QRectF(0, 0, self.width(), 0.55 * height)
            painter.drawText(heading, _ALIGN.AlignLeft, "Composition (%)")
            painter.drawText(heading, _ALIGN.AlignRight, "● confirmed   ○ assumed")
            for index, element in enumerate(self.shown):
                row, column = divmod(index, COLUMNS)
                _paint(
                    painter, element, QRectF(column * width, (row + 0.55) * height, width - 16, height), size
                )


def _paint(painter: QPainter, element: ElementState, cell: QRectF, size: float) -> None:
    colours, word = theme.colours(), fault(element)
    ink = colours.medium if word else colours.text
    line = QRectF(cell.left(), cell.top(), cell.width(), size * 1.35)
    painter.setFont(theme.font(size, bold=bool(word)))
    painter.setPen(ink if word else colours.muted)
    title = f"{element.name} {theme.SHAPES['medium']}{word}" if word else element.name
    painter.drawText(line, _ALIGN.AlignLeft, title)
    painter.setPen(ink)
    decimals = 2 if element.low >= 0.1 else 4 if element.high < 0.01 else 3
    painter.drawText(
        line, _ALIGN.AlignRight, "–" if element.percent is None else f"{element.percent:.{decimals}f}"
    )
    bar = QRectF(cell.left(), line.bottom() + 3, cell.width(), size * 0.45)
    start = 0.25 if element.low else 0.0  # the share of the bar below the minimum
    painter.fillRect(bar, colours.grid)
    painter.fillRect(bar.adjusted(start * bar.width(), 0, -0.25 * bar.width(), 0), colours.target)
    if element.percent is not None:
        span = (element.high if math.isfinite(element.high) else 2 * element.low) - element.low or 1.0
        share = min(max(start + (0.75 - start) * (element.percent - element.low) / span, 0.04), 0.96)
        painter.setPen(QPen(ink, 1.5))
        painter.setBrush(ink if element.confirmed else colours.panel)
        painter.drawEllipse(QPointF(bar.left() + share * bar.width(), bar.center().y()), size / 3, size / 3)
