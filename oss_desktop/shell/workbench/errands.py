"""Sends the page's questions to its process, one after another."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from oss_desktop.sdk import Lazy
from oss_desktop.shell.job import Job
from oss_desktop.shell.workbench.messages import Source

Done = Callable[[Any], object]
ANSWERS = "oss_desktop.shell.workbench.answers"
WARM_UP, OPEN = "warm_up", "open_source"
DEEDS = ("note", "report")


class Errands(QObject):
    """A question replaces an unanswered one of its name. Deeds are all carried out, whatever follows.

    `unopened` says why the source could not be opened, and `failed` why anything else went wrong.
    """

    failed = Signal(str)
    unopened = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job = Job(self)
        self.source: Source | None = None
        self._waiting: list[tuple[str, Source, tuple[Any, ...], Done]] = []
        self._running = ""
        self.job.cancelled.connect(self._waiting.clear)

    @property
    def idle(self) -> bool:
        return not (self.job.running or self._waiting)

    def warm_up(self) -> None:
        if self.idle and not self.source:
            self._running = WARM_UP
            self.job.run(Lazy(f"{ANSWERS}:{WARM_UP}"), lambda _: self._next(), self._refused)

    def use(self, source: Source) -> None:
        self.source = source
        self._waiting[:] = [errand for errand in self._waiting if errand[0] in DEEDS]
        if self.job.running and self._running not in (*DEEDS, WARM_UP):
            self.job.close()

    def ask(self, name: str, *arguments: Any, done: Done) -> None:
        """`name` is a function in `answers`, which the window itself never imports."""
        if self.source:
            self._waiting[:] = [errand for errand in self._waiting if errand[0] != name or name in DEEDS]
            self._waiting.append((name, self.source, arguments, done))
            self._next()

    def close(self) -> None:
        self._waiting.clear()
        self.job.close()

    def _next(self) -> None:
        if self._waiting and not self.job.running:
            self._running, source, arguments, done = self._waiting.pop(0)
            work = partial(Lazy(f"{ANSWERS}:{self._running}"), source, *arguments)
            self.job.run(work, partial(self._answered, self._running, done), self._refused)

    def _answered(self, name: str, done: Done, answer: Any) -> None:
        outdated = name not in DEEDS and any(errand[0] == name for errand in self._waiting)
        self._next()
        if not outdated:
            done(answer)

    def _refused(self, cause: str) -> None:
        signal = self.unopened if self._running == OPEN else self.failed
        self._next()
        signal.emit(cause)
