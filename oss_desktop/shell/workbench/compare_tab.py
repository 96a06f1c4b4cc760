"""A second model beside the page's own, over the heats that the filters leave."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from oss_desktop.reports.document import Block
from oss_desktop.shell.replay.boxes import ModelBox
from oss_desktop.shell.replay.choices import NO_MODEL
from oss_desktop.shell.workbench.browser import Browser
from oss_desktop.shell.workbench.errands import Errands
from oss_desktop.shell.workbench.messages import Opened
from oss_desktop.shell.workbench.sheet import Sheet
from oss_desktop.widgets import Label, Panel, column, row


class CompareTab(QWidget):
    def __init__(self, errands: Errands, browser: Browser) -> None:
        super().__init__()
        self._errands, self._browser = errands, browser
        self.rival, self.sheet = ModelBox("Model B"), Sheet("Choose model B.")
        hint = Label("A is the model above. Both replay the heats that the Browse tab lists.", "muted")
        self.setLayout(
            column(row(Label("Model B"), self.rival, hint, None), Panel("", self.sheet), margin=12)
        )
        self.rival.chosen.connect(self._compare)
        browser.filtered.connect(self._compare)

    def show_source(self, opened: Opened | None) -> None:
        self.rival.offer(opened.models if opened else {None: NO_MODEL}, None)
        self._compare()

    def showEvent(self, event: QShowEvent) -> None:
        self._compare()

    def _compare(self) -> None:
        self.sheet.show_blocks(["Comparing…"] if self.rival.choice else ())
        if self.rival.choice and self.isVisible():
            selection = self._browser.selection
            self._errands.ask("comparison", selection, self.rival.choice, done=self._compared)

    def _compared(self, blocks: list[Block]) -> None:
        self.sheet.show_blocks(blocks if self.rival.choice else ())
