"""The run of taps against the limits, ending in the one that is predicted."""

from PySide6.QtCore import QRectF

from oss_desktop.sdk import Prediction
from oss_desktop.widgets import CENTRE, LEFT, RIGHT, Pen, theme
from oss_fecr.state import FurnaceState, RunTap


def draw_run(pen: Pen, box: QRectF, state: FurnaceState, coming: Prediction, warned: bool) -> None:
    colours = theme.colours()
    heading = QRectF(box.left(), box.top(), box.width(), 16)
    pen.write(heading, "Si (%)", LEFT, colours.text, bold=True)
    pen.write(heading, "● measured · ▮ predicted · ○ pending", RIGHT, pixels=10)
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
    pen.shape(band, theme.faded(colours.target, 0.6))
    for limit in (state.lower_percent, state.upper_percent):
        pen.line([(plot.left(), y(limit)), (plot.right(), y(limit))], colours.equipment)
        pen.write(QRectF(box.left(), y(limit) - 7, 25, 14), f"{limit:.3g}", RIGHT, pixels=11)

    step = (plot.width() - 46) / max(len(state.run), 8)
    for back, tap in enumerate(reversed(state.run)):
        x = plot.right() - 46 - (back + 0.5) * step
        if tap.predicted:
            value, low, high = tap.predicted
            pen.shape(bar(x, 4, low, high), theme.faded(colours.accent, 0.25))
            pen.line([(x - 4, y(value)), (x + 4, y(value))], colours.accent)
        place = tap.measured if tap.measured is not None else tap.predicted[0] if tap.predicted else bottom
        _mark(pen, x, y(place), tap, state)
        if back % 3 == 1:
            pen.write(QRectF(x - 1.4 * step, plot.bottom() + 2, 2.8 * step, 14), tap.id, CENTRE, pixels=10)

    x, colour = plot.right() - 21, colours.medium if warned else colours.accent
    pen.shape(bar(x, 11, coming.low, coming.high), theme.faded(colour, 0.4))
    pen.line([(x - 14, y(coming.value)), (x + 14, y(coming.value))], colour, 3)
    label = QRectF(x - 23, plot.bottom() + 2, 46, 14)
    pen.write(label, "open" if state.tap else "next", CENTRE, colours.text, 11, True)


def _mark(pen: Pen, x: float, y: float, tap: RunTap, state: FurnaceState) -> None:
    """A dot within the limits, an arrowhead outside them, a ring while the result is out."""
    colours = theme.colours()
    if tap.measured is None:
        pen.dot((x, y), 4, colours.text, hollow=True)
    elif state.lower_percent <= tap.measured <= state.upper_percent:
        pen.dot((x, y), 3.2, colours.text)
    else:
        up = -1 if tap.measured > state.upper_percent else 1
        pen.shape([(x, y + 5 * up), (x - 4.5, y - 3 * up), (x + 4.5, y - 3 * up)], colours.medium)
