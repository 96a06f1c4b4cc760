"""Labels, buttons and panels in the theme's roles. Whatever text they get stays plain text."""

import html
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from oss_desktop.widgets import theme

Part = QWidget | QLayout | None


class Label(QLabel):
    """Roles: title, heading, caption, muted, strong, figure, warning, problem."""

    def __init__(self, text: str = "", role: str = "", wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        self.setText(text)

    def say(self, text: str, role: str | None = None) -> None:
        """Show the text, or take up no room if there is none."""
        self.setText(text)
        if self.parentWidget() or not text:
            self.setVisible(bool(text))
        if role is not None:
            theme.mark(self, "role", role)


class Button(QPushButton):
    """Roles: primary, quiet. `key` is a shortcut, such as "F5"."""

    def __init__(
        self, text: str, clicked: Callable[[], object] | None = None, role: str = "", key: str = ""
    ) -> None:
        super().__init__(text)
        self.setProperty("role", role)
        if clicked:
            self.clicked.connect(lambda: clicked())
        if key:
            self.setShortcut(key)
            self.setToolTip(key)


class Panel(QFrame):
    """A card. Add to `body`; `head` is the row of its caption."""

    def __init__(self, title: str = "", *parts: Part) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.caption = Label(title.upper(), "caption")
        self.head = row(self.caption, None)
        self.body = column(*([self.head] if title else []), *parts, spacing=6)
        self.body.setContentsMargins(12, 8, 12, 10)
        self.setLayout(self.body)


def row(*parts: Part, spacing: int = 8, margin: int = 0) -> QHBoxLayout:
    """The parts side by side. None is a stretch."""
    return _filled(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    """The parts from the top down. None is a stretch."""
    return _filled(QVBoxLayout(), parts, spacing, margin)


def scrolling(layout: QLayout) -> QScrollArea:
    """A see-through area that scrolls when the layout does not fit."""
    area, contents = QScrollArea(), QWidget()
    contents.setObjectName("contents")
    contents.setLayout(layout)
    area.setWidgetResizable(True)
    area.setWidget(contents)
    return area


def tip(text: str) -> str:
    """Text for a tool tip, which would otherwise be read as HTML."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """Text for a button, tab or menu, which would otherwise take & for a shortcut."""
    return text.replace("&", "&&")


def _filled[Box: QBoxLayout](box: Box, parts: tuple[Part, ...], spacing: int, margin: int) -> Box:
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box
