"""The `support-bundle` command."""

from pathlib import Path
from typing import Annotated

import typer

from oss_desktop.cli.terminal import HomeFolder, PlantFile, check_output
lazy from oss_desktop.engine.plugins import Plugins
lazy from oss_desktop.engine.site import Site
lazy from oss_desktop.engine.support import write_support_bundle

app = typer.Typer()


@app.command()
def support_bundle(
    out: Annotated[Path, typer.Option(help="The .zip file to write.")],
    plant: PlantFile = None,
    home: HomeFolder = None,
) -> None:
    """Gather logs, versions and settings for support, without secrets or plant data."""
    site = Site.find(plant, home)
    check_output(out, site.plant_file)
    write_support_bundle(site, Plugins.load().states, out)
    print(f"Wrote {out}.")
