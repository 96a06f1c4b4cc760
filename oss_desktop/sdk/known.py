"""What a station knows: its recent heats and tags, in bounded memory."""

from collections import OrderedDict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from oss_desktop.sdk.heats import FORGOTTEN_AFTER_S, Heat, new_heat
from oss_desktop.sdk.history import NO_SERIES, History, Series
from oss_desktop.sdk.samples import LINK, SHARED, Sample
from oss_desktop.sdk.signals import Signals
from oss_desktop.sdk.tags import Tags

MOST_HEATS = 5_000
MOST_SAMPLES_A_HEAT = 20_000
MOST_SAMPLES_OF_ANY_NAME = 2_000  # past this, a heat takes only the signals that its unit declares
MOST_SAMPLES_A_TAG = 50_000
SLOTS = 45_000  # of a tag's memory; a faster tag is thinned to a sample a slot, so that it all fits
MOST_PLANT_SAMPLES = 200


@dataclass(frozen=True, eq=False)
class Known:
    """All that a tracker may use at `now`. `heats` has the one that was last heard of at its end."""

    now: float
    heats: Mapping[str, Heat]
    tags: Tags


class _Buffer:
    """A tag's samples in arrays that grow without copying. Rows once written never change."""

    def __init__(self, series: Series) -> None:
        self.series = series
        self._room: Series | None = None
        self._newest: float | None = None

    def thinned(self, more: Series, slot_s: float) -> Series:
        """Each slot's first sample. Corrections of it, and late samples, are kept too."""
        if self._newest is None:
            self._newest = float(self.series.time.max(initial=-1e18))
        time = more.time
        if time[0] - self._newest >= slot_s and (len(time) == 1 or (time[1:] - time[:-1]).min() >= slot_s):
            self._newest = float(time[-1])
            return more
        time = np.append(self._newest, time)
        slot = time // slot_s
        reached = np.maximum.accumulate(slot)
        opens = np.append(True, slot[1:] > reached[:-1])
        first = time[np.maximum.accumulate(np.where(opens, np.arange(len(time)), 0))]
        self._newest = float(first[-1])
        return more.take(((slot < reached) | (time == first))[1:])

    def extend(self, more: Series, forget_before: float) -> None:
        size, count = len(self.series.time), len(more.time)
        if self._room is None or size + count > len(self._room.time):
            old = max(int(self.series.known_at.searchsorted(forget_before)), size - MOST_SAMPLES_A_TAG)
            size -= old
            self._room = Series._make(np.empty((size + count) * 5 // 4 + 256, c.dtype) for c in more)
            _fill(self._room, 0, self.series.take(slice(old, None)))
        _fill(self._room, size, more)
        self.series = self._room.take(slice(size + count))


def _fill(room: Series, start: int, series: Series) -> None:
    span = slice(start, start + len(series.time))
    room.time[span], room.value[span], room.known_at[span], room.quality[span] = series


class Memory(Mapping[str, Series]):
    """The store behind `Known`. `plant` holds the texts that belong to no heat."""

    def __init__(self, signals: Signals, memory_s: float) -> None:
        self._signals = signals
        self._memory_s = memory_s
        self._buffers: dict[str, _Buffer] = {}
        self.heats: OrderedDict[str, Heat] = OrderedDict()
        self.plant = Heat("")
        self.link: Sample | None = None

    @property
    def link_is_down(self) -> bool:
        return self.link is not None and self.link.text == "down"

    def at(self, now: float) -> Known:
        return Known(now, self.heats, Tags(self, self._signals, now, self._memory_s, MOST_SAMPLES_A_TAG))

    def add_tags(self, tags: Mapping[str, Series], settled_until: float) -> None:
        for name, series in tags.items():
            if len(series.time):
                buffer = self._buffers.get(name) or self._buffers.setdefault(name, _Buffer(NO_SERIES))
                buffer.extend(buffer.thinned(series, self._memory_s / SLOTS), settled_until - self._memory_s)

    def restore_tags(self, tags: Mapping[str, Series]) -> None:
        self._buffers = {name: _Buffer(series) for name, series in tags.items()}

    def add(self, sample: Sample) -> None:
        if sample.signal == LINK and not sample.heat:
            self.link = sample
        elif not sample.heat:
            self.plant = Heat("", (*self.plant.log[1 - MOST_PLANT_SAMPLES :], sample))
        else:
            self._forget(sample.known_at - FORGOTTEN_AFTER_S)
            heat = self.heats.get(sample.heat) or new_heat(sample.heat, self._signals)
            wanted = (
                len(heat.log) < MOST_SAMPLES_OF_ANY_NAME
                or sample.signal in SHARED
                or self._signals.find(sample.signal)
            )
            if wanted and len(heat.log) <= MOST_SAMPLES_A_HEAT:
                self.heats[heat.id] = heat.plus(sample)
                self.heats.move_to_end(heat.id)

    def _forget(self, before: float) -> None:
        while self.heats:
            oldest = next(iter(self.heats.values()))
            if len(self.heats) <= MOST_HEATS and oldest.log[-1].known_at >= before:
                return
            del self.heats[oldest.id]

    def copy(self) -> Memory:
        """An independent memory that shares what can no longer change."""
        copy = Memory(self._signals, self._memory_s)
        copy.heats, copy.plant, copy.link = self.heats.copy(), self.plant, self.link
        copy.restore_tags(self)
        return copy

    def history(self) -> History:
        """The samples that would fill another memory like this one."""
        heats = (self.plant, *self.heats.values())
        rows = History.of(
            [*filter(None, [self.link]), *(sample for heat in heats for sample in heat.log)]
        ).rows
        return History(rows, dict(self))

    def __getitem__(self, name: str) -> Series:
        return self._buffers[name].series

    def __iter__(self) -> Iterator[str]:
        return iter(self._buffers)

    def __len__(self) -> int:
        return len(self._buffers)
