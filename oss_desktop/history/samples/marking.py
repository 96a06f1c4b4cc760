"""Gives heats to the samples of files that have none, from the column or tag that marks them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from oss_desktop.history.cells.names import folded
from oss_desktop.history.channels import Channel, Texts
from oss_desktop.history.mapping import HeatRule
from oss_desktop.history.report import Report
from oss_desktop.sdk import HOUR_S, MINUTE_S, Floats, Quality, Refusal


class Marks(NamedTuple):
    """When each heat starts and by when it is over, in time order."""

    start: Floats
    end: Floats
    heat: Texts


def marks_of(channels: Sequence[Channel], rule: HeatRule) -> Marks:
    """A heat that the files do not name is named after its start, so that every import agrees."""
    found = [c for c in channels if folded(rule.column) in (folded(c.name), folded(f"{c.table}/{c.name}"))]
    if not found:
        raise Refusal(
            f"The files have no column {rule.column!r} to mark heats. Correct [heats] in the mapping."
        )
    found = [c.take((c.quality != Quality.BAD) & (c.as_written() != "")) for c in found]
    time = np.concatenate([c.time if c.start is None else np.fmin(c.start, c.time) for c in found])
    order = np.argsort(time, kind="stable")
    time, label = time[order], np.concatenate([c.as_written() for c in found])[order]
    if rule.by == "change":  # several marks at one instant say nothing of which one holds
        rivals = pd.Series(label, dtype=object).groupby(time).transform("nunique").to_numpy() > 1
        time, label = time[~rivals], label[~rivals]
    silence = np.diff(time, prepend=-np.inf)
    opens = silence > 0 if rule.by == "sample" else np.append(True, label[1:] != label[:-1])[: len(time)]
    if rule.gap_minutes:
        opens |= silence > rule.gap_minutes * MINUTE_S
    start = time[opens]
    if rule.by == "value":
        heat = np.where(label[opens] == "0", "", label[opens])
    else:
        heat = pd.to_datetime(start, unit="s").strftime("%Y%m%d-%H%M%S").to_numpy(object)
    return Marks(start, start + rule.longest_hours * HOUR_S, heat)


def with_heats(channel: Channel, marks: Marks, late_s: float, report: Report) -> Channel:
    """A late result belongs to the heat that ran when it was true."""
    time = (channel.time if channel.start is None else np.fmin(channel.start, channel.time)) - late_s
    index = marks.start.searchsorted(time, "right") - 1
    heat = np.where(time <= np.append(marks.end, -np.inf)[index], np.append(marks.heat, "")[index], "")
    if channel.heat is not None:
        heat = np.where(channel.heat != "", channel.heat, heat)
    return replace(channel, heat=heat).without(heat == "", "outside every heat", report)


def start_channel(marks: Marks, rule: HeatRule) -> Channel:
    size = len(marks.start)
    rows, good = np.zeros(size, np.int64), np.zeros(size, np.uint8)
    starts = Channel(rule.start_signal, "", "", rows, rows, marks.start, np.ones(size), good, marks.start)
    return replace(starts, heat=marks.heat).take(marks.heat != "")
