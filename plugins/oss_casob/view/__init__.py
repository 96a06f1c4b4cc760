"""The CAS-OB view: the clock, the temperature against its window, the oxygen and the elements."""

from oss_casob.state import CasobState
from oss_casob.view.clock import Clock
from oss_casob.view.elements import Elements
from oss_desktop.sdk import Scene
from oss_desktop.widgets import RangeBar, StateView, column, duration, row


class CasobView(StateView):
    def __init__(self) -> None:
        super().__init__()
        self.clock, self.elements = Clock(), Elements()
        self.present = RangeBar("Now", "°C", 0)
        self.leaving = RangeBar("Leaving", "°C", 0)
        self.oxygen = RangeBar("[O]", "ppm", 1)
        layout = column(self.clock, row(self.present, self.leaving, self.oxygen, spacing=16), self.elements)
        layout.setContentsMargins(6, 4, 6, 4)
        for place, stretch in enumerate((2, 1, 6)):
            layout.setStretch(place, stretch)
        self.setLayout(layout)

    def show_scene(self, scene: Scene) -> None:
        super().show_scene(scene)
        state = scene.display.state if isinstance(scene.display.state, CasobState) else None
        self.clock.show_state(state, scene.now, scene.zone)
        self.elements.show_elements(state.elements if state else ())
        for bar in (self.present, self.leaving, self.oxygen):
            bar.setVisible(state is not None)
        if state is None:
            return
        window = state.window_c
        temperatures = [p for p in scene.advice.predictions if p.name == "temperature"]
        now = temperatures[0] if temperatures else None
        self.present.show_value(now.value if now else None, window, now and (now.low, now.high))
        if len(temperatures) > 1 and window:
            end = temperatures[-1]
            note = "cold" if end.value < window[0] else "hot" if end.value > window[1] else ""
            self.leaving.show_value(end.value, window, (end.low, end.high), note=note, abnormal=bool(note))
        else:
            self.leaving.show_value(None, window)
        age = "" if state.oxygen_at is None else duration(scene.now - state.oxygen_at)
        self.oxygen.show_value(state.oxygen_ppm, scale=(0, 15), note=age)
