"""Makes sure that exactly one process runs each station."""

import hashlib
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock, Timeout

SILENT_SESSION_MS = 6000  # a frozen or unplugged runner loses its locks after this


class AdvisoryLocks:
    """PostgreSQL's, which last as long as the connection."""

    def __init__(self, connection: sa.Connection) -> None:
        self.held: set[str] = set()
        self._connection = connection
        with connection.begin():
            connection.exec_driver_sql(f"SET idle_session_timeout = {SILENT_SESSION_MS}")
            connection.exec_driver_sql(f"SET idle_in_transaction_session_timeout = {SILENT_SESSION_MS}")

    def take(self, station: str) -> bool:
        with self._connection.begin():
            number = sa.cast(int.from_bytes(_digest(station)), sa.BigInteger)
            if self._connection.scalar(sa.select(sa.func.pg_try_advisory_lock(number))):
                self.held.add(station)
        return station in self.held


class FileLocks:
    """For SQLite: files in the home, held whatever happens to the journal."""

    def __init__(self, home: Path) -> None:
        self.held: set[str] = set()
        self._home = home
        self._files: list[FileLock] = []

    def take(self, station: str) -> bool:
        if file := try_lock(lock_file(self._home, station)):
            self._files.append(file)
            self.held.add(station)
        return station in self.held

    def release(self) -> None:
        for file in self._files:
            file.release()


def _digest(station: str) -> bytes:
    return hashlib.sha256(f"oss-desktop {station}".encode()).digest()[:7]


def lock_file(home: Path, station: str) -> Path:
    return home / "locks" / f"{_digest(station).hex()}.lock"


def try_lock(path: Path) -> FileLock | None:
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock
