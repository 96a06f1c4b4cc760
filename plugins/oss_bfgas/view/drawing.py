"""Draws the gas network: the furnace, the main, the stoves, the holder, and who takes the rest."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from oss_bfgas.signals import (
    BLAST,
    EXPORT,
    FLARE,
    FLOW,
    HOLDER,
    NCV,
    PER_HOUR,
    SHORTFALL,
    STOVE_BFG,
    STOVE_COG,
)
from oss_bfgas.state import GasState
from oss_desktop.sdk import Advice
from oss_desktop.widgets import number, theme

WIDTH, HEIGHT = 520, 242  # the drawing's own units
MAIN_Y = 52
TANK = QRectF(262, 78, 84, 122)
STACK = ((38, 84), (62, 84), (76, 156), (68, 182), (68, 200), (32, 200), (32, 182), (24, 156))
CENTRE, LEFT = Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignLeft


class NetworkDrawing(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._state, self._advice = GasState({}, {}, None, None, ()), Advice()
        self.setMinimumSize(300, 150)

    def show_state(self, state: GasState | None, advice: Advice) -> None:
        self._state, self._advice = state or GasState({}, {}, None, None, ()), advice
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        scale = min(self.width() / WIDTH, self.height() / HEIGHT)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate((self.width() - WIDTH * scale) / 2, (self.height() - HEIGHT * scale) / 2)
            painter.scale(scale, scale)
            _draw_equipment(painter)
            self._draw_holder(painter)
            self._draw_values(painter)

    def _draw_holder(self, painter: QPainter) -> None:
        colours, limits, level = theme.colours(), self._state.limits, self._state.values.get(HOLDER)
        if limits:

            def height(nm3: float) -> float:
                return TANK.bottom() - TANK.height() * min(nm3 / (limits.flare_nm3 * 1.1), 1)

            if level is not None:
                painter.fillRect(
                    QRectF(QPointF(TANK.left(), height(level)), TANK.bottomRight()), colours.material
                )
            for word, limit in (("flare", limits.flare_nm3), ("min", limits.minimum_nm3)):
                painter.setPen(QPen(colours.muted, 1, Qt.PenStyle.DashLine))
                painter.drawLine(QPointF(TANK.left(), height(limit)), QPointF(TANK.right(), height(limit)))
                _write(painter, TANK.left() - 17, height(limit) - 7, word, 10, colours.muted)
            if ahead := [p for p in self._advice.predictions if p.name == HOLDER][-1:]:
                x, (low, middle, high) = (
                    TANK.right() + 6,
                    map(height, (ahead[0].low, ahead[0].value, ahead[0].high)),
                )
                painter.fillRect(QRectF(x, high, 8, low - high), theme.faded(colours.accent, 0.3))
                painter.fillRect(QRectF(x - 2, middle - 1, 12, 2), colours.accent)
                _write(painter, x + 13, middle - 7, "in 2 h", 10, colours.accent, LEFT)
        painter.setPen(QPen(colours.equipment, 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(TANK)

    def _draw_values(self, painter: QPainter) -> None:
        colours, values = theme.colours(), self._state.values
        self._figure(painter, 56, 4, "Gas flow", FLOW)
        self._figure(painter, 176, 4, "Calorific value", NCV, "MJ/Nm³", decimals=2)
        self._figure(painter, 50, 203, "Blast", BLAST)
        self._figure(painter, 164, 168, "Stoves", STOVE_BFG)
        self._figure(painter, 164, 203, "Coke oven gas", STOVE_COG)
        self._figure(painter, TANK.center().x(), 203, "Holder", HOLDER, "Nm³")
        self._figure(painter, 464, 76, "Export", EXPORT)
        _write(painter, 464, 150, "Other consumers", 11, colours.muted)
        _write(painter, 464, 164, _amount(self._state.consumers_nm3_h), 14, colours.text, bold=True)
        _write(painter, 464, 222, f"Flows in {PER_HOUR}", 10, colours.muted)
        if action := self._advice.action:
            _write(painter, 464, 109, f"set to {number(action.amount)}", 12, colours.accent)
        if values.get(FLARE, 0) > 0.001 * values.get(FLOW, 0):
            _write(painter, 392, 12, f"▲ Flaring {_amount(values[FLARE])}", 12, colours.medium, LEFT, True)
        else:
            _write(painter, 392, 12, "Flare", 11, colours.muted, LEFT)
        if values.get(SHORTFALL, 0) > 0.001 * values.get(FLOW, 0):
            _write(painter, 464, 196, f"■ Short {_amount(values[SHORTFALL])}", 12, colours.high, bold=True)
        self._draw_countdown(painter)

    def _draw_countdown(self, painter: QPainter) -> None:
        colours, figures = theme.colours(), self._advice.figures
        events = (("flare", "Flare", "medium"), ("minimum", "Dry", "high"))
        coming = [(figures[key], *event) for event in events if (key := f"minutes_to_{event[0]}") in figures]
        if coming:
            minutes, name, word, priority = min(coming)
            urgent = self._advice.margins.get(name, 0) > 0
            colour, shape = (
                (getattr(colours, priority), theme.SHAPES[priority]) if urgent else (colours.text, "")
            )
            _write(
                painter, TANK.center().x(), 120, f"{shape} {word}{' in' * (minutes >= 1)}".strip(), 12, colour
            )
            _write(
                painter,
                TANK.center().x(),
                135,
                f"{minutes:.0f} min" if minutes >= 1 else "now",
                16,
                colour,
                bold=True,
            )

    def _figure(
        self,
        painter: QPainter,
        x: float,
        y: float,
        title: str,
        name: str,
        unit: str = "",
        decimals: int | None = None,
    ) -> None:
        colours, doubt = theme.colours(), self._state.doubts.get(name)
        heading = f"{theme.SHAPES['low']} {title}: {doubt}" if doubt else title
        _write(painter, x, y, heading, 11, colours.low if doubt else colours.muted)
        _write(
            painter,
            x,
            y + 14,
            _amount(self._state.values.get(name), unit, decimals),
            14,
            colours.text,
            bold=True,
        )


def _draw_equipment(painter: QPainter) -> None:
    colours = theme.colours()
    painter.setPen(QPen(colours.equipment, 4, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
    for pipe in (
        ((50, 84), (50, MAIN_Y), (404, MAIN_Y), (404, 166)),
        ((164, MAIN_Y), (164, 98)),
        ((TANK.center().x(), MAIN_Y), (TANK.center().x(), TANK.top())),
        ((378, MAIN_Y), (378, 18)),
    ):
        painter.drawPolyline([QPointF(*point) for point in pipe])
    painter.setPen(QPen(colours.equipment, 2))
    painter.drawPolyline([QPointF(*point) for point in ((132, 154), (100, 154), (100, 186), (68, 186))])
    painter.drawLine(QPointF(372, 16), QPointF(384, 16))
    painter.setBrush(colours.material)
    painter.drawPolygon(QPolygonF([QPointF(*point) for point in STACK]))
    for x in (129, 153, 177):
        painter.drawRoundedRect(QRectF(x, 100, 22, 64), 10, 10)
    painter.setBrush(colours.equipment)
    for y in (92, 166):
        painter.drawPolygon(QPolygonF([QPointF(404, y - 5), QPointF(413, y), QPointF(404, y + 5)]))


def _amount(value: float | None, unit: str = "", decimals: int | None = None) -> str:
    if value is None:
        return number(None)
    return f"{number(value, decimals) if decimals else f'{round(value, -2):z,.0f}'} {unit}".strip()


def _write(
    painter: QPainter,
    x: float,
    top: float,
    text: str,
    size: int,
    colour: QColor,
    align: Qt.AlignmentFlag = CENTRE,
    bold: bool = False,
) -> None:
    painter.setFont(theme.font(size, bold))
    painter.setPen(colour)
    painter.drawText(QRectF(x - 100 * (align == CENTRE), top, 200, size * 1.6), align, text)
