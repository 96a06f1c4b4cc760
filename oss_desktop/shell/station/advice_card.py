"""The one action, what it should bring, why, and the operator's answer."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QLineEdit, QWidget

from oss_desktop.engine.messages import Snapshot
from oss_desktop.sdk import ACCEPTED, OVERRIDDEN, Action, Unit
from oss_desktop.shell import summary
from oss_desktop.shell.big_text import BigText, ExpectedFigure
from oss_desktop.widgets import Button, Label, Panel, clock, column, row, scrolling, theme, tip

REASONS = {
    "Bad data": "A measurement or input looks wrong",
    "Equipment": "Equipment or material is not available",
    "Schedule": "The schedule does not allow it",
    "Judgement": "The operator's own judgement",
}
MOST_FIGURES = 3


class AdviceCard(Panel):
    """`accepted` gives the action on screen, `overridden` the reason; each with the heat that it was for."""

    accepted = Signal(str, object)
    overridden = Signal(str, str)

    def __init__(self, unit: Unit) -> None:
        super().__init__("Advice")
        self._unit = unit
        self._heat = self._heat_overridden = ""
        self._action: Action | None = None
        self.headline, self.detail = BigText(), Label(wrap=True)
        self.figures = [ExpectedFigure() for _ in range(MOST_FIGURES)]
        self.model, self.response = Label(), Label(role="muted")
        self.warnings, self.plan = Label(role="warning", wrap=True), Label(role="strong", wrap=True)
        self.reasons = Label(role="muted", wrap=True)
        self.accept = Button("Accept", self._accept, "primary", "F5")
        self.accept.setMinimumWidth(92)
        self.overrides = [
            Button(title, partial(self._override, reason), "choice", f"Alt+{count}")
            for count, (title, reason) in enumerate(REASONS.items(), 1)
        ]
        self.overrides.append(Button("Other…", self._ask_why, "choice", "F6"))
        self.other = QLineEdit(placeholderText="Type the reason, then press Enter", maxLength=200)
        self.other.returnPressed.connect(self._send_typed)
        self.other.hide()
        escape = QShortcut(QKeySequence("Esc"), self.other, context=Qt.ShortcutContext.WidgetShortcut)
        escape.activated.connect(self.other.hide)
        self.head.addWidget(self.response)
        self.head.addWidget(self.model)
        self.body.addWidget(self.headline)
        self.body.addWidget(self.detail)
        self.body.addLayout(row(*self.figures, spacing=12))
        self.body.addWidget(scrolling(column(self.warnings, self.plan, self.reasons, None, spacing=3)), 1)
        self.body.addWidget(self.other)
        self._answers = QWidget(self, visible=bool(unit.doses))  # a unit that only predicts never needs them
        self._answers.setLayout(
            row(self.accept, None, Label("Override:", "muted"), *self.overrides, spacing=4)
        )
        self.body.addWidget(self._answers)
        self.body.setSpacing(6)
        self.headline.say("Starting…", "muted")
        self._offer(None)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        advice, headline = snapshot.scene.advice, summary.headline(snapshot, self._unit)
        self._heat = snapshot.scene.heat.id
        self._offer(headline.action)
        self.headline.say(headline.text, headline.colour)
        self.detail.say(headline.detail, "strong" if headline.action or headline.alarm else "")
        figures = summary.expected(snapshot, self._unit)
        for index, widget in enumerate(self.figures):
            widget.say(figures[index] if index < len(figures) else None)
            widget.setVisible(index < len(figures))
        current = summary.is_current(snapshot)
        self.warnings.say("\n".join(summary.cautions(snapshot, self._unit)))
        steps = [summary.worded(step).replace(" ", "\N{NO-BREAK SPACE}") for step in advice.plan]
        self.plan.say("Then  " + "  →  ".join(steps) if headline.action and steps else "")
        self.reasons.say("\n".join(advice.reasons) if current else "")
        summary.show_model(self.model, snapshot)
        model = snapshot.model
        self.caption.setToolTip(tip(f"Model {model.id}, method {model.method}" if model else ""))
        self._show_response(snapshot)

    def resizeEvent(self, event: QResizeEvent) -> None:
        scale = max(0.9, min(self.height() / 300, self.width() / 580, 2.2))
        self.headline.setFixedHeight(round(52 * scale))
        for figure in self.figures:
            figure.setFixedHeight(round(62 * scale))
        for label in (self.detail, self.warnings, self.plan, self.reasons):
            theme.mark(label, "zoom", str(sum(scale >= least for least in (1.35, 1.7, 2.05))))

    def _offer(self, action: Action | None) -> None:
        self._action = action
        if action:
            self._answers.show()
        for button in (self.accept, *self.overrides):
            button.setEnabled(action is not None)

    def _show_response(self, snapshot: Snapshot) -> None:
        heat, text = snapshot.scene.heat, ""
        if responses := [*heat.all(ACCEPTED), *heat.all(OVERRIDDEN)]:
            last = max(responses, key=lambda sample: sample.time)
            what = summary.phrase(last.text).lower() if last.signal == ACCEPTED else ""
            text = f"{summary.phrase(last.signal)} {what}".strip() + clock(
                last.time, snapshot.scene.zone, " at %H:%M"
            )
        self.response.setText(text)

    def _accept(self) -> None:
        self.accepted.emit(self._heat, self._action)

    def _override(self, reason: str) -> None:
        self.other.hide()
        self.overridden.emit(self._heat, reason)

    def _ask_why(self) -> None:
        self._heat_overridden = self._heat
        self.other.clear()
        self.other.setVisible(self.other.isHidden())
        self.other.setFocus()

    def _send_typed(self) -> None:
        self.other.hide()
        if reason := self.other.text().strip():
            self.overridden.emit(self._heat_overridden, reason)
