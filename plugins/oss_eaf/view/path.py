"""The heat's way through carbon and temperature, and where a dose will take it."""

import math
from collections.abc import Iterator

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from oss_desktop.sdk import Advice
from oss_desktop.widgets import theme
from oss_eaf.state import EafState

CARBON_TICKS = (0.1, 0.2, 0.4, 0.8, 1.5, 3.0)
_ALIGN = Qt.AlignmentFlag


class PathChart(QWidget):
    """Carbon is on a square-root scale, which gives the narrow aim room beside a high first sample."""

    def __init__(self) -> None:
        super().__init__()
        self._state: EafState | None = None
        self._advice = Advice()
        self._tried: Advice | None = None
        self._frame = QRectF()
        self._most_carbon, self._coldest, self._hottest = 1.0, 1500.0, 1780.0
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(200, 120)
        self.setAccessibleName("Carbon and temperature path")

    def show_path(self, state: EafState | None, advice: Advice, tried: Advice | None) -> None:
        self._state, self._advice, self._tried = state, advice, tried
        path = state.path if state else ()
        expected = [p.high for p in advice.predictions if p.name == "temperature"]
        temperatures = [1520.0, 1760.0, *expected, *(temperature for _, temperature in path)]
        self._most_carbon = 1.15 * max([0.9, *(carbon for carbon, _ in path)])
        self._coldest, self._hottest = min(temperatures) - 20, max(temperatures) + 20
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        size = min(15.0, max(11.0, self.height() / 24))
        self._frame = QRectF(self.rect()).adjusted(3.1 * size, 2, -2, -1.6 * size)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(size))
            self._paint_axes(painter, size)
            if self._state:
                painter.setClipRect(self._frame)
                self._paint_limits(painter, self._state)
                self._paint_path(painter, self._state)

    def _at(self, carbon: float, temperature: float) -> QPointF:
        frame = self._frame
        up = (temperature - self._coldest) / (self._hottest - self._coldest)
        across = math.sqrt(max(carbon, 0) / self._most_carbon)
        return QPointF(frame.left() + frame.width() * across, frame.bottom() - frame.height() * up)

    def _paint_axes(self, painter: QPainter, size: float) -> None:
        colours, frame = theme.colours(), self._frame
        painter.fillRect(frame, colours.field)
        for line, box, align, text in self._ticks(size):
            painter.setPen(colours.grid)
            painter.drawLine(*line)
            painter.setPen(colours.muted)
            painter.drawText(box, align, text)
        painter.drawText(QRectF(0, frame.top(), frame.left() - 4, 2 * size), _ALIGN.AlignRight, "°C")
        painter.drawText(QRectF(frame.left(), frame.bottom() + 2, 60, 2 * size), _ALIGN.AlignLeft, "% C")
        painter.setPen(colours.border)
        painter.drawRect(frame)

    def _ticks(self, size: float) -> Iterator[tuple[tuple[QPointF, QPointF], QRectF, Qt.AlignmentFlag, str]]:
        for carbon in (tick for tick in CARBON_TICKS if tick < 0.9 * self._most_carbon):
            foot = self._at(carbon, self._coldest)
            box = QRectF(foot.x() - 30, foot.y() + 2, 60, 2 * size)
            yield (foot, self._at(carbon, self._hottest)), box, _ALIGN.AlignHCenter, f"{carbon:g}"
        for temperature in range(math.ceil(self._coldest / 50) * 50, int(self._hottest) - 35, 50):
            side = self._at(0, temperature)
            box = QRectF(0, side.y() - size, side.x() - 4, 2 * size)
            align = _ALIGN.AlignRight | _ALIGN.AlignVCenter
            yield (side, self._at(self._most_carbon, temperature)), box, align, str(temperature)

    def _paint_limits(self, painter: QPainter, state: EafState) -> None:
        colours, frame, carbon = theme.colours(), self._frame, state.elements[0]
        if not (carbon.low and carbon.high and state.overblown_below and state.overheated_above):
            return
        limit, shade = (
            self._at(state.overblown_below, state.overheated_above),
            theme.faded(colours.equipment, 0.16),
        )
        hot, blown = QRectF(frame), QRectF(frame)
        hot.setBottom(limit.y())
        blown.setTopRight(limit)
        aim = QRectF(self._at(carbon.low, state.overheated_above), self._at(carbon.high, self._coldest))
        for area, fill in ((hot, shade), (blown, shade), (aim, colours.target)):
            painter.fillRect(area, fill)
        painter.setPen(colours.muted)
        painter.drawText(hot.adjusted(0, 0, -6, -2), _ALIGN.AlignRight | _ALIGN.AlignBottom, "overheated")
        painter.drawText(blown.adjusted(4, 0, 0, -2), _ALIGN.AlignBottom, "overblown")
        painter.drawText(aim.adjusted(aim.width() + 4, 0, 60, -2), _ALIGN.AlignBottom, "aim")

    def _paint_path(self, painter: QPainter, state: EafState) -> None:
        colours, points = theme.colours(), [self._at(*point) for point in state.path]
        if not points:
            painter.setPen(colours.muted)
            painter.drawText(self._frame, _ALIGN.AlignCenter, "No carbon and temperature yet")
            return
        self._paint_expected(
            painter, points[-1], self._advice, colours.equipment if self._tried else colours.accent
        )
        if self._tried:
            self._paint_expected(painter, points[-1], self._tried, colours.accent)
        painter.setPen(QPen(colours.text, 1.6))
        painter.drawPolyline(points)
        for point in points:
            painter.setBrush(colours.text if point is points[-1] else colours.field)
            painter.drawEllipse(point, 4, 4)

    def _paint_expected(self, painter: QPainter, start: QPointF, advice: Advice, colour: QColor) -> None:
        carbon, temperature = advice.prediction("C"), advice.prediction("temperature")
        if carbon is None or temperature is None:
            return
        end = self._at(carbon.value, temperature.value)
        painter.setPen(QPen(colour, 1.6, Qt.PenStyle.DashLine))
        painter.drawLine(start, end)
        painter.setPen(QPen(colour, 1.2))
        painter.setBrush(theme.faded(colour, 0.22))
        box = QRectF(self._at(carbon.low, temperature.high), self._at(carbon.high, temperature.low))
        painter.drawRoundedRect(box, 3, 3)
        painter.setBrush(colour)
        painter.drawEllipse(end, 2.5, 2.5)
