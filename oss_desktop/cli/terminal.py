"""The arguments and the output that commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
lazy from rich import box
lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import Progress as Bar
lazy from rich.table import Table as Grid

lazy from oss_desktop.engine.plugins import Plugins
lazy from oss_desktop.history import opening
lazy from oss_desktop.sdk import History, Model, Progress, Refusal, Station, Table, Unit, read_toml, validated

UnitName = Annotated[str, typer.Argument(metavar="UNIT", help="A name from `oss-desktop units`.")]
HistoryPath = Annotated[Path, typer.Argument(metavar="HISTORY", help="A CSV or Parquet file, or a folder.")]
SettingsFile = Annotated[Path | None, typer.Option("--settings", help="A TOML file of the unit's settings.")]
PlantFile = Annotated[Path | None, typer.Option("--plant", help="The plant file; else the last one opened.")]
HomeFolder = Annotated[Path | None, typer.Option("--home", help="The folder of the journal and models.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]


def check_output(out: Path | None, *inputs: Path | None) -> None:
    if out and out.resolve() in {path.resolve() for path in inputs if path}:
        raise Refusal(f"{out} is also an input, and would be lost. Give --out another name.")


def find_unit(name: str) -> Unit:
    return Plugins.load().unit(name)


def open_history(path: Path, unit: Unit) -> History:
    return opening.open_history(path, unit.signals)


def read_settings(path: Path | None, unit: Unit) -> dict[str, Any]:
    if path is None:
        return {}
    settings = read_toml(path)
    validated(unit.settings, settings, str(path))
    return settings


def read_model(path: Path, unit: Unit, settings: dict[str, Any]) -> Model:
    """The model, refused by the name of its file unless it suits the unit and the settings."""
    model = Model.read(path)
    try:
        Station(unit, model, settings)
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}") from refusal
    return model


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A progress callback that draws on a terminal and is silent elsewhere."""
    if not sys.stderr.isatty():
        yield lambda share, step: None
        return
    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Working", total=1.0)
        yield lambda share, step: bar.update(task, completed=share, description=escape(step))


def print_table(table: Table) -> None:
    grid = Grid(*table.columns, box=box.SIMPLE_HEAD)
    for row in table.rows:
        grid.add_row(*map(str, row))
    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 160)
    console.print(table.title, grid, *filter(None, [table.note]))
