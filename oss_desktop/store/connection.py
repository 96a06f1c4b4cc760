"""Connects to SQLite or PostgreSQL, and words their failures without giving a secret away."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from oss_desktop.sdk import Refusal

JOURNAL_FILE = "journal.sqlite"
POSTGRESQL_OPTIONS = {
    "connect_timeout": 4,
    "keepalives_idle": 3,
    "keepalives_interval": 1,
    "tcp_user_timeout": 6000,
    "client_encoding": "utf8",
}


class StoreError(Refusal):
    """The database cannot be reached, read or written."""


def database_url(database: str | None, home: Path, file: str = JOURNAL_FILE) -> sa.URL:
    if database is None:
        return sa.URL.create("sqlite", database=str(home / file))
    try:
        url = sa.make_url(database)
    except sa.exc.ArgumentError, ValueError:
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres") or "@" in (url.host or ""):
        raise StoreError(
            "The plant file's `database` is not a PostgreSQL URL. Write it like "
            "postgresql://user@host:5432/name, with any @ or / in a password as %40 or %2F."
        )
    return url.set(drivername="postgresql+psycopg")


def connect(url: sa.URL) -> sa.Engine:
    if url.get_backend_name() != "sqlite":
        return sa.create_engine(
            url, connect_args=POSTGRESQL_OPTIONS, pool_pre_ping=True, pool_size=5, max_overflow=0
        )
    engine = sa.create_engine(url, connect_args={"timeout": 30}, max_overflow=60)

    @sa.event.listens_for(engine, "connect")
    def set_up(connection: Any, _: Any) -> None:
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA synchronous=FULL")  # a confirmed action must survive a power cut
        connection.execute("PRAGMA cache_size=-200")  # kB; or each connection would grow by 2 MB over months

    return engine


def insert(connection: sa.Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that can say what to do on a conflict."""
    return (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)


@contextmanager
def explained(url: sa.URL) -> Iterator[None]:
    try:
        yield
    except (sa.exc.SQLAlchemyError, OSError, UnicodeDecodeError) as error:  # the last from a damaged schema
        cause = (str(getattr(error, "orig", error)).splitlines() or [""])[0][:200]
        if url.get_backend_name() == "sqlite":
            remedy = "Free some disk space and check the folder's permissions; if damaged, restore a backup."
            raise StoreError(f"The journal {url.database} cannot be used: {cause}. {remedy}") from None
        place = f"{url.database} on {url.host or 'this PC'}"
        remedy = "Check that the server runs, and the address, user and password in the plant file."
        raise StoreError(f"The database {place} cannot be used: {cause}. {remedy}") from None


@contextmanager
def transaction(engine: sa.Engine) -> Iterator[sa.Connection]:
    with explained(engine.url), engine.begin() as connection:
        yield connection
