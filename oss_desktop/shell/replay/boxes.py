"""The boxes that choose the unit, the model, and the answer to a question of the importer."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from oss_desktop.history.questions import Question
from oss_desktop.sdk import Unit
from oss_desktop.shell.replay.choices import NO_MODEL, ModelChoice
from oss_desktop.widgets import ask_to_open

DETECT = "Detect the unit"
ANSWER_ABOVE = "\nChoose the answer above."


class UnitBox(QComboBox):
    def __init__(self, units: Iterable[Unit]) -> None:
        super().__init__()
        self.setAccessibleName("Unit")
        self.addItem(DETECT, "")
        for unit in units:
            self.addItem(unit.title, unit.name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)

    def show_detected(self, unit: Unit | None) -> None:
        self.setItemText(0, f"Detected: {unit.title}" if unit and not self.currentData() else DETECT)


class ModelBox(QComboBox):
    chosen = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFixedWidth(290)
        self.activated.connect(self._activated)
        self.offer({None: NO_MODEL}, None)

    def offer(self, titles: dict[ModelChoice, str], choice: ModelChoice) -> None:
        name = choice.name if isinstance(choice, Path) else str(choice)
        self._titles, self.choice = {**titles, choice: titles.get(choice, name)}, choice
        self.clear()
        self.addItems([*self._titles.values(), "From a file…"])
        self.setCurrentIndex(list(self._titles).index(choice))
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)

    def choose(self, choice: ModelChoice) -> None:
        self.offer(self._titles, choice)
        self.chosen.emit()

    def _activated(self, index: int) -> None:
        if index < len(self._titles):
            self.choose(list(self._titles)[index])
        else:
            self.offer(self._titles, self.choice)
            ask_to_open(self, "Open a model", "Models (*.ossmodel)", self.choose)


class AnswerBox(QComboBox):
    """Visible only while there is a question. `answered` gives the question and the answer, as a pair."""

    answered = Signal(object)

    def __init__(self) -> None:
        super().__init__(placeholderText="Choose the answer")
        self.setAccessibleName("Answer")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._answers: list[tuple[Question, str]] = []
        self.activated.connect(lambda index: self.answered.emit(self._answers[index]))
        self.hide()

    def ask(self, question: Question) -> None:
        self._answers = [(question, choice.value) for choice in question.choices]
        self.clear()
        self.addItems([choice.label for choice in question.choices])
        self.show()
