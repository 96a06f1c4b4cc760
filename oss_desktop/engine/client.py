"""Starts the engine process, talks to it, and restarts it if it dies or freezes."""

import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from multiprocessing.connection import Connection
from typing import Any

from oss_desktop.engine.allocator import share_one_heap
from oss_desktop.engine.busy import Blame, Board
from oss_desktop.engine.site import Site
lazy from oss_desktop.engine.host import Host
lazy from oss_desktop.engine.logs import log_to_file
lazy from oss_desktop.engine.messages import Command, Event, Notice, Reply, Snapshot

HANG_S = 20.0
START_UP_S = 60.0
RESTART_EVERY_S = 3.0


class Engine:
    """A plugin call that takes longer than `hang_s` counts as hung.

    `on_news` is called, on another thread, whenever there is something to `poll`.
    """

    def __init__(self, site: Site, hang_s: float = HANG_S) -> None:
        self.site = site
        self.on_news: Callable[[], object] = lambda: None
        self._hang_s = hang_s
        self._blame = Blame()
        self._tickets = count(1)
        self._unanswered: set[int] = set()
        self._notices: list[Event] = []
        self._line = self._new_line()

    @property
    def pid(self) -> int | None:
        return self._line.process.pid

    def send(self, command: Command, shift: str = "") -> int:
        """The ticket that the `Reply` will carry."""
        ticket = next(self._tickets)
        self._unanswered.add(ticket)
        with suppress(OSError):  # the restart answers it
            self._line.pipe.send((ticket, command, shift))
        return ticket

    def poll(self) -> list[Event]:
        """What has come since the last call. It never blocks, unless it has to restart the engine."""
        line = self._line
        events = line.take()
        self._unanswered -= {getattr(event, "ticket", 0) for event in events}
        frozen = time.monotonic() > line.heard_at + self._hang_s
        if (frozen or not line.process.is_alive()) and time.monotonic() > line.started_at + RESTART_EVERY_S:
            killed = not frozen and line.process.exitcode in (-15, -9)  # from outside, so no plugin's fault
            if not killed:
                self._blame.lay(line.board.busy())
            line.process.kill()
            self._notices.append(
                Notice(f"The engine {'froze' if frozen else 'stopped'} and is being restarted.")
            )
            self._start_again()
        notices, self._notices = self._notices, []
        return events + notices

    def restart(self) -> None:
        """Read the plant file again, and give every plugin another chance."""
        self._blame = Blame()
        self._start_again()

    def close(self) -> None:
        """Returns once the journal has been written and the process has ended."""
        self._line.close()

    def _start_again(self) -> None:
        self._line.close()
        replies = [event for event in self._line.take() if isinstance(event, Reply)]
        lost = self._unanswered - {reply.ticket for reply in replies}
        doubt = "The engine restarted before it confirmed this. Check whether it was done."
        self._notices += [*replies, *(Reply(ticket, doubt) for ticket in sorted(lost))]
        self._unanswered = set()
        self._line = self._new_line()

    def _new_line(self) -> _Line:
        return _Line(self.site, self._blame.shut_out, self._hang_s, lambda: self.on_news())


class _Line:
    """One life of the engine process, and the thread that reads from it."""

    def __init__(
        self, site: Site, frozen: frozenset[str], hang_s: float, on_news: Callable[[], object]
    ) -> None:
        self._on_news = on_news
        context = multiprocessing.get_context("spawn")
        self.board = Board()
        self.pipe, theirs = context.Pipe()
        arguments = (site, theirs, self.board, frozen, hang_s)
        self.process = context.Process(target=_serve, args=arguments, name="engine", daemon=True)
        self.process.start()
        theirs.close()
        self.started_at = time.monotonic()
        self.heard_at = self.started_at + START_UP_S
        self._events: deque[Any] = deque(maxlen=10_000)
        self._snapshots: dict[str, Any] = {}
        self._reader = threading.Thread(target=self._read, name="engine reader", daemon=True)
        self._reader.start()

    def take(self) -> list[Event]:
        events = [self._events.popleft() for _ in range(len(self._events))]
        return events + [self._snapshots.pop(station) for station in list(self._snapshots)]

    def close(self) -> None:
        with suppress(OSError):
            self.pipe.send(None)
        self.process.join(10)
        self.process.kill()
        self.process.join()
        self._reader.join()
        self.pipe.close()

    def _read(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                message = self.pipe.recv_bytes()
                self.heard_at = time.monotonic()
                if message:
                    self._file(message)
                    self._on_news()

    def _file(self, message: bytes) -> None:
        try:
            event = pickle.loads(message)  # from our own child process
        except Exception as error:
            event = Notice(f"A plugin's display cannot be shown: {error!r}. Tell your integrator.")
        if isinstance(event, Snapshot):
            self._snapshots[event.station] = event
        else:
            self._events.append(event)


def _serve(site: Site, pipe: Connection, board: Board, frozen: frozenset[str], hang_s: float) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops us in good order
    signal.signal(signal.SIGTERM, _leave)
    share_one_heap()
    for threads in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[threads] = "1"  # small products are quicker on one thread, which never spins idle
    log_to_file(site.home, "engine")
    Host(site, pipe, board, frozen, hang_s).run()


def _leave(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise SystemExit
