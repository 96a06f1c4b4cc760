"""The Replay page: choose the files, the unit and the model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, cast

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QSizePolicy, QWidget

from oss_desktop.engine.messages import OpenReplay
from oss_desktop.sdk import Lazy
from oss_desktop.shell.background import Background
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.replay.choices import DEMO, Choices
from oss_desktop.shell.replay.pane import ReplayPane
from oss_desktop.widgets import Button, Label, ask_to_open, column, row, tip
from oss_desktop.widgets.files import ask_to_open_several

if TYPE_CHECKING:
    from oss_desktop.history.questions import Question

EMPTY = (
    "Open a history, or the plant's own CSV, Excel or Parquet files with or without a mapping file.\n"
    "It plays on the operator's page, showing only what was known at each moment. Live stations keep running."
)
KINDS = "Histories, plant files and mappings (*.csv *.parquet *.xlsx *.xls *.txt *.tsv *.toml);;All files (*)"
NO_MODEL = "No model"
_prepare = Lazy("oss_desktop.shell.replay.preparing:prepare")  # pandas loads off the GUI thread
_registered = Lazy("oss_desktop.shell.replay.preparing:registered")


class ReplayPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self.choices = desk, Choices()
        self._scratch = TemporaryDirectory(prefix="oss-replay-", ignore_cleanup_errors=True)
        self._preparing, self._listing = Background(self), Background(self)
        self._models: list[tuple[Path | str | None, str, str]] = []
        self._listed: Sequence[tuple[str, str, str]] = ()
        self._question: Question | None = None
        self.pane, self.note = ReplayPane(desk, EMPTY), Label(role="muted")
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.unit, self.model = QComboBox(), QComboBox()
        self.unit.setAccessibleName("Unit")
        self.model.setAccessibleName("Model")
        self.answer = QComboBox(placeholderText="Choose the answer")
        self.answer.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.unit.addItem("Detect from the file", "")
        for unit in desk.plugins.units.values():
            self.unit.addItem(unit.title, unit.name)
        self.model.setFixedWidth(250)
        self.unit.activated.connect(self._unit_chosen)
        self.model.activated.connect(self._model_chosen)
        self.answer.activated.connect(self._answered)
        files = Button("Open files…", self._ask_for_files, "primary", "Ctrl+O")
        bar = row(files, self.note, self.answer, Label("Unit"), self.unit, Label("Model"), self.model)
        bar.setContentsMargins(11, 5, 11, 5)
        bar.setStretch(1, 1)
        self.setLayout(column(bar, self.pane, spacing=0))
        self.answer.hide()
        self._fill_models()

    def open(self, replay: OpenReplay) -> None:
        """Show a replay that was prepared elsewhere."""
        self._preparing.cancel()
        self.choices = Choices((replay.history,), replay.unit, replay.model)
        self._fill_models()
        self._play(replay, "")

    def open_files(self, files: Sequence[Path]) -> None:
        self._choose(files=tuple(files), answers=())

    def shut_down(self) -> None:
        self._preparing.cancel()
        self._listing.cancel()
        self._scratch.cleanup()

    def showEvent(self, event: QShowEvent) -> None:
        self._listing.run(partial(_registered, self._desk.plant, self._desk.site.home), self._list)

    def _list(self, listed: Sequence[tuple[str, str, str]]) -> None:
        self._listed = listed
        self._fill_models()

    def _fill_models(self) -> None:
        choices, stations = self.choices, self._desk.plant.stations
        self.unit.setCurrentIndex(max(0, self.unit.findData(choices.unit)))
        self._models = [(DEMO, "", "Demo model, twin-trained"), (None, "", NO_MODEL)]
        self._models += [
            (model, station, title)
            for station, model, title in self._listed
            if station in stations and choices.unit in ("", stations[station].unit)
        ]
        if isinstance(choices.model, Path):
            self._models.append((choices.model, "", choices.model.name))
        self.model.clear()
        self.model.addItems([*(title for _, _, title in self._models), "From a file…"])
        chosen = (i for i, entry in enumerate(self._models) if entry[:2] == (choices.model, choices.station))
        self.model.setCurrentIndex(next(chosen, 0))

    def _choose(self, **changes: Any) -> None:
        self.choices, desk = replace(self.choices, **changes), self._desk
        self._fill_models()
        self.answer.hide()
        if self.choices.files:
            self.pane.close_replay("Reading the files…")
            self.note.setText("")
            work = partial(
                _prepare, self.choices, desk.plugins, desk.plant, desk.site.home, Path(self._scratch.name)
            )
            self._preparing.run(work, self._prepared, lambda cause: self.pane.notice.say(cause, "problem"))

    def _prepared(self, result: Any) -> None:
        if not isinstance(result, Exception):
            self._play(result.replay, result.note)
            return
        self._question = question = cast("Question", result)
        self.pane.notice.say(f"{question.text}\nChoose the answer above.", "heading")
        self.answer.clear()
        self.answer.addItems([choice.label for choice in question.choices])
        self.answer.show()

    def _play(self, replay: OpenReplay, note: str) -> None:
        names = ", ".join(path.name for path in self.choices.files)
        names = f"{len(self.choices.files)} files" if len(self.choices.files) > 2 else names
        self.note.setText("  ·  ".join(filter(None, (names, note))))
        self.note.setToolTip(tip(note.replace("; ", "\n")))
        if replay.model is None:
            self.model.setCurrentText(NO_MODEL)  # the demo plant has none for an integrator's unit
        self.pane.open(replay)

    def _answered(self, index: int) -> None:
        if question := self._question:
            self._choose(answers=(*self.choices.answers, (question, question.choices[index].value)))

    def _unit_chosen(self) -> None:
        if self.choices.station:
            self.choices = replace(self.choices, model=DEMO, station="")
        self._choose(unit=self.unit.currentData())

    def _model_chosen(self, index: int) -> None:
        if index < len(self._models):
            model, station, _ = self._models[index]
            unit = self._desk.plant.station(station).unit if station else self.choices.unit
            self._choose(model=model, station=station, unit=unit)
        else:
            self._fill_models()
            ask_to_open(
                self, "Open a model", "Models (*.ossmodel)", lambda path: self._choose(model=path, station="")
            )

    def _ask_for_files(self) -> None:
        ask_to_open_several(self, "Open files to replay", KINDS, self.open_files)
