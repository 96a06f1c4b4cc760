"""Finds the models that the user can choose, and the one that was chosen. Free of Qt."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oss_desktop.engine.plant import Plant
from oss_desktop.engine.site import DEMO_PLANT
from oss_desktop.reports.runs import model_name
from oss_desktop.sdk import Model
from oss_desktop.shell.replay.choices import ModelChoice, Registered
from oss_desktop.store.database import Store


def registered(plant: Plant, home: Path, unit: str = "") -> dict[Registered, str]:
    """The title of each model in the registry, of that unit or of any."""
    titles = {}
    with Store.open(plant.database, home) as store:
        for station, entry in plant.stations.items():
            listing = store.models.listing(station)
            for model in reversed(listing.added) if unit in ("", entry.unit) else ():
                role = ", in service" * (model == listing.in_service) + ", shadow" * (model == listing.shadow)
                name = model_name(store.models.get(model))
                titles[Registered(station, model)] = f"{entry.title or station}: {name}{role}"
    return titles


def demo_model(unit: str) -> Path | None:
    path = DEMO_PLANT.with_name(f"{unit}.ossmodel")
    return path if path.exists() else None


def load_model(choice: ModelChoice, unit: str, plant: Plant, home: Path) -> Model | None:
    if isinstance(choice, Registered):
        with Store.open(plant.database, home) as store:
            return store.models.get(choice.id)
    path = demo_model(unit) if isinstance(choice, str) else choice
    return Model.read(path) if path else None


def settings_of(choice: ModelChoice, plant: Plant) -> Mapping[str, Any]:
    return plant.station(choice.station).settings if isinstance(choice, Registered) else {}


def model_file(model: Model | None, scratch: Path) -> Path | None:
    """A copy for the engine to open."""
    if model is None:
        return None
    (path := scratch / f"{model.id}.ossmodel").write_bytes(model.content)
    return path
