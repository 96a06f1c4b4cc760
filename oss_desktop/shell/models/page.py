"""The Models page: a station's models, their changes and their health. Only engineers can change them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QTabWidget, QWidget

from oss_desktop.sdk import Figure, Model, Unit
from oss_desktop.sdk.digits import decimals_for, number
from oss_desktop.shell.background import Background
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.models import shelf
from oss_desktop.shell.models.gallery import Gallery
from oss_desktop.shell.models.health import Health
from oss_desktop.shell.models.signature import Signature
from oss_desktop.training.tables import score_table
from oss_desktop.widgets import (
    Button,
    DataTable,
    Label,
    Panel,
    ask_to_open,
    ask_to_save,
    clock,
    column,
    row,
    theme,
)

HEADINGS = ("Model", "Role", "Method", "Trained on", "Period", "Mean error", "In 90% interval", "Last change")
NO_MODELS = "This station has no models yet. An engineer can train one on the Train page, or import a file."
NO_STATIONS = "This plant has no stations yet. An engineer can add one on the Set-up page."
READ_ONLY = "Only the engineers named in the plant file can change models."
WHEN = "%Y-%m-%d %H:%M"


class ModelsPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._listing, self._changing = desk, Background(self), Background(self)
        self.shelf: shelf.Shelf | None = None
        self.station = QComboBox(minimumContentsLength=22)
        self.station.setAccessibleName("Station")
        self.table, self.changes = DataTable(HEADINGS, NO_MODELS), DataTable(("When", "What", "Model", "By"))
        self.signature, self.health, self.details = Signature(desk), Health(desk), Gallery()
        self.problem, self._read_only = Label(role="problem", wrap=True), Label(READ_ONLY, "muted")
        self.approve = Button("Approve", lambda: self._change("approve"), "primary")
        self.shadow = Button("Run as the shadow", self._switch_shadow)
        self.roll_back = Button("Roll back", self._roll_back)
        self.importing, self.exporting = (
            Button("Import…", self._ask_to_import),
            Button("Export…", self._ask_to_export),
        )
        self.tabs = QTabWidget()
        self._lay_out()
        self.station.activated.connect(self._station_chosen)
        self.table.chosen.connect(self._model_chosen)
        self._changing.busy.connect(self._enable)
        desk.plant_changed.connect(self._offer_stations)
        self._offer_stations()

    @property
    def model(self) -> Model | None:
        """The selected one."""
        index = self.table.selected()
        return None if index is None or not self.shelf else self.shelf.models[str(self.table.rows[index][0])]

    def refresh(self) -> None:
        if self.station.currentData():
            self._listing.run(partial(shelf.shelf_of, self._place), self._show, self.problem.say)

    def import_file(self, path: Path) -> None:
        self._do(partial(shelf.import_file, self._place, self._unit, path, self.signature.signed()))

    def shut_down(self) -> None:
        self._listing.cancel()
        self.health.clear()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    @property
    def _place(self) -> shelf.Place:
        return shelf.Place(self._desk.plant, self._desk.site, self.station.currentData())

    @property
    def _unit(self) -> Unit:
        return self._desk.plugins.unit(self._place.entry.unit)

    def _lay_out(self) -> None:
        self.tabs.addTab(self.health, "Recent performance")
        self.tabs.addTab(self.details, "The selected model")
        self.tabs.addTab(self.changes, "Changes")
        deeds = row(self._read_only, None, self.approve, self.shadow, self.roll_back)
        self.signature.line.addLayout(deeds, 1)
        head = row(Label("Models", "title"), self.station, None, self.importing, self.exporting, spacing=12)
        models = Panel("", self.table, self.signature, self.problem)
        self.setLayout(layout := column(head, self.health.notice, models, Panel("", self.tabs), margin=12))
        self.table.setFixedHeight(140)
        layout.setStretch(3, 1)

    def _offer_stations(self) -> None:
        chosen = self.station.currentData()
        self.station.clear()
        for name, entry in self._desk.plant.stations.items():
            self.station.addItem(entry.title or name, name)
        self.station.setCurrentIndex(max(0, self.station.findData(chosen)))
        self.table.empty = NO_MODELS if self.station.count() else NO_STATIONS
        self._station_chosen()

    def _station_chosen(self) -> None:
        self._listing.cancel()
        self.shelf = None
        self.health.clear()
        self.problem.say("")
        for table in (self.table, self.changes):
            table.set_rows(())
        self._model_chosen()
        if self.isVisible():
            self.refresh()

    def _show(self, found: shelf.Shelf) -> None:
        ids, chosen, zone = list(found.models), self.model, self._desk.plant.timezone
        added = [one for one in ids if self.shelf and one not in self.shelf.models]
        self.table.set_rows(())
        self.shelf = found
        self.table.set_rows(self._cells(found, model) for model in found.models.values())
        for wanted in (*added, chosen and chosen.id, found.serving, *ids):
            if wanted in ids:
                self.table.select(ids.index(str(wanted)))
                break
        self.changes.set_rows(
            (
                clock(record.time, zone, WHEN),
                record.body["change"],
                record.body["model"] or "none",
                record.who,
            )
            for record in reversed(found.listing.changes)
        )
        self.problem.say(" ".join(found.unreadable))
        self._enable()
        self.health.follow(self._place, found)

    def _cells(self, found: shelf.Shelf, model: Model) -> tuple[str, ...]:
        unit, zone = self._desk.unit(model.unit), self._desk.plant.timezone
        heats = f"{model.heats:,} {unit.heat_word}s"
        main = min(model.scores, key=lambda s: s.name not in [t.name for t in unit.trends[:1]], default=None)
        records = [record for record in found.listing.changes if record.body["model"] == model.id]
        return (
            model.id,
            found.role(model.id),
            model.method,
            f"{theme.SHAPES['medium']} twin, {heats}" if model.simulated else f"plant, {heats}",
            shelf.period(model, zone),
            f"{number(main.mae, decimals_for(main.mae, 3))} {main.unit} in {main.name}"
            if main and main.answered
            else "–",
            f"{main.coverage:.0%}" if main and main.answered else "–",
            "".join(f"{record.body['change']} by {record.who}" for record in records[-1:]),
        )

    def _model_chosen(self) -> None:
        model = self.model
        pages: list[tuple[str, list[Figure]]] = []
        if model:
            about = shelf.described(model, self._desk.unit(model.unit), self._desk.plant.timezone)
            pages.append(("Scores", [score_table("Scores at training", {model.method: model.scores}, about)]))
            pages += [(figure.title, [figure]) for figure in (shelf.settings_table(model), *model.figures)]
        self.details.show_pages(pages)
        approvable = model and self.shelf and model.id != self.shelf.listing.in_service
        self.signature.doubt(model if approvable and self._desk.plant.user_is_engineer else None)
        self._enable()

    def _enable(self) -> None:
        engineer, model = self._desk.plant.user_is_engineer, self.model
        listing = self.shelf.listing if self.shelf else None
        may = engineer and listing is not None and not self._changing.running
        other = bool(model and listing and model.id != listing.in_service)
        shadowing = bool(model and listing and model.id == listing.shadow)
        self.approve.setEnabled(may and other)
        self.shadow.setEnabled(may and (other or shadowing))
        self.shadow.setText("Stop the shadow" if shadowing else "Run as the shadow")
        earlier = listing.approved[-2:-1] if listing else ()
        self.roll_back.setEnabled(may and bool(earlier))
        self.roll_back.setText(" to ".join(["Roll back", *earlier]))
        self.importing.setEnabled(may)
        self.exporting.setEnabled(model is not None)
        self.signature.name.setEnabled(engineer)
        self._read_only.setVisible(not engineer)

    def _do(self, change: Callable[[], str]) -> None:
        def done(said: str) -> None:
            self._desk.notify(said)
            self.refresh()

        self.problem.say("")
        self._changing.run(change, done, self.problem.say)

    def _change(self, deed: shelf.Deed) -> None:
        if model := self.model:
            by = self.signature.signed(approving=deed == "approve")
            self._do(partial(shelf.change, self._place, self._unit, deed, model, by))

    def _switch_shadow(self) -> None:
        if self.shelf and self.model and self.model.id == self.shelf.listing.shadow:
            self._do(partial(shelf.stop_shadow, self._place, self.signature.signed()))
        else:
            self._change("shadow")

    def _roll_back(self) -> None:
        self._do(partial(shelf.roll_back, self._place, self._unit, self.signature.signed()))

    def _ask_to_import(self) -> None:
        self.signature.signed()
        ask_to_open(self, "Import a model", "Models (*.ossmodel)", self.import_file)

    def _ask_to_export(self) -> None:
        if model := self.model:
            ask_to_save(
                self,
                "Export the model",
                "ossmodel",
                lambda path: self._do(partial(shelf.export, model, path)),
            )
