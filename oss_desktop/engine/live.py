"""Takes in a live station's samples and journals them, whatever its plugin is doing."""

import logging
import threading
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from oss_desktop.engine.feed import MICROSECOND, Place, stamped
from oss_desktop.engine.past import JournalPast, Past
from oss_desktop.engine.plant import SourceEntry
from oss_desktop.engine.plugins import describe
from oss_desktop.sdk import (
    DAY_S,
    LINK,
    Advice,
    Connection,
    Health,
    History,
    Publisher,
    Sample,
    Source,
    validated,
)
from oss_desktop.sources.kinds import BUILT_IN, Connecting
from oss_desktop.store import blocks
from oss_desktop.store.keeper import Keeper
from oss_desktop.store.records import RECEIPT, Record

SHORTEST_ROUND_S = 0.02
LONGEST_ROUND_S = 0.25
RECENT_TAGS_S = 300.0
CLOCK_SLIP_S = 5.0
FIRST_CONNECTION_S = 30.0  # enough to make a certificate, log in and read what was missed
LINK_SAID_EVERY_S = DAY_S  # while it is down, since a station may read only the last three days

log = logging.getLogger(__name__)


@dataclass
class _Line:
    """One of the station's sources. With no `source`, it failed, and `health` says why."""

    source: Source | None
    essential: bool
    health: Health


class Live:
    journalling = True

    def __init__(self, place: Place, keeper: Keeper) -> None:
        self._place, self._keeper = place, keeper
        journal = keeper.open_store().journal
        self.past: Past = JournalPast(journal, place.name, place.plugin_version, saves=True)
        self.delivered = self._stamp = end = journal.end(place.name)
        self.now = max(end, time.time())
        rows = journal.history(place.name, end - 3 * DAY_S, with_tags=False).rows
        recent = History(rows, journal.history(place.name, end - RECENT_TAGS_S).tags)
        self._lines = [self._open(entry, recent) for entry in place.entry.sources]
        self._link, self._link_said, self._opened = "", time.time(), time.monotonic()
        self._arrived: deque[History] = deque()
        self._stamping = threading.Lock()
        self._stopped = threading.Event()
        self._take_in()
        self._thread = threading.Thread(target=self._run, name=f"intake {place.name}", daemon=True)
        self._thread.start()

    def _open(self, entry: SourceEntry, recent: History) -> _Line:
        place = self._place
        kinds = place.plugins.source_kinds | BUILT_IN
        if entry.kind not in kinds:
            known = ", ".join([*kinds, "replay", "twin"])
            return _Line(
                None, True, Health(False, f"There is no source kind {entry.kind!r}. Choose: {known}.")
            )
        kind, site = kinds[entry.kind], place.site
        try:
            options = validated(kind.options, entry.options, f"The {kind.name} source of {place.name}")
            zone, base = place.plant.timezone, site.plant_file.parent
            source = kind.open(
                Connection(place.name, options, place.unit.signals, site.home, base, zone, recent)
            )
        except Exception as error:
            return _Line(None, kind.essential, Health(False, f"{describe(error)}."))
        return _Line(source, kind.essential, Health(False))

    @property
    def problems(self) -> list[str]:
        clock = (
            "This PC's clock is behind the station's journal. Set the clock, or give the station a new name."
        )
        return [line.health.problem for line in self._lines if line.health.problem] + [
            clock
        ] * self._clock_slipped

    @property
    def connecting(self) -> bool:
        """Whether all that keeps the link down is a first connection, which has not taken too long."""
        down = [line.health for line in self._lines if line.essential and not line.health.up]
        is_early = time.monotonic() - self._opened < FIRST_CONNECTION_S and not self._clock_slipped
        return is_early and all(isinstance(health, Connecting) for health in down)

    @property
    def _clock_slipped(self) -> bool:
        return time.time() < self._stamp - CLOCK_SLIP_S

    def take(self) -> History:
        with self._stamping:  # so that every later sample is known after `now`
            arrived, self._arrived = self._arrived, deque()
            self.now = self._next_stamp()
        if arrived:
            self.delivered = arrived[-1].end
        return History.join(arrived)

    def post(self, samples: Sequence[Sample], records: Sequence[Record]) -> None:
        self._add(History.of(samples), records)
        self._keeper.scribe.confirm()

    def publish(self, heat: str, advice: Advice | None) -> None:
        for line in self._lines:
            if isinstance(line.source, Publisher) and self._keeper.in_touch:  # else another may be the runner
                line.source.publish(heat, advice)

    def close(self) -> None:
        self._stopped.set()
        self._thread.join(5)
        for line in self._lines:
            if line.source:
                line.source.close()

    def _run(self) -> None:
        pause = SHORTEST_ROUND_S
        while not self._stopped.wait(pause):
            started = time.thread_time()
            self._take_in()
            pause = min(max(20 * (time.thread_time() - started), SHORTEST_ROUND_S), LONGEST_ROUND_S)
        self._take_in()

    def _take_in(self) -> None:
        parts = [self._drain(line) for line in self._lines]
        down = self._clock_slipped or any(line.essential and not line.health.up for line in self._lines)
        if (link := "down" if down else "up") != self._link:
            self._link, self._link_said = link, time.time()
            parts.append(History.of([Sample.of(time.time(), "", LINK, link)]))
        if any(parts):
            self._add(History.join(parts), ())
        for batch, receipt in posted_samples(self._place.name, self._keeper):
            self._add(batch, [receipt])

    def _drain(self, line: _Line) -> History:
        if line.source is None:
            return History()
        try:
            line.health = line.source.health()  # first, so that what came before "up" is in the batch
            return line.source.drain()
        except Exception as error:
            if line.health.problem != (
                problem := f"A source failed: {describe(error)}. Tell your integrator."
            ):
                log.exception("a source of %s failed", self._place.name)
            line.health = Health(False, problem)
            return History()

    def _add(self, batch: History, records: Sequence[Record]) -> None:
        with self._stamping:
            if batch:
                if self._link == "down" and (now := time.time()) - self._link_said > LINK_SAID_EVERY_S:
                    batch = History.join([batch, History.of([Sample.of(now, "", LINK, "down")])])
                    self._link_said = now
                batch = stamped(batch, self._next_stamp())
                self._arrived.append(batch)
            self._keeper.scribe.add(self._place.name, batch, *records)
        self._place.wake.set()

    def _next_stamp(self) -> float:
        self._stamp = round(max(time.time(), self._stamp + 2 * MICROSECOND), 6)
        return self._stamp


def posted_samples(station: str, keeper: Keeper) -> list[tuple[History, Record]]:
    """What viewers have sent, each with the receipt to journal with it."""
    inbox, found = keeper.posts[station].inbox, []
    while inbox:
        record = inbox.popleft()
        found.append((blocks.decode([record]), Record(station, RECEIPT, record.time, settles=record.key)))
    return found
