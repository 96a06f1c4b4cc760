"""Shows a unit's view every kind of scene, and sees that it leaves nothing behind."""

import sys
import threading

import shiboken6
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from oss_desktop.sdk import Advice, Display, Heat, Scene
from oss_desktop.testing.bench import Bench, require


def exercise_view(bench: Bench) -> None:
    if bench.unit.view is None:
        return
    application = QApplication.instance() or QApplication(["oss-desktop", "-platform", "offscreen"])
    threads = set(threading.enumerate())
    errors: list[BaseException] = []
    hook, sys.excepthook = sys.excepthook, lambda kind, error, trace: errors.append(error)  # from painting
    try:
        page, view = QWidget(), bench.unit.view()
        page.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        view.setParent(page)
        view.resize(520, 300)
        page.show()
        for scene in _scenes(bench):
            view.show_scene(scene)
            view.grab()
        view.close()
        running = [
            timer for timer in view.findChildren(QTimer) if timer.isActive() and not timer.isSingleShot()
        ]
        page.deleteLater()
        application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    finally:
        sys.excepthook = hook
    if errors:
        raise errors[0]
    require(not running, "A timer runs after the view has closed. Draw in `show_scene`, without timers.")
    require(not shiboken6.isValid(view), "The view cannot be deleted.")
    require(set(threading.enumerate()) <= threads, "The view left a thread running. Views need none.")


def _scenes(bench: Bench) -> list[Scene]:
    empty = Scene(bench.history.start, Heat(""), Advice(abstained="No model is in service."), Display())
    station, scenes = bench.station(), [empty]
    for question in bench.questions[::2]:
        (advice,) = bench.ask(bench.history, station, [question])
        display = station.display(question.heat, question.time, advice)
        scenes.append(Scene(question.time, station.heat(question.heat), advice, display))
    return [*scenes, empty]
