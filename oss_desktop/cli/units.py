"""The `units` and `simulate` commands."""

from pathlib import Path
from typing import Annotated

import typer

from oss_desktop.cli.terminal import Seed, SettingsFile, UnitName, find_unit, progress_bar, read_settings
lazy from oss_desktop.engine.plugins import Plugins
lazy from oss_desktop.history.saving import check_history_name, write_history
lazy from oss_desktop.sdk import Simulation, settings_for
lazy from oss_desktop.training import twins

app = typer.Typer()

PlantSeed = Annotated[int, typer.Option(min=0, help="Chooses the constants of the simulated installation.")]
Size = Annotated[
    int | None, typer.Option(min=1, max=1_000_000, help="Heats or taps; days for a unit with none.")
]


@app.command()
def units() -> None:
    """List the units, and each plugin that failed to load."""
    plugins = Plugins.load()
    for unit in plugins.units.values():
        print(f"{unit.name:10} {unit.title} (methods: {', '.join(method.name for method in unit.methods)})")
    for state in plugins.states:
        if state.state == "failed":
            print(f"{state.name:10} FAILED. {state.error}")


@app.command()
def simulate(
    unit_name: UnitName,
    out: Annotated[Path, typer.Option(help="The history to write: .csv or .parquet.")],
    size: Size = None,
    seed: Seed = 0,
    plant_seed: PlantSeed = 0,
    settings: SettingsFile = None,
) -> None:
    """Write a history from the unit's twin."""
    check_history_name(out)
    unit = find_unit(unit_name)
    chosen = settings_for(unit, read_settings(settings, unit))
    with progress_bar() as progress:
        simulation = Simulation(chosen, size or unit.twin_size, seed, plant_seed, progress=progress)
        history = twins.simulate(unit, simulation)
        write_history(history, out)
    print(f"Wrote {len(history):,} simulated samples to {out}.")
