"""Shared memory that says who is inside a plugin, readable even when the engine has frozen."""

import ctypes
import time
from multiprocessing.sharedctypes import RawArray

SLOTS = 256  # one for each station, replay and plugin


class _Entry(ctypes.Structure):
    _fields_ = (("since", ctypes.c_double), ("name", ctypes.c_char * 300))


class Slot:
    """Enter it around a call into a plugin."""

    def __init__(self, entry: _Entry) -> None:
        self._entry = entry

    def __enter__(self) -> None:
        self._entry.since = time.monotonic()

    def __exit__(self, *_: object) -> None:
        self._entry.since = 0.0

    @property
    def busy_s(self) -> float:
        since = self._entry.since
        return time.monotonic() - since if since else 0.0

    def release(self) -> None:
        self._entry.since, self._entry.name = 0.0, b""


class Board:
    def __init__(self) -> None:
        self._entries = RawArray(_Entry, SLOTS)

    def slot(self, name: str) -> Slot:
        entry = next(entry for entry in self._entries if not entry.name)
        entry.name = name.encode()[:299]
        return Slot(entry)

    def latest_busy(self) -> str | None:
        """Who went into a plugin last and has not come out."""
        entry = max(self._entries, key=lambda entry: entry.since)
        return entry.name.decode(errors="ignore") if entry.since else None
