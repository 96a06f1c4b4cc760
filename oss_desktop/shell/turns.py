"""Spreads work that must run on the GUI thread over turns of the event loop."""

from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

BREATH_MS = 5


class Turns(QObject):
    """Runs one step a turn, in order, with input and painting between. The steps end with the parent."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._steps: deque[Callable[[], object]] = deque()
        self._timer = QTimer(self, interval=BREATH_MS, singleShot=True)
        self._timer.timeout.connect(self._take)

    @property
    def waiting(self) -> int:
        return len(self._steps)

    def add(self, step: Callable[[], object]) -> None:
        """A step that is already waiting is not added again."""
        if step not in self._steps:
            self._steps.append(step)
            self._timer.start()

    def _take(self) -> None:
        try:
            self._steps.popleft()()
        finally:
            if self._steps:
                self._timer.start()
