"""1,000 tags at 10 Hz from node-opcua into the journal, beside an asyncua client that only counts them."""

import asyncio
import logging
import multiprocessing
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
import psutil
from asyncua import Client

from benchmarks.measure import Result
from oss_desktop.engine.client import Engine
from oss_desktop.engine.messages import Snapshot
from oss_desktop.engine.site import Site
from oss_desktop.store.database import Store
from tests.sources.servers import PlantServer, node, wait_for

NAMES = [f"tag.T{number}" for number in range(1_000)]
ROUNDS, PERIOD_S = 150, 0.1
TAIL_S = 1.5


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        server = PlantServer("node-opcua", Path(folder) / "server").launch().start()
        try:
            bare_s, counted = _bare(server)
            ours_s, journalled = _ours(server, Path(folder))
        finally:
            server.kill()
    sent, peer = len(NAMES) * ROUNDS, "bare asyncua"
    what = "1,000 tags at 10 Hz"
    yield Result(
        f"{what}: CPU a value", 1e6 * ours_s / sent, "µs", 1e6 * bare_s / sent, peer, "at least 0.33"
    )
    yield Result(f"{what}: in the journal", 100 * journalled / sent, "%", 100 * counted / sent, peer, "100%")


def _storm(server: PlantServer, pid: int) -> float:
    """The CPU time that a process spends while the server sends every round."""
    process = psutil.Process(pid)
    time.sleep(TAIL_S)
    before = sum(process.cpu_times()[:2])
    server.ask("storm", names=NAMES, rounds=ROUNDS, period=PERIOD_S)
    time.sleep(TAIL_S)
    return sum(process.cpu_times()[:2]) - before


def _ours(server: PlantServer, folder: Path) -> tuple[float, int]:
    server.write(dict.fromkeys(NAMES, 0.0))
    site, tags = Site(folder / "plant.toml", folder / "home"), "".join(f'{n} = "{node(n)}"\n' for n in NAMES)
    site.plant_file.write_text(
        f'[stations.gas]\nunit = "bfgas"\n[[stations.gas.sources]]\nkind = "opcua"\nurl = "{server.url}"\n'
        f'security = "none"\n[stations.gas.sources.tags]\n{tags}'
    )
    with closing(Engine(site)) as engine:
        wait_for(lambda: any(isinstance(e, Snapshot) and not e.stale for e in engine.poll()))
        seconds = _storm(server, engine.pid)
    with Store.open(None, site.home) as store:
        history = store.journal.history("gas")
    return seconds, sum(len(np.unique(series.value[series.value > 0])) for series in history.tags.values())


def _bare(server: PlantServer) -> tuple[float, int]:
    server.write(dict.fromkeys(NAMES, 0.0))
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    client = context.Process(target=_count, args=(server.url, theirs), daemon=True)
    client.start()
    theirs.close()  # so that its failure ends the wait
    ours.recv()
    seconds = _storm(server, client.pid)
    ours.send(None)
    return seconds, ours.recv()


class _Counter:
    count = 0

    def datachange_notification(self, node: object, value: float, data: object) -> None:
        self.count += value > 0


def _count(url: str, pipe: Connection) -> None:
    async def listen() -> int:
        counter = _Counter()
        async with Client(url, timeout=30, watchdog_intervall=60) as client:
            index = await client.get_namespace_index("urn:plant")
            nodes = [client.get_node_from_string(f"ns={index};s={name}") for name in NAMES]
            subscription = await client.create_subscription(100, counter)
            await subscription.subscribe_data_change_many(nodes, queuesize=1_000, sampling_interval=0)
            pipe.send(None)
            await asyncio.to_thread(pipe.recv)
        return counter.count

    logging.disable()
    pipe.send(asyncio.run(listen()))
