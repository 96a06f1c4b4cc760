"""Carries records from this PC's disk to the shared database, once each."""

from collections.abc import Collection
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from oss_desktop.sdk import GAP, LINK, History
from oss_desktop.store import blocks, records, schema
from oss_desktop.store.connection import transaction
from oss_desktop.store.database import Store
from oss_desktop.store.journal import Journal
from oss_desktop.store.locks import try_lock
from oss_desktop.store.records import POSTED, SAMPLES, Record

RECORDS_AT_ONCE = 500

column = schema.records.c


class Spool:
    """Each process on a PC takes the first free spool, and with it whatever an earlier one left there."""

    def __init__(self, home: Path) -> None:
        slots = ((slot, try_lock(home / "locks" / f"spool-{slot}.lock")) for slot in count())
        slot, self._lock = next((slot, lock) for slot, lock in slots if lock)
        self.store = Store.open(None, home, f"spool-{slot}.sqlite")

    def forward(self, connection: sa.Connection, shared: Journal, continued: Collection[str]) -> int:
        """Move the oldest records over the connection that holds the locks, and say how many.

        Samples of a station that someone else has run in the meantime are posted to its runner.
        """
        with transaction(self.store.engine) as local:
            oldest = sa.select(schema.records).order_by(column.sequence).limit(RECORDS_AT_ONCE)
            waiting = records.read(local, oldest)
        if waiting:
            ready = [
                r if r.kind != SAMPLES or r.station in continued else _posted(r, shared) for r in waiting
            ]
            with connection.begin():
                records.write(connection, ready)
            with transaction(self.store.engine) as local:
                local.execute(schema.records.delete().where(column.sequence <= waiting[-1].sequence))
        return len(waiting)

    def close(self) -> None:
        self.store.close()
        self._lock.release()


def _posted(record: Record, shared: Journal) -> Record:
    """The block, less its word on this PC's own links and what the other runner has seen too."""
    ours = blocks.decode([record])
    theirs = shared.history(record.station, ours.start - 60, ours.end + 60)
    seen = {(s.time, s.heat, s.signal, s.quality) for s in theirs.rows.samples()}
    rows = History.of(
        s
        for s in ours.rows.samples()
        if (s.time, s.heat, s.signal, s.quality) not in seen and s.signal not in (GAP, LINK)
    ).rows
    tags = {
        name: series.take(~np.isin(series.time, theirs.tags[name].time)) if name in theirs.tags else series
        for name, series in ours.tags.items()
    }
    return replace(record, kind=POSTED, data=blocks.encode([History(rows, tags).between()]))
