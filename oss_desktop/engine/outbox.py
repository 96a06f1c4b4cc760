"""Sends events to the window without ever making a station wait for it."""

import pickle
import threading
from collections import deque
from contextlib import suppress
from multiprocessing.connection import Connection

from oss_desktop.engine.messages import Event, Snapshot

PULSE_S = 1.0


class Outbox:
    """Only a station's latest snapshot waits. An empty message says that the engine is alive."""

    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self._events: deque[bytes] = deque(maxlen=10_000)
        self._snapshots: dict[str, bytes] = {}
        self._filled = threading.Event()
        threading.Thread(target=self._run, name="outbox", daemon=True).start()

    def send(self, event: Event) -> None:
        if isinstance(event, Snapshot):
            self._snapshots[event.station] = pickle.dumps(event)
        else:
            self._events.append(pickle.dumps(event))
        self._filled.set()

    def _run(self) -> None:
        with suppress(OSError):  # the window has gone, and the main thread will see that too
            while True:
                if not self._filled.wait(PULSE_S):
                    self._pipe.send_bytes(b"")
                self._filled.clear()
                while self._events:
                    self._pipe.send_bytes(self._events.popleft())
                for station in list(self._snapshots):
                    self._pipe.send_bytes(self._snapshots.pop(station))
