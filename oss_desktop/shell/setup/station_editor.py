"""Edits one station: its title, its unit's settings, and a tab for each source."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QTabWidget, QWidget

from oss_desktop.sdk import Refusal, Settings
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.setup.draft import Draft
from oss_desktop.shell.setup.server_editor import ServerEditor
from oss_desktop.sources.kinds import BUILT_IN
from oss_desktop.sources.replay import ReplayOptions
from oss_desktop.sources.twin import TwinOptions
from oss_desktop.widgets import Button, Label, SettingsForm, column, literal, row, scrolling

FROM_MODEL = "Settings that you leave at the default take the values that the model was trained with."


class StationEditor(QWidget):
    """What cannot be edited here, such as a unit whose plugin is missing, is left as the file has it."""

    changed = Signal()

    def __init__(self, desk: Desk, draft: Draft, name: str) -> None:
        super().__init__()
        self.name, self._desk, self._draft, self._kinds = name, desk, draft, _kinds(desk)
        entry = draft.stations[name]
        self._unit = desk.plugins.units.get(entry["unit"].strip().lower())
        self.title = QLineEdit(entry.get("title", ""), placeholderText=name)
        self.title.setAccessibleName("Title")
        self.title.textChanged.connect(self.changed)
        self.settings = SettingsForm(self._unit.settings, entry.get("settings")) if self._unit else None
        self.sources: list[ServerEditor | SettingsForm | None] = []
        self.tabs = QTabWidget()
        self.tabs.addTab(self._settings_tab(entry["unit"]), "Settings")
        for source in entry.get("sources", ()):
            self._add_tab(source)
        self._remove = Button("Remove source", self.remove_source, "quiet")
        self._remove.setEnabled(False)
        self.tabs.currentChanged.connect(lambda index: self._remove.setEnabled(index > 0))
        add, menu, corner = Button("+ Add source", role="quiet"), QMenu(self), QWidget()
        for kind, (title, _) in self._kinds.items():
            menu.addAction(literal(title), partial(self.add_source, kind))
        add.setMenu(menu)
        corner.setLayout(row(add, self._remove))
        self.tabs.setCornerWidget(corner)
        self.setLayout(column(self.tabs))

    def _settings_tab(self, unit: str) -> QWidget:
        if self.settings:
            self.settings.changed.connect(self.changed)
        missing = Label(f"The plugin of {unit} is not loaded. See the Plugins page.", "problem")
        title, note = row(Label("Title on screen"), self.title), Label(FROM_MODEL, "muted", wrap=True)
        parts = (note, self.settings) if self.settings else (missing,)
        return scrolling(column(title, *parts, None, margin=8))

    def commit(self) -> None:
        """Put the forms into the draft. An invalid one is brought to the top, and refused."""
        entry, tab = self._draft.stations[self.name], 0
        try:
            settings = self.settings.changes() if self.settings else entry.get("settings", {})
            self._draft.set_station(self.name, self.title.text().strip(), settings)
            for tab, editor in enumerate(self.sources, 1):
                if editor:
                    options = editor.options() if isinstance(editor, ServerEditor) else editor.changes()
                    self._draft.set_source(self.name, tab - 1, options)
        except Refusal as refusal:
            self.tabs.setCurrentIndex(tab)
            raise Refusal(f"{self.name}: {refusal}") from None

    def add_source(self, kind: str) -> None:
        self._draft.add_source(self.name, kind)
        self._add_tab({"kind": kind})
        self.tabs.setCurrentIndex(len(self.sources))
        self.changed.emit()

    def remove_source(self) -> None:
        tab = self.tabs.currentIndex()
        self._draft.remove_source(self.name, tab - 1)
        del self.sources[tab - 1]
        if page := self.tabs.widget(tab):
            self.tabs.removeTab(tab)
            page.deleteLater()
        self.changed.emit()

    def _add_tab(self, source: Mapping[str, Any]) -> None:
        kind, page = source["kind"], QWidget()
        title, form = self._kinds.get(kind, (kind, None))
        options = {key: value for key, value in source.items() if key != "kind"}
        editor: ServerEditor | SettingsForm | None = None
        try:
            if form is None or self._unit is None:
                raise Refusal("Its plugin is not loaded, so this source stays as the plant file has it.")
            if kind == "opcua":
                editor = ServerEditor(self._desk, self._unit, options)
                page.setLayout(column(editor, margin=8))
            else:
                editor = SettingsForm(form, options)
                nothing = Label("This source has nothing to set.", "muted")
                page.setLayout(
                    column(scrolling(column(editor if form.model_fields else nothing, None, margin=8)))
                )
            editor.changed.connect(self.changed)
        except Refusal as refusal:
            page.setLayout(column(Label(str(refusal), "problem", wrap=True), None, margin=8))
        self.sources.append(editor)
        self.tabs.addTab(page, literal(title))


def _kinds(desk: Desk) -> dict[str, tuple[str, type[Settings]]]:
    """The title and the options of each kind of source."""
    live = {name: (kind.title, kind.options) for name, kind in (desk.plugins.source_kinds | BUILT_IN).items()}
    return live | {"replay": ("Replayed file", ReplayOptions), "twin": ("Twin (simulated)", TwinOptions)}
