"""An engineer's work on the Heats and Replay pages, from click to result, while the demo plant runs."""

import random
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.clicking import Timing, shown, timed
from benchmarks.measure import Result, wall_seconds
from oss_desktop.engine.site import Site
from oss_desktop.history.saving import write_history
from oss_desktop.sdk import Simulation, Unit
from oss_desktop.shell.job import Job
from oss_desktop.shell.replay.models import demo_model
from oss_desktop.shell.replay.pane import ReplayPane
from oss_desktop.shell.window import Window
from oss_desktop.training.twins import simulate

SMALL = {"eaf": 30, "casob": 20, "ladle": 20, "bfgas": 1, "fecr": 10}
OPEN, HTML = "open a history on Heats", "save a model report as .html"


Steps = Iterator[tuple[str, Timing]]


class Engineer:
    def __init__(self, window: Window) -> None:
        self.window, self._problems = window, list[str]()
        window.desk.notified.connect(lambda text, problem: problem and self._problems.append(text))

    def timed(self, click: Callable[[], object], done: Callable[[], object]) -> Timing:
        """Until it is `done`, and all of it has been drawn."""
        timing = timed(self.window, click, lambda: self._problems or done())
        if self._problems:
            raise RuntimeError(self._problems)
        return timing

    def visit(self, name: str) -> tuple[Any, Timing]:
        timing = self.timed(partial(self.window.show_page, name), self.window.placeholder.isHidden)
        return self.window.page(name), timing

    def ask(self, page: Any, click: Callable[[], object]) -> Timing:
        timing = self.timed(click, lambda: page.errands.idle)
        if page.errands.source and not page.opened:
            raise RuntimeError(page.tabs.browser.table.empty)
        return timing

    def reach(self, pane: ReplayPane, click: Callable[[], object], moment: float | None = None) -> Timing:
        def reached() -> bool:
            last = pane.transport and pane.replay and self.window.desk.snapshots.get(pane.replay.station)
            if not last or last.stale:
                return False
            return moment is None or last.scene.now == max(moment, pane.transport.start)

        return self.timed(click, reached)

    def study(self, file: Path, model: Path) -> Steps:
        page, _ = self.visit("Heats")
        browser, tab = page.tabs.browser, lambda name: partial(page.tabs.turn_to, name)
        self.ask(page, tab("browser"))
        yield OPEN, self.ask(page, partial(page.open_files, [file]))
        yield "explain another heat", self.ask(page, partial(browser.table.select, 1))
        yield "overlay it", self.ask(page, tab("overlay"))
        yield "replay it", self.reach(page.tabs.replay.pane, tab("replay"), browser.finding.start)
        self.ask(page, tab("compare"))
        for suffix in ("html", "pdf", "xlsx"):
            save = partial(page.write_report, "model", file.with_suffix(f".{suffix}"))
            yield f"save a model report as .{suffix}", self.ask(page, save)
        yield "compare with a second model", self.ask(page, partial(page.tabs.compare.rival.choose, model))

    def replay(self, file: Path) -> Steps:
        page, _ = self.visit("Replay")
        pane = page.pane
        self.timed(lambda: None, lambda: not page.findChild(Job).running)  # the user chooses the file
        yield "open a history on Replay", self.reach(pane, partial(page.open_files, [file]))
        start, end = pane.transport.start, pane.transport.end
        for name, share in (("seek to the middle", 0.5), ("seek back", 0.3)):
            moment = start + share * (end - start)
            yield name, self.reach(pane, partial(pane.seek, moment), moment)

    def audit(self, station: str) -> Steps:
        page, _ = self.visit("Heats")
        self.ask(page, partial(page.tabs.turn_to, "browser"))
        yield "open the demo's journal", self.ask(page, partial(page.open_journal, station))
        self.ask(page, partial(page.tabs.turn_to, "audit"))
        findings = page.tabs.browser.listed.findings
        for row in sorted(range(len(findings)), key=lambda row: -findings[row].start):
            page.tabs.browser.table.clearSelection()
            timing = self.ask(page, partial(page.tabs.browser.table.select, row))
            if page.tabs.audit.button.isEnabled():
                yield "audit a heat", timing
                yield "reproduce its advice", self.ask(page, page.tabs.audit.button.click)
                return
        raise RuntimeError(f"{station} has journalled no advice")


def unit_results(engineer: Engineer, unit: Unit, station: str, folder: Path) -> Iterator[Result]:
    size, model, files = SMALL[unit.name], demo_model(unit.name), []
    assert model is not None
    for times in (1, 10):
        history = simulate(unit, Simulation(unit.settings(), times * size, random.randrange(10**6)))
        write_history(history, file := folder / f"{unit.name}-{times}.parquet")
        files.append(file)
    small, large = (dict(engineer.study(file, model)) for file in files)
    audited = dict(engineer.audit(station))
    for timings, file in zip((small, large), files, strict=True):
        timings.update(engineer.replay(file))
    given = (unit.name, file, "--model", model)
    peers = {OPEN: (wall_seconds("evaluate", *given), "`evaluate`")}
    for name, timing in large.items():
        what = f"{unit.name}, size {10 * size}: {name} ({small[name].seconds:.2g} s at size {size})"
        yield Result(what, timing.seconds, "s", *peers.get(name, (None, "")))
    whole, peer = (
        large[OPEN].seconds + large[HTML].seconds,
        wall_seconds("report", *given, "--out", folder / "r.html"),
    )
    yield Result(
        f"{unit.name}, size {10 * size}: from the file to an HTML report", whole, "s", peer, "`report`"
    )
    yield from (Result(f"{unit.name}: {name}", timing.seconds, "s") for name, timing in audited.items())
    name, worst = max((*small.items(), *large.items(), *audited.items()), key=lambda step: step[1].stall_ms)
    yield worst.stall(f"{unit.name}: longest stall, at “{name}”")


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder, shown(Site.demo(Path(folder)), 1366, 768) as (window, _):
        engineer, stations = Engineer(window), window.desk.plant.stations
        for page in ("Replay", "Heats"):
            yield engineer.visit(page)[1].stall(f"First visit to {page}: longest stall")
        for name in SMALL:
            station = next(station for station, entry in stations.items() if entry.unit == name)
            yield from unit_results(engineer, window.desk.unit(name), station, Path(folder))
