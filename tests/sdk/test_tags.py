"""As-of windows against a naive fold of the same samples."""

import math

import numpy as np
import pytest

from oss_desktop.sdk import Kind, Quality, Series, Signal, Signals, Tags
from oss_desktop.sdk import tags as module

SIGNALS = Signals(Signal("tag.", "", Kind.READING, low=-50, high=50, plantwide=True))


def clock(random, count, trouble):
    time = np.cumsum(random.integers(1, 4, count)) * 100.0
    known_at = time + random.choice([0, 100, -200, -900])
    odd = random.random(count) < trouble
    known_at[odd] += random.integers(-8, 20, odd.sum()) * 100
    again = np.flatnonzero(random.random(count) < trouble)
    time = np.append(time, time[again])
    known_at = np.append(known_at, known_at[again] + random.integers(0, 9, len(again)) * 100)
    order = np.argsort(known_at, kind="stable")
    return time[order], known_at[order]


def messy_tags(random):
    series = {}
    for group in range(3):
        time, known_at = clock(random, random.integers(0, 50), random.choice([0, 0.03, 0.3]))
        for name in (f"tag.{group}a", f"tag.{group}b", f"other.{group}"):
            value = random.normal(0, 10, len(time))
            wild = random.random(len(time)) < random.choice([0, 0.2, 0.9])
            value[wild] = random.choice([np.nan, np.inf, 99], wild.sum())
            series[name] = Series.of(time, value, known_at, random.choice([0, 0, 0, 1, 2], len(time)))
    if random.random() < 0.5:
        return Tags(series, SIGNALS)
    return Tags(series, SIGNALS, random.integers(20, 100) * 100.0, 5000.0, random.choice([10, 1000]))


def arrivals(tags, name):
    rows = [row for row in zip(*tags.series.get(name, [[]] * 4), strict=True) if row[2] <= tags.now]
    for time, value, known_at, quality in rows[-tags.depth :]:
        if math.isinf(tags.memory_s) or known_at > tags.now - tags.memory_s:
            plausible = abs(value) <= 50 if name.startswith("tag.") else math.isfinite(value)
            yield time, value if plausible and quality != Quality.BAD else None, known_at


def naive(tags, name, start, end, known_by):
    standing = {
        time: value
        for time, value, known_at in arrivals(tags, name)
        if start - module.CLOCK_SKEW_S < known_at <= known_by and start < time <= end
    }
    return {time: value for time, value in sorted(standing.items()) if value is not None}


@pytest.mark.parametrize("seed", range(40))
def test_windows_match_a_naive_fold(seed, monkeypatch):
    random = np.random.default_rng(seed)
    if seed % 2:  # the paths of a long history
        monkeypatch.setattr(module, "BLOCK", 16)
        monkeypatch.setattr(module, "SHORT", 2)
    tags = messy_tags(random)
    names = [*tags.series, "tag.absent", "tag.0a"]
    starts = random.integers(-5, 100, 12) * 100.0
    ends = starts + random.integers(-1, 30, 12) * 100.0
    found = np.array(tags.window(names, starts, ends))
    for row, (start, end) in enumerate(zip(starts, ends, strict=True)):
        for column, name in enumerate(names):
            values = list(naive(tags, name, start, end, end).values())
            expected = (np.mean(values), np.std(values), values[-1]) if values else [np.nan] * 3
            assert found[:, row, column] == pytest.approx([*expected, len(values)], nan_ok=True)


@pytest.mark.parametrize("seed", range(15))
def test_between_and_names_match_a_naive_fold(seed):
    tags = messy_tags(np.random.default_rng(seed))
    assert tags.names("tag.") == [n for n in sorted(tags.series) if "tag" in n and list(arrivals(tags, n))]
    for name in tags.series:
        time, value = tags.between(name, 1500, 6000)
        assert list(zip(time, value, strict=True)) == list(naive(tags, name, 1500, 6000, math.inf).items())


def test_a_correction_applies_only_from_when_it_was_known():
    tags = Tags({"tag.a": Series.of([10, 10], [1, 2], [10, 30])}, SIGNALS)
    np.testing.assert_equal(tags.at(["tag.a"], [5, 20, 30, 200], 100)[:, 0], [np.nan, 1, 2, np.nan])


def test_a_flat_sensor_has_no_deviation_and_a_spike_stays_in_its_own_window():
    value = np.full(300, 123456.789)
    value[5] = 1e300
    window = Tags({"x": Series.of(np.arange(300.0), value)}, SIGNALS).window(["x"], [0, 100], [100, 299])
    assert window.mean[1, 0] == pytest.approx(123456.789)
    assert window.deviation[1, 0] == 0
