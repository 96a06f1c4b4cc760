"""Lets one thread import at a time. Two that import parts of one library can leave it half made for good."""

import builtins
import sys
import threading
from collections.abc import Sequence
from importlib.util import resolve_name
from types import ModuleType
from typing import Any

PATIENCE_S = 15.0  # after which an import is taken to hang, and no longer holds up the others


class ImportsInTurn:
    def __init__(self, patience_s: float = PATIENCE_S) -> None:
        self._import, self._patience_s, self._turn = builtins.__import__, patience_s, threading.RLock()

    def __call__(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> ModuleType:
        package = level and (globals or {}).get("__package__")
        module = sys.modules.get(resolve_name("." * level + name, package) if package else name)
        if module and all(part in vars(module) for part in fromlist or ()):
            return self._import(name, globals, locals, fromlist, level)
        while not (turn := self._turn).acquire(timeout=self._patience_s):
            if turn is self._turn:
                self._turn = threading.RLock()
        try:
            return self._import(name, globals, locals, fromlist, level)
        finally:
            turn.release()


def import_in_turn() -> None:
    if not isinstance(builtins.__import__, ImportsInTurn):
        builtins.__import__ = ImportsInTurn()  # type: ignore[assignment]
