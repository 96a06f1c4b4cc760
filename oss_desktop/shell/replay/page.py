"""The Replay page: choose the files, the unit and the model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from oss_desktop.engine.messages import OpenReplay
from oss_desktop.history.questions import Question
from oss_desktop.sdk import Lazy
from oss_desktop.shell.background import Background
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.replay.boxes import ANSWER_ABOVE, AnswerBox, ModelBox, UnitBox
from oss_desktop.shell.replay.choices import (
    DEMO_MODEL,
    KINDS,
    NO_MODEL,
    USUAL,
    Choices,
    ModelChoice,
    Registered,
)
from oss_desktop.shell.replay.pane import ReplayPane
from oss_desktop.widgets import Button, Label, column, row, tip
from oss_desktop.widgets.files import ask_to_open_several

if TYPE_CHECKING:
    from oss_desktop.shell.replay.preparing import Prepared

EMPTY = (
    "Open a history, or the plant's own CSV, Excel or Parquet files with or without a mapping file.\n"
    "It plays on the operator's page, showing only what was known at each moment. Live stations keep running."
)
_prepare = Lazy("oss_desktop.shell.replay.preparing:prepare")  # pandas loads off the GUI thread
_registered = Lazy("oss_desktop.shell.replay.models:registered")


class ReplayPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self.choices = desk, Choices()
        self._scratch = TemporaryDirectory(prefix="oss-replay-", ignore_cleanup_errors=True)
        self._preparing, self._listing = Background(self), Background(self)
        self._listed: dict[Registered, str] = {}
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
        self._preparing.cancel()
        self.choices = Choices((replay.history,), replay.unit, replay.model)
        self._show_choices()
        self._play(replay, "")

    def open_files(self, files: Sequence[Path]) -> None:
        self._choose(files=tuple(files), answers=())

    def shut_down(self) -> None:
        self._preparing.cancel()
        self._listing.cancel()
        self._scratch.cleanup()

    def showEvent(self, event: QShowEvent) -> None:
        self._listing.run(partial(_registered, self._desk.plant, self._desk.site.home), self._list)

    def _list(self, listed: dict[Registered, str]) -> None:
        self._listed = listed
        self._show_choices()

    def _show_choices(self) -> None:
        choices, stations = self.choices, self._desk.plant.stations
        self.unit.setCurrentIndex(max(0, self.unit.findData(choices.unit)))
        titles: dict[ModelChoice, str] = {USUAL: DEMO_MODEL, None: NO_MODEL}
        for model, title in self._listed.items():
            if model.station in stations and choices.unit in ("", stations[model.station].unit):
                titles[model] = title
        self.model.offer(titles, choices.model)

    def _choose(self, **changes: Any) -> None:
        self.choices, desk = replace(self.choices, **changes), self._desk
        self._show_choices()
        self.answer.hide()
        self.unit.show_detected(None)
        if self.choices.files:
            self.pane.close_replay("Reading the files…")
            self.note.setText("")
            work = partial(
                _prepare, self.choices, desk.plugins, desk.plant, desk.site.home, Path(self._scratch.name)
            )
            self._preparing.run(work, self._prepared, lambda cause: self.pane.notice.say(cause, "problem"))

    def _prepared(self, result: "Prepared | Question") -> None:
        if isinstance(result, Question):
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
