"""The chosen heat on the operator's page, with what-if on any action."""

from dataclasses import replace

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from oss_desktop.engine.messages import OpenReplay, Snapshot, Try
from oss_desktop.reports.document import spelled_prediction
from oss_desktop.reports.findings import Finding
from oss_desktop.sdk import MINUTE_S, Action, Advice
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.replay.pane import ReplayPane
from oss_desktop.shell.workbench import fields
from oss_desktop.shell.workbench.messages import Opened
from oss_desktop.widgets import Button, Label, column, read_number, row, tip, with_interval

EMPTY = "Choose a heat on the Browse tab."
HINT = "Change an input with Enter value (F7), or reject a sample (F8). Seeking undoes it."
AFTERMATH_S = 30 * MINUTE_S


class HeatReplay(QWidget):
    """The engine opens the history once, when this is first shown; each heat is then a seek."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._replay: OpenReplay | None = None
        self._finding: Finding | None = None
        self._reached: Finding | None = None
        self._units: dict[str, str | None] = {}
        self.pane, self.result = ReplayPane(desk, EMPTY), Label(HINT, "muted")
        self.result.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.action = fields.choice("Action")
        self.action.setMinimumWidth(150)
        self.amount = fields.line("Amount", "Amount")
        self.amount.setFixedWidth(90)
        self.amount.returnPressed.connect(self.try_action)
        self._controls = self.action, self.amount, Button("Try", self.try_action)
        bar = row(Label("What if"), *self._controls, self.result)
        bar.setStretch(4, 1)
        bar.setContentsMargins(11, 3, 11, 3)
        self.setLayout(column(self.pane, bar, spacing=0))
        self.pane.opened.connect(self._hold)
        self.pane.shown.connect(self._show)
        self.show_source(None)

    def show_source(self, opened: Opened | None) -> None:
        replay = opened.replay if opened else None
        self._replay, self._reached, self._units = replay, None, {}
        self.pane.close_replay(EMPTY)
        self.action.clear()
        for control in self._controls:
            control.hide()
        if replay:
            unit = self._desk.unit(replay.unit)
            for action, (name, *_) in unit.doses.items():
                self._offer(Action(action, unit=signal.unit if (signal := unit.signals.find(name)) else None))

    def choose(self, finding: Finding | None) -> None:
        self._finding = finding
        self._go()

    def try_action(self) -> None:
        """With no amount, it stops trying."""
        if self.pane.replay and (name := self.action.currentData()):
            text = self.amount.text().strip()
            action = Action(name, read_number(text), self._units[name]) if text else None
            self._desk.send(Try(self.pane.replay.station, action))

    def showEvent(self, event: QShowEvent) -> None:
        self._go()

    def _go(self) -> None:
        finding = self._finding
        if not (self.isVisible() and self._replay and finding) or finding is self._reached:
            return
        if self.pane.replay is None:
            self.pane.open(replace(self._replay, at=finding.start))
        elif self.pane.page:
            self._hold()

    def _hold(self) -> None:
        if (finding := self._finding) and self.pane.page and self._replay:
            self._reached, self.pane.span = finding, (finding.start, finding.end + AFTERMATH_S)
            self.pane.page.header.choose(
                finding.name if self._desk.unit(self._replay.unit).has_heats else None
            )
            self.pane.seek(finding.start)

    def _offer(self, action: Action) -> None:
        if action.name not in self._units:
            self.action.addItem(
                ", ".join(filter(None, (action.name.replace("_", " "), action.unit))), action.name
            )
            for control in self._controls:
                control.show()
        self._units[action.name] = action.unit

    def _show(self, snapshot: Snapshot) -> None:
        advice, tried = snapshot.scene.advice, snapshot.scene.tried
        for action in (advice.action, *advice.plan):
            if action and action.amount is not None:
                self._offer(action)
        self.result.say(_contrast(advice, tried) if tried else HINT, "" if tried else "muted")
        self.result.setToolTip(tip(self.result.text().replace("  ·  ", "\n")))


def _contrast(advice: Advice, tried: Advice) -> str:
    """For each name, the prediction that looks furthest ahead. Those that changed come first."""
    before, said = {p.name: p for p in advice.predictions}, []
    furthest = {p.name: p for p in tried.predictions}
    for name, after in sorted(furthest.items(), key=lambda pair: pair[1] == before.get(pair[0])):
        advised = f" (as advised {with_interval(before[name])[0]})" if name in before else ""
        said.append(f"{name.replace('_', ' ')} {spelled_prediction(after)}{advised}")
    return "  ·  ".join(said) or tried.abstained or "The model cannot say what that would do."
