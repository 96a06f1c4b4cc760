"""The prediction's chances and cost, and the signals that go with it."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF

from oss_desktop.sdk import Advice, chance
from oss_desktop.widgets import LEFT, RIGHT, Pen, theme
from oss_fecr.state import Driver, FurnaceState


def draw_chances(pen: Pen, box: QRectF, state: FurnaceState, advice: Advice) -> None:
    colours, figures = theme.colours(), advice.figures
    rows = (
        (f"Chance above {state.upper_percent:g}%", "chance_above", chance, "si_high"),
        (f"Chance below {state.lower_percent:g}%", "chance_below", chance, "si_low"),
        ("Likely cost of excess Si", "excess_kwh_per_t", "{:.0f} kWh/t".format, ""),
    )
    step = min(box.height() / len(rows), 56)
    for index, (title, figure, worded, alarm) in enumerate(rows):
        top, warned = box.top() + index * step, advice.margins.get(alarm, 0) > 0
        pen.write(QRectF(box.left(), top, box.width(), 16), title, pixels=11)
        text = worded(figures[figure]) if figure in figures else "not known"
        text += f" {theme.SHAPES['medium']} likely" if warned else ""
        colour = colours.medium if warned else colours.text
        pen.write(QRectF(box.left(), top + 16, box.width(), 24), text, LEFT, colour, 18, True)


def draw_drivers(pen: Pen, box: QRectF, drivers: Sequence[Driver]) -> None:
    colours = theme.colours()
    heading = QRectF(box.left(), box.top(), box.width(), 16)
    pen.write(heading, "What goes with this prediction", LEFT, colours.text, bold=True)
    note = "Associations, not causes. In % Si from the usual." if drivers else "Nothing stands out."
    pen.write(heading.translated(0, 16), note, pixels=10)
    names = 0.55 * box.width()
    half = (box.width() - names - 46) / 2
    zero = box.left() + names + half
    largest = max((abs(driver.percent) for driver in drivers), default=1.0)
    for index, (name, percent) in enumerate(drivers):
        row = QRectF(box.left(), box.top() + 36 + 19 * index, box.width(), 19)
        pen.write(QRectF(row.left(), row.top(), names - 4, row.height()), name, LEFT, colours.text)
        pen.shape(QRectF(zero, row.top() + 5, half * percent / largest, 9).normalized(), colours.equipment)
        pen.line([(zero, row.top()), (zero, row.bottom())], colours.muted)
        pen.write(row, f"{percent:+.2f}", RIGHT, colours.text)
