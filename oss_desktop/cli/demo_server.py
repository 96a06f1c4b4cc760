"""The `demo-server` command."""

import asyncio
import signal
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

lazy from oss_desktop.engine.plant import StationEntry, read_plant
lazy from oss_desktop.engine.plugins import Plugins
lazy from oss_desktop.engine.site import DEMO_PLANT, user_folder
lazy from oss_desktop.sdk import History, Sample, Unit, settings_for
lazy from oss_desktop.sources.demo.server import DemoStation, serve
lazy from oss_desktop.sources.twin import TwinOptions, endless

app = typer.Typer()


@app.command()
def demo_server(
    port: Annotated[int, typer.Option(min=0, max=65_535, help="On 127.0.0.1; 0 takes a free one.")] = 4840,
    out: Annotated[Path | None, typer.Option(help="The folder for the matching plant file.")] = None,
    station: Annotated[list[str] | None, typer.Option(help="Serve only this station; repeatable.")] = None,
) -> None:
    """Serve the demo plant's twins over OPC UA on this PC, until Ctrl+C."""
    plant, plugins = read_plant(DEMO_PLANT), Plugins.load()
    plant_file = (out or user_folder() / "demo-server").resolve() / "plant.toml"
    available = [name for name, entry in plant.stations.items() if entry.unit in plugins.units]
    entries = {name: plant.station(name) for name in station or available}
    stations = []
    for name, entry in entries.items():
        unit, table = plugins.unit(entry.unit), entry.model_dump(include={"unit", "title", "settings"})
        stations.append(DemoStation(name, table, unit.signals, partial(_play, unit, entry)))

    def ready(access: Mapping[str, str]) -> None:
        print(f"Serving simulated data at {access['url']}.")
        print(f"Its certificate's SHA-256 fingerprint: {access['fingerprint']}")
        print("To see it, in another terminal:")
        print(f'  oss-desktop run --plant "{plant_file}"')
        print("A live station advises only once a model is approved:")
        for name, entry in entries.items():
            model = DEMO_PLANT.parent / (entry.model or "")
            print(
                f'  oss-desktop model approve {name} "{model}" --by NAME --plant "{plant_file}"', flush=True
            )

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        asyncio.run(serve(stations, plant_file, port, ready))


def _play(unit: Unit, entry: StationEntry, start: float) -> Iterator[History]:
    """Heat numbers follow the clock, so that a second run does not add to the heats of the first."""
    options = TwinOptions(**entry.sources[0].options)
    number = (int(start // 30) + 997 * options.seed) % 9_000 * 100 + 100_000
    before = History.of([Sample.of(start, str(number), "", 0)])
    return endless(unit, settings_for(unit, entry.settings), options, start // 60 * 60, before)
