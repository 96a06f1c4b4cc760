"""What passes between the Heats page and the process that does its work."""

from dataclasses import dataclass, field
from pathlib import Path

from oss_desktop.engine.messages import OpenReplay
from oss_desktop.engine.site import Site
from oss_desktop.reports.findings import Anchor, Finding
from oss_desktop.shell.replay.choices import Choices, ModelChoice

PAGE_ROWS = 500


@dataclass(frozen=True)
class Source:
    """A station's journal for its last `days`, or else the chosen files. A new `reading` reads it afresh."""

    site: Site
    scratch: Path
    disabled_plugins: tuple[str, ...] = ()
    station: str = ""
    days: float = 7.0
    choices: Choices = field(default_factory=Choices)
    reading: int = 0


@dataclass(frozen=True)
class Opened:
    """What an indexed source offers. `note` says how plant files were read, and `models` has titles.

    With `one_result`, the main figure is checked once a heat. `responses` says whether operators gave any.
    """

    name: str
    note: str
    replay: OpenReplay
    model: ModelChoice
    models: dict[ModelChoice, str]
    cautions: tuple[str, ...]
    grades: tuple[str, ...]
    outcomes: tuple[str, ...]
    one_result: bool
    responses: bool
    signals: dict[str, str]
    anchors: dict[Anchor, str]


@dataclass(frozen=True)
class Listed:
    """One page of the `total` that match, from position `first`."""

    findings: list[Finding]
    first: int
    total: int
