"""Days of a plant through the real window, engine and OPC UA server: 90 with OSS_BENCHMARK_FULL=1, else 5."""

import gc
import os
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path
from unittest.mock import patch

import tomlkit
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.measure import Result
from benchmarks.soak.clock import Clock, serve_engine
from benchmarks.soak.server import PlantServer
from benchmarks.soak.shifts import Shifts, Steps
from benchmarks.soak.vitals import Usage, Vitals
from oss_desktop.engine.client import Engine
from oss_desktop.engine.plant import read_plant
from oss_desktop.engine.site import DEMO_PLANT, Site
from oss_desktop.sdk import Model
from oss_desktop.shell.event_loop import run_window
from oss_desktop.shell.window import Window
from oss_desktop.store.database import Store
from tests.sources.servers import wait_for

DAYS = 90 if os.environ.get("OSS_BENCHMARK_FULL") == "1" else 5
STATIONS = ("eaf1", "casob1", "ladle", "bfgas", "fecr")
PATIENCE_S = 120
COUNTS = {
    "Window threads": "window.threads",
    "Engine threads": "engine.threads",
    "Window handles": "window.handles",
    "Engine handles": "engine.handles",
    "Qt objects": "qt_objects",
    "Plot items": "plot_items",
}


def live_site(server: PlantServer) -> Site:
    """The server's stations, each with its demo model approved."""
    wait_for(lambda: server.listens)
    plant, demo = tomlkit.parse(server.plant_file.read_text("utf-8")), read_plant(DEMO_PLANT)
    site = Site.find(server.plant_file.with_name("plant.toml"))
    with Store.open(None, site.home) as store:
        for name, station in plant["stations"].items():
            link, folder = station["sources"]
            link["hold_s"], folder["settle_s"] = 600, 0.2
            store.models.approve(name, Model.read(DEMO_PLANT.parent / demo.station(name).model), "benchmark")
    site.plant_file.write_text(tomlkit.dumps(plant), "utf-8")
    return site


def growth(days: Sequence[Vitals]) -> Iterator[Result]:
    for process in ("window", "engine"):
        first, *later = (getattr(day, process).memory_mb for day in days)
        for which, after in (("the last day", later[-1]), ("the highest day", max(later))):
            name = f"{process.title()} memory, day 1 to {which} ({first:.0f} to {after:.0f} MB)"
            yield Result(name, 100 * (after / first - 1), "%", goal="under 5")
    for title, field in COUNTS.items():
        counts = [attrgetter(field)(day) for day in days]
        name = f"{title}, day 1 to {len(days)} (from {counts[0]}; always {min(counts)} to {max(counts)})"
        yield Result(name, counts[-1] - counts[0], "more", goal="none")
    yield Result("Journal", (days[-1].journal_mb - days[0].journal_mb) / (len(days) - 1), "MB a day")


def endure(shifts: Shifts, engine: Engine, results: list[Result]) -> Steps:
    yield from shifts.current()
    results.append(Result("First start, engine's CPU time", Usage.of(engine.pid).cpu_s, "s"))
    days, pid = [], engine.pid
    for number in range(1, DAYS + 1):
        yield from shifts.day(number)
        if engine.pid != pid:
            raise RuntimeError(f"The engine was restarted on day {number}.")
        days.append(Vitals.now(pid, engine.site.home))
        print(f"day {number}: {days[-1]}", file=sys.stderr, flush=True)
    results += growth(days)
    started = time.monotonic()
    engine.restart()
    yield from shifts.current()
    results.append(Result(f"Restart on day {DAYS}, until all are live", time.monotonic() - started, "s"))
    results.append(Result(f"Restart on day {DAYS}, engine's CPU time", Usage.of(engine.pid).cpu_s, "s"))
    logs = "".join(path.read_text("utf-8") for path in (engine.site.home / "logs").iterdir())
    results.append(Result("Errors in the logs", logs.count(" ERROR "), "", goal="none"))
    results += (Result(name.capitalize(), count, "") for name, count in shifts.done.items())
    results += (Result(f"Snapshots of {name} with a prediction", n, "") for name, n in shifts.advised.items())


def play(site: Site, clock: Clock, server: PlantServer) -> list[Result]:
    """The steps run on a timer, so that the window has its own event loop and garbage collection."""
    results: list[Result] = []
    failures: list[Exception] = []
    engine = Engine(site)

    def script() -> Iterator[None]:
        (window,) = (w for w in QApplication.topLevelWidgets() if isinstance(w, Window) and w.isVisible())
        try:
            for condition in endure(Shifts(window, clock, server), engine, results):
                deadline = time.monotonic() + PATIENCE_S
                while not condition():
                    if time.monotonic() > deadline:
                        problems = {name: last.problems for name, last in window.desk.snapshots.items()}
                        raise TimeoutError(f"{condition.__qualname__} is still waiting: {problems}")
                    yield
        except Exception as error:
            failures.append(error)
        window.close()

    timer = QTimer(interval=20, timeout=partial(next, script(), None))
    timer.start()
    try:
        run_window(site, engine, None, remember=False)
    finally:
        timer.stop()
        engine.close()
        gc.enable()
    if failures:
        raise failures[0]
    return results


def run() -> Iterator[Result]:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    _app, clock = QApplication.instance() or QApplication([]), Clock()
    with (
        tempfile.TemporaryDirectory() as folder,
        patch("time.time", clock.time),
        patch("oss_desktop.engine.client._serve", partial(serve_engine, clock)),
    ):
        server = PlantServer(clock, Path(folder), STATIONS)
        try:
            results = play(live_site(server), clock, server)
        finally:
            server.kill()
    yield from results
