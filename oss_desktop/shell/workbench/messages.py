"""What passes between the Heats page and the process that does its work."""

from dataclasses import dataclass
from pathlib import Path

from oss_desktop.engine.messages import OpenReplay
from oss_desktop.engine.site import Site
from oss_desktop.reports.findings import Anchor, Finding

USUAL = "usual"
PAGE_ROWS = 500

ModelChoice = Path | str | None
"""A file, an id in the registry, none, or USUAL: the station's own, and for files the demo model."""


@dataclass(frozen=True)
class Source:
    """A station's journal for its last `days`, or else files. A new `reading` reads it afresh."""

    site: Site
    scratch: Path
    disabled_plugins: tuple[str, ...] = ()
    station: str = ""
    days: float = 7.0
    files: tuple[Path, ...] = ()
    unit: str = ""
    model: ModelChoice = USUAL
    reading: int = 0


@dataclass(frozen=True)
class Opened:
    """What an indexed source offers. `models` has each choice's title."""

    name: str
    replay: OpenReplay
    model: ModelChoice
    models: dict[ModelChoice, str]
    cautions: tuple[str, ...]
    grades: tuple[str, ...]
    outcomes: tuple[str, ...]
    signals: dict[str, str]
    anchors: dict[Anchor, str]


@dataclass(frozen=True)
class Listed:
    """One page of the `total` that match, from position `first`."""

    findings: list[Finding]
    first: int
    total: int
