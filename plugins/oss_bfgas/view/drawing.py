"""Draws the gas network: the furnace, the main, the stoves, the holder, and who takes the rest."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from oss_bfgas.limits import Limits
from oss_bfgas.signals import (
    BLAST,
    EXPORT,
    FLARE,
    FLOW,
    HOLDER,
    IDLE_SHARE,
    NCV,
    PER_HOUR,
    SHORTFALL,
    STOVE_BFG,
    STOVE_COG,
)
from oss_bfgas.state import GasState
from oss_desktop.sdk import Advice
from oss_desktop.widgets import CENTRE, LEFT, Drawing, Pen, number, theme

WIDTH, HEIGHT = 520, 242
MAIN_Y = 52
TANK = QRectF(262, 78, 84, 122)
TANK_X = TANK.center().x()
STACK = ((38, 84), (62, 84), (76, 156), (68, 182), (68, 200), (32, 200), (32, 182), (24, 156))
PIPES = (
    ((50, 84), (50, MAIN_Y), (404, MAIN_Y), (404, 166)),
    ((164, MAIN_Y), (164, 98)),
    ((TANK_X, MAIN_Y), (TANK_X, TANK.top())),
    ((378, MAIN_Y), (378, 18)),
)
FIGURES = (
    (56, 4, "Gas flow", FLOW),
    (176, 4, "Calorific value", NCV),
    (50, 203, "Blast", BLAST),
    (164, 168, "Stoves", STOVE_BFG),
    (164, 203, "Coke oven gas", STOVE_COG),
    (TANK_X, 203, "Holder", HOLDER),
    (464, 76, "Export", EXPORT),
)
LIMITS = (("minimum", "Dry", "high"), ("flare", "Flare", "medium"))
NOTHING = GasState({}, {}, None, None, ())


class NetworkDrawing(Drawing):
    design_size = WIDTH, HEIGHT

    def __init__(self) -> None:
        super().__init__()
        self._state, self._advice = NOTHING, Advice()
        self.setMinimumSize(300, 150)

    def show_state(self, state: GasState | None, advice: Advice) -> None:
        self._state, self._advice = state or NOTHING, advice
        self.update()

    def draw(self, pen: Pen, box: QRectF) -> None:
        pen.translate((box.width() - WIDTH) / 2, (box.height() - HEIGHT) / 2)
        _draw_equipment(pen)
        if self._state.limits:
            self._draw_level(pen, self._state.limits)
        pen.shape(TANK, None, theme.colours().equipment, 2)
        self._draw_values(pen)
        self._draw_countdown(pen)

    def _draw_level(self, pen: Pen, limits: Limits) -> None:
        def height(nm3: float) -> float:
            return TANK.bottom() - TANK.height() * min(nm3 / (limits.flare_nm3 * 1.1), 1)

        colours = theme.colours()
        if (level := self._state.values.get(HOLDER)) is not None:
            pen.fillRect(QRectF(QPointF(TANK.left(), height(level)), TANK.bottomRight()), colours.material)
        for word, y in (("flare", height(limits.flare_nm3)), ("min", height(limits.minimum_nm3))):
            pen.line(((TANK.left(), y), (TANK.right(), y)), colours.muted, dashed=True)
            _write(pen, TANK.left() - 17, y - 7, word, 10)
        if ahead := next((p for p in reversed(self._advice.predictions) if p.name == HOLDER), None):
            x, low, middle, high = TANK.right() + 6, *map(height, (ahead.low, ahead.value, ahead.high))
            pen.fillRect(QRectF(x, high, 8, low - high), theme.faded(colours.accent, 0.3))
            pen.fillRect(QRectF(x - 2, middle - 1, 12, 2), colours.accent)
            pen.write(QRectF(x + 13, middle - 7, 40, 14), "in 2 h", LEFT, colours.accent, 10)

    def _draw_values(self, pen: Pen) -> None:
        colours, values = theme.colours(), self._state.values
        for x, y, title, name in FIGURES:
            if doubt := self._state.doubts.get(name):
                _write(pen, x, y, f"{theme.SHAPES['low']} {title}: {doubt}", 11, colours.low)
            else:
                _write(pen, x, y, title, 11)
            _write(pen, x, y + 14, _amount(values.get(name), name), 14, colours.text, bold=True)
        _write(pen, 464, 150, "Other consumers", 11)
        _write(pen, 464, 164, _amount(self._state.consumers_nm3_h), 14, colours.text, bold=True)
        _write(pen, 464, 222, f"Flows in {PER_HOUR}", 10)
        if action := self._advice.action:
            _write(pen, 464, 109, f"set to {number(action.amount)}", 12, colours.accent)
        idle, beside_flare = IDLE_SHARE * values.get(FLOW, 0), QRectF(392, 12, 128, 14)
        if values.get(FLARE, 0) > idle:
            text = f"{theme.SHAPES['medium']} Flaring {_amount(values[FLARE])}"
            pen.write(beside_flare, text, LEFT, colours.medium, bold=True)
        else:
            pen.write(beside_flare, "Flare", pixels=11)
        if values.get(SHORTFALL, 0) > idle:
            text = f"{theme.SHAPES['high']} Short {_amount(values[SHORTFALL])}"
            _write(pen, 458, 196, text, 12, colours.high, bold=True)

    def _draw_countdown(self, pen: Pen) -> None:
        """To the limit whose alarm is due, or else to the first."""
        figures, margins = self._advice.figures, self._advice.margins
        coming = [
            (margins.get(name, 0) <= 0, figures[key], word, priority)
            for name, word, priority in LIMITS
            if (key := f"minutes_to_{name}") in figures
        ]
        if coming:
            calm, minutes, word, priority = min(coming)
            colour = getattr(theme.colours(), "text" if calm else priority)
            heading = word if calm else f"{theme.SHAPES[priority]} {word}"
            _write(pen, TANK_X, 120, heading + " in" * (minutes >= 1), 12, colour)
            _write(pen, TANK_X, 135, f"{minutes:.0f} min" if minutes >= 1 else "now", 16, colour, bold=True)


def _draw_equipment(pen: Pen) -> None:
    colours = theme.colours()
    for pipe in PIPES:
        pen.line(pipe, colours.equipment, 4)
    pen.line(((132, 154), (100, 154), (100, 186), (68, 186)), colours.equipment, 2)
    pen.line(((372, 16), (384, 16)), colours.equipment, 2)
    pen.shape(STACK, colours.material, colours.equipment, 2)
    for x in (129, 153, 177):
        pen.shape(QRectF(x, 100, 22, 64), colours.material, colours.equipment, 2, radius=10)
    for y in (92, 166):
        pen.shape(((404, y - 5), (413, y), (404, y + 5)), colours.equipment, colours.equipment, 2)


def _amount(value: float | None, name: str = FLOW) -> str:
    if value is None:
        return number(None)
    return f"{value:.2f} MJ/Nm³" if name == NCV else f"{round(value, -2):z,.0f}" + " Nm³" * (name == HOLDER)


def _write(
    pen: Pen, x: float, top: float, text: str, pixels: int, colour: QColor | None = None, bold: bool = False
) -> None:
    pen.write(QRectF(x - 100, top, 200, pixels * 1.3), text, CENTRE, colour, pixels, bold)
