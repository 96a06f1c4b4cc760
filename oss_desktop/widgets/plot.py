"""A pyqtgraph plot that follows the theme and exports itself, and an axis of plant time."""

import html
import math
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QPainter
from PySide6.QtWidgets import QMenu

from oss_desktop.sdk import DAY_S, HOUR_S, to_iso
from oss_desktop.sdk.digits import number
from oss_desktop.widgets import theme
from oss_desktop.widgets.files import ask_to_save, save_csv, save_png
from oss_desktop.widgets.words import clock

_STEPS_S = (
    *(1, 2, 5, 10, 15, 30),
    *(60 * minutes for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)),
    *(DAY_S * days for days in (1, 2, 7, 14, 28, 91, 364, 3640)),
)
_TICK_PX = 80
_LAST_TIME = 32e9


class TimeAxis(pg.AxisItem):
    """Seconds since 1970, labelled in `zone`. Each tick takes the offset of its own moment."""

    def __init__(self, zone: tzinfo = UTC) -> None:
        super().__init__("bottom")
        self.zone = zone
        self.enableAutoSIPrefix(False)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        if not (DAY_S <= low < high < _LAST_TIME and size > 0):
            return []
        step = next((s for s in _STEPS_S if s >= (high - low) * _TICK_PX / size), _STEPS_S[-1])
        offsets = {self._offset(time) for time in (low, (low + high) / 2, high)}
        ticks = {
            time
            for offset in offsets
            for count in range(math.ceil((low + offset) / step), math.floor((high + offset) / step) + 1)
            if self._offset(time := count * step - offset) == offset
        }
        return [(step, sorted(ticks))]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        pattern = "%H:%M:%S" if spacing < 60 else "%H:%M" if spacing < 28 * DAY_S else "%d %b %Y"
        if len({self._offset(time) for time in values}) > 1 and spacing <= HOUR_S:
            pattern += " %Z"  # the same hour may come twice
        labels = ((time, clock(time, self.zone, pattern)) for time in values)
        return [clock(time, self.zone, "%d %b") if label == "00:00" else label for time, label in labels]

    def paint(self, painter: QPainter, *_: object) -> None:
        """It moves in every frame, of which pyqtgraph's general layout of ticks would take a fifth."""
        (low, high), width = self.range, self.geometry().width()
        painter.setFont(self.style["tickFont"] or theme.font(11))
        painter.setPen(self.pen())
        painter.drawLine(QLineF(0, 0, width, 0))
        painter.setPen(self.textPen())
        for step, times in self.tickValues(low, high, width):
            for time, label in zip(times, self.tickStrings(times, 1, step), strict=True):
                x, half = (
                    (time - low) / (high - low) * width,
                    painter.fontMetrics().horizontalAdvance(label) / 2,
                )
                painter.drawLine(QLineF(x, 0, x, 3))
                if half <= x <= width - half:
                    painter.drawText(QPointF(x - half, 15), label)

    def _offset(self, time: float) -> float:
        return (datetime.fromtimestamp(time, self.zone).utcoffset() or timedelta()).total_seconds()


class _ValueAxis(pg.AxisItem):
    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if self.logMode or not spacing > 1e-6:
            return super().tickStrings(values, scale, spacing)
        decimals = len(f"{spacing:.6f}".rstrip("0").partition(".")[2])
        return [number(value, decimals) for value in values]


class ThemedPlot(pg.PlotWidget):
    """With a `zone`, x is time. Recolour your items on `restyled`, and reuse them through `setData`.

    Keep pens one pixel wide: wider ones are ten times slower. The context menu exports PNG and CSV.
    """

    restyled = Signal()

    def __init__(self, x_label: str = "", y_label: str = "", zone: tzinfo | None = None) -> None:
        bottom = _ValueAxis("bottom") if zone is None else TimeAxis(zone)
        super().__init__(axisItems={"bottom": bottom, "left": _ValueAxis("left")}, enableMenu=False)
        self._labels = {"bottom": x_label, "left": y_label}
        self.plotItem.hideButtons()
        self.plotItem.ctrlMenu.setParent(self, Qt.WindowType.Popup)  # or its widgets would outlive the plot
        self.plotItem.getAxis("left").textWidth = 44  # room for the labels before the first paint
        self.plotItem.showGrid(x=True, y=True, alpha=0.12)
        self.plotItem.layout.setContentsMargins(2, 6, 8, 2)
        self.setMinimumSize(120, 60)
        self._restyle()

    def add_legend(self) -> None:
        """Items added later are listed under their `name`, which is HTML: escape plant text."""
        self.plotItem.addLegend(offset=(-8, 4), verSpacing=-6)
        self._restyle()

    def table(self) -> tuple[Sequence[str], Iterable[Sequence[object]]]:
        """What the CSV export holds."""
        axis = self.plotItem.getAxis("bottom")
        rows = [
            (html.unescape(item.name() or ""), to_iso(x, axis.zone) if isinstance(axis, TimeAxis) else x, y)
            for item in self.plotItem.listDataItems()
            for xs, ys in [getattr(item, "getOriginalDataset", item.getData)()]
            if xs is not None
            for x, y in zip(map(float, xs), map(float, ys), strict=False)
            if math.isfinite(x)
        ]
        return ("series", self._labels["bottom"] or "x", self._labels["left"] or "y"), rows

    def export_csv(self, path: Path) -> None:
        save_csv(path, *self.table())

    def export_png(self, path: Path) -> None:
        save_png(path, self)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Export as PNG…", lambda: ask_to_save(self, "Export the plot", "png", self.export_png))
        menu.addAction("Export as CSV…", lambda: ask_to_save(self, "Export the data", "csv", self.export_csv))
        menu.popup(event.globalPos())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and "_labels" in vars(self) and self.plotItem:
            self._restyle()
            self.restyled.emit()

    def _restyle(self) -> None:
        colours = theme.colours()
        self.setBackground(colours.panel)
        for side, label in self._labels.items():
            axis = self.plotItem.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickFont=theme.font(11), maxTickLevel=1)
            axis.setPen(colours.border)
            axis.setTickPen(colours.muted)
            axis.setTextPen(colours.muted)
            if label:
                axis.setLabel(html.escape(label), color=colours.muted.name())
        if legend := self.plotItem.legend:
            legend.setBrush(theme.faded(colours.panel, 0.8))
            legend.setLabelTextColor(colours.text)
            for _, label_item in legend.items:
                label_item.setText(label_item.text)
