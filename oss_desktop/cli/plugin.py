"""The `plugin` commands."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from oss_desktop.cli.terminal import find_unit, open_history
lazy from oss_desktop.engine.plugins import Plugins
lazy from oss_desktop.sdk import Refusal
lazy from oss_desktop.testing.bench import Bench
lazy from oss_desktop.testing.checks import results
lazy from oss_desktop.testing.scaffold import write_plugin

app = typer.Typer()
plugin = typer.Typer(help="Write and check a unit of your own.")
app.add_typer(plugin, name="plugin")


@plugin.command()
def new(name: str, out: Annotated[Path, typer.Option(help="A new or empty folder.")]) -> None:
    """Write a small, complete plugin to start from."""
    if name in Plugins.load().units:
        raise Refusal(f"A unit called {name} is installed already. Choose another name.")
    write_plugin(name, out)
    print(f"Wrote the plugin. Next: pip install --editable {out}, then: oss-desktop plugin check {name}")


@plugin.command()
def check(
    name: str,
    method: Annotated[str, typer.Option(help="The method whose model is checked.")] = "default",
    history: Annotated[Path | None, typer.Option(help="Data to use in place of the twin.")] = None,
) -> None:
    """Run the conformance tests on an installed unit."""
    unit = find_unit(name)
    bench = Bench(unit, unit.method(method).name, open_history(history, unit) if history else None)
    failed = 0
    for title, problem in results(bench):
        print(f"FAILED  {title}: {problem}" if problem else f"ok      {title}", flush=True)
        failed += bool(problem)
    if failed:
        sys.exit(f"{name} failed {failed} of the checks. Each says above what to change.")
