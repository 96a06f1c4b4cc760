"""What a history holds, signal by signal, and what it lacks for training."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from oss_desktop.sdk import Floats, History, Quality, Signal, Unit, listed
from oss_desktop.training.scoring import FEWEST_TO_JUDGE, SHIFT_S
from oss_desktop.training.split import TEST_SHARE

POINTS_IN_ALL = 300_000
FEWEST_POINTS, MOST_POINTS = 100, 3_000
MANY_BAD = 0.1
BINS = 40


@dataclass(frozen=True, eq=False)
class Profile:
    """One signal. `good` and `bad` are times and values, thinned to plot; `spread` is a histogram."""

    name: str
    unit: str
    samples: int
    bad_share: float
    heat_share: float | None
    low: float | None
    median: float | None
    high: float | None
    longest_gap_s: float
    good: tuple[Floats, Floats]
    bad: tuple[Floats, Floats]
    spread: tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class Survey:
    """`heats` counts shifts for a unit without heats. `absent` are the titles of signals with no sample."""

    heats: int
    samples: int
    start: float
    end: float
    simulated: bool
    profiles: tuple[Profile, ...]
    absent: tuple[str, ...]
    warnings: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _Column:
    time: Floats
    value: Floats
    quality: NDArray[np.uint8]
    heats: int | None = None


def survey(unit: Unit, history: History) -> Survey:
    """Only the signals that the unit takes in are listed, the essential ones first."""
    heats = len(set(history.rows.heat.tolist()) - {""}) if unit.has_heats else len(history.periods(SHIFT_S))
    points = int(np.clip(POINTS_IN_ALL // max(1, len(history.signals)), FEWEST_POINTS, MOST_POINTS))
    found = [
        (signal, _profile(name, signal, column, heats, points))
        for name, column in _columns(history)
        if (signal := unit.signals.find(name))
    ]
    rank = {signal: (not signal.essential, index) for index, signal in enumerate(unit.signals.declared)}
    found.sort(key=lambda pair: (rank[pair[0]], len(pair[1].name), pair[1].name))
    usable = {signal.name for signal, profile in found if profile.bad_share < 1}
    usable |= {name.partition(".")[0] + "." for name in usable}  # a family, by a member declared apart
    absent = [signal for signal in unit.signals.declared if signal.name not in usable]
    profiles = tuple(profile for _, profile in found)
    return Survey(
        heats,
        len(history),
        history.start,
        history.end,
        history.simulated,
        profiles,
        tuple(signal.title for signal in absent),
        tuple(_warnings(unit, heats, absent, profiles)),
    )


def _warnings(unit: Unit, heats: int, absent: list[Signal], profiles: tuple[Profile, ...]) -> Iterator[str]:
    if essential := [signal.title for signal in absent if signal.essential]:
        yield f"Essential, but with no usable sample: {', '.join(essential)}. Map or add what the plant has."
    if not heats:
        yield f"No sample belongs to a {unit.heat_word}. In the mapping, choose the column that marks them."
    elif unit.has_heats and heats * TEST_SHARE < FEWEST_TO_JUDGE:
        yield (
            f"{heats} {unit.heat_word}s may be too few to judge a model: the last quarter is held out, "
            f"and a verdict needs {FEWEST_TO_JUDGE} measurements."
        )
    if failing := [f"{p.name} ({p.bad_share:.0%})" for p in profiles if p.bad_share > MANY_BAD]:
        yield f"Many samples are bad or implausible in {listed(failing, 5)}. Check their source and unit."


def _columns(history: History) -> Iterator[tuple[str, _Column]]:
    rows = history.rows
    positions: dict[str, list[int]] = {}
    for position, name in enumerate(rows.signal.tolist()):
        positions.setdefault(name, []).append(position)
    for name, its in positions.items():
        heats = len(set(rows.heat[its].tolist()) - {""})
        yield name, _Column(rows.time[its], rows.value[its], rows.quality[its], heats or None)
    for name, series in history.tags.items():
        if len(series.time):
            yield name, _Column(series.time, series.value, series.quality)


def _profile(name: str, signal: Signal, column: _Column, heats: int, points: int) -> Profile:
    good = column.quality != Quality.BAD
    numeric = signal.form == "number"
    if numeric:
        good &= (signal.low <= column.value) & (column.value <= signal.high) & np.isfinite(column.value)
    values = column.value[good & numeric]
    low, median, high = np.percentile(values, [0, 50, 100]).tolist() if len(values) else (None,) * 3
    counts, edges = np.histogram(
        values, BINS if len(values) and np.ptp(values) > 1e-9 * abs(values[0]) else 1
    )
    failed = ~good & np.isfinite(column.value) & numeric
    return Profile(
        name,
        signal.unit,
        len(good),
        1 - float(good.mean()),
        column.heats / heats if column.heats and heats else None,
        low,
        median,
        high,
        float(np.diff(np.sort(column.time[good])).max(initial=0)),
        _thinned(column.time[good & numeric], values, points),
        _thinned(column.time[failed], column.value[failed], points),
        (edges, counts.astype(float)),
    )


def _thinned(time: Floats, value: Floats, points: int) -> tuple[Floats, Floats]:
    """Of each run of samples its first, lowest and highest, so that no outlier is lost."""
    if len(time) <= points:
        return time, value
    run = -(-len(time) * 3 // points)
    runs = np.pad(value, (0, -len(value) % run), "edge").reshape(-1, run)
    starts = np.arange(len(runs)) * run
    kept = np.unique([starts, starts + runs.argmin(axis=1), starts + runs.argmax(axis=1)])
    return time[kept], value[kept]
