"""The advice that was really given for a heat, with its evidence and a way to reproduce it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QWidget

from oss_desktop.reports.document import Reproduction
from oss_desktop.reports.findings import Finding
from oss_desktop.shell.workbench.errands import Errands
from oss_desktop.shell.workbench.messages import Opened
from oss_desktop.shell.workbench.sheet import Sheet
from oss_desktop.widgets import Button, DataTable, Label, Panel, column, row, theme

NO_JOURNAL = "A file holds no advice. Choose a station's journal above, and a heat on the Browse tab."


class AuditTab(QWidget):
    def __init__(self, errands: Errands) -> None:
        super().__init__()
        self._errands = errands
        self._finding: Finding | None = None
        self._records: list[Any] = []
        self.table = DataTable(("Time", "Advice", "Prediction", "Model"), NO_JOURNAL, sortable=False)
        self.table.horizontalHeader().setMaximumSectionSize(200)
        self.sheet = Sheet("Choose a piece of advice to see its inputs, settings and model version.")
        self.button, self.verdict = Button("Reproduce", self._reproduce, "primary"), Label(wrap=True)
        head = row(self.button, self.verdict)
        head.setStretch(1, 1)
        halves = QSplitter(childrenCollapsible=False, handleWidth=8)
        self._title = Label(role="heading")
        halves.addWidget(Panel("", self._title, self.table))
        halves.addWidget(Panel("", head, self.sheet))
        halves.setSizes([5000, 5000])
        self.setLayout(column(halves, margin=12))
        self.table.chosen.connect(self._examine)
        self.choose(None)

    def show_source(self, opened: Opened | None) -> None:
        self.choose(None)

    def choose(self, finding: Finding | None) -> None:
        self._finding, source = finding, self._errands.source
        self._list([])
        self._title.setText(f"Advice journalled for {finding.name[:40]}" if finding else "Journalled advice")
        journalled = bool(finding and source and source.station)
        self.table.empty = "No advice was journalled for it." if journalled else NO_JOURNAL
        if journalled and self.isVisible():
            self._errands.ask("advice_given", finding, done=partial(self._given, finding))

    def _given(self, finding: Finding | None, given: list[tuple[Any, tuple[str, ...]]]) -> None:
        if finding is self._finding:
            self._list(given)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._records:
            self.choose(self._finding)

    def _list(self, given: list[tuple[Any, tuple[str, ...]]]) -> None:
        self._records = [record for record, _ in given]
        self.table.clearSelection()
        self.table.set_rows(cells for _, cells in given)
        self._examine()
        if given:
            self.table.select(0)

    def _examine(self) -> None:
        self.button.setEnabled(self.table.selected() is not None)
        self.verdict.setText("")
        self.sheet.show_blocks(())
        self._ask("evidence", self.sheet.show_blocks)

    def _reproduce(self) -> None:
        self._ask("reproduction", self._reproduced)

    def _reproduced(self, result: Reproduction) -> None:
        mark = "" if result.matches else f"{theme.SHAPES['high']} "
        self.verdict.say(mark + result.verdict, "heading" if result.matches else "problem")
        if not result.matches:
            self.sheet.show_blocks([result.differences, *self.sheet.blocks[-3:]])

    def _ask(self, name: str, done: Callable[[Any], object]) -> None:
        if (index := self.table.selected()) is not None:
            record = self._records[index]
            self._errands.ask(name, record, done=partial(self._if_still_chosen, record, done))

    def _if_still_chosen(self, record: Any, done: Callable[[Any], object], answer: Any) -> None:
        if (index := self.table.selected()) is not None and self._records[index] is record:
            done(answer)
