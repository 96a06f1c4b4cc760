"""Writes to the local disk in the background, so that no station waits for it."""

import logging
import threading
from collections import defaultdict

from oss_desktop.sdk import History
from oss_desktop.store import blocks
from oss_desktop.store.connection import StoreError
from oss_desktop.store.journal import Journal
from oss_desktop.store.records import SAMPLES, Record

WRITE_EVERY_S = 0.25
MOST_WAITING = 200_000  # batches' series and records held while the disk is full

log = logging.getLogger(__name__)


class Scribe:
    """Its journal is the plant's own with SQLite, and the spool with PostgreSQL."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.wrote = threading.Event()
        self.latest: dict[tuple[str, str], str] = {}  # by station and kind, the key last written
        self._error = ""
        self._lost = 0
        self._batches: list[tuple[str, History]] = []
        self._records: list[Record] = []
        self._waiting = 0
        self._unwritten: list[Record] = []
        self._adding, self._writing = threading.Lock(), threading.Lock()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="scribe", daemon=True)
        self._thread.start()

    @property
    def problem(self) -> str:
        lost = f" {self._lost:,} samples could not be journalled." if self._lost else ""
        return f"{self._error}{lost}".strip()

    def add(self, station: str, batch: History, *records: Record) -> None:
        """The batch and the records are written together or not at all."""
        for record in records:
            record.packed_body  # noqa: B018 (a body that is not JSON fails here, on its own station)
        with self._adding:
            if self._error and self._waiting > MOST_WAITING:
                self._lost += len(batch)
                return
            if batch:
                self._batches.append((station, batch))
            self._records += records
            self._waiting += 1 + len(batch.tags)

    def flush(self) -> None:
        """Returns once everything added so far is on the disk."""
        with self._writing:
            with self._adding:
                batches, self._batches = self._batches, []
                self._unwritten += self._records
                self._records = []
            by_station = defaultdict(list)
            for station, batch in batches:
                by_station[station].append(batch)
            for station, its in by_station.items():
                self._unwritten.append(Record(station, SAMPLES, its[-1].end, data=blocks.encode(its)))
            if not self._unwritten:
                return
            try:
                self.journal.append(self._unwritten)
            except StoreError as error:
                self._error = str(error)
                raise
            self.latest = self.latest | {(r.station, r.kind): r.key for r in self._unwritten}
            self._unwritten, self._error, self._waiting = [], "", 0
        self.wrote.set()

    def confirm(self) -> None:
        """Flush what an operator did. If that fails, it is in force all the same, and they must know."""
        try:
            self.flush()
        except StoreError as error:
            raise StoreError(
                f"This is in force, so do not repeat it, but it is not saved yet. {error}"
            ) from None

    def close(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _run(self) -> None:
        stopping = False
        while not stopping:
            stopping = self._stopped.wait(2.0 if self._error else WRITE_EVERY_S)
            try:
                self.flush()
            except StoreError:
                continue  # `problem` shows it, and the next round tries again
            except Exception as error:
                log.exception("samples could not be written")
                self._error = f"Some samples could not be journalled: {error!r}. Tell your integrator."
