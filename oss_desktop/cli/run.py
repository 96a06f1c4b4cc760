"""The `run` command."""

from typing import Annotated

import typer

from oss_desktop.cli.terminal import HomeFolder, PlantFile
lazy from oss_desktop.cli.launch import launch
lazy from oss_desktop.engine.headless import run_headless
lazy from oss_desktop.engine.site import Site

app = typer.Typer()


@app.command()
def run(
    plant: PlantFile = None,
    home: HomeFolder = None,
    headless: Annotated[bool, typer.Option("--headless", help="No window: print the advice.")] = False,
    seconds: Annotated[
        float | None, typer.Option(min=0, help="With --headless, stop after this long.")
    ] = None,
) -> None:
    """Run a plant."""
    if headless:
        run_headless(Site.find(plant, home), seconds)
    else:
        raise typer.Exit(launch(plant, home))
