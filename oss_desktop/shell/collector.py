"""Collects garbage on the GUI thread. Python would do it on any, but Qt objects must die on this one."""

import gc
import sys

from PySide6.QtCore import QObject, QTimer

from oss_desktop.engine.allocator import return_free_memory

EVERY_MS = 200
MANY_MODULES = 50


class Collector(QTimer):
    """What a library's import made is set aside for good: each look through it would stall the window."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=EVERY_MS)
        self._modules = 0
        self.timeout.connect(self.collect)

    def collect(self) -> None:
        if len(sys.modules) >= self._modules + MANY_MODULES:
            self._modules = len(sys.modules)
            gc.freeze()
        collect_garbage()


def collect_garbage() -> None:
    due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
    if due[0]:
        gc.collect(2 if due[2] else 1 if due[1] else 0)
        if due[2]:
            return_free_memory()
