"""The base of a unit's own drawing of its process."""

from PySide6.QtCore import Signal

from oss_desktop.sdk import Scene
from oss_desktop.widgets.drawing import Drawing


class StateView(Drawing):
    """Override `draw` to paint `self.scene`, or `show_scene` to fill child widgets.

    Emit `tried` with an `Action` for a what-if, which comes back as `Scene.tried`, and with None to end
    it. Emit `entered` with a list of (signal, value, time or None) to enter values by hand.
    """

    tried = Signal(object)
    entered = Signal(object)

    scene: Scene | None = None

    def show_scene(self, scene: Scene) -> None:
        self.scene = scene
        self.update()
