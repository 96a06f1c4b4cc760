"""The signals on one even grid, screened and completed, the same for training and for advice."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from oss_bfgas import gaps, physics
from oss_bfgas.faults import Screen
from oss_bfgas.schedules import Issues
from oss_bfgas.settings import HORIZON_S
from oss_bfgas.signals import BLAST, BY_NAME, FLOW, HOLDER, NCV, OXYGEN, QUANTITIES
from oss_desktop.sdk import MINUTE_S, Floats, Tags
from oss_desktop.sdk.tags import CLOCK_SKEW_S

BRIDGED_S = 30 * MINUTE_S  # a gap up to this long is crossed on the last value
MOST_ANALYSED_PERCENT = 80  # with less nitrogen left than this, its balance is mostly error
PACE_SETTERS = (*QUANTITIES, HOLDER, BLAST, "co", "co2", "h2")


@dataclass(frozen=True, eq=False)
class Layout:
    """What a model reads. `targets` are those of the four quantities that the plant has.

    A tag that arrives late, such as a laboratory's, counts from its usual delay after it was true.
    """

    step_s: float
    names: tuple[str, ...]
    targets: tuple[str, ...] = ()
    schedules: tuple[str, ...] = ()
    screen: Screen | None = None
    delays_s: dict[str, float] = field(default_factory=dict)

    def steps(self, seconds: float) -> int:
        return max(round(seconds / self.step_s), 1)

    @cached_property
    def horizons(self) -> np.ndarray:
        return np.arange(1, self.steps(HORIZON_S) + 1)

    @cached_property
    def minutes(self) -> Floats:
        return self.horizons * self.step_s / MINUTE_S


@dataclass(frozen=True, eq=False)
class Frame:
    """A row for each of the layout's names and a column for each step up to `end`.

    `values` is NaN wherever nothing trustworthy was measured or derived.
    """

    layout: Layout
    tags: Tags
    end: float
    values: Floats
    spikes: np.ndarray
    frozen: np.ndarray
    metered: np.ndarray

    @classmethod
    def read(cls, layout: Layout, tags: Tags, end: float, span_s: float) -> Frame:
        raw = gridded(layout, tags, end, layout.steps(span_s) + 1)
        spikes, frozen = np.zeros((2, *raw.shape), bool)
        if layout.screen:
            spikes, frozen = layout.screen.faults(layout.names, raw, layout.step_s)
        raw[spikes | frozen] = np.nan
        frame = cls(layout, tags, end, raw, spikes, frozen, ~np.isnan(raw))
        _complete(frame)
        return frame

    def __len__(self) -> int:
        return self.values.shape[1]

    def __getitem__(self, name: str) -> Floats:
        names = self.layout.names
        return self.values[names.index(name)] if name in names else np.full(len(self), np.nan)

    @cached_property
    def times(self) -> Floats:
        return self.end - self.layout.step_s * np.arange(len(self))[::-1]

    @cached_property
    def last(self) -> np.ndarray:
        """The origin of a live forecast."""
        return np.array([len(self) - 1])

    @cached_property
    def _held(self) -> tuple[Floats, np.ndarray]:
        return gaps.held(self.values)

    @cached_property
    def bridged(self) -> Floats:
        """The values, with short gaps crossed on the last trustworthy one."""
        return gaps.recent(*self._held, self.layout.steps(BRIDGED_S))

    @cached_property
    def _starts(self) -> Floats:
        return gaps.recent(*self._held, self.layout.steps(HORIZON_S))

    @cached_property
    def schedules(self) -> dict[str, Issues]:
        return {name: Issues.of(self.tags, name) for name in self.layout.schedules}

    @cached_property
    def lost_schedules(self) -> list[str]:
        return [name for name, issues in self.schedules.items() if np.isnan(issues.value).all()]

    def age(self, name: str) -> np.ndarray:
        """Steps since the last trustworthy value."""
        return self._held[1][self.layout.names.index(name)]

    def latest(self, name: str) -> Floats:
        names = self.layout.names
        return self.bridged[names.index(name)] if name in names else self[name]

    def start_of_forecast(self, name: str, origins: np.ndarray) -> Floats:
        """The value that a forecast sets out from. There is none once it is as old as the horizon."""
        return self._starts[self.layout.names.index(name)].take(origins)

    def ahead(self, name: str, origins: np.ndarray) -> Floats:
        """What came after each origin: the labels."""
        return gaps.around(self[name], origins, self.layout.horizons)

    def planned(self, name: str, origins: np.ndarray, offsets: np.ndarray) -> Floats:
        """A schedule around each origin, as it had been issued then."""
        times = self.times[origins]
        known_at = times if math.isinf(self.tags.now) else times + max(self.tags.now - self.end, 0)
        wanted = times[:, None] + offsets * self.layout.step_s
        return self.schedules[name].planned(known_at, wanted)


def latest_time(tags: Tags) -> float | None:
    """When the latest sample of the gas network was taken."""
    arrived = (tags.series[name] for name in PACE_SETTERS if name in tags.series)
    times = np.concatenate(
        [[], *(its.time[: its.known_at.searchsorted(tags.now, "right")][-200:] for its in arrived)]
    )
    times = times[times <= tags.now + CLOCK_SKEW_S]
    return float(times.max()) if len(times) else None


def sampling_period_s(tags: Tags) -> float | None:
    """The usual time between the gas network's samples. Anything faster is averaged to a minute."""
    spacings = (np.diff(np.unique(tags.raw(name).time[-5000:])) for name in PACE_SETTERS)
    periods = [float(np.median(spacing)) for spacing in spacings if len(spacing)]
    return max(round(min(periods) / 5) * 5.0, MINUTE_S) if periods else None


def gridded(layout: Layout, tags: Tags, end: float, size: int) -> Floats:
    """The mean of each signal's samples nearest to each step."""
    raw, step_s = np.empty((len(layout.names), size)), layout.step_s
    earlier_last, earlier_time = math.nan, np.empty(0)
    for row, name in zip(raw, layout.names, strict=True):
        last = end - layout.delays_s.get(name, 0)
        time, value = tags.between(name, last - (size - 0.5) * step_s, last + step_s / 2)
        if last != earlier_last or not np.array_equal(time, earlier_time):  # most share one clock
            steps = ((time - last) / step_s + (size - 0.5)).astype(np.intp).clip(0, size - 1)
            count = np.bincount(steps, minlength=size)
            divisor, earlier_last, earlier_time = np.where(count, count, np.nan), last, time
        np.divide(np.bincount(steps, value, size), divisor, out=row)
    return raw


def _complete(frame: Frame) -> None:
    """Flow and calorific value come from the gas analysis wherever they are not metered."""
    value, age = gaps.held(np.array([frame[name] for name in ("co", "co2", "h2", OXYGEN)]))
    co, co2, h2, oxygen = gaps.recent(value, age, frame.layout.steps(HORIZON_S))
    oxygen = gaps.or_else(oxygen, physics.AIR_OXYGEN_PERCENT)
    co = np.where(co + co2 + h2 < MOST_ANALYSED_PERCENT, co, np.nan)
    derived = {
        FLOW: physics.gas_flow_nm3_h(frame[BLAST], oxygen, co, co2, h2),
        NCV: physics.calorific_value_mj_nm3(frame["co"], h2),
    }
    for name, estimate in derived.items():
        values = frame[name]
        if (lacking := np.isnan(values) & ~np.isnan(estimate)).any():
            estimate += _meter_offset(frame, values - estimate)
            values[lacking] = estimate[lacking].clip(0, BY_NAME[name].high)


def _meter_offset(frame: Frame, difference: Floats) -> Floats:
    """What the meter last read above the balance, so that losing it makes no step."""
    present, span = ~np.isnan(difference), frame.layout.steps(BRIDGED_S)
    if not present.any():
        return np.zeros(len(frame))
    offset = np.full(len(frame), np.nan)
    sums = np.cumsum(difference[present])
    sums[span:] = sums[span:] - sums[:-span]
    offset[present] = sums / np.minimum(np.arange(1, len(sums) + 1), span)
    return gaps.or_else(gaps.held(offset)[0])
