"""The line that tells the user something without a dialog."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame

from oss_desktop.widgets import Button, Label, row, theme

NEWS_MS = 6000
MOST_PROBLEMS = 20
MOST_CHARACTERS = 600


class MessageLine(QFrame):
    """News fades by itself. Problems stay, the newest on top, until each is dismissed."""

    def __init__(self) -> None:
        super().__init__()
        self.label = Label(wrap=True)
        self._problems: list[str] = []
        self._news = ""
        self._dismiss = Button("Dismiss", self.dismiss, "quiet", "Ctrl+Backspace")
        self._timer = QTimer(self, interval=NEWS_MS, singleShot=True)
        self._timer.timeout.connect(self.dismiss)
        layout = row(self.label, self._dismiss, margin=6)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setObjectName("strip")
        self.hide()

    def say(self, message: str, problem: bool = False) -> None:
        message = message[:MOST_CHARACTERS]
        if problem:
            self._problems = [*(p for p in self._problems if p != message), message][-MOST_PROBLEMS:]
            self._news = ""
            self._timer.stop()
        else:
            self._news = message
            self._timer.start()
        self._show()

    def dismiss(self) -> None:
        self._timer.stop()
        if not self._news:
            self._problems = self._problems[:-1]
        self._news = ""
        self._show()

    def _show(self) -> None:
        if self._news or not self._problems:
            self.label.say(self._news, "")
        else:
            more = f"  ({len(self._problems) - 1} more)" if len(self._problems) > 1 else ""
            self.label.say(f"{theme.SHAPES['medium']} {self._problems[-1]}{more}", "warning")
        self.setVisible(bool(self.label.text()))
