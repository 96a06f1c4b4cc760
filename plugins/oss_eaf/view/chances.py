"""The chance of each ending of a dose, as one divided bar."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF

from oss_desktop.sdk import chance
from oss_desktop.widgets import CENTRE, Drawing, Pen, theme
from oss_eaf.state import CHANCES

WORDS = ("overblown", "under aim", "on aim", "blow again")
RISKY = 0.05


class ChanceBar(Drawing):
    def __init__(self) -> None:
        super().__init__()
        self.shares: tuple[float, ...] = ()
        self.setFixedHeight(42)

    def show_chances(self, figures: Mapping[str, float]) -> None:
        self.shares = tuple(figures[name] for name in CHANCES if name in figures)
        self.setAccessibleName(
            ", ".join(f"{w} {chance(s)}" for w, s in zip(WORDS, self.shares, strict=False))
        )
        self.update()

    def draw(self, pen: Pen, box: QRectF) -> None:
        colours, left, width = theme.colours(), 0.0, box.width() / len(WORDS)
        fills = (colours.medium, colours.equipment, colours.target, colours.material)
        for place, (word, share, fill) in enumerate(zip(WORDS, self.shares, fills, strict=False)):
            pen.fillRect(QRectF(left, 0, share * box.width(), 8), fill)
            left += share * box.width()
            alert = colours.medium if place == 0 and share >= RISKY else None
            figure = chance(share).replace("under ", "<").replace("over ", ">")  # not "under 1% under aim"
            figure = f"{theme.SHAPES['medium']} {figure}" if alert else figure
            pen.write(QRectF(place * width, 10, width, 16), figure, CENTRE, alert or colours.text, 13, True)
            pen.write(QRectF(place * width, 26, width, 16), word, CENTRE, alert, 11)
