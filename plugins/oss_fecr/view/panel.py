"""Lays out the run of taps, the chances and cost, the drivers and the furnace."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent

from oss_desktop.sdk import Advice
from oss_desktop.widgets import StateView, theme
from oss_fecr.state import Driver, FurnaceState
from oss_fecr.view.furnace import paint_furnace
from oss_fecr.view.pen import CENTRE, LEFT, RIGHT, line, write
from oss_fecr.view.run import paint_run

WIDTH, HEIGHT = 520, 290
SIDE = 170


class FurnaceView(StateView):
    def sizeHint(self) -> QSize:
        return QSize(WIDTH, HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            state = self.scene.display.state if self.scene else None
            coming = self.scene.advice.prediction("Si") if self.scene else None
            if not (self.scene and coming and isinstance(state, FurnaceState)):
                write(painter, QRectF(self.rect()), "No tap is being predicted.", CENTRE, pixels=13)
                return
            advice = self.scene.advice
            scale = max(min(self.width() / WIDTH, self.height() / HEIGHT), 0.1)
            painter.scale(scale, scale)
            width, height = self.width() / scale, self.height() / scale
            main, upper = width - SIDE - 24, height - 146
            warned = any(margin > 0 for margin in advice.margins.values())
            paint_run(painter, QRectF(4, 2, main, upper), state, coming, warned)
            _paint_chances(painter, QRectF(width - SIDE - 4, 2, SIDE, upper), state, advice)
            line(painter, QPointF(4, upper + 7), QPointF(width - 4, upper + 7), theme.colours().border)
            _paint_drivers(painter, QRectF(4, upper + 11, main, 133), state.drivers)
            paint_furnace(painter, QRectF(width - SIDE - 4, upper + 11, SIDE, 133), state.electrodes)


def _paint_chances(painter: QPainter, box: QRectF, state: FurnaceState, advice: Advice) -> None:
    colours, figures = theme.colours(), advice.figures
    rows = (
        (f"Chance above {state.upper_percent:g}%", "chance_above", "{:.0%}", "si_high"),
        (f"Chance below {state.lower_percent:g}%", "chance_below", "{:.0%}", "si_low"),
        ("Likely cost of excess Si", "excess_kwh_per_t", "{:.0f} kWh/t", ""),
    )
    step = min(box.height() / len(rows), 56)
    for index, (title, figure, form, alarm) in enumerate(rows):
        top, warned = box.top() + index * step, advice.margins.get(alarm, 0) > 0
        write(painter, QRectF(box.left(), top, box.width(), 16), title)
        text = form.format(figures[figure]) if figure in figures else "Unknown"
        text = {"0%": "< 1%", "100%": "> 99%"}.get(text, text)
        text += f"  {theme.SHAPES['medium']} likely" if warned else ""
        colour = colours.medium if warned else colours.text
        write(painter, QRectF(box.left(), top + 16, box.width(), 24), text, LEFT, colour, 19, True)


def _paint_drivers(painter: QPainter, box: QRectF, drivers: Sequence[Driver]) -> None:
    colours = theme.colours()
    heading = QRectF(box.left(), box.top(), box.width(), 16)
    write(painter, heading, "What goes with this prediction", LEFT, colours.text, 12, True)
    note = "Associations, not causes. In % Si from the usual." if drivers else "Nothing stands out."
    write(painter, heading.translated(0, 16), note, pixels=10)
    names, half = 0.5 * box.width(), (0.5 * box.width() - 46) / 2
    zero = box.left() + names + half
    largest = max((abs(driver.percent) for driver in drivers), default=1.0)
    for index, (name, percent) in enumerate(drivers):
        row = QRectF(box.left(), box.top() + 36 + 19 * index, box.width(), 19)
        write(painter, row.adjusted(0, 0, -names - 4, 0), name, LEFT, colours.text, 12)
        painter.fillRect(
            QRectF(zero, row.top() + 5, half * percent / largest, 9).normalized(), colours.equipment
        )
        line(painter, QPointF(zero, row.top()), QPointF(zero, row.bottom()), colours.muted)
        write(painter, row, f"{percent:+.2f}", RIGHT, colours.text, 12)
