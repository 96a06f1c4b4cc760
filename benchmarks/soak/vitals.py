"""What is measured at the end of each day."""

from pathlib import Path
from typing import NamedTuple

import psutil
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QGraphicsView


class Usage(NamedTuple):
    memory_mb: float
    threads: int
    handles: int
    cpu_s: float

    @classmethod
    def of(cls, pid: int | None) -> Usage:
        process = psutil.Process(pid)
        handles = process.num_handles() if psutil.WINDOWS else process.num_fds()
        return cls(
            process.memory_info().rss / 1e6, process.num_threads(), handles, sum(process.cpu_times()[:2])
        )


class Vitals(NamedTuple):
    window: Usage
    engine: Usage
    qt_objects: int
    plot_items: int
    journal_mb: float

    @classmethod
    def now(cls, engine_pid: int | None, home: Path) -> Vitals:
        views = (widget for widget in QApplication.allWidgets() if isinstance(widget, QGraphicsView))
        items = sum(len(view.items()) for view in views)
        journal = sum(path.stat().st_size for path in home.glob("*.sqlite")) / 1e6
        return cls(Usage.of(None), Usage.of(engine_pid), len(qt_objects()), items, journal)


def qt_objects() -> list[QObject]:
    """The application, each widget without a parent, and all that they own."""
    roots = [QApplication.instance(), *(w for w in QApplication.topLevelWidgets() if w.parent() is None)]
    return [found for root in roots for found in (root, *root.findChildren(QObject))]
