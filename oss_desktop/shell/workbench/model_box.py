"""Chooses a model: from the registry, from a file, or none."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from oss_desktop.shell.workbench.messages import ModelChoice
from oss_desktop.widgets import ask_to_open


class ModelBox(QComboBox):
    chosen = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFixedWidth(290)
        self.activated.connect(self._activated)
        self.offer({None: "No model"}, None)

    def offer(self, titles: dict[ModelChoice, str], choice: ModelChoice) -> None:
        self._titles, self.choice = titles, choice
        self.clear()
        self.addItems([*titles.values(), "From a file…"])
        self.setCurrentIndex(list(titles).index(choice))

    def choose(self, choice: ModelChoice) -> None:
        name = choice.name if isinstance(choice, Path) else str(choice)
        self.offer({**self._titles, choice: self._titles.get(choice, name)}, choice)
        self.chosen.emit()

    def _activated(self, index: int) -> None:
        if index < len(self._titles):
            self.choose(list(self._titles)[index])
        else:
            self.offer(self._titles, self.choice)
            ask_to_open(self, "Open a model", "Models (*.ossmodel)", self.choose)
