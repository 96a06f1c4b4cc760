"""The run of taps, the chances and cost, the drivers and the furnace."""

from PySide6.QtCore import QRectF

from oss_desktop.widgets import CENTRE, Pen, StateView
from oss_fecr.state import FurnaceState
from oss_fecr.view.furnace import draw_furnace
from oss_fecr.view.outlook import draw_chances, draw_drivers
from oss_fecr.view.run import draw_run

SIDE, LOWER = 170, 133


class FurnaceView(StateView):
    design_size = (520, 290)

    def draw(self, pen: Pen, box: QRectF) -> None:
        state = self.scene.display.state if self.scene else None
        coming = self.scene.advice.prediction("Si") if self.scene else None
        if not (self.scene and coming and isinstance(state, FurnaceState)):
            pen.write(box, "No tap is being predicted.", CENTRE, pixels=13)
            return
        advice, side = self.scene.advice, box.width() - SIDE - 4
        main, upper = side - 20, box.height() - LOWER - 13
        warned = any(margin > 0 for margin in advice.margins.values())
        draw_run(pen, QRectF(4, 2, main, upper), state, coming, warned)
        draw_chances(pen, QRectF(side, 2, SIDE, upper), state, advice)
        draw_drivers(pen, QRectF(4, upper + 11, main, LOWER), state.drivers)
        draw_furnace(pen, QRectF(side, upper + 11, SIDE, LOWER), state.electrodes)
