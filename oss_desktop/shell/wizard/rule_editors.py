"""Editors for what becomes of one column, and for how heats are marked."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QLineEdit, QWidget

from oss_desktop.history.mapping import WEEK_MINUTES, ColumnRule, HeatRule
from oss_desktop.history.suggestions import CHEMISTRY
from oss_desktop.history.units import alternatives
from oss_desktop.sdk import Kind, Signals
from oss_desktop.shell.wizard.step import chooser, form, offer
from oss_desktop.widgets import read_number, tip

FORMULAS = dict(CHEMISTRY)
MOMENTS = {"end": "The end of its operation", "start": "The start of its operation"}
STARTS = {"value": "It holds the id", "change": "One starts when it changes", "sample": "Each row starts one"}


class ColumnEditor(QWidget):
    """`edited` carries the new `ColumnRule`."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._signals, self._name, self._rule = Signals(), "", ColumnRule()
        self.signal, self.member, self.measured_in, self.at = chooser(), chooser(True), chooser(), chooser()
        self.delay = _minutes("The row has the time of sampling, and the result comes this much later.")
        self.stamped_late = _minutes("The row has the time of the result, and the sample is this much older.")
        self.period = _minutes("The value is the mean of this long a period after its time.")
        self.totaliser, self.failed = (
            QCheckBox("A running total"),
            QLineEdit(placeholderText="such as 0; 9999"),
        )
        self._form = form(
            ("Signal", self.signal),
            ("Which", self.member),
            ("Unit in the file", self.measured_in),
            ("Lab delay", self.delay),
            ("Stamped late by", self.stamped_late),
            ("Mean of the next", self.period),
            ("Belongs to", self.at),
            ("Failed values", self.failed),
            ("", self.totaliser),
        )
        self.setLayout(self._form)
        self.signal.activated.connect(self._signal_chosen)
        self.member.currentTextChanged.connect(self._member_chosen)
        self.measured_in.activated.connect(lambda: self._edit(measured_in=self.measured_in.currentData()))
        self.at.activated.connect(lambda: self._edit(at=self.at.currentData()))
        self.delay.valueChanged.connect(lambda value: self._edit(delay_minutes=value))
        self.stamped_late.valueChanged.connect(lambda value: self._edit(stamped_late_minutes=value))
        self.period.valueChanged.connect(lambda value: self._edit(period_minutes=value))
        self.totaliser.clicked.connect(lambda checked: self._edit(totaliser=checked))
        self.failed.editingFinished.connect(self._failed_typed)

    def show_rule(self, signals: Signals, name: str, rule: ColumnRule) -> None:
        self._signals, self._name = signals, name
        found = signals.find(rule.signal)
        family = found.name if found and found.is_family else ""
        titles = {
            s.name: s.title + f" ({s.unit})" * bool(s.unit) + "…" * s.is_family for s in signals.declared
        }
        units = {unit: unit for unit in alternatives(found.unit)} if found else {}
        self.blockSignals(True)
        offer(self.signal, {"": "Leave it out", **titles}, found.name if found else rule.signal)
        members = FORMULAS[family].values() if family in FORMULAS else [name]
        offer(self.member, {member: member for member in members}, rule.signal.removeprefix(family))
        offer(self.measured_in, {"": "As the header says", **units}, rule.measured_in)
        offer(self.at, MOMENTS, rule.at)
        self.delay.setValue(rule.delay_minutes)
        self.stamped_late.setValue(rule.stamped_late_minutes)
        self.period.setValue(rule.period_minutes)
        self.totaliser.setChecked(rule.totaliser)
        self.failed.setText("; ".join(f"{value:.15g}" for value in rule.failed))
        self._form.setRowVisible(self.member, bool(family))
        self._rule = rule
        self.blockSignals(False)

    def _edit(self, **changes: object) -> None:
        self._rule = self._rule.model_copy(update=changes)
        self.edited.emit(self._rule)

    def _signal_chosen(self) -> None:
        signal = self.signal.currentData()
        if signal.endswith("."):
            signal += FORMULAS.get(signal, {}).get(self._name.strip("% ").lower(), self._name)
        if self._signals.find(signal) is not self._signals.find(self._rule.signal) or not signal:
            self._edit(signal=signal, measured_in="")
        self.show_rule(self._signals, self._name, self._rule)

    def _member_chosen(self, member: str) -> None:
        if (family := self.signal.currentData() or "").endswith("."):
            self._edit(signal=family + (member.strip() or self._name))

    def _failed_typed(self) -> None:
        if self.failed.isModified():
            self._edit(
                failed=tuple(read_number(text) for text in self.failed.text().split(";") if text.strip())
            )


class HeatEditor(QWidget):
    """`edited` carries the new `HeatRule`, or None."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.marker, self.by, self.start = chooser(), chooser(), chooser()
        self.gap = _minutes("A silence this long also starts one.")
        self.longest = QDoubleSpinBox(minimum=0.01, maximum=1000, suffix=" h")
        self._details = {"How": self.by, "Or after": self.gap, "At most": self.longest, "Sends": self.start}
        self._form = form(("Marked by", self.marker), *self._details.items())
        self.setLayout(self._form)
        for box in (self.marker, self.by, self.start):
            box.activated.connect(self._edit)
        for spin in (self.gap, self.longest):
            spin.valueChanged.connect(self._edit)

    def show_rule(self, signals: Signals, names: Sequence[str], rule: HeatRule | None) -> None:
        rule = rule or HeatRule(column="")
        events = {s.name: s.title for s in signals.declared if s.kind is Kind.EVENT and not s.is_family}
        self.blockSignals(True)
        offer(self.marker, {"": "The files' own id column", **{name: name for name in names}}, rule.column)
        offer(self.by, STARTS, rule.by)
        offer(self.start, {"": "No signal at its start", **events}, rule.start_signal)
        self.gap.setValue(rule.gap_minutes)
        self.longest.setValue(rule.longest_hours)
        self._edit()
        self.blockSignals(False)

    def _edit(self) -> None:
        rule = HeatRule(
            column=self.marker.currentData(),
            by=self.by.currentData(),
            gap_minutes=self.gap.value(),
            longest_hours=self.longest.value(),
            start_signal=self.start.currentData(),
        )
        for detail in self._details.values():
            self._form.setRowVisible(detail, bool(rule.column))
        self.edited.emit(rule if rule.column else None)


def _minutes(about: str) -> QDoubleSpinBox:
    box = QDoubleSpinBox(maximum=WEEK_MINUTES, decimals=1, suffix=" min")
    box.setToolTip(tip(about))
    return box
