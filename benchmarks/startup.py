"""From starting Python to a window on screen, beside a bare PySide6 and pyqtgraph window."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from benchmarks.measure import Result

RUNS = 5
BARE = """
import pyqtgraph as pg
from PySide6.QtWidgets import QApplication
app = QApplication([])
plot = pg.PlotWidget()
plot.resize(1366, 768)
plot.plot([1, 2, 3])
plot.show()
app.exec()
"""
OURS = "from oss_desktop.cli import main; main()"
# Reports the first turn of the event loop that finds the window exposed, and later the first advice.
PROBE = """
import sys, time
sys.argv = ["oss-desktop"]
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
def watched(*_):
    app, shown = QApplication.instance(), []
    (window,) = (w for w in app.topLevelWidgets() if w.isVisible())
    def look():
        if not shown and window.windowHandle().isExposed():
            shown.append(print(time.time(), time.process_time(), flush=True))
        snapshots = window.desk.snapshots.values() if hasattr(window, "desk") else None
        if shown and (snapshots is None or any(s.scene.advice.predictions for s in snapshots)):
            print(time.time(), flush=True)
            timer.stop()
            window.close()
    timer = QTimer(interval=5, timeout=look)
    timer.start()
    return loop()
loop, QApplication.exec = QApplication.exec, watched
"""


def launch(program: str, folder: str) -> tuple[float, float, float]:
    """Seconds until the window, CPU seconds of its process until then, and seconds until the first advice."""
    own = {"XDG_DATA_HOME": folder, "WIN_PD_OVERRIDE_LOCAL_APPDATA": folder}
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ, **own}
    start = time.time()
    command = [sys.executable, "-c", PROBE + program]
    done = subprocess.run(command, env=environment, capture_output=True, check=True, timeout=200)
    shown, cpu, advising = map(float, done.stdout.split()[:3])
    return shown - start, cpu, advising - start


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        runs = [(*launch(OURS, folder), *launch(BARE, folder)) for _ in range(RUNS)]
    shown, cpu, advising, bare, bare_cpu, _ = map(statistics.median, zip(*runs, strict=True))
    yield Result("Demo plant's window on screen", shown, "s", bare, "bare window", "at most twice as long")
    yield Result("CPU time of the window's process until then", cpu, "s", bare_cpu, "bare window")
    yield Result("First advice on screen", advising, "s")
