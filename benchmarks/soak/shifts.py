"""A day at the window. Each step is a generator of conditions, and goes on once the last one holds."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from benchmarks.soak.clock import Clock
from benchmarks.soak.server import PlantServer
from oss_desktop.engine.messages import Accept, Acknowledge, Snapshot
from oss_desktop.sdk import DAY_S, MINUTE_S
from oss_desktop.shell.job import Job
from oss_desktop.shell.models.watch import DriftWatch
from oss_desktop.shell.pages import PAGES, STATION
from oss_desktop.shell.window import Window

Steps = Iterator[Callable[[], object]]

STEPS_A_DAY = 6
FIRST_STEPS, FIRST_STEP_S = 14, 15 * MINUTE_S
FREEZE_EVERY_DAYS, KILL_EVERY_DAYS, STUDY_EVERY_DAYS = 3, 15, 10
GLANCE_S, LOOK_S = 0.1, 0.55


def pause(seconds: float) -> Steps:
    end = time.monotonic() + seconds
    yield lambda: time.monotonic() > end


class Shifts:
    """`done` counts what has happened, and `advised` each station's snapshots that held a prediction."""

    def __init__(self, window: Window, clock: Clock, server: PlantServer) -> None:
        self.done: Counter[str] = Counter()
        self.advised: Counter[str] = Counter()
        self._window, self._desk, self._clock = window, window.desk, clock
        self._server, self._replays = server, server.replays
        self._stations = list(window.desk.plant.stations)
        self._random = random.Random(0)
        self._desk.snapshot.connect(self._count)

    def day(self, number: int) -> Steps:
        """The first has everything that any other has, and ends as they do."""
        glanced = [name for name in PAGES if name not in ("Plant", "Replay")]
        watched = [*(STATION + name for name in self._stations), "Plant"]
        if number == 1:
            yield from self._first_hours(watched)
        for step in range(STEPS_A_DAY):
            ahead = (number - 1 + (step + 1) / STEPS_A_DAY) * DAY_S
            if number == 1:
                yield from self._half_hours(ahead - 30 * MINUTE_S)
            self._clock.ahead.value = ahead + self._random.uniform(-30, 30) * MINUTE_S
            if step == 1 and number % KILL_EVERY_DAYS == 1:
                yield from self._fault("server killed", self._server.kill, self._server.start)
            if step == 3 and number % FREEZE_EVERY_DAYS == 1:
                yield from self._fault("server frozen", self._server.freeze, self._server.thaw)
            if step == 0 and number % STUDY_EVERY_DAYS == 1:
                yield from self._study()
            if step == 2:
                self._window.switch_theme()
                self.done["theme switches"] += 1
                for turn in range(len(self._replays)) if number == 1 else [number % len(self._replays)]:
                    yield from self._replay(self._replays[turn])
            for page in glanced[step::STEPS_A_DAY]:
                yield from self._visit(page, GLANCE_S)
            yield self._served
            for page in watched[step::STEPS_A_DAY]:
                yield from self._visit(page, LOOK_S)
            self._respond()
        jobs = self._window.findChildren(Job)
        yield lambda: not any(job.running for job in jobs)
        yield from pause(GLANCE_S)
        yield from self.current()

    def current(self) -> Steps:
        """Until each station has shown the present time with its link up."""
        now, snapshots = time.time(), self._desk.snapshots
        for name in self._stations:
            yield lambda n=name: (last := snapshots.get(n)) and last.scene.now >= now and not last.stale

    def _first_hours(self, pages: Sequence[str]) -> Steps:
        """A plot is made when it first has data, so each station is watched through a whole heat."""
        for step in range(1, FIRST_STEPS + 1):
            self._clock.ahead.value = step * FIRST_STEP_S
            yield self._served
            for page in pages:
                yield from self._visit(page, 2 * GLANCE_S)

    def _half_hours(self, until: float) -> Steps:
        """A station keeps what it had learned at each of its last 24 half hours, as on a real day."""
        while (ahead := self._clock.ahead.value + 31 * MINUTE_S) < until:
            self._clock.ahead.value = ahead
            yield self._served
            yield from self.current()

    def _served(self) -> bool:
        return self._server.listens and self._clock.served.value == self._clock.ahead.value

    def _visit(self, page: str, seconds: float) -> Steps:
        notice = self._window.placeholder
        self._window.show_page(page)
        yield lambda: not (notice.isVisible() and notice.text().endswith("…"))
        self.done["pages that did not open" if notice.isVisible() else "page changes"] += 1
        yield from pause(seconds)

    def _fault(self, name: str, cause: Callable[[], None], cure: Callable[[], None]) -> Steps:
        cause()
        yield lambda: all(self._desk.snapshots[station].stale for station in self._stations)
        cure()
        yield lambda: self._server.listens
        yield from self.current()
        self.done[name] += 1

    def _replay(self, file: Path) -> Steps:
        yield from self._visit("Replay", 0)
        page = self._window.page("Replay")
        pane = page.pane
        page.open_files([file])
        yield lambda: pane.transport
        for _ in range(2):
            moment = self._random.uniform(pane.transport.start, pane.transport.end)
            pane.seek(moment)
            yield (
                lambda m=moment: (
                    (s := self._desk.snapshots[pane.replay.station]).scene.now == m and not s.stale
                )
            )
        pane.toggle()
        yield from pause(2 * GLANCE_S)
        pane.close_replay()
        self.done["replays"] += 1

    def _study(self) -> Steps:
        yield from self._visit("Heats", 0)
        page = self._window.page("Heats")
        page.open_journal(self._stations[0])
        yield lambda: page.opened
        self._window.findChild(DriftWatch).check()
        self.done["journals opened"] += 1

    def _respond(self) -> None:
        """Accept what is advised, and acknowledge the alarms. Either may have just gone."""
        for name in self._stations:
            snapshot = self._desk.snapshots[name]
            orders = [Acknowledge(name, a.alarm.name) for a in snapshot.alarms if a.state != "acknowledged"]
            action = snapshot.scene.advice.action
            for order in [*orders, *([Accept(name, snapshot.scene.heat.id, action)] if action else [])]:
                self._desk.send(order, lambda: self.done.update(["responses"]), lambda _: None)

    def _count(self, snapshot: Snapshot) -> None:
        if snapshot.station in self._stations:
            self.advised[snapshot.station] += bool(snapshot.scene.advice.predictions)
            self.done["snapshots of a failed station"] += bool(snapshot.failure)
