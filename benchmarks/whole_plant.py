"""Processes on one PostgreSQL: takeovers, a minute's outage, and twenty stations with five viewers."""

import os
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.measure import Result
from oss_desktop.engine import messages as m
from oss_desktop.engine.plant import read_plant
from oss_desktop.engine.site import Site
from oss_desktop.store.database import Store
from oss_desktop.store.records import ACTION

sys.path.append(str(Path(__file__).parents[1] / "tests" / "kit"))
from plants import Running, dense_model, eventually, install, live_station, site_with
from postgres import Postgres

OUTAGE_S = 60
STATIONS, VIEWERS, ACTIONS = 20, 5, 20


def current(snapshot: m.Snapshot) -> bool:
    return not snapshot.stale


def start(stack: ExitStack, site: Site, pc: str, runs_nothing: bool = False) -> Running:
    """An engine with a home of its own, as on another PC."""
    plant_file = site.plant_file.with_name(f"{pc}.toml")
    plant_file.write_text("runners = []\n" * runs_nothing + site.plant_file.read_text())
    running = stack.enter_context(Running(Site(plant_file, site.home / pc)))
    for station in read_plant(plant_file).stations:
        running.until(station, current)
    return running


def drill(server: Postgres, folder: Path) -> Iterator[Result]:
    database = server.new_database()
    site = site_with(folder, live_station("a"), database, a=dense_model())
    with ExitStack() as stack, Store.open(database, site.home) as store:
        first, second, third = (start(stack, site, pc) for pc in ("first", "second", "third"))
        viewer = start(stack, site, "viewer", runs_nothing=True)
        standbys = [second, third]
        for how, number in (("killed", signal.SIGKILL), ("frozen", signal.SIGSTOP)):
            os.kill(first.engine.pid, number)
            stopped, wall = time.monotonic(), time.time()
            viewer.until("a", lambda s, wall=wall: s.scene.now > wall + 0.5 and s.scene.advice.action)
            yield Result(
                f"Runner {how}: a viewer has advice again after", time.monotonic() - stopped, "s", goal="10 s"
            )
            runners = [one for one in standbys if not one.until("a", current).viewer]
            yield Result(f"Runner {how}: processes that took over", len(runners), "", goal="1")
            os.kill(first.engine.pid, signal.SIGKILL)
            first = runners[0]
            standbys.remove(first)

        began, confirmed = time.time(), 0
        server.stop()
        while time.time() < began + OUTAGE_S:
            first.do(m.Enter("a", "x", (m.Entry("flux", 1),)))
            confirmed += bool(first.until("a"))
            viewer.poll()
        server.start()
        ended = time.time()
        eventually(lambda: store.journal.end("a") > ended + 2)
        times = store.journal.history("a", began - 1).tags["tag.T0"].time
        ticks = np.round(np.diff(times) * 20)
        yield Result(
            f"Database away {OUTAGE_S} s: samples lost or repeated, of {len(times):,}",
            np.abs(ticks - 1).sum(),
            "",
            goal="0",
        )
        yield Result(
            f"Database away {OUTAGE_S} s: actions lost, of {confirmed}",
            confirmed - len(store.journal.records("a", ACTION)),
            "",
            goal="0",
        )


def crowd(server: Postgres, folder: Path) -> Iterator[Result]:
    names = [f"s{number}" for number in range(STATIONS)]
    text = "".join(live_station(name) + "per_s = 1\nper_heat = 60\n" for name in names)
    site = site_with(folder, text, server.new_database(), **dict.fromkeys(names, dense_model()))
    with ExitStack() as stack:
        start(stack, site, "runner")
        actor, *others = (start(stack, site, f"viewer{n}", runs_nothing=True) for n in range(VIEWERS))
        delays = []
        for name in names[:ACTIONS]:
            for viewer in others:
                viewer.do(m.Watch(name, "x"))
            began = time.monotonic()
            actor.engine.send(m.Enter(name, "x", (m.Entry("flux", 1),)))
            eventually(
                lambda name=name: all(v.poll() or v.snapshots[name].scene.heat.all("flux") for v in others)
            )
            delays.append(time.monotonic() - began)
        what = f"{STATIONS} stations, {VIEWERS} viewers: an entry reaches the other viewers"
        yield Result(f"{what}, median", float(np.median(delays)), "s", goal="1 s")
        yield Result(f"{what}, slowest of {ACTIONS}", max(delays), "s", goal="1 s")


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch, Postgres() as server:
        folder = Path(scratch)
        sys.path.append(str(install(folder / "site", dense="dense_unit:dense", ticking="dense_unit")))
        try:
            yield from drill(server, folder / "drill")
            yield from crowd(server, folder / "crowd")
        finally:
            sys.path.pop()
