"""The list of open ladles, each with its place and temperature."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from oss_desktop.sdk import Advice, Heat, Prediction, Scene
from oss_desktop.widgets import LEFT, Pen, theme, with_interval
from oss_ladle.course import course_of

COLUMNS = {"Heat": 0.0, "Ladle": 0.15, "Place": 0.25, "Now, °C": 0.47, "At the caster, °C": 0.66}
ROW, FEWEST_ROWS, MOST_ROWS = 18.0, 2, 5


def place_of(heat: Heat) -> str:
    if heat.all("caster_temperature"):
        return "At the caster"
    course = course_of(heat)
    if course.departed is not None:
        return "On the way"
    return "Furnace, arc on" if course.arcing else "Furnace"


def draw_ladles(pen: Pen, box: QRectF, scene: Scene) -> float:
    """Returns where the list ends. Ladles in trouble are the last to be left out."""
    colours = theme.colours()
    others = sorted(scene.others, key=lambda other: (not _is_cold(other[1]), -other[0].last))
    ladles = [(scene.heat, scene.advice)] if scene.heat.id else []
    ladles += [other for other in others if other[0].id != scene.heat.id]
    lefts = [box.left() + 4 + share * box.width() for share in (*COLUMNS.values(), 0.99)]

    def line(y: float, cells: list[str], inks: list[QColor], bold: bool = False) -> None:
        for left, right, cell, ink in zip(lefts, lefts[1:], cells, inks, strict=False):
            pen.write(QRectF(left, y, right - left - 4, ROW), cell, LEFT, ink, bold=bold)

    titles, y = list(COLUMNS), box.top()
    if len(ladles) > MOST_ROWS:
        titles[2] = f"Place ({MOST_ROWS} of {len(ladles)})"
    line(y, titles, [colours.muted] * 5)
    for heat, advice in sorted(ladles[:MOST_ROWS], key=lambda ladle: -ladle[0].opened):
        y += ROW
        if chosen := heat.id == scene.heat.id:
            pen.fillRect(QRectF(box.left(), y, box.width(), ROW), colours.grid)
        measured, cold = heat.value("caster_temperature"), _is_cold(advice)
        caster = f"{measured:.0f} measured" if measured else _shown(advice.prediction("caster_temperature"))
        caster += f" {theme.SHAPES['high']} COLD" * cold
        cells = [
            heat.id,
            heat.text("ladle_id") or "–",
            place_of(heat),
            _shown(advice.prediction("temperature")),
            caster,
        ]
        line(y, cells, [*[colours.text] * 4, colours.high if cold else colours.text], chosen)
    return max(y, box.top() + FEWEST_ROWS * ROW) + ROW


def _is_cold(advice: Advice) -> bool:
    return advice.margins.get("cold_arrival", 0.0) > 0


def _shown(prediction: Prediction | None) -> str:
    return " ".join(with_interval(prediction)) if prediction else "not known"
