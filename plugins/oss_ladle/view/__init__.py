"""Every open ladle with its place and temperature, and the chosen one's section and path."""

from PySide6.QtCore import QRectF

from oss_desktop.widgets import CENTRE, Pen, StateView
from oss_ladle.state import LadleState
from oss_ladle.view.ladles import draw_ladles
from oss_ladle.view.path import draw_path
from oss_ladle.view.section import draw_section

SECTION = 150.0


class LadleView(StateView):
    design_size = (520, 290)

    def draw(self, pen: Pen, box: QRectF) -> None:
        scene = self.scene
        if scene is None or not (scene.heat.id or scene.others):
            pen.write(box, "No ladle is open.", CENTRE, pixels=13)
            return
        box = box.adjusted(6, 2, -6, -2)
        box.setTop(draw_ladles(pen, box, scene) + 8)
        state = scene.display.state
        if isinstance(state, LadleState):
            section = QRectF(box.left(), box.top(), SECTION, box.height())
            draw_section(pen, section, state.field, float(state.path.value[0]))
            draw_path(pen, box.adjusted(SECTION + 16, 0, 0, 0), state, scene)
        else:
            pen.write(box, "The temperature is not known, so there is no section or path.", CENTRE, pixels=13)
