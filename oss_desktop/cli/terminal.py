"""The arguments and the output that commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from oss_desktop.sdk import History, Model, Progress, Table, Unit

UnitName = Annotated[str, typer.Argument(metavar="UNIT", help="A name from `oss-desktop units`.")]
HistoryPath = Annotated[Path, typer.Argument(metavar="HISTORY", help="A CSV or Parquet file, or a folder.")]
SettingsFile = Annotated[Path | None, typer.Option("--settings", help="A TOML file of the unit's settings.")]
PlantFile = Annotated[Path | None, typer.Option("--plant", help="The plant file; else the last one opened.")]
HomeFolder = Annotated[Path | None, typer.Option("--home", help="The folder of the journal and models.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]


def check_output(out: Path | None, *inputs: Path | None) -> None:
    from oss_desktop.sdk import Refusal

    if out and out.resolve() in {path.resolve() for path in inputs if path}:
        raise Refusal(f"{out} is also an input, and would be lost. Give --out another name.")


def find_unit(name: str) -> "Unit":
    from oss_desktop.engine.plugins import Plugins

    return Plugins.load().unit(name)


def open_history(path: Path, unit: "Unit") -> "History":
    from oss_desktop.history import opening

    return opening.open_history(path, unit.signals)


def read_settings(path: Path | None, unit: "Unit") -> dict[str, Any]:
    if path is None:
        return {}
    from oss_desktop.sdk import read_toml, validated

    settings = read_toml(path)
    validated(unit.settings, settings, str(path))
    return settings


def read_model(path: Path, unit: "Unit", settings: dict[str, Any]) -> "Model":
    """The model, refused by the name of its file unless it suits the unit and the settings."""
    from oss_desktop.sdk import Model, Refusal, Station

    model = Model.read(path)
    try:
        Station(unit, model, settings)
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}") from refusal
    return model


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """A progress callback that draws on a terminal and is silent elsewhere."""
    if not sys.stderr.isatty():
        yield lambda share, step: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Working", total=1.0)
        yield lambda share, step: bar.update(task, completed=share, description=escape(step))


def print_table(table: "Table") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid

    grid = Grid(*table.columns, box=box.SIMPLE_HEAD)
    for row in table.rows:
        grid.add_row(*map(str, row))
    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 160)
    console.print(table.title, grid, *filter(None, [table.note]))
