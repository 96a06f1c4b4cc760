"""A station's trends on one time axis, with zoom, follow-now and any signal added."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QMenu

from oss_desktop.engine.messages import Snapshot
from oss_desktop.sdk import Trend, Unit
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.station.pictures import picture_of, time_range
from oss_desktop.shell.turns import Turns
from oss_desktop.widgets import Button, Label, Panel, ask_to_save, clock, column, literal
from oss_desktop.widgets.files import save_csv, save_png
from oss_desktop.widgets.plot import LAST_TIME
from oss_desktop.widgets.traces import Picture, Span
from oss_desktop.widgets.trend import LONGEST_S, SHORTEST_S, TrendPlot

LEAST_PLOT_PX = 100
MOST_PLOTS = 6


class Trends(Panel):
    """Until the user chooses, it shows as many of the unit's trends as have data and fit."""

    signals_changed = Signal()

    def __init__(self, desk: Desk, unit: Unit, key: str, turns: Turns) -> None:
        super().__init__("Trends")
        self._desk, self._unit, self._key, self._turns = desk, unit, key, turns
        self._own = {trend.name: trend for trend in unit.trends}
        remembered = str(desk.remembered.value(key) or "")
        self._chosen = remembered.splitlines()
        self._snapshot: Snapshot | None = None
        self._pictures: dict[str, Picture] = {}
        self._span_s: float | None = None
        self.times: Span = (0.0, 1.0)
        self.plots: list[TrendPlot] = []
        self._cursor = Label(role="muted")
        self.follow = Button("Follow now", self._follow, "quiet", "Ctrl+End")
        self.follow.setCheckable(True)
        self.follow.setChecked(True)
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        choose = Button("Signals ▾", role="quiet", key="Ctrl+K")
        choose.setMenu(self.menu)
        out = Button("−", partial(self.zoom, 2.0), "quiet", "Ctrl+-")
        closer = Button("+", partial(self.zoom, 0.5), "quiet", "Ctrl++")
        for part in (self._cursor, choose, out, closer, self.follow):
            self.head.addWidget(part)
        self.head.setSpacing(2)
        for keys, share in (("Alt+Left", -0.25), ("Alt+Right", 0.25)):
            QShortcut(QKeySequence(keys), self).activated.connect(partial(self.pan, share))
        QShortcut(QKeySequence("Ctrl+="), self).activated.connect(closer.click)  # + without Shift
        self._stack = column(spacing=2)
        self.body.addLayout(self._stack, 1)
        self.body.setContentsMargins(12, 5, 8, 4)
        self.body.setSpacing(2)

    @property
    def added_signals(self) -> tuple[str, ...]:
        return tuple(name for name in self._chosen if name not in self._own)

    @property
    def shown(self) -> list[TrendPlot]:
        return self.plots[: len(self._pictures)]

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot, scene = snapshot, snapshot.scene
        pictures = {name: picture_of(name, scene, snapshot.marks) for name in self._chosen or self._own}
        if not self._chosen:
            filled = [name for index, name in enumerate(pictures) if index == 0 or pictures[name].traces]
            room = min(MOST_PLOTS, max(1, (self.height() - 55) // LEAST_PLOT_PX))
            pictures = {name: pictures[name] for name in filled[:room]}
        if len(pictures) > len(self.plots):
            self._turns.add(self._add_plot)
            pictures = dict(list(pictures.items())[: len(self.plots)])
        changed, self._pictures = list(pictures) != list(self._pictures), pictures
        if changed:
            self._arrange()
        if self.follow.isChecked():
            start, end = time_range(pictures.values(), scene)
            if self._span_s:
                end = min(end, scene.now + self._span_s / 3)
                start = end - self._span_s
            self.times = start, end
        self._draw()

    def toggle(self, name: str) -> None:
        """Show or hide one of the unit's trends, or any signal. Hiding the last goes back to the default."""
        names = self._chosen or list(self._pictures)
        self._choose([n for n in names if n != name] if name in names else [*names[: MOST_PLOTS - 1], name])

    def zoom(self, factor: float) -> None:
        start, end = self.times
        span = min(LONGEST_S, max(SHORTEST_S, (end - start) * factor))
        if self.follow.isChecked():
            self._span_s = span
            self._redo()
        else:
            self._move((start + end - span) / 2, (start + end + span) / 2)

    def pan(self, share: float) -> None:
        start, end = self.times
        self._move(start + share * (end - start), end + share * (end - start))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redo()

    def _redo(self) -> None:
        if self._snapshot:
            self.show_snapshot(self._snapshot)

    def _choose(self, names: list[str]) -> None:
        self._chosen = names
        self._desk.remembered.setValue(self._key, "\n".join(names))
        self.signals_changed.emit()
        self._redo()

    def _add_plot(self) -> None:
        plot = TrendPlot(Trend("", "", ""), self._desk.plant.timezone)
        plot.moved.connect(self._move)
        plot.pointed.connect(self._point)
        plot.hide()
        self.plots.append(plot)
        self._stack.addWidget(plot)
        self._redo()

    def _arrange(self) -> None:
        """Plots are kept and given other trends, never destroyed."""
        trends = [self._trend(name) for name in self._pictures]
        for index, plot in enumerate(self.plots):
            last = index == len(trends) - 1
            plot.trend = trends[index] if index < len(trends) else plot.trend
            plot.setAccessibleName(plot.trend.title)
            plot.plotItem.showAxis("bottom", last)
            plot.setVisible(index < len(trends))
            self._stack.setStretch(index, 4 + 2 * (index == 0) + last)

    def _trend(self, name: str) -> Trend:
        signals = self._unit.signals
        signal = signals.find(name)
        return self._own.get(name) or Trend(name, signals.label(name), signal.unit if signal else "")

    def _draw(self) -> None:
        for plot, picture in zip(self.plots, self._pictures.values(), strict=False):
            plot.draw(picture, self.times)

    def _move(self, start: float, end: float) -> None:
        self.follow.setChecked(False)
        self.times = start, end
        self._draw()

    def _follow(self) -> None:
        """Pressed while zoomed, it goes back to the whole heat before it lets go."""
        if self._span_s:
            self.follow.setChecked(True)
        self._span_s = None
        self._redo()

    def _point(self, time: float | None) -> None:
        known = time is not None and 0 < time < LAST_TIME
        self._cursor.setText(
            clock(time or 0, self._desk.plant.timezone, "%d %b %H:%M:%S %Z") if known else ""
        )
        for plot in self.shown:
            plot.point_at(time)

    def _fill_menu(self) -> None:
        self.menu.clear()
        available = (*self.added_signals, *(self._snapshot.signals if self._snapshot else ()))
        for names in (self._own, sorted(set(available) - set(self._own), key=str.casefold)):
            for name in names:
                action = self.menu.addAction(literal(self._trend(name).title))
                action.setCheckable(True)
                action.setChecked(name in self._pictures)
                action.triggered.connect(lambda _=False, name=name: self.toggle(name))
            self.menu.addSeparator()
        self.menu.addAction("Back to the unit's own trends", partial(self._choose, []))
        self.menu.addAction(
            "Export as PNG…", lambda: ask_to_save(self, "Export the trends", "png", self.export_png)
        )
        self.menu.addAction(
            "Export as CSV…", lambda: ask_to_save(self, "Export the trends", "csv", self.export_csv)
        )

    def export_png(self, path: Path) -> None:
        save_png(path, self)

    def export_csv(self, path: Path) -> None:
        tables = [plot.table() for plot in self.shown]
        save_csv(path, tables[0][0] if tables else (), (line for _, lines in tables for line in lines))
