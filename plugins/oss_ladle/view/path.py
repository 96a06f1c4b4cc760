"""The temperature's path to the caster, with its band and the target window."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from oss_desktop.sdk import MINUTE_S, Scene
from oss_desktop.widgets import CENTRE, LEFT, RIGHT, Pen, clock, theme, with_interval
from oss_ladle.state import LadleState

LINE, AXIS, CASTER = 16.0, 36.0, 66.0


def draw_path(pen: Pen, box: QRectF, state: LadleState, scene: Scene) -> None:
    colours, path = theme.colours(), state.path
    caster = scene.advice.prediction("caster_temperature")
    title = "To the caster, with no more heat" if caster else "Ahead, with no more heat"
    heading = QRectF(box.left(), box.top(), box.width(), LINE)
    width = pen.write(heading, title, LEFT, colours.text, bold=True)
    if caster:
        pen.write(heading.adjusted(width + 4, 0, 0, 0), "last drop: tundish", RIGHT, pixels=10)
    plot = box.adjusted(AXIS, LINE + 6, -CASTER if caster else -4, -LINE - 2)
    edges = np.concatenate([path.low, path.high, state.window or ()])
    low, high = edges.min() - 3, edges.max() + 3
    start, end = path.time[0], max(path.time[-1], path.time[0] + MINUTE_S)

    def at(time: float, value: float) -> QPointF:
        across, up = (time - start) / (end - start), (value - low) / (high - low)
        return QPointF(plot.left() + across * plot.width(), plot.bottom() - up * plot.height())

    def beside(value: float, left: float, width: float) -> QRectF:
        return QRectF(left, at(start, value).y() - LINE / 2, width, LINE)

    step = 10 * math.ceil((high - low) / 60)
    for level in range(math.ceil(low / step) * step, int(high) + 1, step):
        pen.line([at(start, level), at(end, level)], colours.grid)
        pen.write(beside(level, box.left(), AXIS - 4), str(level), RIGHT)
    if state.window:
        window = QRectF(at(end, state.window[1]), at(end, state.window[0])).adjusted(-26, 0, 6, 0)
        pen.shape(window, colours.target)
        target = sum(state.window) / 2
        pen.write(beside(target, window.left() - 94, 90), f"target {target:.0f}", RIGHT)

    band = [
        *map(at, path.time, path.high, strict=True),
        *map(at, path.time[::-1], path.low[::-1], strict=True),
    ]
    pen.shape(band, theme.faded(colours.accent, 0.18))
    pen.line(map(at, path.time, path.value, strict=True), colours.accent, 1.6)
    pen.dot(at(start, path.value[0]), 3, colours.accent)

    times = QRectF(plot.left(), plot.bottom() + 2, box.right() - plot.left(), LINE)
    pen.write(times, "now")
    pen.write(times, f"{'casting ' if caster else ''}{clock(end, scene.zone, '%H:%M')}", RIGHT)
    if caster and state.leaves is not None and start < state.leaves < end:
        top = at(state.leaves, high)
        pen.line([top, at(state.leaves, low)], colours.equipment, dashed=True)
        left = min(max(top.x() - 45, plot.left() + 26), box.right() - 180)
        leaves = f"leaves {clock(state.leaves, scene.zone, '%H:%M')}"
        pen.write(QRectF(left, times.top(), 90, LINE), leaves, CENTRE)
    if caster:
        pen.line([at(path.time[-1], caster.low), at(path.time[-1], caster.high)], colours.accent, 1.6)
        pen.dot(at(path.time[-1], caster.value), 3, colours.accent)
        label, (value, interval) = beside(caster.value, plot.right() + 9, CASTER - 6), with_interval(caster)
        pen.write(label.translated(0, -LINE / 2), value, LEFT, colours.text, bold=True)
        pen.write(label.translated(0, LINE / 2), interval)
