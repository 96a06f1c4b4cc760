"""Loads each plugin on its own, so that a broken one harms no other."""

import logging
import threading
from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import dataclass, field
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

import pluggy

from oss_desktop.engine.busy import Board
from oss_desktop.engine.messages import PluginState
from oss_desktop.sdk import API_VERSION, History, Refusal, SourceKind, Unit, hooks

IMPORT_LIMIT_S = 10.0

log = logging.getLogger(__name__)


@dataclass
class Plugins:
    states: list[PluginState] = field(default_factory=list)
    units: dict[str, Unit] = field(default_factory=dict)
    source_kinds: dict[str, SourceKind] = field(default_factory=dict)
    _relays: dict[str, pluggy.HookRelay] = field(default_factory=dict)

    @classmethod
    def load(
        cls,
        disabled: Collection[str] = (),
        limit_s: float = IMPORT_LIMIT_S,
        board: Board | None = None,
        frozen: Collection[str] = (),
    ) -> Plugins:
        """The `board` shows which plugin is loading; `frozen` are its names for those that never finished."""
        plugins = cls()
        for entry in sorted(entry_points(group=hooks.PROJECT), key=lambda entry: entry.name):
            origin = (entry.name, *((entry.dist.name, entry.dist.version) if entry.dist else ("", "")))
            if entry.name in disabled:
                state = PluginState(
                    *origin, "disabled", error="It is disabled. Enable it on the Plugins page."
                )
            elif f"plugin {entry.name}" in frozen:
                state = PluginState(
                    *origin, "failed", error="It stopped the engine while loading. Uninstall it."
                )
            else:
                with board.slot(f"plugin {entry.name}") if board else nullcontext():
                    state = plugins._add(entry, origin, limit_s)
            plugins.states.append(state)
        return plugins

    def unit(self, name: str) -> Unit:
        """By its name in any case."""
        for unit in self.units.values():
            if unit.name.lower() == name.lower():
                return unit
        for state in self.states:
            if state.name.lower() == name.lower() and state.state != "loaded":
                raise Refusal(f"The plugin {name} is not available. {state.error}")
        raise Refusal(f"There is no unit {name!r}. Install its plugin, or choose: {', '.join(self.units)}.")

    def read_file(self, path: Path) -> History | None:
        """The file as read by the first plugin that knows its layout."""
        for name, relay in self._relays.items():
            try:
                if found := relay.oss_read_file(path=path):
                    return found[0]
            except Refusal:
                raise
            except Exception as error:
                raise Refusal(
                    f"The plugin {name} failed on {path}: {describe(error)}. Disable it."
                ) from error
        return None

    def _add(self, entry: EntryPoint, origin: tuple[str, str, str], limit_s: float) -> PluginState:
        loading = _Loading(entry)
        loading.start()
        loading.join(limit_s)
        error = loading.error or self._objection(loading.unit)
        if loading.is_alive():
            error = f"It was still loading after {limit_s:g} s. Ask its author to defer slow imports."
        if error:
            return PluginState(*origin, "failed", error=error)
        self._relays[entry.name] = loading.manager.hook
        if loading.unit:
            self.units[loading.unit.name] = loading.unit
        if loading.kind:
            self.source_kinds[loading.kind.name] = loading.kind
        return PluginState(*origin, "loaded", loading.unit.name if loading.unit else None)

    def _objection(self, unit: Unit | None) -> str:
        if unit and unit.api != API_VERSION:
            return (
                f"It was written for plugin API {unit.api}, and this OSS Desktop has API {API_VERSION}. "
                "Install a matching version of the plugin."
            )
        if unit and unit.name in self.units:
            return f"Another plugin already supplies the unit {unit.name}. Uninstall one of them."
        return ""


class _Loading(threading.Thread):
    """Imports one plugin where a hang can be walked away from."""

    def __init__(self, entry: EntryPoint) -> None:
        super().__init__(name=f"load {entry.name}", daemon=True)
        self._entry = entry
        self.manager = pluggy.PluginManager(hooks.PROJECT)
        self.manager.add_hookspecs(hooks)
        self.unit: Unit | None = None
        self.kind: SourceKind | None = None
        self.error = ""

    def run(self) -> None:
        try:
            self.manager.register(self._entry.load(), self._entry.name)
            self.manager.check_pending()
            unit, kind = (
                next(iter(h()), None) for h in (self.manager.hook.oss_unit, self.manager.hook.oss_source)
            )
            if not isinstance(unit, Unit | None) or not isinstance(kind, SourceKind | None):
                raise TypeError("oss_unit must return a Unit, and oss_source a SourceKind")
            self.unit, self.kind = unit, kind
        except BaseException as error:  # even sys.exit() in a plugin must not end the program
            log.info("plugin %s failed to load", self._entry.name, exc_info=True)
            self.error = f"It failed to load: {describe(error)}. Ask its author, or uninstall it."


def describe(error: BaseException) -> str:
    """An error in one line, without a full stop."""
    text = str(error) if isinstance(error, Refusal) else f"{type(error).__name__}: {error}"
    return " ".join(text.split())[:400].rstrip(".: ")
