"""Maps a server's nodes to a unit's signals, and shows what each gives right now."""

from collections.abc import Callable, Mapping
from datetime import tzinfo
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QWidget

from oss_desktop.history.units import alternatives
from oss_desktop.sdk import ABORTED, Kind, Refusal, Unit, from_iso, validated
from oss_desktop.shell.setup.words import FAULT, short, shown
from oss_desktop.sources.cleaning.bindings import Binding, bind, find_signal
from oss_desktop.sources.opcua.inspector import Present
from oss_desktop.sources.opcua.options import HEAT, Tag
from oss_desktop.widgets import Button, DataTable, Label, clock, column, number, row

COLUMNS = ("Signal", "Node", "Value now", "State")


class Mapper(QWidget):
    """`selected_node` gives the node that is selected in the browser."""

    changed = Signal()

    def __init__(
        self, unit: Unit, tags: Mapping[str, Tag], zone: tzinfo, selected_node: Callable[[], str]
    ) -> None:
        super().__init__()
        self.tags = dict(tags)
        self._unit, self._zone, self._selected_node = unit, zone, selected_node
        self._values: Mapping[str, Present] = {}
        self.table = DataTable(COLUMNS, sortable=False)
        self.table.chosen.connect(self._edit)
        self.signal, self.node, self.trigger, self.heat = (QLineEdit() for _ in range(4))
        self.trigger.setPlaceholderText("a counter or flag that announces each new value")
        self.heat.setPlaceholderText("only if it is not the station's heat tag")
        self.measured_in = QComboBox(editable=True)
        self.measured_in.setMinimumWidth(100)
        self.totaliser = QCheckBox("Running total")
        self.signal.textChanged.connect(self._suit_signal)
        self.problem = Label(role="problem", wrap=True)
        buttons = row(Button("Map", self.map, "primary"), Button("Unmap", self.unmap), self.problem, None)
        buttons.setStretch(2, 100)
        self.setLayout(column(self.table, self._fields(), buttons))
        self.show_values({})
        self.table.select(0)

    def _fields(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        grid.addWidget(Label("Signal"), 0, 0)
        grid.addLayout(row(self.signal, Label("Tag's unit"), self.measured_in, self.totaliser), 0, 1, 1, 2)
        self.signal.setAccessibleName("Signal")
        self.measured_in.setAccessibleName("Tag's unit")
        for line, (title, field) in enumerate(
            (("Node", self.node), ("Trigger", self.trigger), ("Heat", self.heat)), 1
        ):
            field.setAccessibleName(title)
            field.returnPressed.connect(self.map)
            grid.addWidget(Label(title), line, 0)
            grid.addWidget(field, line, 1)
            grid.addWidget(Button("Use selected", partial(self._take, field), "quiet"), line, 2)
        return grid

    @property
    def nodes(self) -> list[str]:
        return list(dict.fromkeys(node for tag in self.tags.values() for node in tag.nodes))

    @property
    def faults(self) -> int:
        return sum(str(cells[3]).startswith(FAULT) for cells in self.table.rows)

    def written(self) -> dict[str, Any]:
        """The tags as the plant file holds them."""
        tables = {name: tag.model_dump(exclude_defaults=True) for name, tag in self.tags.items()}
        return {name: table if len(table) > 1 else table["node"] for name, table in tables.items()}

    def map_to(self, node: str) -> None:
        self.node.setText(node)
        self.map()

    def map(self) -> None:
        name = self.signal.text().strip()
        given = {
            "node": self.node.text(),
            "unit": self.measured_in.currentText().strip() if self.measured_in.isEnabled() else "",
            "trigger": self.trigger.text().strip() or None,
            "heat": self.heat.text().strip() or None,
            "totaliser": self.totaliser.isChecked() and self.totaliser.isEnabled(),
        }
        try:
            if name.endswith("."):
                raise Refusal(f"Complete the signal's name after “{name}”, then press Map.")
            tags = self.tags | {
                name: validated(Tag, {"node": given["node"]} if name == HEAT else given, name)
            }
            if name != HEAT:
                bind(name, tags, self._unit.signals, self._zone)
        except Refusal as refusal:
            self.problem.say(str(refusal))
            return
        self._set(tags, name)

    def unmap(self) -> None:
        name = self.signal.text().strip()
        self._set({other: tag for other, tag in self.tags.items() if other != name}, name)

    def show_values(self, values: Mapping[str, Present]) -> None:
        """The selection and the fields being edited stay as they are."""
        self._values, selected, scrolled = (
            values,
            self.table.selected(),
            self.table.verticalScrollBar().value(),
        )
        self.table.blockSignals(True)
        self.table.set_rows(self._cells(name) for name in self._names())
        if selected is not None and selected < len(self.table.rows):
            self.table.select(selected)
        self.table.verticalScrollBar().setValue(scrolled)
        self.table.blockSignals(False)

    def _set(self, tags: dict[str, Tag], name: str) -> None:
        self.tags = tags
        self.show_values(self._values)
        index = self._names().index(name) if name in self._names() else 0
        self.table.select(index)
        self._edit(index)
        self.changed.emit()

    def _names(self) -> list[str]:
        """Every signal of the unit; a family's mapped members come before its own row."""
        signals, of_heats = self._unit.signals, self._unit.has_heats
        names = [HEAT] if of_heats else []
        for signal in signals.declared:
            names += [name for name in self.tags if signal.is_family and signals.find(name) is signal]
            names.append(signal.name)
        return list(dict.fromkeys([*names, *([ABORTED] if of_heats else []), *self.tags]))

    def _cells(self, name: str) -> tuple[str, str, str, str]:
        signal, tag = find_signal(name, self._unit.signals), self.tags.get(name)
        if tag is None:
            needed = signal.essential if signal else not any(other.heat for other in self.tags.values())
            return (
                f"{name}<name>" if name.endswith(".") else name,
                "",
                "",
                "needed from a source" if needed else "",
            )
        try:
            binding = None if name == HEAT else bind(name, self.tags, self._unit.signals, self._zone)
        except Refusal as refusal:
            return name, short(tag.node), "", f"{FAULT} {refusal}"
        if not all(node in self._values for node in tag.nodes):
            return name, short(tag.node), "", ""
        present = self._values[tag.node]
        for node in tag.nodes:
            if fault := self._values[node].fault:
                return name, short(tag.node), shown(present), f"{FAULT} {short(node)} {fault}."
        return (
            name,
            short(tag.node),
            *(self._judged(binding, present) if binding else (shown(present), "good")),
        )

    def _judged(self, binding: Binding, present: Present) -> tuple[str, str]:
        change, signal = present.change, binding.signal
        if change.blank and not binding.is_dense:
            return shown(present), "good, empty now"
        if mismatch := binding.mismatch(change):
            return shown(present), f"{FAULT} It {mismatch}."
        sample = binding.sample(change.time, "", change)
        if signal.form == "time":
            return clock(from_iso(sample.text), self._zone, "%Y-%m-%d %H:%M"), "good"
        value = sample.text or f"{number(sample.value)} {signal.unit}"
        if binding.tag.totaliser or signal.vet(sample).usable:
            return value, "good"
        return value, f"{FAULT} Not within {signal.low:g} to {signal.high:g}. Check the tag's unit."

    def _edit(self, index: int) -> None:
        name = self._names()[index]
        tag = self.tags.get(name)
        self.signal.setText(name)
        self.node.setText(tag.node if tag else "")
        self.trigger.setText((tag and tag.trigger) or "")
        self.heat.setText((tag and tag.heat) or "")
        self.measured_in.setCurrentText(tag.unit if tag else "")
        self.totaliser.setChecked(bool(tag and tag.totaliser))
        state = self._cells(name)[3]
        self.problem.say(state if state.startswith(FAULT) else "")  # the table may have cut it short

    def _suit_signal(self, name: str) -> None:
        signal, typed = find_signal(name.strip(), self._unit.signals), self.measured_in.currentText()
        self.measured_in.clear()
        self.measured_in.addItems(["", *alternatives(signal.unit if signal else "")])
        self.measured_in.setCurrentText(typed)
        self.measured_in.setPlaceholderText(signal.unit if signal else "")
        self.measured_in.setEnabled(bool(signal and signal.unit))
        self.totaliser.setEnabled(bool(signal and signal.kind is Kind.EVENT and not signal.ends_heat))
        self.trigger.setEnabled(signal is not None)
        self.heat.setEnabled(bool(signal and not signal.plantwide))

    def _take(self, field: QLineEdit) -> None:
        if node := self._selected_node():
            field.setText(node)
        else:
            self.problem.say("Select a variable in the server's tree first.")
