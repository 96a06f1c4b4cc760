"""The list of heats with its filters, beside the story of the chosen one."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QSplitter, QWidget

from oss_desktop.reports.document import Block, moment, titled
from oss_desktop.reports.findings import GOOD, MISSED, RESPONSES, Finding, Order, Selection, read_period
from oss_desktop.sdk import Refusal, counted
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.workbench import fields
from oss_desktop.shell.workbench.errands import Errands
from oss_desktop.shell.workbench.messages import PAGE_ROWS, Listed, Opened
from oss_desktop.shell.workbench.sheet import Sheet
from oss_desktop.widgets import Button, DataTable, Label, Panel, column, row, theme

COLUMNS: dict[Order, str] = {
    "name": "Heat",
    "start": "Start",
    "grade": "Grade",
    "outcome": "Outcome",
    "response": "Advice",
    "measured": "Measured",
    "error": "Error",
}
ORDERS: dict[Order, str] = {"worst": "Worst first", **{k: f"By {v.lower()}" for k, v in COLUMNS.items()}}
EMPTY = "Choose a station's journal, or open a history or the plant's own files."
WIDEST_PX = 220
TYPING_MS = 250


class Browser(QWidget):
    """The process sorts and filters; only one page of rows is ever here."""

    chosen = Signal(object)
    opened = Signal()
    filtered = Signal()

    def __init__(self, desk: Desk, errands: Errands) -> None:
        super().__init__()
        self._desk, self._errands, self._word = desk, errands, "heat"
        self.listed, self.selection = Listed([], 0, 0), Selection()
        self._sorted_by: tuple[Order, bool] = ("worst", True)
        self.finding: Finding | None = None
        self.search = fields.line("Search", "Search numbers, reasons and notes")
        self.start = fields.line("From", "From: 2025-03-01")
        self.end = fields.line("To", "To")
        names = ("Grade", "Outcome", "Advice", "Order")
        self.grade, self.outcome, self.response, self.order = (fields.choice(n) for n in names)
        _fill(self.grade, "Any grade", ())
        _fill(self.outcome, "Any outcome", ())
        _fill(self.response, "Any response", RESPONSES)
        for order, title in ORDERS.items():
            self.order.addItem(title, order)
        self.table, self.count = DataTable(tuple(COLUMNS.values()), sortable=False), Label(role="muted")
        self._back, self._on = (
            Button(t, partial(self._turn, s), "quiet") for t, s in (("Previous", -1), ("Next", 1))
        )
        self.title, self.story = Label(role="heading"), Sheet("Choose a row to see how it ended, and why.")
        self.note = fields.line("Note", "Add a note, and press Enter")
        boxes = (self.grade, self.outcome, self.response, self.order)
        filters = row(self.search, self.start, self.end, *boxes)
        filters.setStretch(0, 2)
        self.start.setMinimumWidth(140)
        for box in boxes:
            box.setFixedWidth(130)
        halves = QSplitter(childrenCollapsible=False, handleWidth=8)
        halves.addWidget(Panel("", self.table, row(self.count, None, self._back, self._on)))
        halves.addWidget(
            Panel("", row(self.title, None, Button("Replay", self.opened.emit)), self.story, self.note)
        )
        halves.setSizes([5200, 4800])
        layout = column(filters, halves)
        layout.setStretch(1, 1)
        layout.setContentsMargins(12, 8, 12, 12)
        self.setLayout(layout)
        self._connect()
        self.show_source(None)
        self.notify(EMPTY)

    def show_source(self, opened: Opened | None) -> None:
        self.listed = Listed([], 0, 0)
        self.setEnabled(opened is not None)
        self.table.empty = ""
        self.table.set_rows(())
        self.count.setText("")
        self._back.hide()
        self._on.hide()
        self._choose(None)
        if opened:
            self._show_columns(opened)
            _fill(self.grade, "Any grade", opened.grades)
            _fill(self.outcome, "Any outcome", (MISSED, GOOD, *opened.outcomes))
            self.refresh()

    def notify(self, text: str) -> None:
        """In place of the list, while there is none."""
        self.table.empty = text
        self.table.viewport().update()

    def refresh(self) -> None:
        try:
            period = read_period(self.start.text(), self.end.text(), self._desk.plant.timezone)
        except Refusal as refusal:
            self._errands.failed.emit(str(refusal))
            return
        picked = (box.currentData() or "" for box in (self.grade, self.outcome, self.response))
        self.selection = Selection(self.search.text().strip(), period[0], period[1], *picked)
        self._list(0)
        self.filtered.emit()

    def _show_columns(self, opened: Opened) -> None:
        """Only those that say something of this source."""
        unit = self._desk.unit(opened.replay.unit)
        self._word, measure = unit.heat_word, unit.trends[0].unit if unit.trends else ""
        titles = COLUMNS | {
            "name": self._word.capitalize(),
            "measured": titled("Measured", measure),
            "error": titled("Model's error" if opened.one_result else "Largest error", measure),
        }
        self.table.set_rows((), tuple(titles.values()))
        shown = {
            "start": unit.has_heats,
            "grade": opened.grades,
            "response": opened.responses,
            "measured": opened.model and opened.one_result,
            "error": opened.model,
        }
        for index, order in enumerate(COLUMNS):
            self.table.setColumnHidden(index, not shown.get(order, True))
        self.grade.setVisible(bool(opened.grades))

    def _connect(self) -> None:
        typing = QTimer(self, singleShot=True, interval=TYPING_MS)
        typing.timeout.connect(self.refresh)
        self.search.textChanged.connect(lambda: typing.start())
        for field in (self.start, self.end):
            field.editingFinished.connect(self.refresh)
        for box in (self.grade, self.outcome, self.response):
            box.activated.connect(self.refresh)
        self.order.activated.connect(lambda: self._sort(self.order.currentData()))
        self.table.horizontalHeader().sectionClicked.connect(lambda index: self._sort(list(COLUMNS)[index]))
        self.table.chosen.connect(lambda index: self._choose(self.listed.findings[index]))
        self.table.opened.connect(self.opened)
        self.note.returnPressed.connect(self._add_note)
        for undone in (self._errands.failed, self._errands.job.cancelled):
            undone.connect(lambda: self.note.setModified(True))

    def _sort(self, order: Order) -> None:
        """Choosing the same order again turns it round."""
        header = self.table.horizontalHeader()
        section = list(COLUMNS).index(order) if order in COLUMNS else -1
        descending = order == "worst" or self._sorted_by != (order, True)
        self._sorted_by = order, descending
        self.order.setCurrentIndex(self.order.findData(order))
        header.setSortIndicatorShown(True)
        header.setSortIndicator(section, Qt.SortOrder(descending))
        self._list(0)

    def _turn(self, pages: int) -> None:
        self._list(self.listed.first + pages * PAGE_ROWS)

    def _list(self, first: int) -> None:
        self._errands.ask("listing", self.selection, *self._sorted_by, first, done=self._show)

    def _show(self, listed: Listed) -> None:
        self.listed, zone, kept = listed, self._desk.plant.timezone, self.finding
        rows = [
            (
                f.name,
                moment(f.start, zone),
                f.grade,
                f"{theme.SHAPES['medium']} " * (f.outcome.good is False) + f.outcome.label,
                f.response,
                f.measured,
                f.rough_error,
            )
            for f in listed.findings
        ]
        self.table.empty = f"No {self._word} matches. Widen the period, or clear a filter."
        self.table.clearSelection()
        self.table.set_rows(rows)
        for index in (0, 2, 3):  # the table sizes its columns by the first rows alone
            longest = max((str(cells[index]) for cells in rows), key=len, default="")
            wanted = min(WIDEST_PX, self.table.fontMetrics().horizontalAdvance(longest) + 16)
            if not self.table.isColumnHidden(index):
                self.table.setColumnWidth(index, max(wanted, self.table.columnWidth(index)))
        last = listed.first + len(rows)
        self.count.setText(
            f"{listed.first + 1:,} to {last:,} of " * (len(rows) < listed.total)
            + counted(listed.total, self._word)
        )
        self._back.setVisible(listed.first > 0)
        self._on.setVisible(last < listed.total)
        if rows:
            self.table.select(
                next((i for i, f in enumerate(listed.findings) if kept and f.place == kept.place), 0)
            )
        else:
            self._choose(None)

    def _choose(self, finding: Finding | None) -> None:
        if finding and self.finding and finding.place == self.finding.place:
            return
        self.finding = finding
        self.title.setText(f"{self._word.capitalize()} {finding.name[:40]}" if finding else "")
        self.note.setEnabled(finding is not None and self._desk.plant.user_is_engineer)
        self.story.show_blocks(["Working it out…"] if finding else ())
        self._explain()
        self.chosen.emit(finding)

    def _explain(self) -> None:
        if finding := self.finding:
            self._errands.ask("explanation", finding, done=partial(self._explained, finding))

    def _explained(self, finding: Finding, blocks: list[Block]) -> None:
        if finding is self.finding:
            self.story.show_blocks(blocks)

    def _add_note(self) -> None:
        """The text stays in its field until it is in the journal."""
        if self.finding and (text := self.note.text()).strip() and self.note.isModified():
            self.note.setModified(False)
            self._errands.ask("note", self.finding, text, done=lambda _: self._noted(text))

    def _noted(self, text: str) -> None:
        if self.note.text() == text:
            self.note.clear()
        self._explain()


def _fill(box: QComboBox, anything: str, choices: tuple[str, ...]) -> None:
    chosen = box.currentData()
    box.clear()
    box.addItem(anything, "")
    for choice in choices:
        box.addItem(choice, choice)
    box.setCurrentIndex(max(0, box.findData(chosen)))
