"""Runs long work in a child process, and shows its progress, its time left and a way to cancel it."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from oss_desktop.shell.background import Background
from oss_desktop.training.process import Child, Stage, Work
from oss_desktop.widgets import Button, Label, column, duration, row


class Job(QObject):
    """One piece of work at a time. The process stays for the next one, so `close` it when the page ends."""

    busy = Signal(bool)
    progressed = Signal(object)
    cancelled = Signal()
    _reported = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._child: Child | None = None
        self._waiting = Background(self)
        self._waiting.busy.connect(self.busy)
        self._reported.connect(self._report, Qt.ConnectionType.QueuedConnection)

    @property
    def running(self) -> bool:
        return self._waiting.running

    def run[T](
        self, work: Work[T], done: Callable[[T], object], failed: Callable[[str], object] | None = None
    ) -> None:
        """Replaces any running work. `work` takes the progress callback, and must be picklable.

        A `partial` of a function from a module without Qt is. The rest is as in `Background.run`.
        """
        if self.running or not (self._child and self._child.alive):
            self.close()
        child = self._child = self._child or Child()

        def report(stage: Stage) -> None:
            with suppress(RuntimeError):  # the parent has been deleted
                self._reported.emit(child, stage)

        self._waiting.run(lambda: child.call(work, report), done, failed)

    def cancel(self) -> None:
        if self.running:
            self.close()
            self.cancelled.emit()

    def close(self) -> None:
        """End the process, which frees whatever it has cached."""
        self._waiting.cancel()
        if self._child:
            self._child.stop()
            self._child = None

    def _report(self, child: Child, stage: Stage) -> None:
        if child is self._child and self.running:
            self.progressed.emit(stage)


class JobBar(QWidget):
    """It is visible only while the job runs."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self.step, self.left = Label(), Label(role="muted")
        self.step.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.bar, self.cancel = QProgressBar(textVisible=False), Button("Cancel", job.cancel)
        self.bar.setFixedHeight(8)
        words = row(self.step, self.left)
        words.setStretch(0, 1)
        self.setLayout(row(column(words, self.bar, spacing=4), self.cancel, spacing=12))
        job.busy.connect(self._reset)
        job.progressed.connect(self._show)
        self.hide()

    def _reset(self, running: bool) -> None:
        self.setVisible(running)
        self.bar.setRange(0, 0)
        self.step.setText("Starting…")
        self.left.setText("")

    def _show(self, stage: Stage) -> None:
        self.bar.setRange(0, 1000)
        self.bar.setValue(round(1000 * stage.share))
        self.step.setText(stage.step)
        left = "" if stage.left_s is None else f", about {duration(max(1, stage.left_s))} left"
        self.left.setText(f"{stage.share:.0%}{left}")
