"""The first step: the unit, and where its data comes from."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QListWidget, QRadioButton, QStackedWidget, QWidget

from oss_desktop.history.importer import SUFFIXES
from oss_desktop.history.mapping import FileMapping, read_mapping
from oss_desktop.sdk import Refusal
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.job import Job
from oss_desktop.shell.wizard.columns import previews
from oss_desktop.shell.wizard.plan import Files, Journal, Plan, Twin
from oss_desktop.shell.wizard.preview import PreviewPanel, layout_of
from oss_desktop.shell.wizard.step import LARGEST_SEED, Step, chooser, counter, form, offer
from oss_desktop.widgets import Button, Label, Panel, ask_to_open, column, row
from oss_desktop.widgets.files import ask_to_open_several

KINDS = f"Plant files and mappings ({' '.join(f'*{s}' for s in SUFFIXES)} *.toml);;All files (*)"
MAPPINGS = "Mapping files (*.toml)"
ON_THE_TWIN = "The twin simulates the unit. A model trained on it is marked as such wherever it shows."


class DataStep(Step):
    title = "Data"
    about = "Choose the unit to train, and the data to train it on."

    def __init__(self, desk: Desk, plan: Plan, job: Job) -> None:
        super().__init__(desk, plan, job)
        self.paths: tuple[Path, ...] = ()
        self.units, self.station, self.preview = chooser(), chooser(), PreviewPanel(plan)
        self.files, self.journal, self.twin = map(QRadioButton, ("Plant files", "The journal", "The twin"))
        self.listed, self.mapping_name = QListWidget(), Label(role="muted", wrap=True)
        self.days, self.amount = counter(1, 3650, 90, " days"), counter(1, 100_000)
        self.seed, self.plant_seed = counter(0, LARGEST_SEED), counter(0, LARGEST_SEED)
        self.add = Button("Add files…", self._ask_for_files, key="Ctrl+O")
        self._origins = QStackedWidget()
        self._lay_out()
        self.units.activated.connect(self._unit_chosen)
        self.station.activated.connect(self._station_chosen)
        self.preview.edited.connect(self._reading_edited)
        for button in (self.files, self.journal, self.twin):
            button.toggled.connect(self._origin_chosen)
        for box in (self.days, self.amount, self.seed, self.plant_seed):
            box.valueChanged.connect(self.changed)
        self.files.setChecked(True)
        self.refresh()

    def refresh(self) -> None:
        """Take up the plant's stations and plugins as they are now."""
        plugins, plan = self.desk.plugins, self.plan
        plan.plant = self.desk.plant
        plan.disabled = self.desk.unloaded
        units = {unit.name: unit.title for unit in plugins.units.values()}
        wanted = (plan.unit, *(entry.unit for entry in plan.plant.stations.values()), *units)
        offer(self.units, units, next((name for name in wanted if name in units), ""))
        self._unit_chosen()
        self._offer_stations()

    def add_files(self, paths: Sequence[Path]) -> None:
        """A TOML file among them is taken as the mapping."""
        mappings = [path for path in paths if path.suffix.lower() == ".toml"]
        if len(mappings) > 1:
            raise Refusal("Those files hold several mappings. Choose one.")
        for path in mappings:
            self.use_mapping(path)
        self.set_paths([*self.paths, *(path for path in paths if path not in mappings)])

    def set_paths(self, paths: Iterable[Path]) -> None:
        self.paths = tuple(dict.fromkeys(paths))
        self.listed.clear()
        self.listed.addItems([path.name for path in self.paths])
        self.preview.show_found([])
        self.changed.emit()
        if self.paths:
            self._read_previews()
        else:
            self.job.cancel()

    def use_mapping(self, path: Path) -> None:
        """The mapping's unit becomes the one to train."""
        mapping = read_mapping(path)
        self.units.setCurrentIndex(
            self.units.findData(self.desk.plugins.unit(mapping.unit or self.plan.unit).name)
        )
        self._unit_chosen()
        self.plan.mapping, self.plan.suggesting = mapping.changed(unit=self.plan.unit), not mapping.columns
        self.mapping_name.say(f"Mapping: {path.name}")
        self.changed.emit()

    def forget_mapping(self) -> None:
        """While there are files, they are still read as the preview shows them."""
        kept = layout_of(self.plan.mapping) if self.paths else FileMapping()
        self.plan.mapping = kept.changed(unit=self.plan.unit, timezone=str(self.desk.plant.timezone))
        self.plan.suggesting = True
        self.mapping_name.say("")
        self.changed.emit()

    def finish(self) -> None:
        if not self.plan.unit:
            raise Refusal("No unit is installed. See the Plugins page.")
        if self.twin.isChecked():
            self.plan.origin = Twin(self.amount.value(), self.seed.value(), self.plant_seed.value())
        elif self.journal.isChecked():
            self.plan.origin = Journal(self.plan.station, self.days.value(), time.time())
        elif self.paths:
            self.plan.origin = Files(self.paths)
        else:
            raise Refusal("There are no files yet. Add some, or choose the journal or the twin.")

    def _lay_out(self) -> None:
        adding = row(self.add, Button("Add a folder…", self._ask_for_folder), Button("Remove", self._remove))
        load = Button(
            "Use a saved mapping…", lambda: ask_to_open(self, "Open a mapping", MAPPINGS, self._load)
        )
        twin = form(
            ("Size", self.amount), ("Seed of the run", self.seed), ("Seed of the plant", self.plant_seed)
        )
        for layout in (
            column(adding, self.listed, self.mapping_name, load),
            column(form(("The last", self.days)), None),
            column(twin, Label(ON_THE_TWIN, "muted", wrap=True), None),
        ):
            self._origins.addWidget(page := QWidget())
            page.setLayout(layout)
        what = Panel("Unit", form(("Unit", self.units), ("Station", self.station)))
        where = Panel("Data from", row(self.files, self.journal, self.twin, None), self._origins)
        for panel in (what, where):
            panel.setFixedWidth(360)
        self.listed.setAccessibleName("Files")
        left = column(what, where)
        left.setStretch(1, 1)
        self.setLayout(row(left, self.preview))

    def _unit_chosen(self) -> None:
        if self.units.currentData() != self.plan.unit:
            self.plan.unit, self.plan.station = self.units.currentData(), ""
            self.amount.setValue(self.unit.twin_size)
            self.amount.setSuffix(f" {self.unit.heat_word if self.unit.has_heats else 'day'}s")
            self.twin.setEnabled(self.unit.twin is not None)
            self.forget_mapping()
            self._offer_stations()

    def _offer_stations(self) -> None:
        stations = self.stations
        chosen = self.plan.station if self.plan.station in stations else next(iter(stations), "")
        offer(self.station, {**stations, "": "None: the unit's default settings"}, chosen)
        self._station_chosen()

    def _station_chosen(self) -> None:
        name = self.plan.station = self.station.currentData()
        self.plan.settings = self.desk.plant.station(name).settings if name else {}
        self.journal.setEnabled(bool(name))
        if any(button.isChecked() and not button.isEnabled() for button in (self.journal, self.twin)):
            self.files.setChecked(True)
        self.changed.emit()

    def _origin_chosen(self) -> None:
        self._origins.setCurrentIndex(self.journal.isChecked() + 2 * self.twin.isChecked())
        self.preview.set_wanted(self.files.isChecked())
        self.changed.emit()

    def _ask_for_files(self) -> None:
        ask_to_open_several(self, "Add plant files", KINDS, self.add_files)

    def _ask_for_folder(self) -> None:
        dialog = ask_to_open(self, "Add a folder of plant files", "", lambda path: self.add_files([path]))
        dialog.setFileMode(QFileDialog.FileMode.Directory)

    def _load(self, path: Path) -> None:
        self.use_mapping(path)
        self.set_paths(self.paths)

    def _remove(self) -> None:
        """The selected file; with none selected, the last."""
        gone = self.paths[self.listed.currentRow()] if self.paths else None
        self.set_paths([path for path in self.paths if path != gone])
        if not self.paths:
            self.forget_mapping()

    def _reading_edited(self, mapping: FileMapping) -> None:
        before, self.plan.mapping = self.plan.mapping, mapping
        self.changed.emit()
        if layout_of(mapping) != layout_of(before):
            self._read_previews()

    def _read_previews(self) -> None:
        self.run(partial(previews, replace(self.plan), Files(self.paths)), self.preview.show_found)
