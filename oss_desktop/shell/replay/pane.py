"""A replay on the operator's own page, with play, pause, speed, seek and step."""

import math
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QFrame, QSlider, QWidget

from oss_desktop.engine.messages import CloseReplay, OpenReplay, Play, Seek, Snapshot, Step, Transport
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.icons import icon
from oss_desktop.shell.station.page import StationPage
from oss_desktop.widgets import Button, Label, clock, column, row, theme

SPEEDS = {"1×": 1.0, "10×": 10.0, "60×": 60.0, "600×": 600.0, "3600×": 3600.0, "Fastest": math.inf}
_MOMENT = "%d %b %Y  %H:%M:%S"


class ReplayPane(QWidget):
    """Call `open` with a station name of your own. `shown` gives each of that station's snapshots.

    Set `span` to keep the slider to a part of the history: one for years of heats could not be aimed.
    """

    shown = Signal(object)
    opened = Signal()

    def __init__(self, desk: Desk, empty: str = "") -> None:
        super().__init__()
        self._desk = desk
        self.replay: OpenReplay | None = None
        self.page: StationPage | None = None
        self.transport: Transport | None = None
        self.span = (-math.inf, math.inf)
        self._now, self._seeking = 0.0, False
        self._next_seek: float | None = None
        self._held: tuple[str | None] | None = None  # while put away, the heat that was held
        self.notice = Label(empty, "muted", wrap=True)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.back = Button("", partial(self.step, -1), key="Ctrl+Left")
        self.play = Button("", self.toggle, "primary", "Ctrl+Space")
        self.forward = Button("", partial(self.step, 1), key="Ctrl+Right")
        for button, name in (
            (self.back, "Previous event"),
            (self.play, "Play or pause"),
            (self.forward, "Next event"),
        ):
            button.setAccessibleName(name)
            button.setToolTip(f"{name}  {button.toolTip()}")
        self.speed = QComboBox()
        self.speed.setAccessibleName("Speed")
        self.speed.addItems(list(SPEEDS))
        self.speed.setCurrentText("60×")
        self.speed.activated.connect(self._change_speed)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setSingleStep(60)
        self.slider.setAccessibleName("Time")
        self.slider.valueChanged.connect(self._slid)
        self._time, self._reopen = Label(role="heading"), Button("Open again", self._open_again)
        self._reopen.hide()
        self._bar = QFrame()
        self._bar.setObjectName("strip")
        controls = (self.back, self.play, self.forward, self.speed, self.slider, self._time, self._reopen)
        self._bar.setLayout(row(*controls, margin=5))
        self._layout = column(self.notice, self._bar, spacing=0)
        self.setLayout(self._layout)
        self._bar.hide()
        self._draw_icons()
        desk.snapshot.connect(self._show)
        desk.plugins_ready.connect(self._lost)

    def open(self, replay: OpenReplay) -> None:
        """It replaces the replay that is open."""
        self.close_replay(f"Opening {replay.history.name}…")
        self.replay = replay
        self._desk.send(replay, partial(self._opened, replay), partial(self._refused, replay))

    def close_replay(self, notice: str = "") -> None:
        if self.replay:
            self._desk.send(CloseReplay(self.replay.station), failed=lambda _: None)
        self._drop_page()
        self.replay = self.transport = self._next_seek = self._held = None
        self.notice.say(notice, "muted")
        self._bar.hide()
        self._reopen.hide()

    def put_away(self) -> None:
        """Free the operator's page until this is next shown. The engine keeps the replay as it is."""
        if self.page:
            self._held = (self.page.header.pinned,)
            self._drop_page()

    def toggle(self) -> None:
        if self.replay and self.transport:
            self._desk.send(
                Play(self.replay.station, not self.transport.playing, SPEEDS[self.speed.currentText()])
            )

    def step(self, direction: int) -> None:
        if self.replay and self.page:
            self.page.forget()
            self._desk.send(Step(self.replay.station, 1 if direction > 0 else -1))

    def seek(self, time: float) -> None:
        """While one seek is under way, only the newest of those that follow is kept."""
        self._next_seek = time
        if not self._seeking:
            self._seek_next()

    def showEvent(self, event: QShowEvent) -> None:
        if self.replay and self._held:
            self._add_page(self.replay).header.choose(*self._held)
            self._held = None

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._draw_icons()

    def _seek_next(self, _: str = "") -> None:
        time, self._next_seek, self._seeking = self._next_seek, None, False
        if time is not None and self.replay and self.page:
            self._seeking = True
            self.page.forget()
            self._desk.send(Seek(self.replay.station, time), self._seek_next, self._seek_next)

    def _opened(self, replay: OpenReplay) -> None:
        if replay is self.replay:
            self._add_page(replay)
            self.notice.hide()
            self._bar.show()
            self.opened.emit()

    def _add_page(self, replay: OpenReplay) -> StationPage:
        self.page = StationPage(self._desk, replay.station, replay.unit, self)
        self._layout.insertWidget(0, self.page, 1)
        self.page.show()
        return self.page

    def _drop_page(self) -> None:
        if self.page:
            self.page.hide()
            self.page.deleteLater()
            self.page = None

    def _refused(self, replay: OpenReplay, cause: str) -> None:
        if replay is self.replay:
            self.replay = None
            self.notice.say(cause, "problem")

    def _lost(self) -> None:
        """A new engine does not have the replay. It may be what stopped the last one, so the user decides."""
        self._reopen.setVisible(self.transport is not None)

    def _open_again(self) -> None:
        if self.replay:
            self.open(replace(self.replay, at=self._now or None))

    def _show(self, snapshot: Snapshot) -> None:
        if not (self.page and snapshot.station == self.page.station and (transport := snapshot.transport)):
            return
        was, self._now = self.transport, snapshot.scene.now
        self.transport = transport = transport._replace(
            start=max(transport.start, min(self.span[0], self._now)),
            end=min(transport.end, max(self.span[1], self._now)),
        )
        if was is None or was.playing != transport.playing:
            self._draw_icons()
        if not (self.slider.isSliderDown() or self._seeking):
            self.slider.blockSignals(True)
            self.slider.setMaximum(min(2**31 - 1, math.ceil(transport.end - transport.start)))
            self.slider.setPageStep(max(60, self.slider.maximum() // 50))
            self.slider.setValue(min(self.slider.maximum(), round(self._now - transport.start)))
            self.slider.blockSignals(False)
            self._time.setText(clock(self._now, snapshot.scene.zone, _MOMENT))
        self.shown.emit(snapshot)

    def _slid(self, seconds: int) -> None:
        if self.transport:
            time = min(self.transport.start + seconds, self.transport.end)
            self._time.setText(clock(time, self._desk.plant.timezone, _MOMENT))
            self.seek(time)

    def _change_speed(self) -> None:
        if self.replay and self.transport:
            self._desk.send(
                Play(self.replay.station, self.transport.playing, SPEEDS[self.speed.currentText()])
            )

    def _draw_icons(self) -> None:
        colours, playing = theme.colours(), self.transport and self.transport.playing
        self.back.setIcon(icon("skip-previous", colours.text))
        self.play.setIcon(icon("pause" if playing else "play", colours.on_accent))
        self.forward.setIcon(icon("skip-next", colours.text))
