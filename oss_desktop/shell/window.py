"""The main window: the navigation beside one page at a time."""

import pkgutil
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from oss_desktop.engine.messages import OpenReplay
from oss_desktop.engine.plant import read_plant
from oss_desktop.engine.site import Site
from oss_desktop.shell.alarms import AlarmStrip
from oss_desktop.shell.background import Background
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.message_line import MessageLine
from oss_desktop.shell.models.watch import DriftWatch
from oss_desktop.shell.navigation import Navigation
from oss_desktop.shell.pages import PAGES, STATION
from oss_desktop.shell.replay.page import ReplayPage
from oss_desktop.shell.station.page import StationPage
from oss_desktop.shell.turns import Turns
from oss_desktop.widgets import Label, ask_to_open, column, row, theme

TITLE = "OSS Desktop"
LOCKED = "This page is for the engineers named in the plant file.\nAsk one of them to make the change."


class Window(QWidget):
    """`next_site` is set when it closed in order to open another plant."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        theme.apply("dark" if desk.remembered.value("theme") == "dark" else "light")
        self.desk, self.current = desk, "Plant"
        self.next_site: Site | None = None
        self._pages: dict[str, QWidget] = {}
        self._replay: OpenReplay | None = None
        self._importing, self._turns = Background(self), Turns(self)
        self._drift = DriftWatch(desk, self)
        self.navigation, self.messages, self.alarms = Navigation(desk), MessageLine(), AlarmStrip(desk)
        self.placeholder = Label(role="muted", wrap=True)
        self.placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.placeholder)
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        pages = column(self._stack, self.messages, self.alarms, spacing=0)
        pages.setStretch(0, 1)
        self.setLayout(row(self.navigation, pages, spacing=0))
        self.setWindowTitle(TITLE)
        self.setMinimumSize(1100, 640)
        self._connect()
        self._add_keys()
        geometry = desk.remembered.value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            self.resize(self.screen().availableSize().boundedTo(self.minimumSize() * 1.5))
        self.show_page(str(desk.remembered.value("page")))

    def page(self, name: str) -> QWidget:
        """That page, built now if it has not been visited. The plugins must be ready."""
        if name not in self._pages:
            if name.startswith(STATION):
                station = name.removeprefix(STATION)
                page = StationPage(self.desk, station, self.desk.plant.station(station).unit, self._stack)
            else:
                page = pkgutil.resolve_name(PAGES[name].path)(self.desk)
            self._pages[name] = page
            self._stack.addWidget(page)
        return self._pages[name]

    def show_page(self, name: str) -> None:
        """A page that is not there, such as a station that was removed, gives the plant page."""
        name = self.current = name if name in self.navigation.pages else "Plant"
        self.navigation.select(name)
        self._importing.cancel()
        entry = PAGES.get(name)
        if entry and entry.engineers_only and not self.desk.plant.user_is_engineer:
            self._hold(LOCKED)
        elif name == "Plant" or name in self._pages:
            self._reveal()
        elif self.desk.plugin_states is None:
            self._hold("Starting…")
        else:
            self._hold("Opening…")
            if entry:
                module = partial(__import__, entry.path.partition(":")[0])
                self._importing.run(module, lambda _: self._build(), self._hold)
            else:
                self._build()

    def open_plant(self, plant_file: Path) -> None:
        """A bad plant file is refused, and this plant keeps running."""
        read_plant(plant_file)
        same = plant_file.resolve() == self.desk.site.plant_file
        self.next_site = self.desk.site if same else Site.find(plant_file)
        self.close()

    def switch_theme(self) -> None:
        """A hidden page follows when it is next shown, since restyling them all would stall the window."""
        theme.choose("dark" if theme.name() == "light" else "light")
        for part in (self.navigation, self.messages, self.alarms, self.placeholder):
            theme.restyle(part)
        theme.restyle(self._stack.currentWidget() or self.placeholder)
        self.desk.remembered.setValue("theme", theme.name())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.desk.remembered.setValue("geometry", self.saveGeometry())
        self.desk.remembered.setValue("page", self.current)
        self._importing.cancel()
        self.hide()
        try:
            self._drift.shut_down()
            for page in self._pages.values():
                if shut_down := getattr(page, "shut_down", None):
                    shut_down()
        finally:
            self.desk.close()

    def _connect(self) -> None:
        desk = self.desk
        desk.notified.connect(self.messages.say)
        desk.snapshot.connect(self.alarms.refresh)
        desk.page_wanted.connect(self.show_page)
        desk.replay_wanted.connect(self._open_replay)
        desk.plugins_ready.connect(self._plugins_ready)
        desk.plant_changed.connect(self._plant_changed)
        self.navigation.theme_wanted.connect(self.switch_theme)
        self.navigation.plant_wanted.connect(self._ask_for_plant)

    def _add_keys(self) -> None:
        keys = {entry.key: partial(self.show_page, name) for name, entry in PAGES.items()}
        keys |= {f"Ctrl+{index + 1}": partial(self._show_station, index) for index in range(9)}
        keys |= {"Ctrl+PgDown": partial(self._turn, 1), "Ctrl+PgUp": partial(self._turn, -1)}
        for key, act in {**keys, "F11": self._switch_full_screen}.items():
            QShortcut(QKeySequence(key), self).activated.connect(act)

    def _build(self) -> None:
        """Building a page and showing it each take most of a turn."""
        try:
            self.page(self.current)
        except Exception:
            self._hold("This page could not be opened.")
            raise
        self._turns.add(self._reveal_if_built)

    def _reveal_if_built(self) -> None:
        if self.current in self._pages:
            self.show_page(self.current)

    def _reveal(self) -> None:
        page = self.page(self.current)
        theme.restyle(page)
        self._stack.setCurrentWidget(page)
        if isinstance(page, ReplayPage) and self._replay:
            page.open(self._replay)
            self._replay = None

    def _hold(self, text: str) -> None:
        self.placeholder.setText(text)
        self._stack.setCurrentWidget(self.placeholder)

    def _open_replay(self, replay: OpenReplay) -> None:
        self._replay = replay
        self.show_page("Replay")

    def _plugins_ready(self) -> None:
        self.show_page(self.current)

    def _plant_changed(self) -> None:
        for name in [name for name in self._pages if name.startswith(STATION)]:
            page = self._pages.pop(name)
            page.hide()
            self._stack.removeWidget(page)
            page.deleteLater()
        self.navigation.fill()
        self.alarms.refresh()
        self.show_page(self.current)

    def _ask_for_plant(self) -> None:
        ask_to_open(self, "Open a plant file", "Plant files (*.toml)", self.open_plant)

    def _show_station(self, index: int) -> None:
        for name in list(self.desk.plant.stations)[index : index + 1]:
            self.show_page(STATION + name)

    def _turn(self, step: int) -> None:
        pages = self.navigation.pages
        self.show_page(pages[(pages.index(self.current) + step) % len(pages)])

    def _switch_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
