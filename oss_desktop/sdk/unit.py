"""The description of a unit, and the tracker that it must supply."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from oss_desktop.sdk.advice import Action, Advice, Alarm
from oss_desktop.sdk.display import Display, Trend
from oss_desktop.sdk.heats import Heat
from oss_desktop.sdk.history import History
from oss_desktop.sdk.known import Known
from oss_desktop.sdk.methods import Method, Settings
from oss_desktop.sdk.model import Model
from oss_desktop.sdk.refusal import Refusal
from oss_desktop.sdk.review import Check, Kpi, Outcome, Review
from oss_desktop.sdk.signals import Signals
from oss_desktop.sdk.simulation import Simulation
from oss_desktop.sdk.times import HOUR_S

API_VERSION = 1


class Tracker(Protocol):
    """Turns what is known into advice. It never reads a clock, and only `learn` changes it.

    `learned` is everything that adapts while running: None, or a dataclass of bounded size, made like a
    model's parameters. The station copies it for checkpoints and assigns it back.
    """

    learned: Any

    def learn(self, known: Known, changed: Sequence[Heat]) -> None:
        """Called once an instant is complete, with the heats that it changed, and after each period."""

    def advise(self, known: Known, heat: Heat, trying: Action | None) -> Advice:
        """The advice at `known.now`, within the hard limits; or, if `trying`, that action's result."""

    def display(self, known: Known, heat: Heat, advice: Advice) -> Display:
        """What the screen shows beside that advice."""


@dataclass(frozen=True)
class Lazy:
    """A function or class named as "module:name", and imported when it is first called."""

    path: str

    def __call__(self, *arguments: Any) -> Any:
        module, _, name = self.path.partition(":")
        # Unlike importlib, this waits its turn among the threads (see engine.imports).
        return getattr(__import__(module, fromlist=[name]), name)(*arguments)


def recently_active(heat: Heat, now: float) -> bool:
    return heat.ended is None and now - heat.last < HOUR_S


@dataclass(frozen=True, eq=False)
class Unit:
    """A kind of process. It must be cheap to make: wrap whatever needs a heavy import in `Lazy`."""

    name: str
    title: str
    api: int
    signals: Signals
    methods: tuple[Method, ...]
    tracker: Callable[[Any, Model], Tracker]
    """Takes the settings and the model."""
    checks: Callable[[Review], Iterable[Check]]
    outcome: Callable[[Review], Outcome]
    trends: tuple[Trend, ...]
    """The first names the prediction that is the unit's main figure."""
    settings: type[Settings] = Settings
    bound_settings: tuple[str, ...] = ()
    """Settings that a model is tied to, such as the furnace's size."""
    kpis: tuple[Kpi, ...] = ()
    alarms: tuple[Alarm, ...] = ()
    doses: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each action that must not be given twice, the signals that show that it was carried out."""
    twin: Callable[[Simulation], History] | None = None
    twin_size: int = 300
    """How much to simulate for a useful model."""
    view: Callable[[], Any] | None = None
    """Makes the `widgets.StateView`; without one, the shell shows each signal on a range bar."""
    heat_word: str = "heat"
    """What the plant calls a batch; "shift" for a unit that has none."""
    continuous: bool = False
    """Whether it also advises on no heat in particular, asked with an empty heat id."""
    period_s: float | None = None
    """If set, `learn` is also called after each such period of the clock that brought data."""
    memory_s: float = 12 * HOUR_S
    """How far back the tracker and the trends see plantwide signals."""
    on_screen: Callable[[Heat, float], bool] = recently_active

    def __post_init__(self) -> None:
        if self.name != self.name.lower():
            raise ValueError(f"a unit's name must be in lower case, not {self.name!r}")

    @property
    def has_heats(self) -> bool:
        return self.heat_word != "shift"

    def method(self, name: str) -> Method:
        for method in self.methods:
            if method.name == name:
                return method
        names = ", ".join(method.name for method in self.methods)
        raise Refusal(f"The unit {self.name} has no method {name!r}. Choose one of: {names}.")
