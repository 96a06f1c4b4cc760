"""Runs a function off the GUI thread."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal

from oss_desktop.sdk import Refusal


class Background(QObject):
    """One job at a time: the result of one that was replaced, cancelled or orphaned is dropped."""

    busy = Signal(bool)
    _finished = Signal(int, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running = False
        self._job = 0
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run[T](
        self,
        work: Callable[[], T],
        done: Callable[[T], object],
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """`work` must touch no widget. `done` and `failed` are called on the GUI thread.

        `failed` gets a sentence for the user. Without it, the window's message line shows the error.
        """
        self._job += 1
        self._set_running(True)
        threading.Thread(target=self._work, args=(self._job, work, done, failed), daemon=True).start()

    def cancel(self) -> None:
        self._job += 1
        self._set_running(False)

    def _work[T](
        self,
        job: int,
        work: Callable[[], T],
        done: Callable[[T], object],
        failed: Callable[[str], object] | None,
    ) -> None:
        try:
            outcome: Callable[[], object] = partial(done, work())
        except Exception as error:
            outcome = partial(_report, error, failed)
        with suppress(RuntimeError):  # the parent has been deleted
            self._finished.emit(job, outcome)
        del outcome  # an error's traceback holds this frame, and would keep the job's data until a collection

    def _deliver(self, job: int, outcome: Callable[[], object]) -> None:
        if job == self._job:
            self._set_running(False)
            outcome()

    def _set_running(self, running: bool) -> None:
        self.running = running
        self.busy.emit(running)


def explained(error: BaseException) -> str:
    """One sentence for the user."""
    if isinstance(error, Refusal):
        return str(error)
    return (
        f"Something went wrong ({type(error).__name__}: {str(error)[:200]}). If it recurs, tell an engineer."
    )


def _report(error: Exception, failed: Callable[[str], object] | None) -> None:
    if failed:
        failed(explained(error))
    if not (failed and isinstance(error, Refusal)):
        sys.excepthook(type(error), error, error.__traceback__)
