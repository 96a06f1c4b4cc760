"""The second step, for files: the importer's questions, and which column is which signal."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from zoneinfo import available_timezones

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QListWidget, QWidget

from oss_desktop.history.mapping import ColumnRule, FileMapping, HeatRule, save_mapping
from oss_desktop.history.questions import Question
from oss_desktop.sdk import Refusal
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.job import Job
from oss_desktop.shell.wizard.columns import Column, mapped
from oss_desktop.shell.wizard.plan import Files, Plan
from oss_desktop.shell.wizard.rule_editors import ColumnEditor, HeatEditor
from oss_desktop.shell.wizard.step import Step, chooser, offer
from oss_desktop.widgets import Button, DataTable, Label, Panel, ask_to_save, column, row, scrolling, theme

HEADINGS = ("Column", "Becomes", "Why", "Holds", "File or sheet")
ZONES = {name: name for name in sorted(available_timezones())}
CHECK = theme.SHAPES["medium"]


class MappingStep(Step):
    title = "Mapping"
    about = "Check which column is which signal. Select a row to change it."
    reset_wanted = Signal()

    def __init__(self, desk: Desk, plan: Plan, job: Job) -> None:
        super().__init__(desk, plan, job)
        self.columns: list[Column] = []
        self.question: Question | None = None
        self._current = 0
        self.table = DataTable(HEADINGS, "These files need no mapping.")
        self.editor, self.heats, self.zone = ColumnEditor(), HeatEditor(), chooser()
        self.asked, self.answers = Label(role="heading", wrap=True), QListWidget()
        self.answer = Button("Read it that way", self._answer, "primary")
        self.summary, self.holds = Label(wrap=True), Label(role="muted", wrap=True)
        self._asking = Panel(
            "A question about the files", self.asked, self.answers, row(self.answer, None), None
        )
        self._column, self._heats = Panel("Column", self.holds, self.editor), Panel("Heats", self.heats)
        self._mapping = QWidget()
        self._lay_out()
        self.table.chosen.connect(self._select)
        self.editor.edited.connect(self._rule_edited)
        self.heats.edited.connect(self._heats_edited)
        self.zone.activated.connect(lambda: self._set(plan.mapping.changed(timezone=self.zone.currentData())))
        self.answers.itemActivated.connect(self._answer)

    @property
    def applies(self) -> bool:
        return isinstance(self.plan.origin, Files)

    def prepare(self, ready: Callable[[], object] | None = None) -> None:
        if isinstance(files := self.plan.origin, Files):
            self.run(partial(mapped, replace(self.plan), files), self._show, ready)

    def finish(self) -> None:
        if self.question:
            raise Refusal("The files can be read in more than one way. Answer the question first.")

    def save(self, path: Path) -> None:
        save_mapping(self.plan.mapping, path)
        self.desk.notify(f"Saved the mapping as {path}.")

    def _lay_out(self) -> None:
        self.zone.setFixedWidth(220)
        self.zone.setAccessibleName("Time zone")
        self.answers.setAccessibleName("Answers")
        self.answers.setSpacing(4)
        self.answers.setFixedHeight(140)
        bar = row(
            Label("Time zone of the files"),
            self.zone,
            None,
            Button("Suggest the rest", self._suggest),
            Button("Start afresh", self._start_afresh),
            Button("Save the mapping…", lambda: ask_to_save(self, "Save the mapping", "toml", self.save)),
        )
        side = scrolling(column(self._column, self._heats, None))
        side.setFixedWidth(380)
        self._mapping.setLayout(row(Panel("", self.summary, self.table), side))
        self.setLayout(column(bar, self._asking, self._mapping))

    def _show(self, found: tuple[FileMapping, list[Column]] | Question) -> None:
        offer(self.zone, ZONES, self.plan.mapping.timezone or "UTC")
        self.question = found if isinstance(found, Question) else None
        self._asking.setVisible(self.question is not None)
        self._mapping.setVisible(self.question is None)
        if isinstance(found, Question):
            self.asked.setText(found.text)
            self.answers.clear()
            self.answers.addItems([choice.label for choice in found.choices])
            return
        earlier = {one.key: one for one in self.columns}
        known = self.plan.mapping.columns
        self.plan.mapping, columns = found
        self.columns = [
            _as_before(one, earlier.get(one.key)) if one.name in known else one for one in columns
        ]
        names = list(dict.fromkeys(one.name for one in columns))
        self.heats.show_rule(self.unit.signals, names, self.plan.mapping.heats)
        self._heats.caption.setText(f"{self.unit.heat_word}s".upper())
        self._heats.setVisible(self.unit.has_heats)
        self._column.setVisible(bool(columns))
        self._current = 0
        self._list()
        if columns:
            self._select(0)

    def _list(self) -> None:
        columns, scrolled = self.columns, self.table.verticalScrollBar().value()
        self.table.blockSignals(True)
        self.table.set_rows((c.name, _becomes(c.rule), _why(c), c.holds, c.place) for c in columns)
        if columns:
            self.table.select(self._current)
        self.table.blockSignals(False)
        self.table.verticalScrollBar().setValue(scrolled)
        used = [one for one in columns if one.rule.signal]
        heats = self.plan.mapping.heats
        given = [*(one.rule.signal for one in used), heats.start_signal if heats else ""]
        found = set(map(self.unit.signals.find, given))
        lacking = [s.title for s in self.unit.signals.declared if s.essential and s not in found and columns]
        text = f"{len(used)} of {len(columns)} columns are mapped." if columns else ""
        if unsure := sum(not one.sure for one in used):
            text += f" Check the {unsure} marked {CHECK}."
        if lacking:
            text += f" Essential, but not mapped: {', '.join(lacking)}."
        self.summary.say(text, "warning" if lacking else "")

    def _select(self, index: int) -> None:
        self._current, one = index, self.columns[index]
        self._column.caption.setText(one.name[:48])
        self.holds.setText(f"{one.holds}, in {one.place}")
        self.editor.show_rule(self.unit.signals, one.name, one.rule)

    def _set(self, mapping: FileMapping) -> None:
        self.plan.mapping = mapping
        self.changed.emit()

    def _rule_edited(self, rule: ColumnRule) -> None:
        one = self.columns[self._current]
        self._set(self.plan.mapping.with_column(one.key, rule))
        self.columns[self._current] = replace(one, rule=rule, reason="you chose it", sure=True)
        self._list()

    def _heats_edited(self, rule: HeatRule | None) -> None:
        self._set(self.plan.mapping.changed(heats=rule))
        self._list()

    def _answer(self) -> None:
        if not self.question or not self.answers.selectedItems():
            raise Refusal("No answer is selected. Select one.")
        choice = self.question.choices[self.answers.currentRow()]
        self._set(self.plan.mapping.answered(self.question, choice.value))
        self.prepare()

    def _suggest(self) -> None:
        self.plan.suggesting = True
        self.changed.emit()
        self.prepare()

    def _start_afresh(self) -> None:
        self.reset_wanted.emit()
        self._show((self.plan.mapping, []))
        self.prepare()


def _as_before(now: Column, before: Column | None) -> Column:
    """A rule that is now part of the mapping keeps the reason, and the doubt, that it came with."""
    return replace(now, reason=before.reason, sure=before.sure) if before and before.rule == now.rule else now


def _why(one: Column) -> str:
    return one.reason if one.sure or not one.rule.signal else f"{CHECK} {one.reason}"


def _becomes(rule: ColumnRule) -> str:
    details = (
        rule.measured_in and f"from {rule.measured_in}",
        rule.delay_minutes and f"known after {rule.delay_minutes:g} min",
        rule.stamped_late_minutes and f"{rule.stamped_late_minutes:g} min earlier",
        rule.period_minutes and f"{rule.period_minutes:g} min mean",
        rule.totaliser and "total",
    )
    return ", ".join([rule.signal, *(str(detail) for detail in details if detail)]) if rule.signal else "–"
