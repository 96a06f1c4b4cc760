"""Icons in the theme's colour."""

import qtawesome
from PySide6.QtGui import QColor, QIcon

from oss_desktop.widgets import theme


def icon(name: str, colour: QColor | None = None) -> QIcon:
    """By its Material Design name. Ask again after a change of theme."""
    return qtawesome.icon(f"mdi6.{name}", color=colour or theme.colours().muted)
