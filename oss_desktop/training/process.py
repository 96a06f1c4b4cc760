"""A child process for long work: it reports progress, yields the CPU to live advice, and can be stopped."""

import ctypes
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from oss_desktop.sdk import Progress, Refusal

type Work[T] = Callable[[Progress], T]

NICENESS = 10
BELOW_NORMAL_PRIORITY_CLASS = 0x4000
REPORT_EVERY_S = 0.1
ESTIMATE_AFTER_S = 2.0
ESTIMATE_AFTER_SHARE = 0.03

log = logging.getLogger(__name__)


class Stage(NamedTuple):
    """How far the work has come, `elapsed_s` after it began."""

    share: float
    step: str
    elapsed_s: float

    @property
    def left_s(self) -> float | None:
        """At the pace so far; None while it is too early to tell."""
        if self.elapsed_s < ESTIMATE_AFTER_S or self.share < ESTIMATE_AFTER_SHARE:
            return None
        return self.elapsed_s * (1 - self.share) / self.share


class _Fault(NamedTuple):
    error: Exception
    trace: str = ""


class Child:
    """It does one piece of work after another, so what one has cached is there for the next."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, NICENESS), name="job", daemon=True)
        self._process.start()
        theirs.close()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def call[T](self, work: Work[T], report: Callable[[Stage], object] = lambda _: None) -> T:
        """Blocks until the work is done. The work and its result must be picklable."""
        try:
            self._pipe.send(work)
            while isinstance(message := self._pipe.recv(), Stage):
                report(message)
        except EOFError, OSError:
            raise Refusal(
                "The work stopped before it was done, perhaps for lack of memory. Try again with less data."
            ) from None
        if isinstance(message, _Fault):
            if message.trace:
                log.error("a job failed: %s", message.trace)
            raise message.error
        return message

    def stop(self) -> None:
        """At once, whatever it is doing. A `call` on another thread ends with a refusal."""
        self._process.kill()
        threading.Thread(target=self._process.join, daemon=True).start()  # a large one is slow to end


def part_of(progress: Progress, start: float, end: float, name: str = "") -> Progress:
    """The progress of one part of the work, which spans these shares of the whole."""
    return lambda share, step: progress(start + share * (end - start), f"{name}: {step}" if name else step)


def give_way(niceness: int = NICENESS) -> None:
    """Lowers this process's priority, so that live advice on the same PC comes first."""
    if sys.platform == "win32":
        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(niceness)


def _serve(pipe: Connection, niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    give_way(niceness)
    with suppress(EOFError, OSError):
        while pipe.poll(None):
            _do_next(pipe)


def _do_next(pipe: Connection) -> None:
    try:
        work: Work[Any] = pipe.recv()
        pipe.send(work(_reporter(pipe)))
    except Refusal as refusal:
        pipe.send(_Fault(refusal))
    except Exception as error:  # sent as text, since not every error can be pickled
        pipe.send(_Fault(RuntimeError(f"{type(error).__name__}: {error}"), traceback.format_exc()))


def _reporter(pipe: Connection) -> Progress:
    began, last, sending = time.monotonic(), Stage(0.0, "", 0.0), threading.Lock()

    def report(share: float, step: str) -> None:
        nonlocal last
        stage = Stage(min(1.0, max(float(share), last.share)), step, time.monotonic() - began)
        with sending:
            if step != last.step or stage.elapsed_s > last.elapsed_s + REPORT_EVERY_S:
                pipe.send(last := stage)

    return report


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
