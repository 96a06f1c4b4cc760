"""The chance of each ending of a dose, as one divided bar."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from oss_desktop.widgets import theme
from oss_eaf.state import CHANCES

WORDS = ("overblown", "under aim", "on aim", "blow again")
RISKY = 0.05


class ChanceBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shares: tuple[float, ...] = ()
        self.setFixedHeight(42)

    def show_chances(self, figures: Mapping[str, float]) -> None:
        self.shares = tuple(figures[name] for name in CHANCES if name in figures)
        self.setAccessibleName(", ".join(f"{w} {s:.0%}" for w, s in zip(WORDS, self.shares, strict=False)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, left, width = theme.colours(), 0.0, self.width() / len(WORDS)
        fills = (colours.medium, colours.equipment, colours.target, colours.material)
        with QPainter(self) as painter:
            for place, (word, share, fill) in enumerate(zip(WORDS, self.shares, fills, strict=False)):
                painter.fillRect(QRectF(left, 0, share * self.width(), 8), fill)
                left += share * self.width()
                risky = place == 0 and share >= RISKY
                figure = f"{theme.SHAPES['medium']} {share:.0%}" if risky else f"{share:.0%}"
                for text, top, bold, colour in (
                    (figure, 10, True, colours.text),
                    (word, 26, False, colours.muted),
                ):
                    painter.setFont(theme.font(13 if bold else 11, bold))
                    painter.setPen(colours.medium if risky else colour)
                    painter.drawText(
                        QRectF(place * width, top, width, 16), Qt.AlignmentFlag.AlignCenter, text
                    )
