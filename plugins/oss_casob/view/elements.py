"""The elements against their limits, each marked confirmed or assumed."""

import math

from PySide6.QtCore import QRectF

from oss_casob.state import ElementState
from oss_desktop.sdk.digits import number
from oss_desktop.widgets import LEFT, RIGHT, Drawing, Pen, theme

COLUMNS = 4


def fault(element: ElementState) -> str:
    if element.percent is None or element.low <= element.percent <= element.high:
        return ""
    return "high" if element.percent > element.high else "low"


class Elements(Drawing):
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

    def draw(self, pen: Pen, box: QRectF) -> None:
        if not self.shown:
            return
        rows = max(math.ceil(len(self.shown) / COLUMNS), 4)
        width, height = (box.width() + 16) / COLUMNS, box.height() / (rows + 0.55)
        size = min(max(min(height / 2.9, width / 11), 10), 20)
        heading = QRectF(0, 0, box.width(), 1.35 * size)
        pen.write(heading, "Composition (%)", pixels=size)
        pen.write(heading, "● confirmed · ○ assumed", RIGHT, pixels=size)
        for index, element in enumerate(self.shown):
            row, column = divmod(index, COLUMNS)
            _draw(pen, element, QRectF(column * width, (row + 0.55) * height, width - 16, height), size)


def _draw(pen: Pen, element: ElementState, cell: QRectF, size: float) -> None:
    colours, word = theme.colours(), fault(element)
    ink = colours.medium if word else colours.text
    line = QRectF(cell.left(), cell.top(), cell.width(), size * 1.35)
    title = f"{element.name} {theme.SHAPES['medium']} {word}" if word else element.name
    decimals = 2 if element.low >= 0.1 else 4 if element.high < 0.01 else 3
    pen.write(line, title, LEFT, ink if word else None, size, bool(word))
    pen.write(line, number(element.percent, decimals), RIGHT, ink, size, bool(word))
    bar = QRectF(cell.left(), line.bottom() + 3, cell.width(), size * 0.45)
    start = 0.25 if element.low else 0.0  # the share of the bar below the minimum
    pen.fillRect(bar, colours.grid)
    pen.fillRect(bar.adjusted(start * bar.width(), 0, -0.25 * bar.width(), 0), colours.target)
    if element.percent is not None:
        span = (element.high if math.isfinite(element.high) else 2 * element.low) - element.low or 1.0
        share = min(max(start + (0.75 - start) * (element.percent - element.low) / span, 0.04), 0.96)
        pen.dot((bar.left() + share * bar.width(), bar.center().y()), size / 3, ink, not element.confirmed)
