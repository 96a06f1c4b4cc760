"""Samples in columns: a file's worth, or the batch that a source has just delivered."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oss_desktop.sdk.samples import SIMULATED, Sample

Floats = NDArray[np.float64]


def _in_order(known_at: Floats) -> bool:
    return not (known_at[1:] < known_at[:-1]).any()


class Series(NamedTuple):
    """One plantwide signal in `known_at` order. The tags of a wide file share their time arrays."""

    time: Floats
    value: Floats
    known_at: Floats
    quality: NDArray[np.uint8]

    @classmethod
    def of(
        cls, time: ArrayLike, value: ArrayLike, known_at: ArrayLike | None = None, quality: ArrayLike = 0
    ) -> Series:
        times = np.asarray(time, float)
        known = times if known_at is None else np.asarray(known_at, float)
        qualities = np.broadcast_to(np.asarray(quality, np.uint8), times.shape)
        series = cls(times, np.asarray(value, float), known, qualities)
        return series if _in_order(known) else series.take(known.argsort(kind="stable"))

    def take(self, index: Any) -> Series:
        time, value, known_at, quality = self
        return Series(time[index], value[index], known_at[index], quality[index])

    def between(self, after: float, until: float) -> Series:
        """The samples that became known later than `after` and no later than `until`."""
        return self.take(_arrived(self.known_at, after, until))


class Rows(NamedTuple):
    """The samples that have a heat or a text, as the columns of `Sample`, in `known_at` order."""

    time: Floats
    heat: NDArray[np.object_]
    signal: NDArray[np.object_]
    value: Floats
    known_at: Floats
    quality: NDArray[np.uint8]
    text: NDArray[np.object_]

    @classmethod
    def of(
        cls,
        time: ArrayLike,
        heat: ArrayLike,
        signal: ArrayLike,
        value: ArrayLike = math.nan,
        known_at: ArrayLike | None = None,
        quality: ArrayLike = 0,
        text: ArrayLike = "",
    ) -> Rows:
        """Rows from columns in any order. A single value fills its column."""
        given = (time, heat, signal, value, time if known_at is None else known_at, quality, text)
        types = (float, object, object, float, float, np.uint8, object)
        shape = np.shape(time)
        columns: list[Any] = [np.asarray(c, t) for c, t in zip(given, types, strict=True)]
        rows = cls(*(c if c.shape == shape else np.broadcast_to(c, shape) for c in columns))
        return rows if _in_order(rows.known_at) else rows.take(rows.known_at.argsort(kind="stable"))

    def take(self, index: Any) -> Rows:
        return Rows._make(column[index] for column in self)

    def samples(self) -> Iterator[Sample]:
        return map(Sample._make, zip(*(column.tolist() for column in self), strict=True))


NO_ROWS = Rows.of([], [], [])
NO_SERIES = Series.of([], [])


@dataclass(frozen=True, eq=False)
class History:
    """Numbers that belong to no heat are in `tags`; every other sample is in `rows`."""

    rows: Rows = NO_ROWS
    tags: Mapping[str, Series] = field(default_factory=dict)

    @classmethod
    def of(cls, samples: Iterable[Sample]) -> History:
        rows: list[Sample] = []
        tags: dict[str, list[Sample]] = {}
        for sample in samples:
            (rows if sample.heat or sample.text else tags.setdefault(sample.signal, [])).append(sample)
        return cls(
            Rows.of(*zip(*rows, strict=True)) if rows else NO_ROWS,
            {
                name: Series.of(*zip(*((s.time, s.value, s.known_at, s.quality) for s in tag), strict=True))
                for name, tag in tags.items()
            },
        )

    @classmethod
    def join(cls, parts: Sequence[History]) -> History:
        parts = [part for part in parts if part]
        if len(parts) <= 1:
            return parts[0] if parts else cls()
        pieces: dict[str, list[Series]] = {}
        for part in parts:
            for name, series in part.tags.items():
                pieces.setdefault(name, []).append(series)
        rows = [part.rows for part in parts if len(part.rows.time)] or [NO_ROWS]
        return cls(_joined(rows), {name: _joined(same) for name, same in pieces.items()})

    def between(self, after: float = -math.inf, until: float = math.inf) -> History:
        """The samples that became known later than `after` and no later than `until`. Copies nothing."""
        spans = {key: _arrived(known_at, after, until) for key, known_at in self._clocks.items()}
        tags = ((name, series, spans[id(series.known_at)]) for name, series in self.tags.items())
        return History(
            self.rows.take(spans[id(self.rows.known_at)]),
            {name: series.take(span) for name, series, span in tags if span.stop > span.start},
        )

    def samples(self) -> Iterator[Sample]:
        """Every sample as an object, rows first. For small batches only."""
        yield from self.rows.samples()
        for name, series in self.tags.items():
            for time, value, known_at, quality in zip(*(column.tolist() for column in series), strict=True):
                yield Sample(time, "", name, value, known_at, quality)

    def __len__(self) -> int:
        return sum(map(len, self._arrivals))

    @cached_property
    def start(self) -> float:
        """When the first sample became known; infinite if there is none."""
        return float(min((known_at[0] for known_at in self._arrivals), default=math.inf))

    @cached_property
    def end(self) -> float:
        return float(max((known_at[-1] for known_at in self._arrivals), default=-math.inf))

    @cached_property
    def signals(self) -> frozenset[str]:
        return frozenset(self.rows.signal.tolist()) | frozenset(self.tags)

    @property
    def simulated(self) -> bool:
        return SIMULATED in self.signals

    def periods(self, period_s: float) -> Floats:
        """The ends of those periods of the clock in which a sample became known."""
        ends = (np.ceil(known_at / period_s) for known_at in self._clocks.values())
        changes = [end[:-1][end[:-1] != end[1:]].tolist() + end[-1:].tolist() for end in ends]
        return np.array(sorted(set().union(*changes))) * period_s

    @property
    def _clocks(self) -> dict[int, Floats]:
        """The distinct `known_at` arrays, by their identity, which no copy keeps."""
        columns = (self.rows.known_at, *(series.known_at for series in self.tags.values()))
        return {id(known_at): known_at for known_at in columns}

    @cached_property
    def _arrivals(self) -> list[Floats]:
        columns = [self.rows.known_at, *(series.known_at for series in self.tags.values())]
        return [known_at for known_at in columns if len(known_at)]


def _arrived(known_at: Floats, after: float, until: float) -> slice:
    return slice(*known_at.searchsorted((after, until), "right").tolist())


def _joined[Columns: (Rows, Series)](parts: Sequence[Columns]) -> Columns:
    return parts[0] if len(parts) == 1 else parts[0].of(*map(np.concatenate, zip(*parts, strict=True)))
