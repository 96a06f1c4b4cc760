"""How samples and the time reach a station, whatever their source."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event
from typing import Protocol

import numpy as np

from oss_desktop.engine.messages import Mode
from oss_desktop.engine.past import Past
from oss_desktop.engine.plant import Plant, StationEntry
from oss_desktop.engine.plugins import Plugins
from oss_desktop.engine.site import Site
from oss_desktop.sdk import History, Sample, Unit
from oss_desktop.store.keeper import Keeper
from oss_desktop.store.records import Record

RECORDED_MODES = {"replay": Mode.REPLAY, "twin": Mode.SIMULATION}
MICROSECOND = 1e-6


def mode_of(entry: StationEntry) -> Mode:
    return next((RECORDED_MODES[s.kind] for s in entry.sources if s.kind in RECORDED_MODES), Mode.LIVE)


@dataclass(frozen=True, eq=False)
class Place:
    """A station in its plant. One with no `keeper` is an opened replay, which is never journalled."""

    name: str
    entry: StationEntry
    unit: Unit
    plant: Plant
    site: Site
    plugins: Plugins
    keeper: Keeper | None
    wake: Event

    @property
    def plugin_version(self) -> str:
        return next((state.version for state in self.plugins.states if state.unit == self.unit.name), "")


class Feed(Protocol):
    """`now` is the station's time and `delivered` how far its samples go, both as of the last `take`."""

    now: float
    delivered: float
    past: Past

    @property
    def problems(self) -> Sequence[str]: ...

    @property
    def journalling(self) -> bool:
        """Whether this process writes the station's advice and alarms just now."""

    def take(self) -> History: ...

    def post(self, samples: Sequence[Sample], records: Sequence[Record]) -> None:
        """Add what an operator did. It is on a disk when this returns."""

    def close(self) -> None: ...


def stamped(batch: History, known_at: float) -> History:
    """The batch as known at that time, with its own times to the microsecond."""
    stamps = np.broadcast_to(known_at, len(batch))
    rows = batch.rows._replace(time=_rounded(batch.rows.time), known_at=stamps[: len(batch.rows.time)])
    tags = {
        n: s._replace(time=_rounded(s.time), known_at=stamps[: len(s.time)]) for n, s in batch.tags.items()
    }
    return History(rows, tags)


def _rounded(times: np.ndarray) -> np.ndarray:
    return np.rint(times * 1e6) / 1e6
