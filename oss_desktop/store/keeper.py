"""A process's standing with the database: which stations it runs, and what passes between processes."""

import json
import logging
import threading
import time
import uuid
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import sqlalchemy as sa

from oss_desktop.store import records, schema
from oss_desktop.store.connection import StoreError, explained, insert
from oss_desktop.store.database import Store
from oss_desktop.store.locks import AdvisoryLocks, FileLocks
from oss_desktop.store.records import ALARM, MODEL, POSTED, SAMPLES, Record
from oss_desktop.store.registry import Listing
from oss_desktop.store.scribe import Scribe
from oss_desktop.store.spool import RECORDS_AT_ONCE, Spool

ROUND_S = 0.2
BEAT_S = 1.0
HEAD_START_S = 5.0  # after an outage, the runner gets this long to take its locks back

log = logging.getLogger(__name__)
column = schema.records.c


@dataclass(frozen=True)
class Beat:
    """What a runner tells the viewers. `count` changes for as long as it lives.

    `latest` has the key of the newest record of each kind that viewers follow, so they ask only for news.
    """

    now: float
    problems: Sequence[str] = ()
    taking_in: bool = False
    runner: str = ""
    count: int = 0
    latest: dict[str, str] = field(default_factory=dict)


@dataclass
class Post:
    """Where a station's thread and the keeper meet. Its work starts afresh whenever `term` changes."""

    term: int = 0
    runs: bool = False
    listing: Listing = field(default_factory=Listing)
    inbox: deque[Record] = field(default_factory=deque)
    orders: deque[Record] = field(default_factory=deque)
    beat: Beat | None = None
    heard_at: float = -1e9


class Keeper:
    """While the database is away, a runner stays one, and `in_touch` is false."""

    def __init__(self, database: str | None, home: Path, stations: Sequence[str], may_run: bool) -> None:
        self.posts = {station: Post() for station in stations}
        self.store: Store | None = None
        self._database, self._home, self._may_run = database, home, may_run
        self._spool = Spool(home) if database else None
        if self._spool is None:
            self.store = Store.open(None, home)
        self.scribe = Scribe((self._spool.store if self._spool else self.open_store()).journal)
        self._error = ""
        self._file_locks = FileLocks(home)
        self._round_at = time.monotonic()
        self._forwarded_at = 0.0
        self._journalled = self.scribe.latest
        self._id = uuid.uuid4().hex
        self._beats = self._model_changes = 0
        self._delivered: set[str] = set()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="keeper", daemon=True)
        self._thread.start()

    @property
    def in_touch(self) -> bool:
        return not self._error and time.monotonic() - self._round_at < HEAD_START_S

    @property
    def problems(self) -> list[str]:
        silent = "The database does not answer. Check its server and the network."
        return [*filter(None, [self.scribe.problem, "" if self.in_touch else self._error or silent])]

    def settle(self) -> None:
        """Wait until the journal has all that this process has taken in, so that a feed can start from it."""
        self.scribe.flush()
        flushed_at = time.monotonic()
        while self._spool and self._forwarded_at < flushed_at:
            if not self.in_touch:
                raise StoreError(" ".join(self.problems))
            self.scribe.wrote.set()
            time.sleep(0.02)

    def open_store(self) -> Store:
        if self.store is None:
            self.store = Store.open(self._database, self._home)
        return self.store

    def close(self) -> None:
        self.scribe.close()
        self._stopped.set()
        self.scribe.wrote.set()
        self._thread.join(5)
        self._file_locks.release()
        if self._spool:
            self._spool.close()
        if self.store:
            self.store.close()

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                engine = self.open_store().engine
                with explained(engine.url):
                    self._keep(engine.connect())
            except Exception as error:
                if not self._error:
                    log.warning("%s", error, exc_info=not isinstance(error, StoreError))
                self._error = str(error)
                self._stopped.wait(1.0)

    def _keep(self, connection: sa.Connection) -> None:
        newcomers_from = time.monotonic() + (HEAD_START_S if self._error else 0)
        beat_at = -BEAT_S
        try:
            locks = AdvisoryLocks(connection) if self._spool else self._file_locks
            while True:
                stopping, started = self._stopped.is_set(), time.monotonic()
                wrote = self.scribe.wrote.is_set()
                self.scribe.wrote.clear()
                if due := started - beat_at >= BEAT_S:
                    beat_at = started
                    self._read_models(connection)
                    self._claim(connection, locks, started >= newcomers_from)
                elif wrote:
                    self._forward(connection, locks.held)
                self._exchange(connection, locks.held, beating=due or wrote)
                self._error, self._round_at = "", time.monotonic()
                if stopping:
                    return
                self.scribe.wrote.wait(ROUND_S)
        finally:
            connection.invalidate()  # back in the pool it would keep its locks
            connection.close()

    def _claim(self, connection: sa.Connection, locks: AdvisoryLocks | FileLocks, as_newcomer: bool) -> None:
        free = [
            name for name, post in self.posts.items() if name not in locks.held and (post.runs or as_newcomer)
        ]
        taken = [name for name in free if self._may_run and locks.take(name)]
        beats = self._read_beats(connection) if taken else {}
        lapsed = {name for name in taken if name in beats and not self._continues(name, beats[name])}
        self._forward(connection, locks.held - lapsed)
        for name, post in self.posts.items():
            runs = name in locks.held
            if runs != post.runs or name in lapsed or not post.term:
                log.info("%s %s", "running" if runs else "viewing", name)
                post.runs, post.beat = runs, None
                if not runs:
                    post.inbox.clear()
                    post.orders.clear()
                post.term += 1

    def _continues(self, station: str, beat: Beat) -> bool:
        """Whether nobody else has written since this process did."""
        return beat.runner == self._id and self.posts[station].runs

    def _forward(self, connection: sa.Connection, continued: set[str]) -> None:
        started, latest = time.monotonic(), self.scribe.latest
        while (
            self._spool
            and self._spool.forward(connection, self.open_store().journal, continued) == RECORDS_AT_ONCE
        ):
            self._round_at = time.monotonic()
        self._forwarded_at, self._journalled = started, latest

    def _exchange(self, connection: sa.Connection, held: set[str], beating: bool) -> None:
        if held:
            with connection.begin():
                if beating:
                    self._write_beats(connection, held)
                query = sa.select(schema.records).where(column.kind == POSTED, column.station.in_(held))
                posted = records.read(connection, query.order_by(column.sequence).limit(RECORDS_AT_ONCE))
            for record in posted:
                if record.key not in self._delivered:
                    post = self.posts[record.station]
                    (post.inbox if record.data else post.orders).append(record)
            self._delivered = {record.key for record in posted}
        if viewed := self.posts.keys() - held:
            beats = self._read_beats(connection)
            for name in viewed & beats.keys():
                post = self.posts[name]
                if beats[name] != post.beat:  # the first one read may be a dead runner's last
                    post.heard_at = time.monotonic() if post.beat else -1e9
                    post.beat = beats[name]

    def _write_beats(self, connection: sa.Connection, held: set[str]) -> None:
        self._beats += 1
        rows = []
        for name in held:
            keys = {kind: self._journalled.get((name, kind), "") for kind in (SAMPLES, ALARM)}
            beat = replace(
                self.posts[name].beat or Beat(0.0), runner=self._id, count=self._beats, latest=keys
            )
            rows.append({"station": name, "body": json.dumps(vars(beat))})
        new = insert(connection, schema.beats)
        connection.execute(
            new.on_conflict_do_update(index_elements=["station"], set_={"body": new.excluded.body}), rows
        )

    def _read_beats(self, connection: sa.Connection) -> dict[str, Beat]:
        with connection.begin():
            return {
                name: Beat(**json.loads(body)) for name, body in connection.execute(sa.select(schema.beats))
            }

    def _read_models(self, connection: sa.Connection) -> None:
        with connection.begin():
            count = connection.scalar(sa.select(sa.func.count()).where(column.kind == MODEL)) or 0
        if count != self._model_changes:
            for name, post in self.posts.items():
                post.listing = self.open_store().models.listing(name)
            self._model_changes = count
