"""Where a station finds the samples that it missed, and the checkpoints that save folding them all."""

import bisect
import hashlib
import logging
import math
import time
from collections.abc import Iterator
from importlib.metadata import version
from typing import Protocol

from oss_desktop.sdk import HOUR_S, History, Station
from oss_desktop.sdk.station import Checkpoint
from oss_desktop.store.connection import StoreError
from oss_desktop.store.journal import Journal

PIECE_ROWS = 300
PIECE_S = 4 * HOUR_S
FIRST_SAVE_S = 20.0
SAVE_EVERY_S = 300.0
VERSION = version("oss-desktop")

log = logging.getLogger(__name__)


class Past(Protocol):
    def catch_up(self, station: Station, until: float) -> Iterator[History]:
        """Restore a new station to its best checkpoint, then give the rest in short pieces."""

    def keep(self, station: Station) -> None:
        """Take a checkpoint, if it is time for one."""


def piece_end(history: History, after: float) -> float:
    """How far to go from a time so that folding takes only a moment."""
    known_at = history.rows.known_at
    row = known_at.searchsorted(after, "right") + PIECE_ROWS
    limit = history.between(after).start + PIECE_S
    return min(float(known_at[row]), limit) if row < len(known_at) else limit


def pieces(history: History, after: float, until: float) -> Iterator[History]:
    while after < min(until, history.end):
        end = min(piece_end(history, after), until)
        yield history.between(after, end)
        after = end


def _owner(station: Station, plugin_version: str = "") -> str:
    """Whatever could change what a station learns from the same samples."""
    versions = hashlib.sha256(f"{VERSION} {plugin_version}".encode()).hexdigest()[:12]
    return f"{station.model.id if station.model else 'none'} {station.settings_hash} {versions}"


class JournalPast:
    def __init__(self, journal: Journal, name: str, plugin_version: str, saves: bool) -> None:
        self._journal, self._name, self._version, self._saves = journal, name, plugin_version, saves
        self._due: dict[str, float] = {}

    def catch_up(self, station: Station, until: float) -> Iterator[History]:
        if content := self._journal.checkpoint(self._name, _owner(station, self._version), until):
            try:
                station.load(content)
            except Exception:  # only a cache
                log.info("ignored a checkpoint of %s", self._name, exc_info=True)
        for piece in self.between(station.latest, until):
            yield piece
            if piece:
                self.keep(station)  # so that a restart does not begin a long fold again

    def between(self, after: float, until: float) -> Iterator[History]:
        while self._journal.end(self._name) < until:  # the latest samples are still on their way there
            yield History()
        for stretch in self._journal.stretches(self._name, after, until):
            yield from pieces(stretch, -math.inf, until)

    def keep(self, station: Station) -> None:
        owner, now = _owner(station, self._version), time.monotonic()
        if self._saves and now >= self._due.setdefault(owner, now + min(FIRST_SAVE_S, SAVE_EVERY_S)):
            self._due[owner] = now + SAVE_EVERY_S
            try:
                self._journal.save_checkpoint(self._name, owner, station.latest, station.dump(), self._due)
            except StoreError as error:
                log.info("no checkpoint of %s: %s", self._name, error)


class RecordedPast:
    """While `altered` by a what-if, the station's state is not that of the history, and is not kept."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.altered = False
        self._checkpoints: dict[str, list[Checkpoint]] = {}

    def catch_up(self, station: Station, until: float) -> Iterator[History]:
        kept = self._checkpoints.get(_owner(station), [])
        if count := bisect.bisect_right(kept, until, key=lambda checkpoint: checkpoint.latest):
            station.restore(kept[count - 1], self.history)
        for piece in pieces(self.history, station.latest, until):
            yield piece
            self.keep(station)

    def keep(self, station: Station) -> None:
        kept = self._checkpoints.setdefault(_owner(station), [])
        last = kept[-1].latest if kept else -math.inf
        if not self.altered and station.latest >= piece_end(self.history, piece_end(self.history, last)):
            kept.append(station.checkpoint().without_tags())
