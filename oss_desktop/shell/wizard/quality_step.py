"""The third step: what the data holds, and what its import dropped or doubted."""

import html
from collections.abc import Callable
from dataclasses import replace
from datetime import tzinfo
from functools import cached_property, partial
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtWidgets import QPlainTextEdit, QTabWidget, QWidget

from oss_desktop.sdk import Table
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.job import Job
from oss_desktop.shell.turns import Turns
from oss_desktop.shell.wizard import work
from oss_desktop.shell.wizard.plan import Plan
from oss_desktop.shell.wizard.step import Step
from oss_desktop.training.quality import Profile, Survey
from oss_desktop.widgets import (
    Button,
    DataTable,
    Label,
    Panel,
    ThemedPlot,
    ask_to_save,
    clock,
    column,
    duration,
    row,
    theme,
)


class QualityStep(Step):
    title = "Quality"
    about = "Look at each signal before you trust a model with it."

    def __init__(self, desk: Desk, plan: Plan, job: Job) -> None:
        super().__init__(desk, plan, job)
        self.survey: Survey | None = None
        self._turns = Turns(self)
        self.summary, self.absent = Label(role="heading", wrap=True), Label(role="muted", wrap=True)
        self.warnings = Label(role="warning", wrap=True)
        self.table = DataTable((), "The data has none of this unit's signals.")
        self.dropped, self.notes = (
            DataTable((), "No row was dropped or doubted."),
            QPlainTextEdit(readOnly=True),
        )
        self.tabs, self._signals = QTabWidget(), column(self.table)
        self.notes.setMaximumHeight(90)
        signals, report = QWidget(), QWidget()
        signals.setLayout(self._signals)
        self._signals.setStretch(0, 1)
        save = Button(
            "Save every line…", lambda: ask_to_save(self, "Save the report", "csv", self.save_report)
        )
        report.setLayout(column(self.dropped, self.notes, row(save, None)))
        self.tabs.addTab(signals, "Signals")
        self.tabs.addTab(report, "")
        self.setLayout(column(Panel("", self.summary, self.warnings, self.absent, self.tabs)))
        self.table.chosen.connect(lambda: self._turns.add(self._plot))

    @cached_property
    def plots(self) -> _SignalPlots:
        """Made in a turn of the event loop of its own."""
        plots = _SignalPlots(self.desk.plant.timezone)
        plots.setToolTip("A long signal is thinned for the plot, which keeps its extremes.")
        self._signals.addWidget(plots, 1)
        return plots

    def prepare(self, ready: Callable[[], object]) -> None:
        self.run(partial(work.surveyed, replace(self.plan)), self._show, ready)

    def save_report(self, path: Path) -> None:
        self.run(
            partial(work.save_report, replace(self.plan), path), lambda _: self.desk.notify(f"Saved {path}.")
        )

    def _show(self, found: tuple[Survey, Table | None]) -> None:
        survey, report = found
        self.survey, word = survey, self.unit.heat_word
        start, end = (
            clock(time, self.desk.plant.timezone, "%d %b %Y") for time in (survey.start, survey.end)
        )
        self.summary.setText(
            f"{survey.heats:,} {word}s and {survey.samples:,} {'simulated ' * survey.simulated}samples, "
            f"from {start} to {end}"
        )
        self.warnings.say("\n".join(f"{theme.SHAPES['medium']} {warning}" for warning in survey.warnings))
        self.absent.say(f"Not in this data: {', '.join(survey.absent)}." if survey.absent else "")
        headings = ("Signal", "Samples", "Bad (%)", f"In {word}s (%)", "Lowest", "Median", "Highest", "Unit")
        rows = [(*headings, "Longest gap"), *map(_cells, survey.profiles)]
        if not self.unit.has_heats:
            rows = [cells[:3] + cells[4:] for cells in rows]
        self.table.set_rows(rows[1:], tuple(map(str, rows[0])))
        self.plots.setVisible(bool(survey.profiles))
        if survey.profiles:
            varying = next((i for i, one in enumerate(survey.profiles) if one.low != one.high), 0)
            self.table.select(varying)
            self._turns.add(self._plot)
        self.tabs.tabBar().setVisible(report is not None)
        self.tabs.setCurrentIndex(0)
        if report:
            counts = sum(int(cells[2]) for cells in report.rows)
            self.tabs.setTabText(1, f"{report.title} ({counts:,})")
            self.dropped.set_rows(report.rows, report.columns)
            self.notes.setPlainText(report.note)
            self.notes.setVisible(bool(report.note))

    def _plot(self) -> None:
        if self.survey and (index := self.table.selected()) is not None:
            self.plots.show_profile(self.survey.profiles[index])


class _SignalPlots(QWidget):
    """One signal over time, beside the spread of its good values."""

    def __init__(self, zone: tzinfo) -> None:
        super().__init__()
        self.trend, self.spread = ThemedPlot(zone=zone), ThemedPlot(y_label="Samples")
        self.trend.add_legend()
        self._good = self.trend.plotItem.plot(name="good", pen=None, symbol="o", symbolSize=3, symbolPen=None)
        self._bad = self.trend.plotItem.plot(name="bad", pen=None, symbol="x", symbolSize=8, symbolPen=None)
        self._bars = pg.PlotCurveItem([0, 1], [0], stepMode="center", fillLevel=0)
        self.spread.plotItem.addItem(self._bars)
        self.setLayout(layout := row(self.trend, self.spread))
        layout.setStretch(0, 7)
        layout.setStretch(1, 3)
        self.trend.restyled.connect(self._colour)
        self._colour()

    def show_profile(self, profile: Profile) -> None:
        self._good.setData(*profile.good)
        self._bad.setData(*profile.bad)
        self._bars.setData(*profile.spread)
        label = html.escape(profile.name + f" ({profile.unit})" * bool(profile.unit))
        for plot, side in ((self.trend, "left"), (self.spread, "bottom")):
            plot.plotItem.getAxis(side).setLabel(label, color=theme.colours().muted.name())
            plot.plotItem.enableAutoRange()

    def _colour(self) -> None:
        colours = theme.colours()
        self._good.setSymbolBrush(theme.faded(colours.accent, 0.7))
        self._bad.setSymbolBrush(colours.high)
        self._bars.setPen(colours.accent)
        self._bars.setBrush(theme.faded(colours.accent, 0.4))


def _cells(profile: Profile) -> tuple[str | int | float | None, ...]:
    heats = None if profile.heat_share is None else round(100 * profile.heat_share, 1)
    counts = profile.samples, round(100 * profile.bad_share, 2), heats
    values = profile.low, profile.median, profile.high
    return profile.name, *counts, *values, profile.unit, duration(profile.longest_gap_s)
