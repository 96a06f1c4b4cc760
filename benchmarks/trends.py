"""CPU time a frame for 16 curves at 1920x1080, beside pyqtgraph's own clipping and peak downsampling."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC

import numpy as np
import pyqtgraph as pg

from benchmarks.measure import Result, cpu_seconds
from oss_desktop.sdk import Curve, Trend
from oss_desktop.widgets import theme
from oss_desktop.widgets.traces import Picture, Trace
from oss_desktop.widgets.trend import TrendPlot

CURVES, FRAMES = 16, 12
GOALS = {3_600: "", 86_400: "3 times faster", 2_592_000: "15 times faster"}


def frame_ms(
    plot: pg.PlotWidget, show: Callable[[float, float], object], time: np.ndarray, zoom: bool
) -> float:
    """Nine tenths of the data scroll by, or are zoomed into by a fifth in every frame."""
    span = 0.9 * (time[-1] - time[0])

    def frames() -> None:
        for frame in range(FRAMES):
            start = time[0] + span * frame / 200
            show(start, start + span * 0.8 ** (frame * zoom))
            plot.viewport().repaint()

    return 1000 * cpu_seconds(frames, repeat=2) / FRAMES


def compare(size: int) -> Iterator[Result]:
    app, random = pg.mkQApp(), np.random.default_rng()
    time = 1.7e9 + np.arange(size, dtype=float)
    walks = (random.normal(size=size).cumsum() / size**0.5 for _ in range(CURVES))
    values = [index + walk + random.normal(0, 0.02, size) for index, walk in enumerate(walks)]
    ours = TrendPlot(Trend("t", "Trend", ""), UTC)
    peer = pg.PlotWidget(axisItems={"bottom": pg.DateAxisItem()})
    for plot in (ours, peer):
        plot.resize(1920, 1080)
        plot.show()
    app.processEvents()
    pictures = []

    def ours_first() -> None:
        curves = (Curve("t", str(index), time, value, role="measured") for index, value in enumerate(values))
        pictures.append(Picture([Trace(curve, index) for index, curve in enumerate(curves)]))
        ours.draw(pictures[-1], (time[0], time[-1]))
        ours.viewport().repaint()

    def show_ours(start: float, end: float) -> None:
        if start == time[0]:  # so that each round pays for the image that it slides
            pictures.append(replace(pictures[-1]))
        ours.draw(pictures[-1], (start, end))

    def peer_first() -> None:
        peer.setXRange(time[0], time[-1], padding=0)
        peer.setYRange(*ours.plotItem.viewRange()[1], padding=0)
        peer.plotItem.setClipToView(True)
        peer.plotItem.setDownsampling(auto=True, mode="peak")
        for index, value in enumerate(values):
            peer.plot(time, value, pen=pg.intColor(index))
        peer.viewport().repaint()

    name = f"{size:,} points a curve"
    yield Result(
        f"{name}, first frame",
        1000 * cpu_seconds(ours_first),
        "ms",
        1000 * cpu_seconds(peer_first),
        "pyqtgraph",
    )
    for zoom, how in ((False, "scrolling"), (True, "zooming")):
        mine = frame_ms(ours, show_ours, time, zoom)
        theirs = frame_ms(peer, lambda start, end: peer.setXRange(start, end, padding=0), time, zoom)
        yield Result(f"{name}, {how}", mine, "ms", theirs, "pyqtgraph", "" if zoom else GOALS[size])
    ours.close()
    peer.close()


def run() -> Iterator[Result]:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    pg.mkQApp()
    theme.apply("light")
    for size in GOALS:
        yield from compare(size)
