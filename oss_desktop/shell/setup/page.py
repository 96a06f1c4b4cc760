"""The Set-up page: the plant's stations, and the one being edited. Nothing changes until it is saved."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QLineEdit, QListWidget, QWidget

from oss_desktop.sdk import Refusal
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.setup.draft import Draft
from oss_desktop.shell.setup.station_editor import StationEditor
from oss_desktop.widgets import Button, Label, Panel, column, row

UNSAVED = "Not saved yet. Saving restarts the stations, which takes a few seconds."


class SetupPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._draft = Draft(desk.site.plant_file)
        self.editor: StationEditor | None = None
        self.stations = QListWidget()
        self.stations.setAccessibleName("Stations")
        self.stations.currentTextChanged.connect(self._open)
        self.new_name, self.new_unit = QLineEdit(placeholderText="Name, such as lf2"), QComboBox()
        self.new_name.setAccessibleName("New station's name")
        self.new_unit.setAccessibleName("New station's unit")
        self.new_name.returnPressed.connect(self.add_station)
        for unit in desk.plugins.units.values():
            self.new_unit.addItem(unit.title, unit.name)
        self.note, self.problem = Label(role="muted"), Label(role="problem", wrap=True)
        self._save = Button("Save and apply", self.save, "primary", "Ctrl+S")
        self._empty = Label("This plant has no station yet. Add one on the left.", "muted")
        self._panel = Panel("Station", self._empty)
        self._panel.head.addWidget(Button("Remove station", self.remove_station, "quiet"))
        listing = Panel("Stations", self.stations)
        adding = Panel("New station", self.new_name, self.new_unit, Button("Add station", self.add_station))
        for panel in (listing, adding):
            panel.setFixedWidth(200)
        head = row(
            Label("Set-up", "title"), self.note, None, Button("Discard", self.discard), self._save, spacing=12
        )
        layout = column(head, self.problem, row(column(listing, adding), self._panel), margin=12)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        desk.plant_changed.connect(self._follow_plant)
        self._mark(saved=True)
        self._list("")

    def add_station(self) -> None:
        name = self.new_name.text().strip()
        if self._attempt(self._commit, lambda: self._draft.add_station(name, self.new_unit.currentData())):
            self.new_name.clear()
            self._list(name)
            self._mark(saved=False)

    def remove_station(self) -> None:
        """Its journal and models stay, for a station of the same name."""
        if self.editor:
            self._draft.remove_station(self.editor.name)
            self._list("")
            self._mark(saved=False)

    def save(self) -> None:
        if self._attempt(self._commit, self._draft.save, self._desk.reload_plant):
            self.discard()
            self._desk.notify(f"Saved {self._draft.path.name}. The stations are starting again.")

    def discard(self) -> None:
        self._draft = Draft(self._desk.site.plant_file)
        tab = self.editor.tabs.currentIndex() if self.editor else 0
        self._list(self.editor.name if self.editor else "")
        if self.editor:
            self.editor.tabs.setCurrentIndex(tab)
        self._mark(saved=True)

    def shut_down(self) -> None:
        self._close_editor()

    def _follow_plant(self) -> None:
        """Another page has written the file."""
        if not self._save.isEnabled():
            self.discard()
        self.setEnabled(self._desk.plant.user_is_engineer)

    def _attempt(self, *steps: Callable[[], object]) -> bool:
        try:
            for step in steps:
                step()
        except Refusal as refusal:
            self.problem.say(str(refusal))
            return False
        self.problem.say("")
        return True

    def _commit(self) -> None:
        if self.editor and self._save.isEnabled():
            self.editor.commit()

    def _list(self, chosen: str) -> None:
        self._close_editor()
        names = list(self._draft.stations)
        self.stations.clear()
        self.stations.addItems(names)
        self.stations.setCurrentRow(names.index(chosen) if chosen in names else 0)

    def _open(self, name: str) -> None:
        if not name or (self.editor and self.editor.name == name):
            return
        if self.editor and not self._attempt(self._commit):
            back = list(self._draft.stations).index(self.editor.name)
            QTimer.singleShot(0, self, lambda: self.stations.setCurrentRow(back))
            return
        self._close_editor()
        self.editor = StationEditor(self._desk, self._draft, name)
        self.editor.changed.connect(lambda: self._mark(saved=False))
        self._panel.caption.setText(f"{name} · {self._draft.stations[name]['unit']}".upper())
        self._panel.body.addWidget(self.editor, 1)
        self._empty.hide()

    def _close_editor(self) -> None:
        if self.editor:
            self.editor.hide()
            self.editor.deleteLater()
        self.editor = None
        self._panel.caption.setText("STATION")
        self._empty.show()

    def _mark(self, saved: bool) -> None:
        self.setEnabled(self._desk.plant.user_is_engineer)
        self._save.setEnabled(not saved)
        self.note.say(self._draft.path.name if saved else UNSAVED, "muted" if saved else "warning")
        if saved:
            self.problem.say("")
