"""The unit's view: the network's drawing and the schedule's editor, a key apart."""

from PySide6.QtWidgets import QStackedWidget

from oss_bfgas.state import GasState
from oss_bfgas.view.drawing import NetworkDrawing
from oss_bfgas.view.schedule import ScheduleEditor, next_change
from oss_desktop.sdk import Scene
from oss_desktop.widgets import Button, Label, StateView, column, row


class GasView(StateView):
    def __init__(self) -> None:
        super().__init__()
        self.drawing, self.editor = NetworkDrawing(), ScheduleEditor()
        self.pages = QStackedWidget()
        self.pages.addWidget(self.drawing)
        self.pages.addWidget(self.editor)
        self.coming = Label(role="muted")
        self.coming.setMinimumWidth(1)
        self.edit = Button("Edit the &schedule", self._edit, role="quiet")
        self.edit.setEnabled(False)
        footer = row(self.coming, self.edit)
        footer.setStretch(0, 1)
        self.setLayout(column(self.pages, footer, spacing=2))
        self.editor.issued.connect(self.entered)
        self.editor.finished.connect(lambda: self._turn_to_editor(False))

    def show_scene(self, scene: Scene) -> None:
        super().show_scene(scene)
        state: GasState | None = scene.display.state
        schedules = state.schedules if state else ()
        self.drawing.show_state(state, scene.advice)
        self.editor.follow(scene.now, scene.zone, schedules)
        self.edit.setEnabled(bool(schedules))
        self.coming.setText(next_change(schedules, scene.now, scene.zone) if state else "")

    def _edit(self) -> None:
        self._turn_to_editor(True)
        self.editor.begin()

    def _turn_to_editor(self, editing: bool) -> None:
        self.pages.setCurrentWidget(self.editor if editing else self.drawing)
        self.coming.setVisible(not editing)
        self.edit.setVisible(not editing)
