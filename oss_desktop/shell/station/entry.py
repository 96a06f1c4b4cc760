"""Manual entry of any input."""

import re
from datetime import datetime, timedelta

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit

from oss_desktop.engine.messages import Entry, Snapshot
from oss_desktop.sdk import ABORTED, Kind, Refusal, Scene, Unit, to_iso
from oss_desktop.sdk import Signal as PlantSignal
from oss_desktop.widgets import Button, Label, Panel, number, read_number, row

ABORT = PlantSignal(ABORTED, "Aborted", Kind.EVENT, low=0, high=1, ends_heat=True)


def read_time(text: str, scene: Scene) -> float:
    """A time of day in plant time, on the day that puts it nearest to now; or a full ISO date and time."""
    text = text.strip()
    try:
        if parts := re.fullmatch(r"(\d{1,2})[:.]?(\d\d)(?:[:.](\d\d))?", text):
            hour, minute, second = (int(part or 0) for part in parts.groups())
            today = datetime.fromtimestamp(scene.now, scene.zone)
            typed = today.replace(hour=hour, minute=minute, second=second, microsecond=0)
            moments = [typed + timedelta(days=days) for days in (-1, 0, 1)]
        else:
            typed = datetime.fromisoformat(text)
            moments = [typed if typed.tzinfo else typed.replace(tzinfo=scene.zone)]
    except ValueError:
        raise Refusal(f"“{text}” is not a time. Type it like 14:05, or 2025-03-01 14:05.") from None
    times = (moment.replace(fold=fold).timestamp() for moment in moments for fold in (0, 1))
    return min(times, key=lambda time: abs(time - scene.now))


class EntryForm(Panel):
    """The heat is fixed when the form opens, so a value cannot go to one that began while it was typed."""

    entered = Signal(str, object)
    shown = Signal(bool)

    def __init__(self, unit: Unit) -> None:
        super().__init__("Enter a value")
        self._choices = (*unit.signals.declared, *[ABORT] * unit.has_heats)
        self._heat_word = unit.heat_word
        self._snapshot: Snapshot | None = None
        self.heat, self.value = QLineEdit(maxLength=64), QLineEdit(maxLength=200)
        self.time = QLineEdit(placeholderText="now")
        self.signal, self.member = QComboBox(), QComboBox(editable=True)
        self.signal.addItems([", ".join(filter(None, (s.title, s.unit))) for s in self._choices])
        self.signal.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.signal.setCurrentIndex(
            next((i for i, s in enumerate(self._choices) if s.kind is Kind.READING), 0)
        )
        self.signal.currentIndexChanged.connect(self._adapt)
        self.problem = Label(role="problem", wrap=True)
        self.submit = Button("Enter", self._submit, "primary")
        self._form = QFormLayout()
        self._form.addRow(unit.heat_word.capitalize(), self.heat)
        for title, field in (
            ("Signal", self.signal),
            ("Name", self.member),
            ("Value", self.value),
            ("Time", self.time),
        ):
            self._form.addRow(title, field)
        self.body.addLayout(self._form)
        self.body.addWidget(self.problem)
        self.body.addLayout(row(None, Button("Close", self.hide), self.submit))
        self.hide()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def open(self) -> None:
        self.heat.setText(self._snapshot.scene.heat.id if self._snapshot else "")
        self.submit.setEnabled(True)
        self.time.clear()
        self._adapt()
        self.show()
        (self.heat if self.heat.isVisible() and not self.heat.text() else self.value).setFocus()

    def refuse(self, cause: str) -> None:
        self.submit.setEnabled(True)
        self.problem.say(cause)
        self.show()

    def setVisible(self, visible: bool) -> None:
        self.shown.emit(visible)
        super().setVisible(visible)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.submit.click()
        elif event.key() == Qt.Key.Key_Escape:
            self.hide()
        else:
            super().keyPressEvent(event)

    def _adapt(self) -> None:
        signal, snapshot = self._choices[self.signal.currentIndex()], self._snapshot
        known = (
            {*snapshot.signals, *(sample.signal for sample in snapshot.scene.heat.log)} if snapshot else ()
        )
        self.member.clear()
        self.member.addItems(sorted(n.removeprefix(signal.name) for n in known if n.startswith(signal.name)))
        self.member.setCurrentText("")
        self._form.setRowVisible(self.member, signal.is_family)
        self._form.setRowVisible(self.heat, not signal.plantwide)
        bounded = signal.form == "number" and signal.high - signal.low < float("inf")
        hint = f"{number(signal.low)} to {number(signal.high)} {signal.unit}" if bounded else signal.unit
        self.value.setPlaceholderText("14:05" if signal.form == "time" else hint)
        self.value.setText("1" if signal.ends_heat else "")
        self.problem.say("")

    def _submit(self) -> None:
        try:
            heat, entry = self._read()
        except Refusal as refusal:
            self.refuse(str(refusal))
        else:
            self.submit.setEnabled(False)  # until the engine answers, so that a dose is not entered twice
            self.entered.emit(heat, (entry,))

    def _read(self) -> tuple[str, Entry]:
        signal, text = self._choices[self.signal.currentIndex()], self.value.text().strip()
        member = self.member.currentText().strip() if signal.is_family else ""
        heat = "" if signal.plantwide else self.heat.text().strip()
        if self._snapshot is None:
            raise Refusal("The station has not started yet. Try again in a moment.")
        for title, empty in (
            (f"{self._heat_word}'s number", not (heat or signal.plantwide)),
            ("name", signal.is_family and not member),
            ("value", not text),
        ):
            if empty:
                raise Refusal(f"Type the {title}.")
        scene = self._snapshot.scene
        value: float | str = text
        if signal.form != "text":
            value = read_number(text) if signal.form == "number" else to_iso(read_time(text, scene))
        time = read_time(self.time.text(), scene) if self.time.text().strip() else None
        return heat, Entry(signal.name + member, value, time)
