"""The `train` command."""

from pathlib import Path
from typing import Annotated

import typer

from oss_desktop.cli import terminal
lazy from oss_desktop.engine.plant import read_plant
lazy from oss_desktop.engine.site import Site
lazy from oss_desktop.history.output import whole_file, write_tables
lazy from oss_desktop.sdk import Model, read_toml
lazy from oss_desktop.store.database import search_storage
lazy from oss_desktop.training.comparison import train_and_compare
lazy from oss_desktop.training.train import Recipe

app = typer.Typer()


@app.command()
def train(
    unit_name: terminal.UnitName,
    history_path: terminal.HistoryPath,
    out: Annotated[Path, typer.Option(help="The .ossmodel file to write.")],
    method: Annotated[str, typer.Option(help="One of the unit's methods.")] = "default",
    settings: terminal.SettingsFile = None,
    options: Annotated[Path | None, typer.Option(help="A TOML file of the method's options.")] = None,
    seed: terminal.Seed = 0,
    continue_from: Annotated[Path | None, typer.Option(help="A model to go on learning from.")] = None,
    plant: Annotated[Path | None, typer.Option(help="Keep searches in this plant's database.")] = None,
    home: terminal.HomeFolder = None,
    tables: Annotated[Path | None, typer.Option(help="A folder for the method's tables as CSV.")] = None,
) -> None:
    """Train a model, and print its scores on later heats beside the baseline's."""
    terminal.check_output(out, history_path, settings, options)
    unit = terminal.find_unit(unit_name)
    storage = None
    if plant or home:
        site = Site.find(plant, home)
        storage = search_storage(read_plant(site.plant_file).database, site.home)
    recipe = Recipe(
        unit.method(method).name,
        terminal.read_settings(settings, unit),
        read_toml(options) if options else {},
        seed,
        Model.read(continue_from) if continue_from else None,
        storage,
    )
    history = terminal.open_history(history_path, unit)
    with terminal.progress_bar() as progress:
        comparison = train_and_compare(unit, history, [recipe], progress)
    model = comparison.trained[method].model
    if tables:
        write_tables(model.figures, tables)
    with whole_file(out) as temporary:
        temporary.write_bytes(model.content)
    terminal.print_table(comparison.table())
    print(*comparison.verdicts(method), f"Wrote model {model.id} to {out}.", sep="\n")
