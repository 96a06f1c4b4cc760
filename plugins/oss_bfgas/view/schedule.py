"""Lets the operator reissue a schedule when the plant will not keep it."""

import math
import re
from collections.abc import Sequence
from datetime import datetime, time, timedelta, tzinfo

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from oss_bfgas.signals import SCHEDULE
from oss_bfgas.state import Schedule
from oss_desktop.sdk import HOUR_S, Refusal
from oss_desktop.widgets import Button, Label, clock, column, number, read_number, row

NOW = "now"
REACH_S = 20 * HOUR_S  # a time of day further ahead than this is taken for one that has passed
ROUTINE_CHANGES = 6


class ScheduleEditor(QWidget):
    """`issued` gives the whole plan from now on, as (signal, value, time): it replaces the last."""

    issued = Signal(object)
    finished = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._now = 0.0
        self._zone: tzinfo | None = None
        self._schedules: dict[str, Schedule] = {}
        self._shown: dict[str, float] = {}
        self._beyond: list[tuple[float, float]] = []
        self.choice = QComboBox()
        self.choice.setAccessibleName("Schedule")
        self.choice.activated.connect(self._fill)
        self.table = QTableWidget(0, 2)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(24)
        self.table.setTabKeyNavigation(False)
        self.problem = Label(role="problem", wrap=True)
        self.issue = Button("&Issue", self._issue, role="primary")
        add, remove = Button("Add a ro&w", lambda: self._add("", "")), Button("Re&move", self._remove)
        buttons = row(add, remove, None, Button("Cancel", self.finished.emit), self.issue)
        self.setLayout(column(self.choice, self.table, self.problem, buttons, spacing=4))

    def follow(self, now: float, zone: tzinfo, schedules: Sequence[Schedule]) -> None:
        """New data never touches what is being typed."""
        self._now, self._zone = now, zone
        self._schedules |= {schedule.name: schedule for schedule in schedules}

    def begin(self) -> None:
        self.choice.clear()
        for name in self._schedules:
            self.choice.addItem(_plain(name)[:1].upper() + _plain(name)[1:], name)
        self._fill()
        self.choice.setFocus()

    def _fill(self) -> None:
        assert self._zone
        schedule = self._schedules[self.choice.currentData()]
        unit = schedule.unit or "in the plant's unit"
        self.table.setHorizontalHeaderLabels(["From (hh:mm)", f"Value ({unit})"])
        self.table.setRowCount(0)
        self.problem.say("")
        self._shown, self._beyond = {}, []
        for moment, value in zip(schedule.time.tolist(), schedule.value.tolist(), strict=True):
            if moment > self._now + REACH_S:
                self._beyond.append((moment, value))
                continue
            text = (
                NOW
                if moment <= self._now
                else clock(moment, self._zone, "%H:%M:%S" if moment % 60 else "%H:%M")
            )
            self._shown[text] = moment
            self._add(text, f"{value:,.10g}".replace(",", " "))
        if NOW not in self._shown:
            self._add(NOW, "")
        self.table.setCurrentCell(0, 1)

    def _add(self, *texts: str) -> None:
        last = self.table.rowCount()
        self.table.insertRow(last)
        for position, text in enumerate(texts):
            self.table.setItem(last, position, QTableWidgetItem(text))
        self.table.setCurrentCell(last, 0)

    def _remove(self) -> None:
        self.table.removeRow(self.table.currentRow())

    def _issue(self) -> None:
        self.table.setCurrentCell(-1, -1)  # takes in a cell that is still being typed
        try:
            points = self._points()
        except Refusal as refusal:
            self.problem.say(str(refusal))
            return
        self.issued.emit([(self.choice.currentData(), value, moment) for moment, value in points])
        self.finished.emit()

    def _points(self) -> list[tuple[float, float]]:
        points: dict[float, float] = {}
        for line in range(self.table.rowCount()):
            when, typed = (item.text().strip() if (item := self.table.item(line, k)) else "" for k in (0, 1))
            if not when and not typed:
                continue
            moment = self._moment(when)
            if moment in points:
                raise Refusal(f"{when} is there twice. Remove one of the rows.")
            if not typed:
                raise Refusal(f"The row for {when} has no value. Type one, or remove the row.")
            points[moment] = read_number(typed)
        ordered = sorted(points.items())
        begun = [value for moment, value in ordered if moment <= self._now]
        if not begun:
            raise Refusal(f"Nothing says what holds now. Add a row from “{NOW}”.")
        return [(self._now, begun[-1]), *ordered[len(begun) :], *self._beyond]

    def _moment(self, text: str) -> float:
        if text in self._shown or text.lower() == NOW:
            return self._shown.get(text, -math.inf)
        found = re.fullmatch(r"([01]?\d|2[0-3])[:.]?([0-5]\d)", text)
        if not found:
            raise Refusal(f"“{text}” is not a time of day. Type it as 14:30, or type “{NOW}”.")
        today = datetime.fromtimestamp(self._now, self._zone).date()
        for day, fold in ((0, 0), (0, 1), (1, 0)):
            moment = datetime.combine(today + timedelta(day), time(int(found[1]), int(found[2])), self._zone)
            if -60 < (ahead := moment.replace(fold=fold).timestamp() - self._now) <= REACH_S:
                return self._now + ahead
        raise Refusal(f"{text} has passed. Type a later time, or “{NOW}”.")


def next_change(schedules: Sequence[Schedule], now: float, zone: tzinfo) -> str:
    """The next planned change, leaving out routine such as the stoves' changeovers if there is any other."""
    changes = [
        (len(schedule.time) > ROUTINE_CHANGES, moment, schedule.name, value, schedule.unit)
        for schedule in schedules
        for moment, value in zip(schedule.time.tolist(), schedule.value.tolist(), strict=True)
        if moment > now
    ]
    if not changes:
        return "No change is planned." if schedules else ""
    _, moment, name, value, unit = min(changes)
    amount = number(value) if unit in name else f"{number(value)} {unit}"
    return f"Planned at {clock(moment, zone, '%H:%M')}: {_plain(name)} {amount}"


def _plain(name: str) -> str:
    return name.removeprefix(SCHEDULE).replace("_", " ")
