"""Holds a unit's own view, and its error if it breaks."""

import logging

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from oss_desktop.engine.messages import Snapshot
from oss_desktop.engine.plugins import describe
from oss_desktop.sdk import Unit
from oss_desktop.shell.station.signal_view import SignalView
from oss_desktop.shell.summary import is_current
from oss_desktop.widgets import Label, Panel, StateView, theme

log = logging.getLogger(__name__)


class ViewPane(Panel):
    """The plain signals stand in when the unit has no view, or no model to give it a state."""

    tried = Signal(object)
    entered = Signal(object)

    def __init__(self, unit: Unit) -> None:
        super().__init__()
        self.view: StateView | None = None
        self.signal_view, self.notice = SignalView(unit), Label(role="muted", wrap=True)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._make_view, self._error = unit.view, ""
        self._snapshot: Snapshot | None = None
        self._stack = QStackedWidget()
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._stack.addWidget(self.notice)
        self._stack.addWidget(self.signal_view)
        self.body.addWidget(self._stack)
        self.body.setContentsMargins(8, 6, 8, 6)

    def open_view(self) -> None:
        """Makes the unit's view, or gives one that failed another chance."""
        self._error = ""
        try:
            if self.view is None and self._make_view:
                view = self._make_view()
                view.tried.connect(self.tried)
                view.entered.connect(self.entered)
                self._stack.addWidget(view)
                self.view = view
        except Exception as error:
            log.exception("a unit's view could not be made")
            self.fail(error)
        if self._snapshot:
            self.show_snapshot(self._snapshot)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        if self._error:
            self._show_error()
        elif not is_current(snapshot):
            self.notice.say("The state of the process is not known.", "muted")
            self._stack.setCurrentWidget(self.notice)
        elif self._make_view is None or snapshot.model is None:
            self.signal_view.show_snapshot(snapshot)
            self._stack.setCurrentWidget(self.signal_view)
        elif self.view is not None:
            try:
                self.view.show_scene(snapshot.scene)
                self._stack.setCurrentWidget(self.view)
            except Exception as error:
                log.exception("the view of %s failed", snapshot.unit)
                self.fail(error)

    def holds(self, widget: QWidget) -> bool:
        return self.view is not None and self.view.isAncestorOf(widget)

    def fail(self, error: BaseException) -> None:
        """It may be called while the view paints, so the view is put away only afterwards."""
        self._error = describe(error)
        QTimer.singleShot(0, self, self._show_error)

    def _show_error(self) -> None:
        remedy = "The advice and the trends are not affected. Tell the plugin's author."
        self.notice.say(f"{theme.SHAPES['medium']} This view failed: {self._error}.\n{remedy}", "warning")
        self._stack.setCurrentWidget(self.notice)
