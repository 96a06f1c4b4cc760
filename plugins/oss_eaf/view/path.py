"""The heat's way through carbon and temperature, and where a dose will take it."""

import math

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QSizePolicy

from oss_desktop.sdk import Advice
from oss_desktop.widgets import CENTRE, LEFT, RIGHT, Drawing, Pen, theme
from oss_eaf.state import EafState

CARBON_TICKS = (0.1, 0.2, 0.4, 0.8, 1.5, 3.0)


class PathChart(Drawing):
    """Carbon is on a square-root scale, which gives the narrow aim room beside a high first sample."""

    def __init__(self) -> None:
        super().__init__()
        self._state: EafState | None = None
        self._advice = Advice()
        self._tried: Advice | None = None
        self._frame, self._pixels = QRectF(), 11.0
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

    def draw(self, pen: Pen, box: QRectF) -> None:
        self._pixels = min(15.0, max(11.0, box.height() / 24))
        self._frame = box.adjusted(3.1 * self._pixels, 2, -2, -1.6 * self._pixels)
        self._draw_axes(pen)
        if self._state:
            pen.setClipRect(self._frame)
            self._draw_limits(pen, self._state)
            self._draw_path(pen, self._state)

    def _at(self, carbon: float, temperature: float) -> QPointF:
        frame = self._frame
        up = (temperature - self._coldest) / (self._hottest - self._coldest)
        across = math.sqrt(max(carbon, 0) / self._most_carbon)
        return QPointF(frame.left() + frame.width() * across, frame.bottom() - frame.height() * up)

    def _label(self, left: float, bottom: float, width: float) -> QRectF:
        return QRectF(left, bottom - 1.5 * self._pixels, width, 1.5 * self._pixels)

    def _draw_axes(self, pen: Pen) -> None:
        colours, frame, pixels = theme.colours(), self._frame, self._pixels
        below, beside = frame.bottom() + 1.6 * pixels, frame.left() - 4
        pen.shape(frame, colours.field, colours.border)
        for carbon in (tick for tick in CARBON_TICKS if tick < 0.9 * self._most_carbon):
            foot = self._at(carbon, self._coldest)
            pen.line((foot, self._at(carbon, self._hottest)), colours.grid)
            pen.write(self._label(foot.x() - 30, below, 60), f"{carbon:g}", CENTRE, pixels=pixels)
        for temperature in range(math.ceil(self._coldest / 50) * 50, int(self._hottest) - 35, 50):
            side = self._at(0, temperature)
            pen.line((side, self._at(self._most_carbon, temperature)), colours.grid)
            pen.write(
                self._label(0, side.y() + 0.75 * pixels, beside), str(temperature), RIGHT, pixels=pixels
            )
        pen.write(self._label(0, frame.top() + 1.3 * pixels, beside), "°C", RIGHT, pixels=pixels)
        pen.write(self._label(frame.left(), below, 60), "% C", pixels=pixels)

    def _draw_limits(self, pen: Pen, state: EafState) -> None:
        colours, frame, carbon = theme.colours(), self._frame, state.elements[0]
        if not (carbon.low and carbon.high and state.overblown_below and state.overheated_above):
            return
        limit = self._at(state.overblown_below, state.overheated_above)
        hot, blown, shade = QRectF(frame), QRectF(frame), theme.faded(colours.equipment, 0.16)
        hot.setBottom(limit.y())
        blown.setTopRight(limit)
        aim = QRectF(self._at(carbon.low, state.overheated_above), self._at(carbon.high, self._coldest))
        for area, fill in ((hot, shade), (blown, shade), (aim, colours.target)):
            pen.fillRect(area, fill)
        for word, place, align in (
            ("overheated", self._label(hot.left(), hot.bottom(), hot.width() - 6), RIGHT),
            ("overblown", self._label(blown.left() + 4, blown.bottom(), 100), LEFT),
            ("aim", self._label(aim.right() + 4, aim.bottom(), 60), LEFT),
        ):
            pen.write(place, word, align, pixels=self._pixels)

    def _draw_path(self, pen: Pen, state: EafState) -> None:
        colours, points = theme.colours(), [self._at(*point) for point in state.path]
        if not points:
            pen.write(self._frame, "No carbon and temperature yet", CENTRE, pixels=self._pixels)
            return
        self._draw_expected(
            pen, points[-1], self._advice, colours.equipment if self._tried else colours.accent
        )
        if self._tried:
            self._draw_expected(pen, points[-1], self._tried, colours.accent)
        pen.line(points, colours.text, 1.6)
        for point in points:
            pen.dot(point, 4, colours.text, hollow=point is not points[-1])

    def _draw_expected(self, pen: Pen, start: QPointF, advice: Advice, colour: QColor) -> None:
        carbon, temperature = advice.prediction("C"), advice.prediction("temperature")
        if carbon is None or temperature is None:
            return
        end = self._at(carbon.value, temperature.value)
        pen.line((start, end), colour, 1.6, dashed=True)
        interval = QRectF(self._at(carbon.low, temperature.high), self._at(carbon.high, temperature.low))
        pen.shape(interval, theme.faded(colour, 0.22), colour, 1.2, radius=3)
        pen.dot(end, 2.5, colour)
