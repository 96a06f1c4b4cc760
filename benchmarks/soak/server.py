"""The demo OPC UA server on the shared clock, in a process that can be frozen, killed and started again."""

import asyncio
import multiprocessing
import os
import pickle
import time
from collections.abc import Sequence
from datetime import datetime, tzinfo
from functools import partial
from pathlib import Path

import psutil
lazy from asyncua.server import history

from benchmarks.soak.clock import Clock
from tests.sources.servers import free_port
lazy from benchmarks.soak.samples import repeated, thinned, write_replay
lazy from oss_desktop.engine.plant import read_plant
lazy from oss_desktop.engine.plugins import Plugins
lazy from oss_desktop.engine.site import DEMO_PLANT
lazy from oss_desktop.sdk import HOUR_S, History
lazy from oss_desktop.sources.demo import server, tags

TICK_S = 0.04


class PlantServer:
    """Once it listens, the folder has its `plant_file`, and a history of each station in `replays`."""

    def __init__(self, clock: Clock, folder: Path, stations: Sequence[str]) -> None:
        self.plant_file = folder / "served.toml"
        self.replays = [folder / f"{name}.parquet" for name in stations]
        self._arguments = clock, self.plant_file, stations, free_port()
        self.start()

    def start(self) -> None:
        self.plant_file.unlink(missing_ok=True)
        self._process = multiprocessing.get_context("spawn").Process(target=_serve, args=self._arguments)
        self._process.start()

    @property
    def listens(self) -> bool:
        if not self._process.is_alive():
            raise RuntimeError("The OPC UA server has ended.")
        return self.plant_file.exists()

    def freeze(self) -> None:
        psutil.Process(self._process.pid).suspend()

    def thaw(self) -> None:
        psutil.Process(self._process.pid).resume()

    def kill(self) -> None:
        self._process.kill()
        self._process.join()


class _Datetime(datetime):
    @classmethod
    def now(cls, tz: tzinfo | None = None) -> datetime:
        return datetime.fromtimestamp(time.time(), tz)


def _serve(clock: Clock, plant_file: Path, names: Sequence[str], port: int) -> None:
    def write_dated(samples: History, path: Path, write=tags.write_history) -> None:
        write(samples, path)
        os.utime(path, (time.time(), time.time()))

    async def serve() -> None:
        listening = asyncio.Event()
        serving = asyncio.create_task(server.serve(stations, plant_file, port, lambda _: listening.set()))
        while not serving.done():
            ahead = clock.ahead.value
            for _ in range(3):  # each station's player has had a turn by then
                await asyncio.sleep(TICK_S)
            if listening.is_set():
                clock.served.value = ahead
        serving.result()

    clock.install()
    history.datetime, tags.write_history = _Datetime, write_dated
    server.TICK_S, server.PAST_S = TICK_S, HOUR_S  # so that a restart loses history
    plant, plugins, stations = read_plant(DEMO_PLANT), Plugins.load(), []
    for name in names:
        entry, kept = plant.station(name), plant_file.with_name(f"{name}.pickle")
        unit = plugins.unit(entry.unit)
        if not kept.exists():
            kept.write_bytes(pickle.dumps(thinned(unit)))
            write_replay(unit, kept.with_suffix(".parquet"))
        play = partial(repeated, pickle.loads(kept.read_bytes()), unit.signals)
        stations.append(
            server.DemoStation(name, {"unit": entry.unit, "title": entry.title}, unit.signals, play)
        )
    asyncio.run(serve())
