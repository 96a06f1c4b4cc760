"""The Heats page: chooses the source and the model, and writes reports."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from oss_desktop.history.questions import Question
from oss_desktop.sdk import Refusal
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.job import JobBar
from oss_desktop.shell.replay.boxes import ANSWER_ABOVE, AnswerBox, ModelBox, UnitBox
from oss_desktop.shell.replay.choices import KINDS, Choices
from oss_desktop.shell.workbench import fields
from oss_desktop.shell.workbench.errands import OPEN, Errands
from oss_desktop.shell.workbench.messages import Opened, Source
from oss_desktop.shell.workbench.tabs import Tabs
from oss_desktop.widgets import Button, Label, ask_to_save, column, row, tip
from oss_desktop.widgets.files import ask_to_open_several

PERIODS = {"Last day": 1.0, "Last 7 days": 7.0, "Last 30 days": 30.0, "Last year": 366.0, "All": math.inf}
REPORTS = {
    "heat": "Heat report on the chosen row",
    "shift": "Shift report on all that is listed",
    "model": "Model report on all that is listed",
}
FORMATS = {"PDF…": "pdf", "HTML…": "html", "Excel…": "xlsx"}
SLOW_MS = 600


class WorkbenchPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self.errands = desk, Errands(self)
        self._scratch = TemporaryDirectory(prefix="oss-heats-", ignore_cleanup_errors=True)
        self._source = Source(desk.site, Path(self._scratch.name))
        self.opened: Opened | None = None
        self.station = fields.choice("Journal", "A station's journal")
        self.period, self.unit = fields.choice("Period"), UnitBox(desk.plugins.units.values())
        self.answer = AnswerBox()
        self.model, self.status = ModelBox("Model"), Label(role="muted", wrap=True)
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.tabs = Tabs(desk, self.errands, self)
        self._progress = JobBar(self.errands.job)
        strip, line = QWidget(), row(self.tabs.names, self.status, self._progress, spacing=24)
        for index in (1, 2):
            line.setStretch(index, 1)
        line.setContentsMargins(0, 0, 11, 0)
        strip.setLayout(line)
        strip.setFixedHeight(36)
        self.setLayout(column(self._bar(), strip, self.tabs, spacing=0))
        self._connect()
        self._list_stations()
        self.unit.hide()
        self._report.setEnabled(False)

    def open_journal(self, station: str) -> None:
        self.station.setCurrentIndex(self.station.findData(station))
        self._open(station=station, choices=Choices())

    def open_files(self, files: Sequence[Path]) -> None:
        self.station.setCurrentIndex(-1)
        self._open(station="", choices=Choices(tuple(files), self.unit.currentData()))

    def write_report(self, kind: str, path: Path) -> None:
        about = self.tabs.browser.finding if kind == "heat" else self.tabs.browser.selection
        if about is None:
            raise Refusal("Choose a row first, on the Browse tab.")
        arguments = about, kind == "shift", self.tabs.compare.rival.choice, path
        self.errands.ask("report", *arguments, done=lambda _: self._desk.notify(f"Wrote {path}."))

    def shut_down(self) -> None:
        self.errands.close()
        self._scratch.cleanup()

    def showEvent(self, event: QShowEvent) -> None:
        self.errands.warm_up()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.tabs.replay.pane.put_away()

    def _bar(self) -> QWidget:
        self.period.addItems(list(PERIODS))
        self.period.setCurrentText("Last 7 days")
        self._report, menu = Button("Report ▾", role="primary"), QMenu(self)
        for kind, title in REPORTS.items():
            formats = menu.addMenu(title)
            for label, suffix in FORMATS.items():
                write = partial(self.write_report, kind)
                formats.addAction(label, partial(ask_to_save, self, "Save the report", suffix, write))
        self._report.setMenu(menu)
        ask = partial(ask_to_open_several, self, "Open files to study", KINDS, self.open_files)
        files, refresh = Button("Open files…", ask, key="Ctrl+O"), Button("Refresh", self._refresh)
        sources = (self.station, self.period, files, self.unit, self.answer, refresh)
        bar = QWidget()
        bar.setLayout(row(*sources, None, Label("Model"), self.model, self._report))
        bar.setContentsMargins(11, 5, 11, 0)
        return bar

    def _connect(self) -> None:
        self.station.activated.connect(lambda: self.open_journal(self.station.currentData()))
        self.period.activated.connect(self._refresh)
        self.unit.activated.connect(lambda: self.open_files(self._source.choices.files))
        self.answer.answered.connect(self._answered)
        self.model.chosen.connect(self._model_chosen)
        self.errands.failed.connect(partial(self._desk.notify, problem=True))
        self.errands.unopened.connect(self._explain)
        self.errands.job.cancelled.connect(self._cancelled)
        self.errands.job.busy.connect(self._busy)
        self._slow = QTimer(self, singleShot=True, interval=SLOW_MS)
        self._slow.timeout.connect(self._show_progress)
        self._desk.plant_changed.connect(self._list_stations)

    def _busy(self, running: bool) -> None:
        """Quick answers come without a flicker of the progress bar."""
        self._progress.hide()
        self.status.show()
        if running and self.errands.source:
            self._slow.start()

    def _show_progress(self) -> None:
        self.status.setVisible(not self.errands.job.running)
        self._progress.setVisible(self.errands.job.running)

    def _list_stations(self) -> None:
        self.station.clear()
        for name, entry in self._desk.plant.stations.items():
            self.station.addItem(f"Journal of {entry.title or name}", name)
        self.station.setCurrentIndex(self.station.findData(self._source.station))

    def _refresh(self) -> None:
        self._open()

    def _model_chosen(self) -> None:
        self._open(afresh=False, choices=replace(self._source.choices, model=self.model.choice))

    def _answered(self, answer: tuple[Question, str]) -> None:
        choices = self._source.choices
        self._open(choices=replace(choices, answers=(*choices.answers, answer)))

    def _open(self, afresh: bool = True, **changes: Any) -> None:
        changes |= {"days": PERIODS[self.period.currentText()], "reading": self._source.reading + afresh}
        self._source = replace(self._source, disabled_plugins=self._desk.unloaded, **changes)
        if self._source.station or self._source.choices.files:
            self.errands.use(self._source)
            self._show(None)
            self.errands.ask(OPEN, done=self._arrived)

    def _arrived(self, result: Opened | Question) -> None:
        if isinstance(result, Question):
            self._explain(result.text + ANSWER_ABOVE)
            self.answer.ask(result)
        else:
            self._show(result)

    def _show(self, opened: Opened | None) -> None:
        self.opened = opened
        self.answer.hide()
        self.unit.show_detected(self._desk.unit(opened.replay.unit) if opened else None)
        self.tabs.show_source(opened)
        self._report.setEnabled(opened is not None)
        self.period.setVisible(not self._source.choices.files)
        self.unit.setVisible(bool(self._source.choices.files))
        if opened:
            self.model.offer(opened.models, opened.model)
            said = filter(None, (opened.name, *opened.cautions, opened.note))
            self._say("  ·  ".join(said), "warning" if opened.cautions else "muted")
        else:
            self._say("", "muted")
            self.tabs.browser.notify("Opening…")

    def _say(self, text: str, role: str) -> None:
        self.status.say(text or " ", role)
        self.status.setToolTip(tip(text))

    def _cancelled(self) -> None:
        if not self.opened:
            self._explain("Cancelled. Refresh starts again.")

    def _explain(self, text: str) -> None:
        """In place of the list."""
        self.tabs.turn_to("browser")
        self.tabs.browser.notify(text)
