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

    def busy(self) -> list[str]:
        """Who is inside a plugin, in the order that they went in."""
        inside = sorted((entry.since, entry.name) for entry in self._entries if entry.since)
        return [name.decode(errors="ignore") for _, name in inside]


class Blame:
    """Who is shut out for freezing or crashing the engine.

    Of several that were inside a plugin, the last one in is only a suspect. It comes back, once, if the
    engine goes down without it.
    """

    def __init__(self) -> None:
        self._guilty: set[str] = set()
        self._suspects: set[str] = set()
        self.shut_out: frozenset[str] = frozenset()

    def lay(self, busy: list[str]) -> None:
        if not busy:
            return
        if len(busy) == 1 or busy[-1] in self._suspects:
            self._guilty.add(busy[-1])
        self._suspects.add(busy[-1])
        self.shut_out = frozenset({*self._guilty, busy[-1]})
