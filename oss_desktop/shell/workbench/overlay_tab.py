"""Heats laid over each other, aligned on an event."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from oss_desktop.reports.findings import Anchor, Finding
from oss_desktop.sdk import listed
from oss_desktop.shell.workbench import fields
from oss_desktop.shell.workbench.errands import Errands
from oss_desktop.shell.workbench.messages import Opened
from oss_desktop.shell.workbench.sheet import Sheet
from oss_desktop.widgets import Button, Label, Panel, column, row

MOST_KEPT = 7


class OverlayTab(QWidget):
    def __init__(self, errands: Errands) -> None:
        super().__init__()
        self._errands = errands
        self._finding: Finding | None = None
        self._kept: list[Finding] = []
        self._anchors: list[Anchor] = []
        self.signal, self.anchor = fields.choice("Signal"), fields.choice("Align on")
        self.sheet = Sheet("Choose a heat on the Browse tab. Keep it, and choose another, to see both.", True)
        for box in (self.signal, self.anchor):
            box.setFixedWidth(260)
            box.activated.connect(self.draw)
        self._names = Label(role="muted")
        self._names.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        buttons = Button("Keep this one, to add another", self.keep), Button("Clear", self._clear)
        bar = row(Label("Signal"), self.signal, Label("Align on"), self.anchor, self._names, *buttons)
        bar.setStretch(4, 1)
        self.setLayout(column(bar, Panel("", self.sheet), margin=12))

    def show_source(self, opened: Opened | None) -> None:
        self._keep([])
        self._anchors = list(opened.anchors) if opened else []
        self.signal.clear()
        self.anchor.clear()
        if opened:
            self.anchor.addItems(list(opened.anchors.values()))
            for name, title in opened.signals.items():
                self.signal.addItem(title, name)

    def choose(self, finding: Finding | None) -> None:
        self._finding = finding
        self.draw()

    def keep(self) -> None:
        if self._finding:
            others = (finding for finding in self._kept if finding.place != self._finding.place)
            self._keep([self._finding, *others][:MOST_KEPT])

    def draw(self) -> None:
        findings = {finding.place: finding for finding in (self._finding, *self._kept) if finding}
        if not (findings and self.signal.count()):
            self.sheet.show_blocks(())
        elif self.isVisible():
            asked = [*findings.values()], self.signal.currentData(), self._anchors[self.anchor.currentIndex()]
            self._errands.ask("overlay", *asked, done=lambda chart: self.sheet.show_blocks([chart]))

    def showEvent(self, event: QShowEvent) -> None:
        self.draw()

    def _clear(self) -> None:
        self._keep([])
        self.draw()

    def _keep(self, findings: list[Finding]) -> None:
        self._kept = findings
        self._names.setText(f"Kept {listed(f.name for f in findings)}" if findings else "")
