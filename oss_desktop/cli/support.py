"""The `support-bundle` command."""

from pathlib import Path
from typing import Annotated

import typer

from oss_desktop.cli.terminal import HomeFolder, PlantFile

app = typer.Typer()


@app.command()
def support_bundle(
    out: Annotated[Path, typer.Option(help="The .zip file to write.")],
    plant: PlantFile = None,
    home: HomeFolder = None,
) -> None:
    """Gather logs, versions and settings for support, without secrets or plant data."""
    from oss_desktop.engine.plugins import Plugins
    from oss_desktop.engine.site import Site
    from oss_desktop.engine.support import write_support_bundle

    write_support_bundle(Site.find(plant, home), Plugins.load().states, out)
    print(f"Wrote {out}.")
