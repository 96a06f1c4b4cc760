"""Tells of drift without anyone having to open the Models page. The window starts it, so it is light."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QObject, QTimer

from oss_desktop.sdk import HOUR_S, MINUTE_S, Lazy
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.job import Job

FIRST_AFTER_S = 15 * MINUTE_S
EVERY_S = 8 * HOUR_S
DRIFTED = Lazy("oss_desktop.shell.models.recent:drifted")


class DriftWatch(QObject):
    """Checks each approved model once a shift. One that has drifted is told of once, while that lasts."""

    def __init__(self, desk: Desk, parent: QObject) -> None:
        super().__init__(parent)
        self._desk, self.job = desk, Job(self)
        self._told: set[str] = set()
        self._timer = QTimer(self, interval=round(1000 * FIRST_AFTER_S))
        self._timer.timeout.connect(self.check)
        self._timer.start()

    def check(self) -> None:
        desk = self._desk
        self._timer.start(round(1000 * EVERY_S))
        self.job.run(partial(DRIFTED, desk.plant, desk.site, desk.unloaded), self._tell, self._failed)

    def shut_down(self) -> None:
        self._timer.stop()
        self.job.close()

    def _tell(self, notices: Mapping[str, str]) -> None:
        self.job.close()
        for subject, notice in notices.items():
            if subject not in self._told:
                self._desk.notify(notice, problem=True)
        self._told = set(notices)

    def _failed(self, cause: str) -> None:
        self._tell({"": f"The models could not be checked for drift. {cause}"})
