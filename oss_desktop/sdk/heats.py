"""A heat's samples, with repeats, corrections and retractions settled."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import attrgetter

from oss_desktop.sdk.history import History
from oss_desktop.sdk.samples import ABORTED, Quality, Sample
from oss_desktop.sdk.signals import Signals
from oss_desktop.sdk.times import DAY_S, HOUR_S

CLOSES_AFTER_S = 12 * HOUR_S
FORGOTTEN_AFTER_S = 3 * DAY_S  # after this silence, the same id is another heat
_IDENTITY, _TIMES = attrgetter("time", "signal"), attrgetter("time", "known_at")


@dataclass(frozen=True, eq=False)
class Heat:
    """`log` is every sample as it arrived. The lookups see only settled samples, in time order."""

    id: str
    log: tuple[Sample, ...] = ()
    end_signals: tuple[str, ...] = (ABORTED,)

    @cached_property
    def samples(self) -> tuple[Sample, ...]:
        """What stands now, the bad and retracted samples included."""
        ordered = sorted(self.log, key=_IDENTITY)
        if len(set(map(_IDENTITY, ordered))) == len(ordered):
            return tuple(ordered)
        return tuple(sample for _, versions in groupby(ordered, _IDENTITY) for sample in _settle(versions))

    def all(self, signal: str) -> list[Sample]:
        """The usable samples of a signal, or of a whole family if the name ends in a dot."""
        if signal.endswith("."):
            return [s for s in self.samples if s.signal.startswith(signal) and s.usable]
        return self._usable.get(signal, [])

    def latest(self, signal: str) -> Sample | None:
        samples = self.all(signal)
        return samples[-1] if samples else None

    def value(self, signal: str) -> float | None:
        """The latest usable value; for a signal whose form is a time, that time."""
        sample = self.latest(signal)
        return sample.value if sample else None

    def text(self, signal: str) -> str | None:
        sample = self.latest(signal)
        return sample.text if sample else None

    def total(self, signal: str, after: float = -math.inf, until: float = math.inf) -> float:
        return sum(sample.value for sample in self.all(signal) if after < sample.time <= until)

    def first_known(self, sample: Sample) -> float:
        """When its first version arrived. A repeat or a correction is no news."""
        return next(self._versions(sample)).known_at

    def retracted(self, sample: Sample) -> bool:
        """Whether a bad sample takes back a good one. If not, its event happened but was not measured."""
        return not sample.usable and any(one.usable for one in self._versions(sample))

    def as_of(self, time: float) -> Heat:
        """The heat as it was known at that time."""
        return Heat(self.id, tuple(s for s in self.log if s.known_at <= time), self.end_signals)

    def plus(self, *samples: Sample) -> Heat:
        return Heat(self.id, self.log + samples, self.end_signals)

    @cached_property
    def opened(self) -> float:
        return min(map(min, map(_TIMES, self.log)), default=math.inf)

    @cached_property
    def last(self) -> float:
        """When something last happened to it. A late result does not count as news."""
        return max(map(min, map(_TIMES, self.log)), default=-math.inf)

    @cached_property
    def ended(self) -> float | None:
        """The time of its end signal, if it has sent one."""
        return min((s.time for name in self.end_signals for s in self.all(name) if s.value), default=None)

    def is_open(self, now: float) -> bool:
        return self.ended is None and now - self.last < CLOSES_AFTER_S

    def _versions(self, sample: Sample) -> Iterator[Sample]:
        return (one for one in self.log if one.time == sample.time and one.signal == sample.signal)

    @cached_property
    def _usable(self) -> dict[str, list[Sample]]:
        by_signal: dict[str, list[Sample]] = {}
        bad = Quality.BAD.value
        for sample in self.samples:
            if sample.quality != bad:
                by_signal.setdefault(sample.signal, []).append(sample)
        return by_signal


def new_heat(name: str, signals: Signals, log: Iterable[Sample] = ()) -> Heat:
    return Heat(name, tuple(log), (ABORTED, *(s.name for s in signals.declared if s.ends_heat)))


def vetted(history: History, signals: Signals) -> Iterator[Sample]:
    """The history's rows, with the implausible ones marked bad."""
    found = {name: signals.find(name) for name in set(history.rows.signal.tolist())}
    for sample in history.rows.samples():
        signal = found[sample.signal]
        yield signal.vet(sample) if signal else sample


def heats_of(history: History, signals: Signals) -> list[Heat]:
    """Every heat of a history in the order of opening. `Heat.as_of` takes the hindsight out again."""
    logs: list[list[Sample]] = []
    current: dict[str, list[Sample]] = {}
    for sample in vetted(history, signals):
        if not sample.heat:
            continue
        log = current.get(sample.heat)
        if log is None or min(sample.time, sample.known_at) - log[-1].known_at > FORGOTTEN_AFTER_S:
            log = current[sample.heat] = []
            logs.append(log)
        log.append(sample)
    return [new_heat(log[0].heat, signals, log) for log in logs]


def _settle(versions: Iterable[Sample]) -> list[Sample]:
    """What stands of the samples of one time and signal, given in order of arrival."""
    standing: dict[tuple[str, float], Sample] = {}
    for _, together in groupby(versions, attrgetter("known_at")):
        news = {_content(sample): sample for sample in sorted(together, key=attrgetter("quality"))}
        if news.keys() <= standing.keys():  # a repeat, or a new verdict on values already there
            standing |= {key: s for key, s in news.items() if s.quality != standing[key].quality}
        else:
            standing = news
    return [standing[key] for key in sorted(standing)]


def _content(sample: Sample) -> tuple[str, float]:
    return sample.text, -math.inf if math.isnan(sample.value) else sample.value
