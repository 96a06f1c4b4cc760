"""The Heats page's tabs, each built in a turn of its own so that the first visit does not stall."""

from functools import cached_property, partial

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from oss_desktop.shell.desk import Desk
from oss_desktop.shell.turns import Turns
from oss_desktop.shell.workbench.audit_tab import AuditTab
from oss_desktop.shell.workbench.browser import Browser
from oss_desktop.shell.workbench.compare_tab import CompareTab
from oss_desktop.shell.workbench.errands import Errands
from oss_desktop.shell.workbench.heat_replay import HeatReplay
from oss_desktop.shell.workbench.messages import Opened
from oss_desktop.shell.workbench.overlay_tab import OverlayTab

TITLES = {
    "browser": "Browse",
    "replay": "Replay",
    "overlay": "Overlay",
    "compare": "Compare models",
    "audit": "Audit",
}


class Tabs(QStackedWidget):
    """`names` is the bar that chooses among them. A tab that is wanted before its turn is built at once."""

    def __init__(self, desk: Desk, errands: Errands, parent: QWidget) -> None:
        super().__init__(parent)
        self._desk, self._errands = desk, errands
        self.names, turns = QTabBar(drawBase=False, expanding=False), Turns(self)
        for name, title in TITLES.items():
            self.names.addTab(title)
            turns.add(partial(getattr, self, name))
        self.names.currentChanged.connect(lambda index: self.turn_to(list(TITLES)[index]))

    def turn_to(self, name: str) -> None:
        self.setCurrentWidget(getattr(self, name))
        self.names.setCurrentIndex(list(TITLES).index(name))

    def show_source(self, opened: Opened | None) -> None:
        for tab in (self.replay, self.overlay, self.compare, self.audit, self.browser):
            tab.show_source(opened)

    @cached_property
    def browser(self) -> Browser:
        browser = self._added(Browser(self._desk, self._errands))
        browser.opened.connect(partial(self.turn_to, "replay"))
        return browser

    @cached_property
    def replay(self) -> HeatReplay:
        self.browser.chosen.connect((tab := HeatReplay(self._desk)).choose)
        return self._added(tab)

    @cached_property
    def overlay(self) -> OverlayTab:
        self.browser.chosen.connect((tab := OverlayTab(self._errands)).choose)
        return self._added(tab)

    @cached_property
    def compare(self) -> CompareTab:
        return self._added(CompareTab(self._errands, self.browser))

    @cached_property
    def audit(self) -> AuditTab:
        self.browser.chosen.connect((tab := AuditTab(self._errands)).choose)
        return self._added(tab)

    def _added[Tab: Browser | HeatReplay | OverlayTab | CompareTab | AuditTab](self, tab: Tab) -> Tab:
        self.addWidget(tab)
        return tab
