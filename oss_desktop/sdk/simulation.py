"""What a twin is asked to do, and its line to the station in a closed loop."""

import heapq
from dataclasses import dataclass
from itertools import count
from typing import Any, Protocol

from oss_desktop.sdk.advice import Advice
from oss_desktop.sdk.history import History
from oss_desktop.sdk.methods import Progress, quietly
from oss_desktop.sdk.samples import Sample
from oss_desktop.sdk.times import from_iso

FIRST_DAY = from_iso("2025-01-06")


class Advisor(Protocol):
    """A station, as a twin sees it. Time only moves forward."""

    def update(self, batch: History) -> None: ...

    def advise(self, heat: str, now: float) -> Advice: ...


@dataclass(frozen=True)
class Simulation:
    """`size` heats (days, for a unit without heats), with nothing known before `start`.

    `plant` seeds the constants of the installation and `seed` everything that varies in it, so a
    model trained on one seed suits another. Heat ids count from `first_heat`. With an `advisor` the twin
    follows its advice, on the heats that its own operator would have had. With `truth` it adds the
    `truth.` signals that the outcomes need.
    """

    settings: Any
    size: int
    seed: int = 0
    plant: int = 0
    start: float = FIRST_DAY
    first_heat: int = 1
    advisor: Advisor | None = None
    truth: bool = False
    progress: Progress = quietly


class Recorder:
    """Collects a twin's samples, and holds each back from the advisor until it is known."""

    def __init__(self, advisor: Advisor | None = None) -> None:
        self._advisor = advisor
        self._samples: list[Sample] = []
        self._unsent: list[tuple[float, int, Sample]] = []
        self._order = count()

    def add(
        self, time: float, heat: str, signal: str, value: float | str, known_at: float | None = None
    ) -> None:
        sample = Sample.of(time, heat, signal, value, known_at)
        self._samples.append(sample)
        if self._advisor:
            heapq.heappush(self._unsent, (sample.known_at, next(self._order), sample))

    def ask(self, heat: str, now: float) -> Advice:
        if self._advisor is None:
            raise ValueError("this simulation has no advisor")
        due = []
        while self._unsent and self._unsent[0][0] <= now:
            due.append(heapq.heappop(self._unsent)[2])
        self._advisor.update(History.of(due))
        return self._advisor.advise(heat, now)

    def history(self) -> History:
        return History.of(self._samples)
