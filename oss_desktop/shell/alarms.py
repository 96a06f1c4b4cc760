"""The plant's alarms: the strip under every page, and the page that lists them all."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QMenu, QWidget

from oss_desktop.engine.messages import Acknowledge, AlarmState, Mode, Shelve, Snapshot
from oss_desktop.sdk import HOUR_S, MINUTE_S
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.pages import STATION
from oss_desktop.widgets import Button, DataTable, Label, Panel, clock, column, row, theme

SHELF_TIMES_S = {"15 minutes": 15 * MINUTE_S, "1 hour": HOUR_S, "8 hours": 8 * HOUR_S}
_STATES = ("unacknowledged", "returned", "acknowledged", "shelved")
_UNANSWERED = _STATES[:2]

StationAlarm = tuple[Snapshot, AlarmState]


def urgency(state: AlarmState) -> tuple[int, int, float]:
    """Sorts the most urgent first, and the oldest among equals."""
    return _STATES.index(state.state), list(theme.SHAPES).index(state.alarm.priority), state.since


def standing(alarms: Iterable[AlarmState]) -> list[AlarmState]:
    """Those whose cause is still there and that are not shelved, the highest priority first."""
    active = (state for state in alarms if state.state in ("unacknowledged", "acknowledged"))
    return sorted(active, key=lambda state: urgency(state)[1:])


def worded_alarm(state: AlarmState) -> str:
    return f"{state.alarm.title.rstrip('.')}. {state.alarm.response}"


def plant_alarms(desk: Desk) -> list[StationAlarm]:
    """Opened replays are not part of the plant."""
    stations = (desk.snapshots[name] for name in desk.plant.stations if name in desk.snapshots)
    return sorted(((s, state) for s in stations for state in s.alarms), key=lambda pair: urgency(pair[1]))


class _Responses(QWidget):
    """The buttons that answer one alarm. The shelving menu keeps to the alarm that it was opened for."""

    def __init__(self, desk: Desk, key: str = "") -> None:
        super().__init__()
        self._desk = desk
        self._subject: StationAlarm | None = None
        self._shelving: StationAlarm | None = None
        self.acknowledge = Button("Acknowledge", self._acknowledge, "primary", key)
        self.shelve = Button("Shelve ▾")
        menu = QMenu(self)
        for title, seconds in {**SHELF_TIMES_S, "Take off the shelf": 0.0}.items():
            menu.addAction(title).triggered.connect(lambda _=False, s=seconds: self._shelve(s))
        menu.aboutToShow.connect(self._hold)
        self.shelve.setMenu(menu)
        self.setLayout(row(self.acknowledge, self.shelve))
        self.answer(None)

    def answer(self, subject: StationAlarm | None) -> None:
        self._subject = subject
        self.acknowledge.setEnabled(subject is not None and subject[1].state in _UNANSWERED)
        self.shelve.setEnabled(subject is not None)

    def _hold(self) -> None:
        self._shelving = self._subject
        shelved = self._subject is not None and self._subject[1].state == "shelved"
        self.shelve.menu().actions()[-1].setVisible(shelved)

    def _acknowledge(self) -> None:
        if self._subject:
            self._desk.send(Acknowledge(self._subject[0].station, self._subject[1].alarm.name))

    def _shelve(self, seconds: float) -> None:
        if self._shelving:
            self._desk.send(Shelve(self._shelving[0].station, self._shelving[1].alarm.name, seconds))


class AlarmStrip(QFrame):
    """The most urgent alarm. It keeps its height when there is none, so that no button ever moves."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.badge, self.label, self._count = Label(), Label(wrap=True), Label(role="muted")
        self.responses = _Responses(desk, "F9")
        layout = row(self.badge, self.label, self._count, self.responses, spacing=10)
        layout.setContentsMargins(10, 5, 10, 5)
        layout.setStretch(1, 1)
        layout.setAlignment(self.badge, Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(layout)
        self.setObjectName("strip")
        self.setFixedHeight(42)
        self.refresh()

    def refresh(self) -> None:
        alarms = [pair for pair in plant_alarms(self._desk) if pair[1].state != "shelved"]
        self.responses.answer(alarms[0] if alarms else None)
        self.responses.setVisible(bool(alarms))
        self.badge.setVisible(bool(alarms))
        self._count.setText(f"{len(alarms) - 1} more" if len(alarms) > 1 else "")
        if not alarms:
            heard = (self._desk.snapshots.get(name) for name in self._desk.plant.stations)
            blind = any(snapshot is None or snapshot.stale for snapshot in heard)
            self.label.say("Alarms are not known for every station" if blind else "No alarms", "muted")
            return
        snapshot, state = alarms[0]
        alarm, fresh = state.alarm, state.state == "unacknowledged"
        self.badge.setText(
            f"{theme.SHAPES[alarm.priority]} {(alarm.priority if fresh else state.state).upper()}"
        )
        theme.mark(self.badge, "badge", alarm.priority if fresh else "quiet")
        station = snapshot.title if snapshot.mode is Mode.LIVE else f"{snapshot.title} ({snapshot.mode})"
        heat = f", {self._desk.unit(snapshot.unit).heat_word} {state.heat}" if state.heat else ""
        self.label.say(f"{station}{heat}: {worded_alarm(state)}", "")


class AlarmsPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._alarms: list[StationAlarm] = []
        columns = ("Priority", "Since", "Station", "Heat", "Alarm", "State", "Response")
        self.table = DataTable(columns, "There are no alarms.", sortable=False)
        self.responses = _Responses(desk)
        self.table.chosen.connect(self._choose)
        self.table.opened.connect(lambda i: desk.show_page(STATION + self._alarms[i][0].station))
        head = row(Label("Alarms", "title"), None, self.responses)
        self.setLayout(column(head, Panel("", self.table), margin=12))
        desk.snapshot.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        selected, zone = self.table.selected(), self._desk.plant.timezone
        kept = None if selected is None else _identity(self._alarms[selected])
        self._alarms = plant_alarms(self._desk)
        self.table.set_rows(
            (
                f"{theme.SHAPES[state.alarm.priority]} {state.alarm.priority}",
                clock(state.since, zone, "%d %b %H:%M:%S"),
                snapshot.title,
                state.heat,
                state.alarm.title,
                f"shelved until {clock(state.shelved_until, zone, '%H:%M')}"
                if state.state == "shelved" and state.shelved_until
                else state.state,
                state.alarm.response,
            )
            for snapshot, state in self._alarms
        )
        identities = list(map(_identity, self._alarms))
        if kept in identities and self.table.selected() != identities.index(kept):
            self.table.select(identities.index(kept))
        self._choose()

    def _choose(self) -> None:
        selected = self.table.selected()
        self.responses.answer(None if selected is None else self._alarms[selected])


def _identity(pair: StationAlarm) -> tuple[str, str]:
    return pair[0].station, pair[1].alarm.name
