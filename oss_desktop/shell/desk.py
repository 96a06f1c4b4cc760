"""What the pages of one window share: the plant, its engine, and each other."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from typing import NoReturn, Protocol

from PySide6.QtCore import QObject, QSettings, Qt, QTimer, Signal

from oss_desktop.engine.messages import (
    CloseReplay,
    Command,
    Event,
    Notice,
    OpenReplay,
    PluginsLoaded,
    PluginState,
    Reply,
    Snapshot,
)
from oss_desktop.engine.plant import read_plant
from oss_desktop.engine.site import Site
from oss_desktop.sdk import API_VERSION, Advice, Display, Sample, Signals, Unit
lazy from oss_desktop.engine.plugins import Plugins

POLL_MS = 250  # news is taken as it comes; this is for noticing silence
SILENT_AFTER_S = 2.5
SILENT = "The engine is not answering. Use the plant's own screens until it is back."

Recorded = Callable[[tuple[Sample, ...]], object]
Failed = Callable[[str], object]


class EngineLink(Protocol):
    on_news: Callable[[], object]

    def send(self, command: Command, shift: str = "") -> int: ...

    def poll(self) -> list[Event]: ...

    def restart(self) -> None: ...

    def close(self) -> None: ...


class Desk(QObject):
    """Pages are built only once `plugins_ready` has come, so they can use `plugins` at once."""

    snapshot = Signal(object)
    plugins_ready = Signal()
    plant_changed = Signal()
    notified = Signal(str, bool)
    page_wanted = Signal(str)
    replay_wanted = Signal(object)
    _news = Signal()
    _arrived = Signal(object)  # through Qt, so that an error in one page's reply loses no other

    def __init__(self, site: Site, engine: EngineLink) -> None:
        super().__init__()
        self.site, self.engine = site, engine
        self.plant = read_plant(site.plant_file)
        self.remembered = QSettings(str(site.home / "window.ini"), QSettings.Format.IniFormat, self)
        self.shift = ""
        self.snapshots: dict[str, Snapshot] = {}
        self.plugin_states: tuple[PluginState, ...] | None = None
        self._heard: dict[str, float] = {}
        self._waiting: dict[int, tuple[Recorded, Failed | None]] = {}
        self._restarter = ThreadPoolExecutor(1, "engine restart")
        self._restart: Future[None] | None = None
        self._held: list[tuple[Command, str, Recorded, Failed | None]] = []
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self.poll)
        self._arrived.connect(self._take)
        self._news.connect(self._take_news, Qt.ConnectionType.QueuedConnection)
        engine.on_news = self._news.emit
        self._timer.start()

    @cached_property
    def plugins(self) -> Plugins:
        """Only those that the engine loaded, so one that hangs on import cannot freeze the window."""
        return Plugins.load(disabled=self.unloaded)

    @property
    def unloaded(self) -> tuple[str, ...]:
        """The plugins that are disabled or that failed in the engine, which no other process may load."""
        unsafe = (plugin.name for plugin in self.plugin_states or () if plugin.state != "loaded")
        return (*self.plant.disabled_plugins, *unsafe)

    def send(
        self,
        command: Command,
        done: Callable[[], object] | None = None,
        failed: Failed | None = None,
    ) -> None:
        """`done` is called once it is journalled. Without `failed`, a refusal goes to the message line."""
        self.record(command, lambda _: done and done(), failed)
        if isinstance(command, CloseReplay):
            self._forget(command.station)

    def record(self, command: Command, done: Recorded, failed: Failed | None = None) -> None:
        """Like `send`, but `done` gets the samples that the command added."""
        self._held.append((command, self.shift, done, failed))
        self._send_held()

    def unit(self, name: str) -> Unit:
        """That unit; or an empty one, before the plugins are ready or if its plugin failed."""
        units = {} if self.plugin_states is None else self.plugins.units
        return units.get(name) or Unit(name, name, API_VERSION, Signals(), (), _never, _never, _never, ())

    def notify(self, message: str, problem: bool = False) -> None:
        """Show a sentence on the window's message line. A problem stays until it is dismissed."""
        self.notified.emit(message, problem)

    def show_page(self, name: str) -> None:
        """Plant, Alarms, Replay, Heats, Train, Models, Set-up, Plugins, or "station:" and its name."""
        self.page_wanted.emit(name)

    def open_replay(self, replay: OpenReplay) -> None:
        """Show it on the Replay page."""
        self.replay_wanted.emit(replay)

    def reload_plant(self) -> None:
        """Read the plant file again and restart the engine. A bad file is refused, and changes nothing.

        The old engine takes seconds to write its journal, so this returns before it has ended.
        """
        self.plant = read_plant(self.site.plant_file)
        self._restart = self._restarter.submit(self.engine.restart)
        for name in list(self.snapshots):
            self._forget(name)
        self.plant_changed.emit()

    def close(self) -> None:
        self._timer.stop()
        self.remembered.sync()
        self._restarter.shutdown()
        self._restart = None
        self._send_held()
        self.engine.close()

    def poll(self) -> None:
        """Take the engine's news. Only each station's newest snapshot is drawn."""
        if restart := self._restart:
            if not restart.done():
                return
            self._restart = None
            self._send_held()
            restart.result()
        events, now = self.engine.poll(), time.monotonic()
        fresh = {event.station: event for event in events if isinstance(event, Snapshot)}
        self._heard |= dict.fromkeys(fresh, now)
        for name in [name for name, heard in self._heard.items() if now - heard > SILENT_AFTER_S]:
            del self._heard[name]
            fresh[name] = _silenced(self.snapshots[name])
        self.snapshots |= fresh
        for event in events:
            if not isinstance(event, Snapshot):
                self._arrived.emit(event)
        for snapshot in fresh.values():
            self.snapshot.emit(snapshot)

    def _take_news(self) -> None:
        if self._timer.isActive():  # polling a closed engine would start it again
            self.poll()

    def _send_held(self) -> None:
        """Commands wait while the engine restarts."""
        while self._held and not self._restart:
            command, shift, done, failed = self._held.pop(0)
            self._waiting[self.engine.send(command, shift)] = done, failed

    def _take(self, event: Event) -> None:
        match event:
            case PluginsLoaded(plugins):
                if plugins != self.plugin_states:
                    vars(self).pop("plugins", None)
                self.plugin_states = plugins
                self.plugins_ready.emit()
            case Notice(message):
                self.notify(message, problem=True)
            case Reply(ticket, error, samples):
                done, failed = self._waiting.pop(ticket, (None, None))
                if error is None:
                    if done:
                        done(samples)
                elif failed:
                    failed(error)
                else:
                    self.notify(error, problem=True)

    def _forget(self, station: str) -> None:
        self.snapshots.pop(station, None)
        self._heard.pop(station, None)


def _never(*_: object) -> NoReturn:
    raise AssertionError("the window runs no tracker")


def _silenced(last: Snapshot) -> Snapshot:
    """The last snapshot, less everything that claims to be current."""
    past = tuple(curve for curve in last.scene.display.curves if curve.role != "forecast")
    display = Display(curves=past, facts=last.scene.display.facts)
    scene = replace(last.scene, advice=Advice(abstained=SILENT), display=display, others=(), tried=None)
    return replace(last, scene=scene, stale=True, data_age_s=None, latest=())
