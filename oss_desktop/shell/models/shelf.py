"""Lists and changes a station's models. Slow, and free of Qt."""

from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Literal

from oss_desktop.engine.feed import mode_of
from oss_desktop.engine.messages import Mode
from oss_desktop.engine.plant import Plant, StationEntry
from oss_desktop.engine.site import Site
from oss_desktop.history.output import whole_file
from oss_desktop.sdk import Model, Refusal, Station, Table, Unit
from oss_desktop.store.database import Store
from oss_desktop.store.registry import Listing

Deed = Literal["add", "shadow", "approve"]


@dataclass(frozen=True)
class Place:
    """A station of a plant."""

    plant: Plant
    site: Site
    station: str

    @property
    def entry(self) -> StationEntry:
        return self.plant.station(self.station)

    @property
    def title(self) -> str:
        return self.entry.title or self.station

    def open_store(self) -> Store:
        return Store.open(self.plant.database, self.site.home)


@dataclass(frozen=True, eq=False)
class Shelf:
    """`models` are by id, newest first. `unreadable` says why one is missing from them.

    `stand_in` is the plant file's model, which serves a replay or a twin until one is approved.
    """

    listing: Listing
    models: dict[str, Model]
    stand_in: str | None
    unreadable: tuple[str, ...]

    @property
    def serving(self) -> str | None:
        return self.listing.in_service or self.stand_in

    def role(self, model_id: str) -> str:
        if model_id == self.listing.in_service:
            return "In service"
        if model_id == self.listing.shadow:
            return "Shadow"
        if model_id == self.stand_in:
            return "Stands in, not approved"
        return "Approved earlier" if model_id in self.listing.approved else "Candidate"


def shelf_of(place: Place) -> Shelf:
    models, unreadable, stand_in, entry = {}, [], None, place.entry
    with place.open_store() as store:
        listing = store.models.listing(place.station)
        for model_id in reversed(listing.added):
            try:
                models[model_id] = store.models.get(model_id)
            except Refusal as refusal:
                unreadable.append(str(refusal))
    if entry.model and not listing.in_service and mode_of(entry) is not Mode.LIVE:
        try:
            model = Model.read(place.site.plant_file.parent / entry.model)
            models[stand_in := model.id] = model
        except Refusal as refusal:
            unreadable.append(str(refusal))
    return Shelf(listing, models, stand_in, tuple(unreadable))


def in_service(plant: Plant, home: Path, station: str) -> Model:
    with Store.open(plant.database, home) as store:
        if model_id := store.models.listing(station).in_service:
            return store.models.get(model_id)
    raise Refusal(f"{station} has no approved model. Choose a model file, or learn afresh.")


def change(place: Place, unit: Unit, deed: Deed, model: Model, by: str, name: str = "") -> str:
    """What was done, as a sentence. A model that does not suit the station is refused by its `name`."""
    place.plant.require_engineer("change a station's models")
    try:
        Station(unit, model, place.entry.settings)
    except Refusal as refusal:
        raise Refusal(f"{name or f'Model {model.id}'}: {refusal}") from None
    with place.open_store() as store:
        getattr(store.models, deed)(place.station, model, by)
    state = {"add": "is a candidate for", "shadow": "now shadows", "approve": f"is approved by {by} for"}
    return f"Model {model.id} {state[deed]} {place.title}."


def import_file(place: Place, unit: Unit, path: Path, by: str) -> str:
    return change(place, unit, "add", Model.read(path), by, str(path))


def stop_shadow(place: Place, by: str) -> str:
    place.plant.require_engineer("stop a shadow model")
    with place.open_store() as store:
        store.models.shadow(place.station, None, by)
    return f"{place.title} has no shadow model now."


def roll_back(place: Place, unit: Unit, by: str) -> str:
    place.plant.require_engineer("roll a model back")
    with place.open_store() as store:
        for earlier in store.models.listing(place.station).approved[-2:-1]:
            Station(unit, store.models.get(earlier), place.entry.settings)
        store.models.rollback(place.station, by)
        return f"Model {store.models.listing(place.station).in_service} is back in service on {place.title}."


def export(model: Model, path: Path) -> str:
    with whole_file(path) as temporary:
        temporary.write_bytes(model.content)
    return f"Saved model {model.id} as {path}."


def period(model: Model, zone: tzinfo) -> str:
    return " to ".join(
        f"{datetime.fromtimestamp(t, zone):%Y-%m-%d}" for t in (model.data_start, model.data_end)
    )


def described(model: Model, unit: Unit, zone: tzinfo) -> str:
    heats = f"{model.heats:,} {'simulated ' * model.simulated}{unit.heat_word}s"
    return f"Model {model.id}, trained on {heats} from {period(model, zone)}, with seed {model.seed}."


def settings_table(model: Model) -> Table:
    parts = {"Setting": model.settings, "Option": model.options}
    rows = tuple((kind, name, str(value)) for kind, values in parts.items() for name, value in values.items())
    return Table("Settings and options", ("Kind", "Name", "Value"), rows, f"Data hash: {model.data_hash}")
