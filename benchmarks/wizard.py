"""The Train and Models pages, clicked through for every unit on a small input and on ten times as much.

Times are by the clock. The command line gets the large input too only with OSS_BENCHMARK_FULL=1.
"""

import os
import random
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.csv
from PySide6.QtWidgets import QComboBox

from benchmarks.clicking import Timing, shown, timed
from benchmarks.measure import Result, wall_seconds
from oss_desktop.engine.site import Site
from oss_desktop.history.saving import write_history
from oss_desktop.sdk import Simulation, Unit
from oss_desktop.shell.window import Window
from oss_desktop.store import blocks, records
from oss_desktop.store.database import Store
from oss_desktop.training.twins import simulate

SMALL = {"eaf": 60, "casob": 50, "ladle": 40, "bfgas": 2, "fecr": 30}
FULL = os.environ.get("OSS_BENCHMARK_FULL") == "1"


class Engineer:
    """Clicks, and waits until the result is painted."""

    def __init__(self, window: Window, folder: Path) -> None:
        self.window, self.folder = window, folder
        self.timings: list[tuple[str, Timing]] = []

    def timed(self, name: str, click: Callable[[], object], done: Callable[[], object]) -> float:
        self.timings.append((name, timing := timed(self.window, click, done)))
        return timing.seconds

    def open(self, page: str) -> float:
        return self.timed(
            f"opening {page}", lambda: self.window.show_page(page), self.window.placeholder.isHidden
        )

    def onward(self, step: str) -> float:
        wizard = self.window.page("Train")
        seconds = self.timed(step, wizard.next.click, lambda: not wizard.job.running)
        if wizard.current.title != step:
            raise RuntimeError(f"{step} was not reached: {wizard.problem.text()}")
        return seconds

    def load(self, unit: Unit, file: Path) -> float:
        """From adding the file to its quality plots, with the start of the wizard's process."""
        self.open("Train")
        wizard = self.window.page("Train")
        wizard.crumbs[0].click()
        wizard.data.set_paths([])
        choose(wizard.data.units, unit.name)
        previewed = self.timed(
            "preview", lambda: wizard.data.add_files([file]), lambda: not wizard.job.running
        )
        return previewed + self.onward("Mapping") + self.onward("Quality")

    def cancel(self) -> None:
        """Ends the wizard's process, as Cancel does."""
        self.timed("ending the process", self.window.page("Train").job.close, lambda: True)

    def train(self) -> float:
        wizard = self.window.page("Train")
        self.onward("Methods")
        for method, card in wizard.methods.cards.items():
            card.chosen.setChecked(method in ("default", "baseline"))
        return self.onward("Results")

    def look_and_keep(self) -> float:
        """Each tab of the results, and then the model is kept as a candidate."""
        wizard = self.window.page("Train")
        tabs, seconds = wizard.results.tabs, 0.0
        for index in filter(tabs.isTabVisible, range(tabs.count())):
            seconds += self.timed(tabs.tabText(index), lambda i=index: tabs.setCurrentIndex(i), lambda: True)
        seconds += self.onward("Save")
        wizard.saving.signature.name.setCurrentText("benchmark")
        return seconds + self.timed("keeping", wizard.saving.keep.click, wizard.saving.outcome.text)

    def approve(self, unit: Unit) -> Iterator[Result]:
        """The model that was kept last, and then its drift over as many new heats as are ever checked."""
        desk, model = self.window.desk, self.window.page("Train").saving.model
        (file := self.folder / "kept.ossmodel").write_bytes(model.content)
        opened, page = self.open("Models"), self.window.page("Models")
        opened += self.timed("listing", lambda: choose(page.station, unit.name), lambda: page.shelf)
        yield Result(f"{unit.name}: open its models", opened, "s")
        page.table.select(list(page.shelf.models).index(model.id))
        page.signature.name.setCurrentText("benchmark")
        page.signature.anyway.setChecked(True)
        ours = self.timed("approving", page.approve.click, lambda: page.shelf.listing.in_service)
        page.health.job.cancel()
        place = "--plant", desk.site.plant_file, "--home", desk.site.home
        peer = wall_seconds("model", "approve", unit.name, file, "--by", "benchmark", *place)
        yield Result(f"{unit.name}: approve", ours, "s", peer, "`model approve`")
        size = 200 if unit.has_heats else 7
        new = simulate(unit, Simulation(unit.settings(), size, seed(), start=model.data_end + 86400))
        with Store.open(None, desk.site.home) as store:
            store.journal.append(
                [records.Record(unit.name, records.SAMPLES, new.end, data=blocks.encode([new]))]
            )
        ours = self.timed("drift", page.health.again.click, lambda: not page.health.job.running)
        if not page.health.figures.titles.count():
            raise RuntimeError(page.health.remarks.text())
        yield Result(f"{unit.name}: check for drift, size {size}", ours, "s")

    def longest_stall(self, name: str) -> Result:
        where, worst = max(self.timings, key=lambda step: step[1].stall_ms)
        self.timings.clear()
        return worst.stall(f"{name}: longest stall, at “{where}”")


def seed() -> int:
    return random.randrange(10**6)


def choose(box: QComboBox, value: str) -> None:
    box.setCurrentIndex(box.findData(value))
    box.activated.emit(box.currentIndex())


def unit_results(engineer: Engineer, unit: Unit) -> Iterator[Result]:
    for size in (SMALL[unit.name], 10 * SMALL[unit.name]):
        file, history, model = (engineer.folder / name for name in ("a.csv", "a.parquet", "a.ossmodel"))
        write_history(simulate(unit, Simulation(unit.settings(), size, seed())), file)
        name, compared = f"{unit.name}, size {size}", FULL or size == SMALL[unit.name]
        ours = engineer.load(unit, file)
        its = wall_seconds("import", file, "--unit", unit.name, "--out", history) if compared else None
        yield Result(f"{name}: from a CSV file to its quality plots", ours, "s", its, "`import`")
        ours = engineer.train()
        its = wall_seconds("train", unit.name, history, "--out", model) if compared else None
        yield Result(f"{name}: train `default`", ours, "s", its, "`train`")
        yield Result(f"{name}: see every result and keep the model", engineer.look_and_keep(), "s")
        engineer.cancel()
    yield from engineer.approve(unit)
    yield engineer.longest_stall(unit.name)


def wide_file(engineer: Engineer, unit: Unit) -> Iterator[Result]:
    """A historian's export of 100 tags, read as the unit's."""
    file, history = engineer.folder / "wide.csv", engineer.folder / "wide.parquet"
    table = pd.DataFrame(np.random.default_rng().normal(100, 10, (100_000, 100)).round(2)).add_prefix("tag.T")
    table.insert(0, "time", pd.date_range("2024-01-01", periods=len(table), freq="min"))
    pyarrow.csv.write_csv(pyarrow.table(table), file)
    ours, peer = (
        engineer.load(unit, file),
        wall_seconds("import", file, "--unit", unit.name, "--out", history),
    )
    yield Result("10 million values: from a CSV file to its quality plots", ours, "s", peer, "`import`")
    engineer.cancel()
    yield engineer.longest_stall("10 million values")


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as name:
        site = Site.find(Path(name) / "plant.toml")
        site.plant_file.write_text("".join(f'[stations.{unit}]\nunit = "{unit}"\n' for unit in SMALL))
        with shown(site, 1366, 768) as (window, _):
            engineer = Engineer(window, Path(name))
            for unit in SMALL:
                yield from unit_results(engineer, window.desk.unit(unit))
            yield from wide_file(engineer, window.desk.unit("fecr"))
