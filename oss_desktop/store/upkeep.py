"""Backups, retention, and moving a journal to another database."""

from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sa

from oss_desktop.history.output import whole_file
from oss_desktop.sdk import Progress, Refusal, quietly
from oss_desktop.store import schema
from oss_desktop.store.connection import explained, insert, transaction
from oss_desktop.store.database import Store
from oss_desktop.store.locks import lock_file, try_lock
from oss_desktop.store.records import ACTION, ADVICE, ALARM, MERGED, RECEIPT, SAMPLES

AGEING_KINDS = (SAMPLES, MERGED, ADVICE, ACTION, ALARM, RECEIPT)  # models, settings and notes stay
ROWS_AT_ONCE = 200

column = schema.records.c


def back_up(store: Store, path: Path) -> None:
    """A whole copy that opens as a journal, made while the plant runs."""
    if store.engine.dialect.name != "sqlite":
        raise Refusal("This plant's journal is in PostgreSQL. Back it up there, with pg_dump.")
    with whole_file(path) as temporary, explained(store.engine.url), store.engine.connect() as connection:
        connection.exec_driver_sql("VACUUM INTO ?", (str(temporary),))


def back_up_daily(store: Store, folder: Path, kept: int) -> None:
    path = folder / f"journal-{datetime.now(UTC):%Y-%m-%d}.sqlite"
    if not path.exists():
        back_up(store, path)
        for old in sorted(folder.glob("journal-????-??-??.sqlite"))[:-kept]:
            old.unlink()


def prune(store: Store, station: str, before: float) -> int:
    """Delete what the station journalled before that time, and say how many records went."""
    old = schema.records.delete().where(
        column.kind.in_(AGEING_KINDS), column.station == station, column.time < before
    )
    with transaction(store.engine) as connection:
        return connection.execute(old).rowcount


def move(source: Store, target: Store, home: Path, progress: Progress = quietly) -> int:
    """Copy every record and model in one transaction, and say how many records there were."""
    with transaction(source.engine) as old, transaction(target.engine) as new:
        for station in old.scalars(sa.select(column.station).distinct()).all():
            if not (lock := try_lock(lock_file(home, station))):
                raise Refusal(f"{station} is still running on the SQLite journal. Close OSS Desktop first.")
            lock.release()
            if new.scalar(sa.select(column.key).where(column.station == station).limit(1)):
                raise Refusal(
                    f"The database already has a journal for {station}. Move into an empty database."
                )
        total, done = old.scalar(sa.select(sa.func.count()).select_from(schema.records)) or 0, 0
        for model in old.execute(sa.select(schema.models)).mappings():
            new.execute(insert(new, schema.models).on_conflict_do_nothing(), dict(model))
        in_order = sa.select(*(c for c in column if c.name != "sequence")).order_by(column.sequence)
        for rows in old.execute(in_order).mappings().partitions(ROWS_AT_ONCE):
            new.execute(schema.records.insert(), [dict(row) for row in rows])
            done += len(rows)
            progress(done / max(total, done), "Moving the journal")
    return done
