"""Reads and writes a plant's journal."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache
from typing import Any

import sqlalchemy as sa

from oss_desktop.sdk import History
from oss_desktop.store import blocks, records, schema
from oss_desktop.store.connection import insert, transaction
from oss_desktop.store.records import MERGED, SAMPLES, Record

PAGE_BYTES = 8_000_000
PAGE_BLOCKS = 2_000
MERGE_FROM_BLOCKS = 300
CHECKPOINTS_KEPT = 4

column = schema.records.c


class Journal:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def append(self, new: Sequence[Record]) -> None:
        with transaction(self._engine) as connection:
            records.write(connection, new)

    def records(
        self,
        station: str,
        kind: str,
        after: float = -math.inf,
        until: float = math.inf,
        heat: str | None = None,
        latest: int | None = None,
    ) -> list[Record]:
        """The records of a kind from `store.records`, oldest first; only the `latest` so many, if given."""
        query = sa.select(schema.records).where(
            column.kind == kind, column.station == station, column.time > after, column.time <= until
        )
        query = query if heat is None else query.where(column.heat == heat)
        with transaction(self._engine) as connection:
            query = query.order_by(column.time.desc(), column.sequence.desc()).limit(latest)
            return records.read(connection, query)[::-1]

    def history(
        self, station: str, after: float = -math.inf, until: float = math.inf, with_tags: bool = True
    ) -> History:
        """The samples that became known later than `after` and no later than `until`."""
        return History.join(list(self.stretches(station, after, until, with_tags)))

    def stretches(
        self, station: str, after: float = -math.inf, until: float = math.inf, with_tags: bool = True
    ) -> Iterator[History]:
        """The same in bounded pieces. Paging by time is safe while blocks are being merged."""
        while after < until and (page := self._page(station, (SAMPLES, MERGED), after, until)):
            yield blocks.decode(page, with_tags).between(after, until)
            if len(page) < PAGE_BLOCKS and _size(page) <= PAGE_BYTES:
                return
            after = page[-1].time

    def _page(self, station: str, kinds: tuple[str, ...], after: float, until: float) -> list[Any]:
        query, values = _blocks_query(kinds), {"station": station, "after": after}
        page, size = [], 0
        with (
            transaction(self._engine) as connection,
            closing(connection.execute(query, values, execution_options={"yield_per": 50})) as rows,
        ):
            for row in rows:
                page.append(row)
                size += len(row.data)
                if size > PAGE_BYTES or row.time >= until:
                    break
        return page

    def end(self, station: str) -> float:
        """When the station's latest sample became known."""
        latest = sa.select(sa.func.max(column.time)).where(column.station == station)
        with transaction(self._engine) as connection:
            ends = [connection.scalar(latest.where(column.kind == kind)) for kind in (SAMPLES, MERGED)]
        return max((end for end in ends if end is not None), default=-math.inf)

    def merge_blocks(self, station: str) -> None:
        """Many small blocks become one, which is smaller and far quicker to read."""
        page = self._page(station, (SAMPLES,), -math.inf, math.inf)
        if len(page) < MERGE_FROM_BLOCKS and _size(page) < PAGE_BYTES:
            return
        merged = Record(station, MERGED, page[-1].time, data=blocks.encode([blocks.decode(page)]))
        with transaction(self._engine) as connection:
            small = schema.records.delete().where(column.sequence.in_([row.sequence for row in page]))
            if connection.execute(small).rowcount == len(page):
                records.write(connection, [merged])
            else:  # another process merged them first
                connection.rollback()

    def checkpoint(self, station: str, owner: str, until: float) -> bytes | None:
        """The saved state for a model and its settings, unless it is from later than `until`."""
        saved = schema.checkpoints.c
        query = sa.select(saved.content).where(
            saved.station == station, saved.owner == owner, saved.time <= until
        )
        with transaction(self._engine) as connection:
            return connection.scalar(query)

    def save_checkpoint(
        self, station: str, owner: str, time: float, content: bytes, in_use: Iterable[str]
    ) -> None:
        """The latest few are kept, and those `in_use`, which may be far back in a long fold."""
        table, state = schema.checkpoints, {"time": time, "content": content}
        its = table.c.station == station
        newest = sa.select(table.c.owner).where(its).order_by(table.c.time.desc()).limit(CHECKPOINTS_KEPT)
        with transaction(self._engine) as connection:
            new = insert(connection, table).values(station=station, owner=owner, **state)
            connection.execute(new.on_conflict_do_update(index_elements=["station", "owner"], set_=state))
            unused = table.c.owner.not_in(newest) & table.c.owner.not_in(list(in_use))
            connection.execute(table.delete().where(its, unused))


@cache
def _blocks_query(kinds: tuple[str, ...]) -> sa.CompoundSelect[Any]:
    """A page of each kind from the index, merged: sorting all that is left would be slow."""
    wanted = sa.select(column.sequence, column.time, column.data).where(
        column.station == sa.bindparam("station"), column.time > sa.bindparam("after")
    )
    each = [wanted.where(column.kind == k).order_by(column.time).limit(PAGE_BLOCKS).subquery() for k in kinds]
    return sa.union_all(*(sa.select(one) for one in each)).order_by("time").limit(PAGE_BLOCKS)


def _size(page: Sequence[Any]) -> int:
    return sum(len(row.data) for row in page)
