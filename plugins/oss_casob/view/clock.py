"""The time from arrival to departure, with the planned steps on it."""

from datetime import UTC, tzinfo

from PySide6.QtCore import QRectF

from oss_casob.state import CasobState
from oss_desktop.sdk import MINUTE_S
from oss_desktop.widgets import RIGHT, Drawing, Pen, clock, theme

STEP_WORDS = {"measure": "probe", "aluminium": "Al"}


class Clock(Drawing):
    design_size = (360, 60)

    def __init__(self) -> None:
        super().__init__()
        self._state: CasobState | None = None
        self._now = 0.0
        self._zone: tzinfo = UTC
        self.setMinimumHeight(56)
        self.setMaximumHeight(100)

    def show_state(self, state: CasobState | None, now: float, zone: tzinfo) -> None:
        self._state, self._now, self._zone = state, now, zone
        self.setAccessibleName(self.text())
        self.update()

    def text(self) -> str:
        if self._state is None:
            return "No ladle to show"
        if self._state.departure is None:
            return "No planned departure"
        minutes = (self._state.departure - self._now) / MINUTE_S
        return f"{max(minutes, 0):.0f} min left" if minutes > -1 else f"{-minutes:.0f} min past its time"

    def draw(self, pen: Pen, box: QRectF) -> None:
        colours, state, heading = theme.colours(), self._state, QRectF(0, 0, box.width(), 24)
        pen.write(heading, self.text(), colour=colours.text if state else None, pixels=18, bold=True)
        if state is None or state.departure is None:
            return
        pen.write(heading, f"Departure {clock(state.departure, self._zone, '%H:%M')}", RIGHT)
        span = max(state.departure - state.arrived, *(time - state.arrived for time, _ in state.steps), 1)
        bar = QRectF(0, 29, box.width(), 7)

        def place(time: float) -> float:
            return bar.width() * min(max((time - state.arrived) / span, 0), 1)

        pen.fillRect(bar, colours.grid)
        pen.fillRect(QRectF(0, bar.top(), place(self._now), bar.height()), colours.equipment)
        free = 0.0
        for time, name in state.steps:
            word = STEP_WORDS.get(name, name)
            width = pen.fontMetrics().horizontalAdvance(word) + 2
            left = min(max(place(time) - width / 2, free), box.width() - width)
            pen.dot((min(max(place(time), 5), box.width() - 5), bar.center().y()), 5, colours.accent)
            if left >= free:
                free = left + pen.write(QRectF(left, 41, width, 16), word) + 6
