"""The `model` commands."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from oss_desktop.cli.terminal import HomeFolder, PlantFile, find_unit, print_table, read_model
lazy from oss_desktop.engine.plant import StationEntry, read_plant
lazy from oss_desktop.engine.site import Site
lazy from oss_desktop.sdk import Table, to_iso
lazy from oss_desktop.store.database import Store
lazy from oss_desktop.store.registry import Registry

app = typer.Typer()
model = typer.Typer(help="Put models in service.")
app.add_typer(model, name="model")

By = Annotated[str, typer.Option(help="The name of the person who answers for this.")]
ModelPath = Annotated[Path, typer.Argument(metavar="MODEL")]


@model.command()
def approve(station: str, path: ModelPath, by: By, plant: PlantFile = None, home: HomeFolder = None) -> None:
    """Put a model in service. A running station takes it up with its next heat."""
    with _registry(station, plant, home, "approve a model") as (registry, entry):
        approved = read_model(path, find_unit(entry.unit), entry.settings)
        registry.approve(station, approved, by)
    print(
        f"Model {approved.id} is approved for {station}.{' It was trained on a twin.' * approved.simulated}"
    )


@model.command()
def shadow(station: str, path: ModelPath, by: By, plant: PlantFile = None, home: HomeFolder = None) -> None:
    """Run a model beside the one in service, unseen by the operator."""
    with _registry(station, plant, home, "start a shadow model") as (registry, entry):
        candidate = read_model(path, find_unit(entry.unit), entry.settings)
        registry.shadow(station, candidate, by)
    print(f"Model {candidate.id} now shadows {station}.")


@model.command()
def rollback(station: str, by: By, plant: PlantFile = None, home: HomeFolder = None) -> None:
    """Go back to the model that was in service before."""
    with _registry(station, plant, home, "roll a model back") as (registry, _):
        registry.rollback(station, by)
        print(f"Model {registry.listing(station).in_service} is back in service on {station}.")


@model.command()
def changes(station: str, plant: PlantFile = None, home: HomeFolder = None) -> None:
    """List who changed the station's models, and when."""
    with _registry(station, plant, home) as (registry, _):
        listing = registry.listing(station)
    rows = tuple(
        (to_iso(round(r.time)), r.body["change"], r.body["model"] or "none", r.who) for r in listing.changes
    )
    print_table(
        Table(
            f"In service on {station}: {listing.in_service or 'none'}", ("When", "What", "Model", "By"), rows
        )
    )


@contextmanager
def _registry(
    station: str, plant_file: Path | None, home: Path | None, deed: str | None = None
) -> Iterator[tuple[Registry, StationEntry]]:
    site = Site.find(plant_file, home)
    plant = read_plant(site.plant_file)
    entry = plant.station(station)
    if deed:
        plant.require_engineer(deed)
    with Store.open(plant.database, site.home) as store:
        yield store.models, entry
