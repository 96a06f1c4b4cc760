"""A pyqtgraph plot that follows the theme and exports itself, and an axis of plant time."""

import html
import math
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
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
LAST_TIME = 32e9  # Windows cannot give a later date


class TimeAxis(pg.AxisItem):
    """Seconds since 1970, labelled in `zone`. Each tick takes the offset of its own moment."""

    def __init__(self, zone: tzinfo = UTC) -> None:
        super().__init__("bottom")
        self.zone = zone
        self.enableAutoSIPrefix(False)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        if not (DAY_S <= low < high < LAST_TIME and size > 0):
            return []
        step = next((s for s in _STEPS_S if s >= (high - low) * _TICK_PX / size), _STEPS_S[-1])
        offsets = {_offset(time, self.zone) for time in (low, (low + high) / 2, high)}
        ticks = {
            time
            for offset in offsets
            for count in range(math.ceil((low + offset) / step), math.floor((high + offset) / step) + 1)
            if _offset(time := count * step - offset, self.zone) == offset
        }
        return [(step, sorted(ticks))]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        pattern = "%H:%M:%S" if spacing < 60 else "%H:%M" if spacing < 28 * DAY_S else "%d %b %Y"
        if len({_offset(time, self.zone) for time in values}) > 1 and spacing <= HOUR_S:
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


@lru_cache(512)
def _offset(time: float, zone: tzinfo) -> float:
    return (datetime.fromtimestamp(time, zone).utcoffset() or timedelta()).total_seconds()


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
    _legend_fit: object = None
    _styled_for: theme.Name | None = None

    def __init__(self, x_label: str = "", y_label: str = "", zone: tzinfo | None = None) -> None:
        bottom = _ValueAxis("bottom") if zone is None else TimeAxis(zone)
        super().__init__(axisItems={"bottom": bottom, "left": _ValueAxis("left")}, enableMenu=False)
        self._labels = {"bottom": x_label, "left": y_label}
        self.plotItem.hideButtons()
        self.adopt_menu(self.plotItem)
        self.plotItem.getAxis("left").textWidth = 44  # room for the labels before the first paint
        self.plotItem.showGrid(x=True, y=True, alpha=0.12)
        self.plotItem.layout.setContentsMargins(2, 6, 8, 2)
        self.setMinimumSize(120, 60)
        self.setCacheMode(self.CacheModeFlag.CacheNone)  # filling is quicker than copying a filled picture
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._restyle()

    def adopt_menu(self, item: pg.PlotItem) -> None:
        """pyqtgraph builds menus that are never shown, and whose widgets would outlive the plot."""
        for menu in filter(None, (item.ctrlMenu, item.vb.menu)):
            self.destroyed.connect(menu.deleteLater)  # as children, they would be restyled with it

    def add_legend(self) -> None:
        """Items added later are listed above the plot by their `name`, which is HTML: escape plant text."""
        legend = self.plotItem.legend = pg.LegendItem(verSpacing=-6, frame=False)
        legend.setParentItem(self.plotItem)
        legend.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        legend.anchor((0, 0), (0, 0), (36, -8))
        self.scene().sigPrepareForPaint.connect(self._fit_legend)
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
        outdated = self._styled_for not in (None, theme.name())
        if event.type() == QEvent.Type.StyleChange and outdated and self.plotItem:
            self._restyle()
            self.restyled.emit()

    def _fit_legend(self) -> None:
        """In as many columns as fit, with the plot under it."""
        legend = self.plotItem.legend
        widths = [label.itemRect().width() + 40 for _, label in legend.items]
        if (fit := (widths, self.width())) != self._legend_fit:
            self._legend_fit = fit
            columns = max(1, min(len(widths), int((self.width() - 44) // max(widths, default=1))))
            legend.setColumnCount(columns)
            legend.layout.activate()
            legend.adjustSize()
            self.plotItem.layout.setContentsMargins(2, max(6, legend.height() - 14) if widths else 6, 8, 2)
            self.plotItem.layout.activate()
            self.plotItem.vb.prepareForPaint()

    def _restyle(self) -> None:
        colours, self._styled_for = theme.colours(), theme.name()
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
            legend.setLabelTextColor(colours.text)
            for _, label_item in legend.items:
                label_item.setText(label_item.text)
