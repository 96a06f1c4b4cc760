"""Opens a plant's store, bringing its tables up to date."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import sqlalchemy as sa
from filelock import FileLock
lazy from alembic import command, config

from oss_desktop.store.connection import (
    JOURNAL_FILE,
    StoreError,
    connect,
    database_url,
    explained,
    transaction,
)
from oss_desktop.store.journal import Journal
from oss_desktop.store.registry import Registry
from oss_desktop.store.schema import REVISION, VERSION_TABLE

MIGRATIONS = Path(__file__).with_name("migrations")


@dataclass(frozen=True)
class Store:
    """Safe to share between threads. Every failure is a `StoreError`."""

    engine: sa.Engine
    journal: Journal
    models: Registry

    @classmethod
    def open(cls, database: str | None, home: Path, file: str = JOURNAL_FILE) -> Store:
        """PostgreSQL at the plant file's `database`, or else SQLite in the home folder."""
        url = database_url(database, home, file)
        engine = connect(url)
        try:
            with explained(url):
                home.mkdir(parents=True, exist_ok=True)
                with FileLock(home / "opening.lock"):
                    _migrate(engine)
        except StoreError:
            engine.dispose()
            raise
        journal = Journal(engine)
        return cls(engine, journal, Registry(engine, journal))

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def search_storage(database: str | None, home: Path) -> str:
    """Where hyperparameter searches are kept: the shared database, or a file in the home folder."""
    home.mkdir(parents=True, exist_ok=True)
    return database_url(database, home, "searches.sqlite").render_as_string(hide_password=False)


def _migrate(engine: sa.Engine) -> None:
    with transaction(engine) as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")  # sqlite3 would commit each CREATE on its own
        else:
            connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('oss-desktop migration'))")
        found = None
        if sa.inspect(connection).has_table(VERSION_TABLE):
            found = connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar()
        if found == REVISION:
            return
        if found and not (found.isdigit() and int(found) < int(REVISION)):
            raise StoreError(
                f"The journal has schema version {found}, and this OSS Desktop knows up to {REVISION}. "
                "Upgrade OSS Desktop on this PC."
            )
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, "head")
