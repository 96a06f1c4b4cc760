"""Turns local clock times into UTC, and loses no row where the clocks change."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from oss_desktop.sdk import DAY_S, Floats

CHANGES_ON_S = 900  # clocks change on a quarter of an hour

Flags = NDArray[np.bool_]


class Placed(NamedTuple):
    """`repeated` times come twice in autumn; `skipped` ones should not exist in spring."""

    time: Floats
    repeated: Flags
    skipped: Flags


def to_utc(clock: Floats, zone: str, series: NDArray[np.int32] | None = None) -> Placed:
    """The order of the rows settles a repeated hour; `series` tells the tags of a long file apart."""
    early, late = (clock - offset for offset in _offsets(clock, zone))
    repeated, skipped = early < late, np.isnan(early) & ~np.isnan(clock)
    early[skipped] = clock[skipped] - _offsets(clock[skipped] - DAY_S / 4, zone)[0]
    if repeated.any():
        steps = np.diff(clock)
        rows = np.flatnonzero(repeated)[:: -1 if (steps < 0).sum() > (steps > 0).sum() else 1]
        years = np.round((clock[rows] - clock[rows].min()) / DAY_S)
        for year in np.unique(years):
            hour = rows[years == year]
            groups = [hour]
            if series is not None:
                tagged = [hour[series[hour] == tag] for tag in np.unique(series[hour])]
                in_time_order = (np.diff(series) != 0).sum() > 2 * len(np.unique(series))
                groups = groups if in_time_order and (np.diff(clock[hour]) < 0).sum() == 1 else tagged
            for group in groups:
                second = group[_second_pass(clock[group])]
                early[second] = late[second]
    return Placed(early, repeated, skipped)


def _second_pass(clock: Floats) -> Flags:
    """Which rows of a repeated hour come after the clock was put back."""
    back = np.flatnonzero(np.diff(clock) < 0)
    return np.arange(len(clock)) > back[0] if len(back) == 1 else pd.Index(clock).duplicated()


def _offsets(clock: Floats, zone: str) -> tuple[Floats, Floats]:
    """The larger and the smaller offset that each clock time can have; NaN if it has none."""
    codes, steps = pd.factorize(np.floor(clock / CHANGES_ON_S))
    seconds = steps.astype(np.int64) * CHANGES_ON_S
    local = pd.DatetimeIndex(seconds.view("datetime64[s]"))
    both = (local.tz_localize(zone, np.full(len(local), summer), "NaT") for summer in (True, False))
    a, b = (np.append(np.where(t.isna(), np.nan, seconds - t.asi8.astype(float)), np.nan) for t in both)
    return np.maximum(a, b)[codes], np.minimum(a, b)[codes]
