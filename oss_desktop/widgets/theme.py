"""Light and dark themes after ISA-101: calm greys, and saturated colour only for what is abnormal."""

from dataclasses import dataclass, fields
from functools import cache
from importlib import resources
from string import Template
from typing import Literal, cast

from PySide6.QtCore import QEvent
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication, QWidget

Name = Literal["light", "dark"]
BASE_PX = 13
SHAPES = {"high": "■", "medium": "▲", "low": "◆"}  # a priority is never told by colour alone


@dataclass(frozen=True)
class Colours:
    """`high`, `medium` and `low` are for abnormal states alone, always beside a shape and a word."""

    window: QColor
    panel: QColor
    field: QColor
    border: QColor
    grid: QColor
    text: QColor
    muted: QColor
    equipment: QColor
    material: QColor
    accent: QColor
    on_accent: QColor
    target: QColor
    high: QColor
    medium: QColor
    low: QColor
    replay: QColor
    simulation: QColor
    series: tuple[QColor, ...]


_LIGHT_AND_DARK = {
    "window": ("#dfe2e6", "#15181c"),
    "panel": ("#f3f4f6", "#20242a"),
    "field": ("#ffffff", "#2b3038"),
    "border": ("#c3c8cf", "#39404a"),
    "grid": ("#e0e3e7", "#2e343c"),
    "text": ("#1b2026", "#e6e9ed"),
    "muted": ("#59626d", "#9ba5b1"),
    "equipment": ("#8d96a1", "#6c7683"),
    "material": ("#c6ccd4", "#454d58"),
    "accent": ("#2a5c8f", "#82b1e0"),
    "on_accent": ("#ffffff", "#101418"),
    "target": ("#bcd3cb", "#34504b"),
    "high": ("#c21f1f", "#ff7069"),
    "medium": ("#a35a00", "#f5b03c"),
    "low": ("#8e3a96", "#dc9be2"),
    "replay": ("#584596", "#b3a3ee"),
    "simulation": ("#1d6a70", "#6dc3c9"),
}
_SERIES = (
    ("#3b444f", "#3f8078", "#8a6d45", "#75629f", "#5d86b0", "#99607a", "#6f7d3c", "#8d96a1"),
    ("#c9d0d8", "#74b8ae", "#c4a678", "#ad9cd6", "#6f9bc8", "#cf98b1", "#aab873", "#7f8996"),
)
_THEMES = {
    name: Colours(
        **{key: QColor(pair[index]) for key, pair in _LIGHT_AND_DARK.items()},
        series=tuple(map(QColor, _SERIES[index])),
    )
    for index, name in enumerate(("light", "dark"))
}
_current: Name = "light"


def name() -> Name:
    return _current


def colours() -> Colours:
    """The colours in force. Read them when painting, since the theme can change at any time."""
    return _THEMES[_current]


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


def font(pixels: float = BASE_PX, bold: bool = False) -> QFont:
    result = QApplication.font()
    result.setPixelSize(max(1, round(pixels)))
    result.setBold(bold)
    return result


def mark(widget: QWidget, key: str, value: str) -> None:
    """Set a property that the style sheet selects on."""
    if widget.property(key) != value:
        widget.setProperty(key, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        QApplication.sendEvent(widget, QEvent(QEvent.Type.StyleChange))  # takes up the new padding


def apply(chosen: Name) -> None:
    """Style the whole application, which takes long once it has many widgets. Each gets a `StyleChange`."""
    app = cast(QApplication, QApplication.instance())
    if not app.styleSheet():
        app.setStyle("Fusion")
        app.setFont(font())
    app.setStyleSheet("")  # five times quicker than replacing one sheet by another
    choose(chosen)
    app.setStyleSheet(_sheet(chosen))


def choose(chosen: Name) -> None:
    """Change the theme at once. Widgets keep their old style until `restyle` is called for a parent."""
    global _current
    _current = chosen
    c, role = colours(), QPalette.ColorRole
    palette = QPalette(c.field, c.window)
    for colour, roles in (
        (c.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (c.field, (role.Base, role.ToolTipBase)),
        (c.panel, (role.AlternateBase,)),
        (c.muted, (role.PlaceholderText,)),
        (c.accent, (role.Highlight, role.Link, role.Accent)),
        (c.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, colour)
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, c.equipment)
    QApplication.setPalette(palette)


def restyle(part: QWidget) -> None:
    """Bring a part of the window and all within it to the theme in force, unless they are there."""
    sheet = _sheet(_current)
    if sheet != (part.styleSheet() or cast(QApplication, QApplication.instance()).styleSheet()):
        part.setStyleSheet(sheet)


@cache
def _sheet(chosen: Name) -> str:
    sheet = Template((resources.files(__package__) / "theme.qss").read_text(encoding="utf-8"))
    c = _THEMES[chosen]
    return sheet.substitute({f.name: getattr(c, f.name).name() for f in fields(c) if f.name != "series"})
