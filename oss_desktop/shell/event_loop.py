"""Runs one plant's window, and keeps it running through errors."""

import gc
import logging
import signal
import sys
import traceback
from functools import partial
from importlib import resources
from types import TracebackType

from PySide6.QtCore import QCoreApplication, QEvent, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QWidget

from oss_desktop.engine.allocator import share_one_heap
from oss_desktop.engine.imports import import_in_turn
from oss_desktop.engine.logs import log_to_file, without_secrets
from oss_desktop.engine.messages import OpenReplay
from oss_desktop.engine.site import Site
from oss_desktop.sdk import Refusal
from oss_desktop.shell.background import explained
from oss_desktop.shell.collector import Collector
from oss_desktop.shell.desk import Desk, EngineLink
from oss_desktop.shell.no_plant import NoPlant
from oss_desktop.shell.station.view_pane import ViewPane
from oss_desktop.shell.window import Window
from oss_desktop.widgets import theme

log = logging.getLogger(__name__)


def application() -> QCoreApplication:
    app = QApplication.instance() or QApplication(["oss-desktop"])
    QApplication.setWindowIcon(QIcon(str(resources.files("oss_resources") / "icon.svg")))
    QApplication.setDesktopFileName("oss-desktop")
    return app


def ask_for_plant(refused: Site, cause: str) -> Site | None:
    """Returns the plant to open instead, unless the user gave up."""
    application()
    theme.apply(theme.name())
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler cannot run while Qt waits
    dialog = NoPlant(refused, cause)
    dialog.exec()
    dialog.deleteLater()
    return dialog.chosen


def run_window(site: Site, engine: EngineLink, replay: OpenReplay | None, remember: bool) -> Site | None:
    """Returns the plant to open next, if the user chose one."""
    share_one_heap()
    import_in_turn()
    app = application()
    gc.disable()
    desk = Desk(site, engine)
    if remember:
        site.remember()
    log_to_file(site.home, "window")
    window = Window(desk)
    sys.excepthook = partial(show_error, desk)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, window.close))
    Collector(window).start()
    if replay:
        desk.open_replay(replay)
    window.show()
    app.exec()
    sys.excepthook = sys.__excepthook__
    window.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return window.next_site


def show_error(
    desk: Desk, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """An error in a unit's view goes to that view's pane, and any other to the message line."""
    owners = [frame.f_locals.get("self") for frame, _ in traceback.walk_tb(trace)]
    if not isinstance(error, Refusal):
        log.error("unexpected error", exc_info=error)
    traceback.clear_frames(trace)  # a painter left open in one of them would crash Qt
    for pane in (w for w in QApplication.allWidgets() if isinstance(w, ViewPane)):
        if not isinstance(error, Refusal) and any(isinstance(o, QWidget) and pane.holds(o) for o in owners):
            pane.fail(error)
            return
    desk.notify(without_secrets(explained(error)), problem=True)
