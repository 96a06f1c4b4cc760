"""The running window: idle CPU, and stalls and delay while a model trains and a report is made."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.clicking import BEAT_MS, shown
from benchmarks.measure import Result, command, cpu_seconds
from oss_desktop.engine.client import Engine
from oss_desktop.engine.messages import Enter, Entry, Snapshot
from oss_desktop.engine.site import DEMO_PLANT, Site
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.pages import ENGINEERING, STATION
from oss_desktop.shell.turns import Turns
from oss_desktop.shell.window import Window

IDLE_S, BUSY_S, SAMPLE_EVERY_S = 8.0, 14.0, 0.13
ENTRIES = {  # a station of each unit, and a reading that its advice depends on
    "eaf1": Entry("temperature", 1600.0),
    "casob1": Entry("temperature", 1610.0),
    "ladle": Entry("temperature", 1600.0),
    "bfgas": Entry("holder_volume", 90_000.0),
    "fecr": Entry("temperature", 1650.0),
}
SETTLING_TURNS = 5


def spin(seconds: float, until: Callable[[], object] = lambda: False) -> None:
    loop, deadline = QEventLoop(), time.monotonic() + seconds
    timer = QTimer(interval=50)
    timer.timeout.connect(lambda: (until() or time.monotonic() > deadline) and loop.quit())
    timer.start()
    loop.exec()


def idle(window: Window, engine: Engine, page: str) -> Iterator[Result]:
    visit(window, page)
    spin(1)
    processes = psutil.Process(), psutil.Process(engine.pid)
    before, start = [sum(p.cpu_times()[:2]) for p in processes], time.monotonic()
    spin(IDLE_S)
    used = [
        100 * (sum(p.cpu_times()[:2]) - b) / (time.monotonic() - start)
        for p, b in zip(processes, before, strict=True)
    ]
    name = f"Idle demo plant on {page} (window {used[0]:.1f}, engine {used[1]:.1f})"
    yield Result(name, sum(used), "% of a core", goal="under 15")


def visit(window: Window, name: str) -> tuple[float, float]:
    """The longest turn of the event loop, and all turns together, until the page is whole. In CPU ms."""
    loop, turns, start = QEventLoop(), [], time.thread_time()
    window.show_page(name)
    whole_for = 0
    while whole_for < SETTLING_TURNS:
        turns.append(1000 * (time.thread_time() - start))
        time.sleep(BEAT_MS / 1000)
        start = time.thread_time()
        loop.processEvents()
        whole = window.placeholder.isHidden() and not any(t.waiting for t in window.findChildren(Turns))
        whole_for = whole_for + 1 if whole else 0
    return max(turns), sum(turns)


def page_changes(window: Window, desk: Desk) -> Iterator[Result]:
    for which in ("First", "Later"):
        longest, total = np.max([visit(window, STATION + name) for name in desk.plant.stations], axis=0)
        name = f"{which} visit to a station page"
        yield Result(f"{name}: longest turn of the event loop, CPU time", longest, "ms", goal="at most 100")
        yield Result(f"{name}: all its turns, CPU time", total, "ms")


def engineering_pages(window: Window) -> Iterator[Result]:
    for page in ENGINEERING:
        name = f"First visit to {page}: longest turn of the event loop, CPU time"
        yield Result(name, visit(window, page)[0], "ms", goal="at most 100")


def engineering(folder: Path, stop: threading.Event) -> None:
    """Trains and reports over and over, each in a process of its own."""
    history, model = folder / "heats.csv", DEMO_PLANT.with_name("eaf.ossmodel")
    command("simulate", "eaf", "--out", history)
    while not stop.is_set():
        command("train", "eaf", history, "--out", folder / "model.ossmodel")
        command("report", "eaf", history, "--model", model, "--out", folder / "report.html")


def theme_switches(window: Window) -> Iterator[Result]:
    """With every page built. A hidden page takes the theme when it is next shown."""
    switches = []
    for station in ENTRIES:
        visit(window, STATION + station)
        switches.append(1000 * cpu_seconds(lambda: (window.switch_theme(), QApplication.processEvents())))
    later = max(visit(window, page)[0] for page in window.navigation.pages)
    yield Result("Switch of theme with its painting, CPU time", max(switches), "ms", goal="at most 100")
    yield Result("Next visit to any page: longest turn, CPU time", later, "ms", goal="at most 100")


def busy(window: Window, desk: Desk, station: str) -> Iterator[Result]:
    """A sample goes from the window to the heat on screen, and is timed until its advice is painted."""
    visit(window, STATION + station)
    sent, taken, refused, delays, beats = [], [], [], [], []

    def send() -> None:
        sent.append(start := time.perf_counter())
        heat = desk.snapshots[station].scene.heat.id or "timed"
        entry = Enter(station, heat, (ENTRIES[station],))
        desk.record(entry, lambda samples: taken.append((start, samples[0].time)), refused.append)

    def arrived(snapshot: Snapshot) -> None:
        while snapshot.station == station and taken and taken[0][1] <= snapshot.scene.now:
            QTimer.singleShot(0, partial(painted, taken.pop(0)[0]))

    def painted(start: float) -> None:
        QApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)
        delays.append(1000 * (time.perf_counter() - start))

    desk.snapshot.connect(arrived)
    sender, beat = QTimer(interval=round(1000 * SAMPLE_EVERY_S)), QTimer(interval=BEAT_MS)
    beat.setTimerType(Qt.TimerType.PreciseTimer)
    sender.timeout.connect(send)
    beat.timeout.connect(lambda: beats.append(time.perf_counter()))
    sender.start()
    beat.start()
    spin(BUSY_S)
    sender.stop()
    spin(30, lambda: refused or len(delays) == len(sent))
    beat.stop()
    desk.snapshot.disconnect(arrived)
    if lost := len(sent) - len(delays):
        raise RuntimeError(f"{lost} samples never reached the screen. {refused[:1]}")
    median, worst = np.percentile(delays, (50, 99))
    yield Result(f"{station}: sample to screen, median", median, "ms")
    yield Result(f"{station}: sample to screen, 99th percentile", worst, "ms", goal="at most 100")
    stall = 1000 * np.diff(beats).max()
    yield Result(f"{station}: longest stall of the GUI thread", stall, "ms", goal="at most 100")


def run() -> Iterator[Result]:
    with (
        tempfile.TemporaryDirectory() as folder,
        shown(Site.demo(Path(folder)), 1920, 1080) as (window, engine),
        ThreadPoolExecutor(1) as pool,
    ):
        yield from page_changes(window, window.desk)
        for page in ("Plant", *(STATION + station for station in ENTRIES)):
            yield from idle(window, engine, page)
        work = pool.submit(engineering, Path(folder), stop := threading.Event())
        try:
            for station in ENTRIES:
                yield from busy(window, window.desk, station)
        finally:
            stop.set()
        work.result()
        yield from engineering_pages(window)
        yield from theme_switches(window)
