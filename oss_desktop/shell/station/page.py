"""The station page: puts its parts together, and turns the operator's clicks into commands."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QWidget

from oss_desktop.engine.messages import Accept, Enter, Entry, Override, Retract, Snapshot, Try, Watch
from oss_desktop.sdk import Action, Sample
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.mode_frame import ModeFrame
from oss_desktop.shell.station.advice_card import AdviceCard
from oss_desktop.shell.station.entry import EntryForm
from oss_desktop.shell.station.events import Events, Recent, spelled
from oss_desktop.shell.station.header import Header
from oss_desktop.shell.station.trends import Trends
from oss_desktop.shell.station.view_pane import ViewPane
from oss_desktop.shell.turns import Turns
from oss_desktop.widgets import column, tip

MOST_UNDONE = 20


class StationPage(ModeFrame):
    """Shows the engine's station of that name, live or replayed. Only a visible page draws.

    The advice comes first. The unit's view and each plot follow in later turns of the event loop.
    """

    def __init__(self, desk: Desk, station: str, unit_name: str, parent: QWidget) -> None:
        super().__init__(parent)
        self._desk, self.station, self._unit = desk, station, desk.unit(unit_name)
        unit, self._key = self._unit, f"{station}/{unit_name}"
        self._heat = ""
        self._undoable: deque[tuple[Sample, ...]] = deque(maxlen=MOST_UNDONE)
        self.turns = Turns(self)
        self.header, self.card = Header(unit), AdviceCard(unit)
        self.view_pane, self.trends = ViewPane(unit), Trends(desk, unit, f"{self._key}/trends", self.turns)
        self.entry, self.events, self.recent = EntryForm(unit), Events(unit), Recent(unit)
        self._parts = (
            self.header,
            self.card,
            self.view_pane,
            self.trends,
            self.entry,
            self.events,
            self.recent,
        )
        self._lay_out()
        entry = desk.plant.stations.get(station)
        self.header.title.setText(entry.title or station if entry else unit.title)
        self._connect()

    def watch(self) -> None:
        """Tell the engine that this page is on screen."""
        if self.isVisible():
            self._desk.send(
                Watch(self.station, self.header.pinned, self.trends.added_signals), failed=_ignore
            )

    def forget(self) -> None:
        """The station has started afresh or jumped in time, so there is nothing to undo."""
        self._undoable.clear()
        self.events.undo.setEnabled(False)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if snapshot.station == self.station and snapshot.unit == self._unit.name and self.isVisible():
            self._heat = snapshot.scene.heat.id
            self.show_mode(snapshot.mode)
            for part in self._parts:
                part.show_snapshot(snapshot)

    def showEvent(self, event: QShowEvent) -> None:
        self.turns.add(self.view_pane.open_view)
        self.watch()
        if snapshot := self._desk.snapshots.get(self.station):
            self.show_snapshot(snapshot)

    def hideEvent(self, event: QHideEvent) -> None:
        self._desk.send(Watch(""), failed=_ignore)

    def _lay_out(self) -> None:
        """From the outside in, since Qt styles a widget's children again whenever it gets a new parent."""
        rows = QSplitter(Qt.Orientation.Vertical, self)
        top, bottom = QSplitter(rows), QSplitter(rows)
        side = QWidget(bottom)
        side.setLayout(column(self.entry, self.events, self.recent))
        self._split(top, "top", {self.card: 50, self.view_pane: 50})
        self._split(bottom, "bottom", {self.trends: 65, side: 35})
        self._split(rows, "rows", {top: 47, bottom: 53})
        self.setLayout(column(self.header, rows, spacing=6, margin=11))

    def _connect(self) -> None:
        self._desk.snapshot.connect(self.show_snapshot)
        self._desk.plugins_ready.connect(self.watch)
        self.header.heat_chosen.connect(self.watch)
        self.trends.signals_changed.connect(self.watch)
        self.card.accepted.connect(self._accept)
        self.card.overridden.connect(self._override)
        self.view_pane.tried.connect(self._try)
        self.view_pane.entered.connect(self._enter_from_view)
        self.entry.entered.connect(self._enter)
        self.entry.shown.connect(self.recent.setHidden)
        self.events.enter.clicked.connect(self.entry.open)
        self.events.undo.clicked.connect(self._undo)
        self.events.undo.setEnabled(False)
        self.events.retracted.connect(self._retract)

    def _split(self, splitter: QSplitter, name: str, shares: dict[QWidget, int]) -> None:
        key = f"{self._key}/{name}"
        for index, (part, share) in enumerate(shares.items()):
            splitter.insertWidget(index, part)
            splitter.setStretchFactor(index, share)
        splitter.setSizes([100 * share for share in shares.values()])
        if isinstance(state := self._desk.remembered.value(key), QByteArray):
            splitter.restoreState(state)
        splitter.setChildrenCollapsible(False)
        splitter.setHandleWidth(8)
        splitter.splitterMoved.connect(lambda: self._desk.remembered.setValue(key, splitter.saveState()))

    def _accept(self, heat: str, action: Action) -> None:
        self._desk.record(Accept(self.station, heat, action), self._recorded)

    def _override(self, heat: str, reason: str) -> None:
        self._desk.record(Override(self.station, heat, reason), self._recorded)

    def _try(self, action: Action | None) -> None:
        self._desk.send(Try(self.station, action))

    def _enter(self, heat: str, entries: tuple[Entry, ...]) -> None:
        self._desk.record(Enter(self.station, heat, entries), self._entered, self.entry.refuse)

    def _enter_from_view(self, entries: Iterable[tuple[Any, ...]]) -> None:
        command = Enter(self.station, self._heat, tuple(Entry(*entry) for entry in entries))
        self._desk.record(command, self._confirm)

    def _entered(self, samples: tuple[Sample, ...]) -> None:
        self.entry.hide()
        self._confirm(samples)

    def _confirm(self, samples: tuple[Sample, ...]) -> None:
        """Plantwide values, and those of another heat, do not show among the events."""
        self._recorded(samples)
        if samples and (not samples[0].heat or samples[0].heat != self._heat):
            title, value = spelled(samples[0], self._unit.signals, self._desk.plant.timezone)
            what = f"{title} {value}" if len(samples) == 1 else f"{len(samples)} values of {title}"
            self._desk.notify(f"Recorded {what.strip()}. Undo takes it back.")

    def _recorded(self, samples: tuple[Sample, ...]) -> None:
        if samples:
            self._undoable.append(samples)
            title, value = spelled(samples[0], self._unit.signals, self._desk.plant.timezone)
            self.events.undo.setToolTip(tip(f"Undo {title} {value}  Ctrl+Z"))
            self.events.undo.setEnabled(True)

    def _undo(self) -> None:
        for sample in self._undoable.pop():
            self._retract(sample, reinstate=False)
        self.events.undo.setEnabled(False)
        if self._undoable:
            self._recorded(self._undoable.pop())

    def _retract(self, sample: Sample, reinstate: bool) -> None:
        self._desk.send(Retract(self.station, sample, reinstate))


def _ignore(cause: str) -> None:
    """Watching fails only while the engine restarts, and is asked for again once it is back."""
