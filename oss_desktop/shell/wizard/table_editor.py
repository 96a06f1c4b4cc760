"""An editor for how one file or sheet is read, where the importer's own finding is wrong."""

from functools import partial
from typing import get_args

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from oss_desktop.history.cells.numbers import Decimal
from oss_desktop.history.importer import Preview
from oss_desktop.history.mapping import DateOrder, QualityCodes, TableRule
from oss_desktop.shell.wizard.plan import Plan
from oss_desktop.shell.wizard.step import chooser, counter, form, offer
from oss_desktop.widgets import row

AUTOMATIC = "Automatic"
LAST_HEADER_LINE = 200
ROLES = {
    "time": "Time",
    "end": "End time",
    "known_at": "Known at",
    "heat": "Heat id",
    "signal": "Tag name",
    "value": "Value",
    "quality": "Quality",
}
SPELLINGS = {
    "date_order": ("Dates", get_args(DateOrder)),
    "decimal": ("Decimal mark", get_args(Decimal)),
    "quality_codes": ("Quality codes", get_args(QualityCodes)),
}


class TableEditor(QWidget):
    """`edited` carries the plan's mapping with the new rule."""

    edited = Signal(object)

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._plan = plan
        self._columns: tuple[str, ...] = ()
        self.scope, self.skip = chooser(), QCheckBox("Leave it out")
        self.header_line = counter(0, LAST_HEADER_LINE)
        self.header_line.setSpecialValueText(AUTOMATIC)
        self.header_line.setKeyboardTracking(False)
        self.boxes = {key: chooser() for key in (*ROLES, *SPELLINGS)}
        roles = [(title, self.boxes[key]) for key, title in ROLES.items()]
        spellings = [(title, self.boxes[key]) for key, (title, _) in SPELLINGS.items()]
        whole = form(
            ("Rules for", self.scope), ("Header line", self.header_line), *spellings[:2], ("", self.skip)
        )
        self.setLayout(row(whole, form(*roles[:4]), form(*roles[4:], spellings[2]), spacing=16))
        self.scope.activated.connect(self._show_rule)
        self.skip.clicked.connect(lambda checked: self._edit("skip", checked))
        self.header_line.valueChanged.connect(lambda line: self._edit("header_line", line or None))
        for key, box in self.boxes.items():
            box.activated.connect(partial(self._chosen, key))

    def show_table(self, table: Preview) -> None:
        """The rule is for this table, for every table, or for a name that the mapping already has."""
        others = {key: key for key in self._plan.mapping.tables}
        scopes = {table.table: table.table, **others, "*": "Every table"}
        same = self.scope.itemData(0) == table.table
        offer(self.scope, scopes, self.scope.currentData() if same else table.table)
        self._columns = table.columns
        self._show_rule()
        self.show()

    @property
    def _rule(self) -> TableRule:
        return self._plan.mapping.tables.get(self.scope.currentData(), TableRule())

    def _show_rule(self) -> None:
        rule = self._rule
        self.skip.setChecked(rule.skip)
        self.header_line.blockSignals(True)
        self.header_line.setValue(rule.header_line or 0)
        self.header_line.blockSignals(False)
        for key, box in self.boxes.items():
            values = SPELLINGS[key][1] if key in SPELLINGS else ("", *self._columns)
            offer(box, {None: AUTOMATIC} | {value: value or "None" for value in values}, getattr(rule, key))

    def _chosen(self, key: str, index: int) -> None:
        self._edit(key, self.boxes[key].itemData(index))

    def _edit(self, key: str, value: object) -> None:
        mapping, rule = self._plan.mapping, self._rule.model_copy(update={key: value})
        tables = {**mapping.tables, self.scope.currentData(): rule}
        self.edited.emit(mapping.changed(tables={k: one for k, one in tables.items() if one != TableRule()}))
