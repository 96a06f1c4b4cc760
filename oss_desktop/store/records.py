"""One entry of the journal, and how entries are written."""

import json
import logging
import uuid
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from oss_desktop.store import schema
from oss_desktop.store.connection import StoreError, insert

SAMPLES = "samples"  # `data` is a block; `time` is when its last sample became known
MERGED = "merged"  # many blocks of samples made into one
POSTED = "posted"  # from a viewer, waiting for the runner: samples in `data`, or an alarm order in `body`
RECEIPT = "receipt"  # the runner has taken in the posted record that this settles
ADVICE = "advice"  # body: the answer's fields, with `model`, `settings` (a hash), `shadow`, `learned_after`
ACTION = "action"  # body: `deed` and `text`, and for an accept or override the `advised` action
ALARM = "alarm"  # body: `name`, `title`, `state` ("normal" once it is over), `since`, `shelved_until`
SETTINGS = "settings"  # body: `hash` and `values`, written when a station starts or changes model
MODEL = "model"  # body: `change` and `model`
NOTE = "note"  # body: `text`

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Record:
    """`key` makes writing it twice harmless. Writing it removes the posted record that it `settles`."""

    station: str
    kind: str
    time: float
    body: Mapping[str, Any] = field(default_factory=dict)
    heat: str = ""
    who: str = ""
    shift: str = ""
    data: bytes = b""
    settles: str = ""
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    sequence: int = 0

    @cached_property
    def packed_body(self) -> bytes:
        return zlib.compress(json.dumps(dict(self.body), default=float).encode(), 1)


def write(connection: sa.Connection, records: Sequence[Record]) -> None:
    if records:
        connection.execute(insert(connection, schema.records).on_conflict_do_nothing(), [*map(_row, records)])
    if settled := [record.settles for record in records if record.settles]:
        connection.execute(schema.records.delete().where(schema.records.c.key.in_(settled)))


def read(connection: sa.Connection, query: sa.Select[Any]) -> list[Record]:
    """A damaged record is left out, unless that could put another model in service."""
    found = []
    row: Any
    for row in connection.execute(query).mappings():
        try:
            body = {} if row["data"] else json.loads(zlib.decompress(row["body"]))
        except zlib.error, TypeError:
            damage = f"The journal's {row['kind']} record {row['sequence']} of {row['station']} is damaged"
            if row["kind"] == MODEL:
                raise StoreError(f"{damage}. Restore the journal from a backup.") from None
            log.warning("%s, and is left out. Check the disk.", damage)
        else:
            found.append(Record(**{**row, "body": body}))
    return found


def _row(record: Record) -> dict[str, Any]:
    row = {name: getattr(record, name) for name in ("key", "station", "kind", "time", "settles", "data")}
    texts = {
        name: getattr(record, name).replace("\0", "") for name in ("heat", "who", "shift")
    }  # for PostgreSQL
    return row | texts | {"body": record.packed_body}
