"""As-of windows over plantwide signals, the same for live advice and for training."""

import math
import sys
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oss_desktop.sdk.history import NO_SERIES, Floats, Series
from oss_desktop.sdk.samples import Quality
from oss_desktop.sdk.signals import Signals

CLOCK_SKEW_S = 600.0  # how far a plant's clock may run ahead of ours
BLOCK = 2**18  # samples summarised at a time, so that the work stays in the processor's cache
SHORT = 4096  # up to this length, it pays to compare the tags' times to find those sampled together
ROUNDING = 1e-14  # a variance below this share of the squared mean is the rounding of a constant
_PAD = np.zeros(1, np.uint8)  # reduceat takes no edge at the very end of an array


class Window(NamedTuple):
    """Statistics with a row for each window and a column for each tag; NaN where there was no sample."""

    mean: Floats
    deviation: Floats
    last: Floats
    samples: Floats


@dataclass(frozen=True, eq=False)
class Tags:
    """The plantwide signals as known at `now`: at most `depth` samples each, from the last `memory_s`.

    Repeats count once, corrections apply from when they were known, and bad or implausible values
    are left out. Every query sees only what was known at the end of its own window.
    """

    series: Mapping[str, Series]
    signals: Signals
    now: float = math.inf
    memory_s: float = math.inf
    depth: int = 2**62

    def names(self, prefix: str = "") -> list[str]:
        spans = {name: self._span(self.series[name]) for name in self.series if name.startswith(prefix)}
        return sorted(name for name, span in spans.items() if span.stop > span.start)

    def as_of(self, time: float) -> Tags:
        return replace(self, now=min(time, self.now))

    def raw(self, name: str, after: float = -math.inf, until: float = math.inf) -> Series:
        """The samples that arrived in a span, unsettled, with NaN for the bad and implausible values."""
        series = self.series.get(name, NO_SERIES)
        series = series.take(self._span(series, after, until))
        good = _usable(series.value, series.quality, self._range(name))
        return series if good.all() else series._replace(value=np.where(good, series.value, np.nan))

    def between(self, name: str, start: float, end: float) -> tuple[Floats, Floats]:
        """Times and values after `start` and up to `end`, in time order, as known at `now`."""
        return _settled(self.raw(name, start - CLOCK_SKEW_S), start, end)

    def at(self, names: Sequence[str], times: ArrayLike, max_age_s: float) -> Floats:
        """The latest value known at each time, a column for each tag; NaN if it is older than the limit."""
        ends = np.atleast_1d(np.asarray(times, float))
        return self.window(names, ends - max_age_s, ends).last

    def window(self, names: Sequence[str], starts: ArrayLike, ends: ArrayLike) -> Window:
        """Statistics of the samples after each start and up to its end, as known at that end."""
        starts, ends = (np.atleast_1d(np.asarray(times, float)) for times in (starts, ends))
        result = np.full((4, len(ends), len(names)), np.nan)
        result[3] = 0
        if not len(ends):
            return Window(*result)
        after, until = float(starts.min()) - CLOCK_SKEW_S, float(ends.max())
        together: dict[Hashable, list[_Column]] = {}
        for index, name in enumerate(names):
            whole = self.series.get(name, NO_SERIES)
            span = self._span(whole, after, until)
            if span.stop > span.start:
                series = whole.take(span)
                together.setdefault((_clock(series), self._range(name)), []).append(_Column(index, series))
        for columns in together.values():
            _summarise(columns, self._range(names[columns[0].place]), starts, ends, result)
        return Window(*result)

    def _span(self, series: Series, after: float = -math.inf, until: float = math.inf) -> slice:
        if math.isfinite(self.memory_s):
            after = max(after, self.now - self.memory_s)
        first, stop, known = series.known_at.searchsorted((after, until, self.now), "right").tolist()
        return slice(max(first, known - self.depth), min(stop, known))

    def _range(self, name: str) -> tuple[float, float]:
        signal = self.signals.find(name)
        return (signal.low, signal.high) if signal else (-math.inf, math.inf)


class _Column(NamedTuple):
    place: int
    series: Series


def _usable(value: Floats, quality: NDArray[np.uint8], limits: tuple[float, float]) -> NDArray[np.bool_]:
    low, high = max(limits[0], -sys.float_info.max), min(limits[1], sys.float_info.max)
    good = low <= value
    good &= value <= high
    good &= quality != Quality.BAD.value
    return good


def _clock(series: Series) -> Hashable:
    """Equal only for series with the same times and arrivals. Long ones must share their memory."""
    if len(series.time) <= SHORT:
        return series.time.tobytes(), series.known_at.tobytes()
    return tuple((times.ctypes.data, times.shape, times.strides) for times in (series.time, series.known_at))


def _in_order(series: Series) -> bool:
    return bool((series.time[1:] > series.time[:-1]).all())


def _settled(series: Series, start: float, end: float) -> tuple[Floats, Floats]:
    time, value = series.time, series.value
    if not _in_order(series):
        time, latest = np.unique(time[::-1], return_index=True)
        value = value[::-1][latest]
    keep = (start < time) & (time <= end) & ~np.isnan(value)
    return time[keep], value[keep]


def _summarise(
    columns: list[_Column], limits: tuple[float, float], starts: Floats, ends: Floats, out: Floats
) -> None:
    """Fill in the columns of tags that were sampled together, finding the windows' edges only once."""
    clock = columns[0].series
    newest, revised = clock.time, np.zeros(len(ends), bool)
    late = None
    if not _in_order(clock):
        newest = np.maximum.accumulate(clock.time)
        late = np.append(False, clock.time[1:] <= newest[:-1])
        times = np.sort(clock.time[late])
        revised = times.searchsorted(ends, "right") > times.searchsorted(starts, "right")
    arrived = clock.known_at.searchsorted
    first = np.maximum(newest.searchsorted(starts, "right"), arrived(starts - CLOCK_SKEW_S, "right"))
    stop = np.minimum(newest.searchsorted(ends, "right"), arrived(ends, "right"))
    for rows in _blocks(first, np.flatnonzero((stop > first) & ~revised)):
        span = slice(int(first[rows[0]]), int(stop[rows].max()))
        edges = np.column_stack([first[rows], stop[rows]]) - span.start
        step = max(BLOCK // (span.stop - span.start), 1)
        for some in (columns[index : index + step] for index in range(0, len(columns), step)):
            value = np.concatenate([*(column.series.value[span] for column in some), _PAD])
            quality = np.concatenate([*(column.series.quality[span] for column in some), _PAD])
            good = _usable(value, quality, limits)
            if late is not None:
                good[:-1] &= np.tile(~late[span], len(some))
            offsets = np.arange(len(some))[:, None, None] * (span.stop - span.start)
            places = np.array([column.place for column in some])
            out[:, rows, places[:, None]] = _statistics(value, good, edges + offsets)
    for row in np.flatnonzero(revised):  # late, repeated or corrected: it has its own version of the past
        span = slice(*arrived((starts[row] - CLOCK_SKEW_S, ends[row]), "right"))
        for place, whole in columns:
            series = whole.take(span)
            vetted = np.where(_usable(series.value, series.quality, limits), series.value, np.nan)
            _, value = _settled(series._replace(value=vetted), starts[row], ends[row])
            if len(value):
                out[:, row, place] = value.mean(), value.std(), value[-1], len(value)


def _blocks(first: NDArray[np.intp], rows: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
    """The windows in the order of their first samples, in groups that start within one block."""
    rows = rows[first[rows].argsort()]
    while len(rows):
        count = (first[rows] < first[rows[0]] + BLOCK).sum()
        yield rows[:count]
        rows = rows[count:]


def _statistics(value: Floats, good: NDArray[np.bool_], edges: NDArray[np.intp]) -> tuple[Floats, ...]:
    """The fields of `Window` for the good values between pairs of edges. It overwrites `value`."""
    left_out = np.flatnonzero(~good)
    value[left_out] = 0
    ranks = edges - left_out.searchsorted(edges)  # how many good values come before each edge
    count = (ranks[..., 1] - ranks[..., 0]).astype(float)
    divisor = np.where(count > 0, count, np.nan)
    skipped = (left_out - np.arange(len(left_out))).searchsorted(ranks[..., 1])
    last = np.where(count > 0, value[ranks[..., 1] - 1 + skipped], np.nan)
    with np.errstate(over="ignore", invalid="ignore"):
        mean = np.add.reduceat(value, edges.ravel())[::2].reshape(count.shape) / divisor
        square = np.add.reduceat(np.square(value, out=value), edges.ravel())[::2].reshape(count.shape)
        variance = square / divisor - mean**2
        return mean, np.sqrt(np.where(variance < ROUNDING * mean**2, 0.0, variance)), last, count
