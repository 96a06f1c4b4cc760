"""The Replay page: choose the files, the unit and the model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from oss_desktop.engine.messages import OpenReplay
from oss_desktop.history.questions import Question
from oss_desktop.sdk import Lazy
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.job import Job
from oss_desktop.shell.replay.boxes import ANSWER_ABOVE, AnswerBox, ModelBox, UnitBox
from oss_desktop.shell.replay.choices import (
    DEMO_MODEL,
    KINDS,
    NO_MODEL,
    USUAL,
    Choices,
    ModelChoice,
    Prepared,
    Registered,
)
from oss_desktop.shell.replay.pane import ReplayPane
from oss_desktop.widgets import Button, Label, column, row, tip
from oss_desktop.widgets.files import ask_to_open_several

EMPTY = (
    "Open a history, or the plant's own CSV, Excel or Parquet files with or without a mapping file.\n"
    "It plays on the operator's page, showing only what was known at each moment. Live stations keep running."
)
_prepare = Lazy("oss_desktop.shell.replay.preparing:prepare_at")
_models = Lazy("oss_desktop.shell.replay.preparing:models_at")


class ReplayPage(QWidget):
    """Files are read in another process. Listing the models starts it, and leaving the page ends it."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self.choices = desk, Choices()
        self._scratch = TemporaryDirectory(prefix="oss-replay-", ignore_cleanup_errors=True)
        self._job = Job(self)
        self._unlisted = self._unprepared = self._preparing = False
        self._models: dict[Registered, str] = {}
        self.pane, self.note = ReplayPane(desk, EMPTY), Label(role="muted")
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.unit, self.model = UnitBox(desk.plugins.units.values()), ModelBox("Model")
        self.answer = AnswerBox()
        self.unit.activated.connect(self._unit_chosen)
        self.model.chosen.connect(self._model_chosen)
        self.answer.answered.connect(lambda answer: self._choose(answers=(*self.choices.answers, answer)))
        ask = partial(ask_to_open_several, self, "Open files to replay", KINDS, self.open_files)
        files = Button("Open files…", ask, "primary", "Ctrl+O")
        bar = row(files, self.note, self.answer, Label("Unit"), self.unit, Label("Model"), self.model)
        bar.setContentsMargins(11, 5, 11, 5)
        bar.setStretch(1, 1)
        self.setLayout(column(bar, self.pane, spacing=0))
        self._show_choices()

    def open(self, replay: OpenReplay) -> None:
        """Show a replay that was prepared elsewhere."""
        self._stop_preparing()
        self.choices = Choices((replay.history,), replay.unit, replay.model)
        self._show_choices()
        self._play(replay, "")

    def open_files(self, files: Sequence[Path]) -> None:
        self._choose(files=tuple(files), answers=())

    def shut_down(self) -> None:
        self._job.close()
        self._scratch.cleanup()

    def showEvent(self, event: QShowEvent) -> None:
        self._unlisted = True
        self._next()

    def hideEvent(self, event: QHideEvent) -> None:
        if not (self._preparing or self._unprepared or event.spontaneous()):
            self._job.close()

    def _next(self) -> None:
        desk = self._desk
        if self._job.running:
            return
        if self._unprepared:
            self._unprepared, self._preparing = False, True
            work = partial(
                _prepare, desk.site, desk.plant, desk.unloaded, self.choices, Path(self._scratch.name)
            )
            self._job.run(work, self._prepared, self._prepared)
        elif not self.isVisible():
            self._job.close()
        elif self._unlisted:
            self._unlisted = False
            self._job.run(partial(_models, desk.site, desk.plant), self._listed, self._listed)

    def _stop_preparing(self) -> None:
        if self._preparing:
            self._job.close()
        self._preparing = self._unprepared = False

    def _listed(self, result: dict[Registered, str] | str) -> None:
        self._next()
        if isinstance(result, str):
            self._desk.notify(result, problem=True)
        else:
            self._models = result
            self._show_choices()

    def _show_choices(self) -> None:
        choices, stations = self.choices, self._desk.plant.stations
        self.unit.setCurrentIndex(max(0, self.unit.findData(choices.unit)))
        titles: dict[ModelChoice, str] = {USUAL: DEMO_MODEL, None: NO_MODEL}
        for model, title in self._models.items():
            if model.station in stations and choices.unit in ("", stations[model.station].unit):
                titles[model] = title
        self.model.offer(titles, choices.model)

    def _choose(self, **changes: Any) -> None:
        self.choices = replace(self.choices, **changes)
        self._show_choices()
        self.answer.hide()
        self.unit.show_detected(None)
        if self.choices.files:
            self.pane.close_replay("Reading the files…")
            self.note.setText("")
            self._stop_preparing()
            self._unprepared = True
            self._next()

    def _prepared(self, result: Prepared | Question | str) -> None:
        self._preparing = False
        self._next()
        if isinstance(result, str):
            self.pane.notice.say(result, "problem")
        elif isinstance(result, Question):
            self.pane.notice.say(result.text + ANSWER_ABOVE, "heading")
            self.answer.ask(result)
        else:
            self._play(result.replay, result.note)

    def _play(self, replay: OpenReplay, note: str) -> None:
        names = ", ".join(path.name for path in self.choices.files)
        names = f"{len(self.choices.files)} files" if len(self.choices.files) > 2 else names
        self.note.setText("  ·  ".join(filter(None, (names, note))))
        self.note.setToolTip(tip(note.replace("; ", "\n")))
        if replay.model is None:
            self.model.setCurrentText(NO_MODEL)  # the demo plant has none for an integrator's unit
        self.unit.show_detected(self._desk.unit(replay.unit))
        self.pane.open(replay)

    def _unit_chosen(self) -> None:
        model = self.choices.model
        self._choose(unit=self.unit.currentData(), model=USUAL if isinstance(model, Registered) else model)

    def _model_chosen(self) -> None:
        model = self.model.choice
        unit = self._desk.plant.station(model.station).unit if isinstance(model, Registered) else None
        self._choose(model=model, unit=unit or self.choices.unit)
