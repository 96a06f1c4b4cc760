"""Every open ladle with its place and temperature, and the chosen one's section and path."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent

from oss_desktop.sdk import Advice, Heat, Prediction, Scene
from oss_desktop.widgets import StateView, theme, with_interval
from oss_ladle.course import course_of
from oss_ladle.ledger import Ledger
from oss_ladle.state import LadleState
from oss_ladle.view.path import draw_path
from oss_ladle.view.pen import CENTRE, LINE, write
from oss_ladle.view.section import draw_section

WIDTH, HEIGHT = 520.0, 290.0  # the size that everything is drawn for, and scaled from
COLUMNS = {"Heat": 0.0, "Ladle": 0.15, "Place": 0.25, "Now, °C": 0.47, "At the caster, °C": 0.66}
ROW, MOST_ROWS, SECTION = 18.0, 5, 150.0


class LadleView(StateView):
    def paintEvent(self, event: QPaintEvent) -> None:
        scene = self.scene
        if scene is None:
            return
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            scale = max(min(self.width() / WIDTH, self.height() / HEIGHT), 0.5)
            painter.scale(scale, scale)
            box = QRectF(0, 0, self.width() / scale, self.height() / scale).adjusted(6, 2, -6, -2)
            box.setTop(_draw_ladles(painter, box, scene) + 8)
            state = scene.display.state
            if isinstance(state, LadleState):
                section = QRectF(box.left(), box.top(), SECTION, box.height())
                draw_section(painter, section, state.field, float(state.path.value[0]))
                draw_path(painter, box.adjusted(SECTION + 16, 0, 0, 0), state, scene)
            else:
                note = "The section and the path appear with the first estimate."
                write(painter, box.left(), box.center().y(), box.width(), note, theme.colours().muted, CENTRE)


def place_of(heat: Heat) -> str:
    if heat.all("caster_temperature"):
        return "At the caster"
    course = course_of(heat, Ledger())
    if course.departed is not None:
        return "On the way"
    return "Furnace, arc on" if course.arcing else "Furnace"


def _draw_ladles(painter: QPainter, box: QRectF, scene: Scene) -> float:
    """Returns where the list ends. Ladles in trouble are the last to be left out."""
    colours = theme.colours()
    others = sorted(scene.others, key=lambda other: (not _is_cold(other[1]), -other[0].last))
    ladles = [(scene.heat, scene.advice)] if scene.heat.id else []
    ladles += [other for other in others if other[0].id != scene.heat.id]
    lefts = [box.left() + 4 + share * box.width() for share in (*COLUMNS.values(), 0.99)]

    def line(y: float, cells: list[str], inks: list[QColor], bold: bool = False) -> None:
        for left, right, cell, ink in zip(lefts, lefts[1:], cells, inks, strict=False):
            write(painter, left, y + 1, right - left - 4, cell, ink, bold=bold)

    titles, y = list(COLUMNS), box.top()
    if len(ladles) > MOST_ROWS:
        titles[2] = f"Place ({MOST_ROWS} of {len(ladles)})"
    line(y, titles, [colours.muted] * 5)
    for heat, advice in sorted(ladles[:MOST_ROWS], key=lambda ladle: -ladle[0].opened):
        y += ROW
        if chosen := heat.id == scene.heat.id:
            painter.fillRect(QRectF(box.left(), y, box.width(), ROW), colours.grid)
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
    return max(y + ROW, box.top() + 3 * LINE + 6)


def _is_cold(advice: Advice) -> bool:
    return advice.margins.get("cold_arrival", 0.0) > 0


def _shown(prediction: Prediction | None) -> str:
    return " ".join(with_interval(prediction)) if prediction else "–"
