"""A real window and engine for a benchmark, and the time from a click until its result is painted."""

import gc
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.measure import Result
from oss_desktop.engine.client import Engine
from oss_desktop.engine.imports import import_in_turn
from oss_desktop.engine.site import Site
from oss_desktop.shell.collector import Collector
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.turns import Turns
from oss_desktop.shell.window import Window

BEAT_MS, PAINTED_BEATS, PATIENCE_S = 5, 3, 600


class Timing(NamedTuple):
    """The stall is the longest wait of the GUI thread's timer, and `stall_cpu_ms` its longest turn."""

    seconds: float
    stall_ms: float
    stall_cpu_ms: float

    def stall(self, name: str) -> Result:
        return Result(f"{name} ({self.stall_cpu_ms:.0f} ms of CPU)", self.stall_ms, "ms", goal="at most 100")


@contextmanager
def shown(site: Site, width: int, height: int) -> Iterator[tuple[Window, Engine]]:
    """Set up as `run_window` does, once every station has started."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    import_in_turn()
    app, engine = QApplication.instance() or QApplication([]), Engine(site)
    window = Window(desk := Desk(site, engine))
    Collector(window).start()

    def started() -> bool:
        running = sum(not last.stale or bool(last.failure) for last in desk.snapshots.values())
        return running == sum(bool(entry.sources) for entry in desk.plant.stations.values())

    try:
        gc.disable()
        window.resize(width, height)
        timed(window, window.show, lambda: desk.plugin_states and started())
        if failures := [last.failure for last in desk.snapshots.values() if last.failure]:
            raise RuntimeError(f"A station failed, so nothing would be timed fairly: {failures[0]}")
        yield window, engine
    finally:
        window.close()
        window.deleteLater()
        app.processEvents()
        gc.enable()


def timed(window: Window, click: Callable[[], object], done: Callable[[], object]) -> Timing:
    loop, beats, still = QEventLoop(), [(time.perf_counter(), time.thread_time())], 0

    def beat() -> None:
        nonlocal still
        beats.append((time.perf_counter(), time.thread_time()))
        still = still + 1 if done() and not any(turns.waiting for turns in window.findChildren(Turns)) else 0
        if still == PAINTED_BEATS or beats[-1][0] > beats[0][0] + PATIENCE_S:
            loop.quit()

    timer = QTimer(interval=BEAT_MS, timerType=Qt.TimerType.PreciseTimer, timeout=beat)
    timer.start()
    click()
    loop.exec()
    timer.stop()
    if not still:
        raise TimeoutError(f"{click} never finished")
    return Timing(beats[-1][0] - beats[0][0], *(1000 * np.diff(beats, axis=0).max(axis=0)))
