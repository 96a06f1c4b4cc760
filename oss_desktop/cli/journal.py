"""The `export` and `journal` commands."""

from pathlib import Path
from typing import Annotated

import typer

from oss_desktop.cli.terminal import HomeFolder, PlantFile, check_output, progress_bar
lazy from oss_desktop.engine.plant import read_plant
lazy from oss_desktop.engine.site import Site
lazy from oss_desktop.history.saving import write_stretches
lazy from oss_desktop.sdk import Refusal
lazy from oss_desktop.store import upkeep
lazy from oss_desktop.store.connection import JOURNAL_FILE
lazy from oss_desktop.store.database import Store
lazy from oss_desktop.store.upkeep import back_up

app = typer.Typer()
journal = typer.Typer(help="Back up or move the journal.")
app.add_typer(journal, name="journal")


@app.command()
def export(
    station: str,
    out: Annotated[Path, typer.Option(help="The history to write: .csv or .parquet.")],
    plant: PlantFile = None,
    home: HomeFolder = None,
) -> None:
    """Write a station's journalled samples as a history."""
    site = Site.find(plant, home)
    described = read_plant(site.plant_file)
    with existing_store(described.database, site.home) as store:
        if store.journal.end(station) < 0:
            described.station(station)
        count = write_stretches(store.journal.stretches(station), out)
    print(f"Wrote {count:,} samples to {out}.")


@journal.command()
def backup(
    out: Annotated[Path, typer.Option(help="The copy to write.")],
    plant: PlantFile = None,
    home: HomeFolder = None,
) -> None:
    """Copy a SQLite journal whole, with its models, while the plant runs."""
    site = Site.find(plant, home)
    check_output(out, site.plant_file, site.home / JOURNAL_FILE)
    with existing_store(read_plant(site.plant_file).database, site.home) as store:
        back_up(store, out)
    print(f"Wrote {out}.")


@journal.command()
def move(plant: PlantFile = None, home: HomeFolder = None) -> None:
    """Copy the home's SQLite journal and models into the plant file's database."""
    site = Site.find(plant, home)
    described = read_plant(site.plant_file)
    described.require_engineer("move the journal")
    if described.database is None:
        raise Refusal(f'{site.plant_file} names no database. Add database = "postgresql://..." at its top.')
    with (
        existing_store(None, site.home) as old,
        Store.open(described.database, site.home) as new,
        progress_bar() as progress,
    ):
        count = upkeep.move(old, new, site.home, progress)
    print(f"Moved {count:,} records. The SQLite file is unchanged, and no longer used.")


def existing_store(database: str | None, home: Path) -> Store:
    if database is None and not (home / JOURNAL_FILE).exists():
        raise Refusal(f"There is no journal in {home}. Give the plant's --home.")
    return Store.open(database, home)
