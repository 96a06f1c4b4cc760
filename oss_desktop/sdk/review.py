"""How a unit judges a finished heat, with hindsight."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from oss_desktop.sdk.advice import Action, Advice, Prediction
from oss_desktop.sdk.heats import Heat
from oss_desktop.sdk.tags import Tags


class Check(NamedTuple):
    """Ask at `time`, and hold the prediction `name` against `measured`.

    `for_time` picks one of several predictions. `action` is what was really done next, where the
    prediction depends on it.
    """

    time: float
    name: str
    measured: float
    for_time: float | None = None
    action: Action | None = None


def checks_before_readings(heat: Heat, signal: str, name: str) -> Iterator[Check]:
    """The prediction `name`, a second before each reading that was taken once the first was known."""
    readings = heat.all(signal)
    for reading in readings[1:]:
        if reading.time - 1 >= heat.first_known(readings[0]):
            yield Check(reading.time - 1, name, reading.value)


class Checked(NamedTuple):
    check: Check
    advice: Advice

    @property
    def prediction(self) -> Prediction | None:
        return self.advice.prediction(self.check.name, self.check.for_time)


@dataclass(frozen=True, eq=False)
class Review:
    """A whole heat, or a shift as a heat without samples. `checked` is empty if no model ran."""

    heat: Heat
    start: float
    end: float
    tags: Tags
    settings: Any
    checked: Sequence[Checked] = ()


@dataclass(frozen=True)
class Outcome:
    """How a heat ended. `good` is None if that is unknown.

    `miss` ranks the heats, worst highest. `why` explains the result in a sentence or two.
    `kpis` leaves out those that do not apply to this heat.
    """

    label: str
    good: bool | None
    miss: float = 0.0
    why: str = ""
    kpis: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Kpi:
    """The mean over heats of the outcomes' figure of this name. For a rate in %, give 0 or 100."""

    name: str
    title: str
    unit: str = ""
    better: Literal["higher", "lower"] | None = None
