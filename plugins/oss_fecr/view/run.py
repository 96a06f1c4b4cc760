"""The run of taps against the limits, ending in the one that is predicted."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF

from oss_desktop.sdk import Prediction
from oss_desktop.widgets import theme
from oss_fecr.state import FurnaceState, RunTap
from oss_fecr.view.pen import CENTRE, LEFT, RIGHT, line, write


def paint_run(painter: QPainter, box: QRectF, state: FurnaceState, coming: Prediction, warned: bool) -> None:
    colours = theme.colours()
    write(painter, QRectF(box.left(), box.top(), 60, 16), "Si (%)", LEFT, colours.text, 12, True)
    legend = QRectF(box.left() + 60, box.top(), box.width() - 60, 16)
    write(painter, legend, "● measured   ▮ predicted   ○ pending", RIGHT, pixels=10)
    plot = box.adjusted(28, 22, 0, -16)
    shown = [state.lower_percent, state.upper_percent, coming.low, coming.high]
    shown += [x for tap in state.run for x in (tap.measured, *(tap.predicted or ())) if x is not None]
    margin = 0.07 * (max(shown) - min(shown))
    bottom, top = min(shown) - margin, max(shown) + margin

    def y(percent: float) -> float:
        return plot.bottom() - (percent - bottom) / (top - bottom) * plot.height()

    def bar(x: float, half: float, low: float, high: float) -> QRectF:
        return QRectF(x - half, y(high), 2 * half, y(low) - y(high))

    band = bar(plot.center().x(), plot.width() / 2, state.lower_percent, state.upper_percent)
    painter.fillRect(band, theme.faded(colours.target, 0.6))
    for limit in (state.lower_percent, state.upper_percent):
        line(painter, QPointF(plot.left(), y(limit)), QPointF(plot.right(), y(limit)), colours.equipment)
        write(painter, QRectF(box.left(), y(limit) - 7, 25, 14), f"{limit:.3g}", RIGHT)

    step = (plot.width() - 46) / max(len(state.run), 8)
    for back, tap in enumerate(reversed(state.run)):
        x = plot.right() - 46 - (back + 0.5) * step
        if tap.predicted:
            value, low, high = tap.predicted
            painter.fillRect(bar(x, 4, low, high), theme.faded(colours.accent, 0.25))
            line(painter, QPointF(x - 4, y(value)), QPointF(x + 4, y(value)), colours.accent)
        place = tap.measured if tap.measured is not None else tap.predicted[0] if tap.predicted else bottom
        _mark(painter, QPointF(x, y(place)), tap, state)
        if back % 3 == 1:
            write(
                painter, QRectF(x - 1.4 * step, plot.bottom() + 2, 2.8 * step, 14), tap.id, CENTRE, pixels=10
            )

    x, colour = plot.right() - 21, colours.medium if warned else colours.accent
    painter.fillRect(bar(x, 11, coming.low, coming.high), theme.faded(colour, 0.4))
    line(painter, QPointF(x - 14, y(coming.value)), QPointF(x + 14, y(coming.value)), colour, 3)
    label = QRectF(x - 23, plot.bottom() + 2, 46, 14)
    write(painter, label, "open" if state.tap else "next", CENTRE, colours.text, bold=True)


def _mark(painter: QPainter, at: QPointF, tap: RunTap, state: FurnaceState) -> None:
    """A dot within the limits, an arrowhead outside them, a ring while the result is out."""
    colours = theme.colours()
    if tap.measured is None:
        painter.setPen(QPen(colours.text, 1.3))
        painter.setBrush(colours.panel)
        painter.drawEllipse(at, 4, 4)
        return
    painter.setPen(Qt.PenStyle.NoPen)
    if state.lower_percent <= tap.measured <= state.upper_percent:
        painter.setBrush(colours.text)
        painter.drawEllipse(at, 3.2, 3.2)
        return
    up = -1 if tap.measured > state.upper_percent else 1
    painter.setBrush(colours.medium)
    painter.drawPolygon(QPolygonF([at + QPointF(dx, up * dy) for dx, dy in ((0, 5), (-4.5, -3), (4.5, -3))]))
