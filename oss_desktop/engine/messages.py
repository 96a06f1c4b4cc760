"""What passes between the engine and a window: commands one way, events the other."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, Literal, NamedTuple

from oss_desktop.sdk import Action, Alarm, Sample, Scene


class Mode(StrEnum):
    LIVE = "live"
    REPLAY = "replay"
    SIMULATION = "simulation"


class Transport(NamedTuple):
    """Where a replay can go and how it moves. An infinite speed is as fast as possible."""

    start: float
    end: float
    playing: bool
    speed: float


class ModelInService(NamedTuple):
    id: str
    method: str
    simulated: bool


class Mark(NamedTuple):
    trend: str
    time: float
    label: str


class RecentHeat(NamedTuple):
    """A heat's last measurement of the main figure, beside what was predicted for it."""

    heat: str
    time: float
    predicted: float | None
    measured: float | None
    outcome: str
    good: bool | None


@dataclass(frozen=True)
class AlarmState:
    """`returned` is an alarm that cleared before anyone acknowledged it."""

    alarm: Alarm
    state: Literal["unacknowledged", "acknowledged", "returned", "shelved"]
    since: float
    heat: str = ""
    shelved_until: float | None = None


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A station at one moment. One comes about every second, and sooner for the watched station.

    `scene.display.curves` holds the trends' measured signals too, with NaN where there is a gap.
    `heats` are those on screen. `problems` each name a cause and a remedy. `failure` is set when the
    plugin is broken, and `stale` when the data cannot be trusted to be current; both mean no advice.
    For the watched station only, `latest` has the newest sample of each plantwide signal, and `signals`
    names every number that could be trended.
    """

    station: str
    title: str
    unit: str
    mode: Mode
    scene: Scene
    data_age_s: float | None = None
    stale: bool = False
    failure: str | None = None
    problems: tuple[str, ...] = ()
    model: ModelInService | None = None
    heats: tuple[str, ...] = ()
    marks: tuple[Mark, ...] = ()
    recent: tuple[RecentHeat, ...] = ()
    alarms: tuple[AlarmState, ...] = ()
    latest: tuple[Sample, ...] = ()
    signals: tuple[str, ...] = ()
    transport: Transport | None = None
    viewer: bool = False


@dataclass(frozen=True)
class PluginState:
    name: str
    package: str
    version: str
    state: Literal["loaded", "failed", "disabled"]
    unit: str | None = None
    error: str = ""


@dataclass(frozen=True)
class PluginsLoaded:
    """Once this has come, the window can safely import the plugins that loaded."""

    plugins: tuple[PluginState, ...]


@dataclass(frozen=True)
class Reply:
    """The answer to the command sent with that ticket. With no error, it is done and journalled.

    `samples` are those that it added, which `Retract` can undo.
    """

    ticket: int
    error: str | None = None
    samples: tuple[Sample, ...] = ()


@dataclass(frozen=True)
class Notice:
    """Something about the whole plant that users must be told. If `fatal`, no station is running."""

    message: str
    fatal: bool = False


Event = Snapshot | PluginsLoaded | Reply | Notice


@dataclass(frozen=True)
class Command:
    station: str


@dataclass(frozen=True)
class Watch(Command):
    """This station is on screen (none, if its name is empty). With no heat, it follows the latest.

    Each of `signals` comes as a curve on a trend of its own name.
    """

    heat: str | None = None
    signals: tuple[str, ...] = ()


@dataclass(frozen=True)
class Try(Command):
    """Fill `Scene.tried` with this action's result, until told otherwise."""

    action: Action | None


@dataclass(frozen=True)
class Accept(Command):
    """Refused if the advice is no longer the action that the operator saw."""

    heat: str
    action: Action


@dataclass(frozen=True)
class Override(Command):
    heat: str
    reason: str


class Entry(NamedTuple):
    """A value given by hand, for now unless it has a time."""

    signal: str
    value: float | str
    time: float | None = None


@dataclass(frozen=True)
class Enter(Command):
    """Refused whole if any value is implausible. In an opened replay it is a what-if, lost on seeking."""

    heat: str
    entries: tuple[Entry, ...]


@dataclass(frozen=True)
class Retract(Command):
    """Reject a probe, or undo an entry or a response; with `reinstate`, take that back."""

    sample: Sample
    reinstate: bool = False


@dataclass(frozen=True)
class Acknowledge(Command):
    alarm: str


@dataclass(frozen=True)
class Shelve(Command):
    """Zero seconds takes the alarm off the shelf."""

    alarm: str
    seconds: float


@dataclass(frozen=True)
class Play(Command):
    playing: bool
    speed: float | None = None


@dataclass(frozen=True)
class Seek(Command):
    time: float


@dataclass(frozen=True)
class Step(Command):
    """Pause at the next event, or with -1 at the one before."""

    direction: Literal[1, -1] = 1


@dataclass(frozen=True)
class OpenReplay(Command):
    """Start, under a new name, a paused station that is never journalled; it replaces one of that name."""

    unit: str
    history: Path
    model: Path | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    at: float | None = None


@dataclass(frozen=True)
class CloseReplay(Command):
    pass
