"""The contract for a live source of samples."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

from oss_desktop.sdk.advice import Advice
from oss_desktop.sdk.history import History
from oss_desktop.sdk.methods import Settings
from oss_desktop.sdk.signals import Signals


class Health(NamedTuple):
    """`problem` names the cause and the remedy. A source can be `up` and still have one."""

    up: bool
    problem: str = ""


class Source(Protocol):
    """Fills its own bounded buffer in the background. No method may block for long."""

    def drain(self) -> History:
        """What has arrived since the last call. The engine stamps `known_at`."""

    def health(self) -> Health: ...

    def close(self) -> None: ...


@runtime_checkable
class Publisher(Protocol):
    """A source that can also show advice on the plant's own screens."""

    def publish(self, heat: str, advice: Advice | None) -> None:
        """Called on each tick of a live station's runner; None while there is no valid advice."""


@dataclass(frozen=True, eq=False)
class Connection:
    """What a source is opened with.

    `recent` is what the station journalled in its last three days of heats and last minutes of tags,
    so that a restart repeats nothing and knows where its gap began. Relative paths in `options` start
    at `base`. `home` is for certificates and the source's own files.
    """

    station: str
    options: Any
    signals: Signals
    home: Path
    base: Path
    zone: tzinfo = UTC
    recent: History = field(default_factory=History)


@dataclass(frozen=True)
class SourceKind:
    """A value for a source's `kind`. While an `essential` source is down, its station gives no advice."""

    name: str
    title: str
    options: type[Settings]
    open: Callable[[Connection], Source]
    essential: bool = True
