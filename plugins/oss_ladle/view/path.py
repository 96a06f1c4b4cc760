"""The temperature's path to the caster, with its band and the target window."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF

from oss_desktop.sdk import MINUTE_S, Scene
from oss_desktop.widgets import clock, theme, with_interval
from oss_ladle.state import LadleState
from oss_ladle.view.pen import CENTRE, LINE, RIGHT, write

AXIS, CASTER = 36.0, 66.0


def draw_path(painter: QPainter, box: QRectF, state: LadleState, scene: Scene) -> None:
    colours, path = theme.colours(), state.path
    caster = scene.advice.prediction("caster_temperature")
    title = "To the caster, with no more heat" if caster else "Ahead, with no more heat"
    write(painter, box.left(), box.top(), box.width(), title, colours.muted)
    plot = box.adjusted(AXIS, LINE + 6, -CASTER if caster else -4, -LINE - 2)
    edges = np.concatenate([path.low, path.high, state.window or ()])
    low, high = edges.min() - 3, edges.max() + 3
    start, end = path.time[0], max(path.time[-1], path.time[0] + MINUTE_S)

    def at(time: float, value: float) -> QPointF:
        across, up = (time - start) / (end - start), (value - low) / (high - low)
        return QPointF(plot.left() + across * plot.width(), plot.bottom() - up * plot.height())

    step = 10 * int(np.ceil((high - low) / 60))
    for level in range(int(np.ceil(low / step)) * step, int(high) + 1, step):
        painter.setPen(colours.grid)
        painter.drawLine(at(start, level), at(end, level))
        write(
            painter, box.left(), at(start, level).y() - LINE / 2, AXIS - 4, str(level), colours.muted, RIGHT
        )
    if state.window:
        corner = at(end, state.window[1]) - QPointF(26, 0)
        painter.fillRect(QRectF(corner, at(end, state.window[0]) + QPointF(6, 0)), colours.target)
        target = f"target {sum(state.window) / 2:.0f}"
        write(
            painter,
            corner.x() - 94,
            at(end, sum(state.window) / 2).y() - LINE / 2,
            90,
            target,
            colours.muted,
            RIGHT,
        )

    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.faded(colours.accent, 0.18))
    painter.drawPolygon(
        QPolygonF([*map(at, path.time, path.high), *map(at, path.time[::-1], path.low[::-1])])
    )
    painter.setPen(QPen(colours.accent, 1.6))
    painter.drawPolyline(QPolygonF([*map(at, path.time, path.value)]))
    painter.setBrush(colours.accent)
    painter.drawEllipse(at(start, path.value[0]), 3, 3)

    write(painter, plot.left(), plot.bottom() + 2, 40, "now", colours.muted)
    last = f"{'casting ' if caster else ''}{clock(end, scene.zone, '%H:%M')}"
    write(painter, box.right() - 110, plot.bottom() + 2, 110, last, colours.muted, RIGHT)
    if caster and state.leaves is not None and start < state.leaves < end:
        top = at(state.leaves, high)
        painter.setPen(QPen(colours.equipment, 1, Qt.PenStyle.DashLine))
        painter.drawLine(top, at(state.leaves, low))
        left = min(max(top.x() - 45, plot.left() + 26), box.right() - 180)
        write(
            painter,
            left,
            plot.bottom() + 2,
            90,
            f"leaves {clock(state.leaves, scene.zone, '%H:%M')}",
            colours.muted,
            CENTRE,
        )
    if caster:
        point, (value, interval) = at(path.time[-1], caster.value), with_interval(caster)
        painter.setPen(QPen(colours.accent, 1.6))
        painter.drawLine(at(path.time[-1], caster.low), at(path.time[-1], caster.high))
        painter.drawEllipse(point, 3, 3)
        write(painter, plot.right() + 9, point.y() - LINE, CASTER - 6, value, bold=True)
        write(painter, plot.right() + 9, point.y(), CASTER - 6, interval, colours.muted)
