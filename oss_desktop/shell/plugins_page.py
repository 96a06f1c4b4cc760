"""Each plugin's version and state, with the way to disable it and to ask for support."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from oss_desktop.engine.messages import PluginState
from oss_desktop.engine.support import write_support_bundle
from oss_desktop.sdk import API_VERSION
from oss_desktop.shell.background import Background
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.setup.draft import Draft
from oss_desktop.widgets import Button, DataTable, Label, Panel, ask_to_save, column, row

COLUMNS = ("Plugin", "Supplies", "Package", "Version", "State", "Stations", "Error")
NO_UNIT = "A source or a file layout"
HINT = "Choose a plugin. Disabling or enabling one restarts the engine, so advice pauses for a few seconds."


class PluginsPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._states: tuple[PluginState, ...] = ()
        self._background = Background(self)
        self.table = DataTable(COLUMNS, "No plugin is installed. Add one with pip, then start again.")
        self.detail = Label(HINT, "muted", wrap=True)
        self.switch = Button("Disable", self._switch)
        bundle = Button(
            "Save a support bundle…", lambda: ask_to_save(self, "Support bundle", "zip", self.save_bundle)
        )
        panel = Panel(
            f"Installed, for plugin API {API_VERSION}",
            self.table,
            self.detail,
            row(self.switch, None, bundle),
        )
        self.setLayout(column(Label("Plugins", "title"), panel, margin=12))
        self.table.chosen.connect(self._describe)
        desk.plugins_ready.connect(self._fill)
        self._fill()

    def save_bundle(self, path: Path) -> None:
        desk, states = self._desk, self._states
        self._background.run(
            lambda: write_support_bundle(desk.site, states, path),
            lambda _: desk.notify(f"Saved {path}. It has logs, versions and settings, and no secret."),
            lambda error: desk.notify(str(error), problem=True),
        )

    def _fill(self) -> None:
        self._states = self._desk.plugin_states or ()
        units, stations = self._desk.plugins.units, self._desk.plant.stations
        self.table.set_rows(
            (
                plugin.name,
                units[plugin.unit].title if plugin.unit in units else NO_UNIT * (plugin.state == "loaded"),
                plugin.package,
                plugin.version,
                plugin.state,
                ", ".join(
                    name for name, entry in stations.items() if entry.unit == (plugin.unit or plugin.name)
                ),
                plugin.error if plugin.state == "failed" else "",
            )
            for plugin in self._states
        )
        self._describe()

    def _chosen(self) -> PluginState | None:
        index = self.table.selected()
        return None if index is None else self._states[index]

    def _describe(self) -> None:
        plugin = self._chosen()
        self.detail.setText(plugin.error if plugin and plugin.state == "failed" else HINT)
        self.switch.setText("Enable" if plugin and plugin.state == "disabled" else "Disable")
        self.switch.setEnabled(plugin is not None and self._desk.plant.user_is_engineer)

    def _switch(self) -> None:
        if plugin := self._chosen():
            draft = Draft(self._desk.site.plant_file)
            draft.set_disabled_plugins(sorted(set(self._desk.plant.disabled_plugins) ^ {plugin.name}))
            draft.save()
            self.switch.setEnabled(False)
            self._desk.reload_plant()
