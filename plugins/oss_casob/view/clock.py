"""The time from arrival to departure, with the planned steps on it."""

from datetime import UTC, tzinfo

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from oss_casob.state import CasobState
from oss_desktop.sdk import MINUTE_S
from oss_desktop.widgets import clock, theme

STEP_WORDS = {"measure": "probe", "aluminium": "Al"}
_ALIGN = Qt.AlignmentFlag


class Clock(QWidget):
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

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, state, unit = theme.colours(), self._state, self.height() / 60
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            heading = QRectF(0, 0, self.width(), 24 * unit)
            painter.setFont(theme.font(18 * unit, bold=True))
            painter.setPen(colours.text if state else colours.muted)
            painter.drawText(heading, _ALIGN.AlignLeft | _ALIGN.AlignVCenter, self.text())
            if state is None or state.departure is None:
                return
            painter.setFont(theme.font(12 * unit))
            painter.setPen(colours.muted)
            planned = f"Departure {clock(state.departure, self._zone, '%H:%M')}"
            painter.drawText(heading, _ALIGN.AlignRight | _ALIGN.AlignVCenter, planned)
            span = max(state.departure - state.arrived, *(time - state.arrived for time, _ in state.steps), 1)
            bar = QRectF(0, 29 * unit, self.width(), 7 * unit)

            def place(time: float) -> float:
                return bar.width() * min(max((time - state.arrived) / span, 0), 1)

            painter.fillRect(bar, colours.grid)
            painter.fillRect(QRectF(0, bar.top(), place(self._now), bar.height()), colours.equipment)
            painter.setBrush(colours.accent)
            free = 0.0
            for time, name in state.steps:
                word = STEP_WORDS.get(name, name)
                width = painter.fontMetrics().horizontalAdvance(word)
                left = min(max(place(time) - width / 2, free), self.width() - width)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.drawEllipse(QPointF(max(place(time), 5 * unit), bar.center().y()), 5 * unit, 5 * unit)
                if left >= free:
                    painter.setPen(colours.muted)
                    painter.drawText(QPointF(left, 53 * unit), word)
                    free = left + width + 6
