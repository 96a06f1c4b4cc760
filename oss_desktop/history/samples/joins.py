"""Gives times to the tables that have only heats: from a table of times, or from the heat's other samples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from oss_desktop.history.cells.names import TIME_WORDS, VALUE_WORDS, stem
from oss_desktop.history.channels import Channel
from oss_desktop.history.report import Fate, Report


def joined(channels: Sequence[Channel], report: Report) -> list[Channel]:
    """The channels, each with a time for every sample."""
    untimed: dict[str, list[Channel]] = {}
    for channel in (c for c in channels if c.timed_by == "heat" and c.heat is not None):
        untimed.setdefault(stem(channel.name, VALUE_WORDS), []).append(channel)
    if not untimed:
        return [c.without(np.isnan(c.time), "no readable time", report) for c in channels if len(c)]
    done: dict[Channel, Channel | None] = {}
    moments = [c for c in channels if c.form == "time" and c.heat is not None]
    for key, amounts in untimed.items():
        if times := [c for c in moments if stem(c.name, TIME_WORDS) == key]:
            done |= dict.fromkeys(times)
            done |= zip(amounts, _with_own_times(amounts, times, report), strict=True)
    result = [new for channel in channels if (new := done.get(channel, channel)) is not None]
    spans = _spans(result)
    result = [_at_heat_end(c, spans, report) if np.isnan(c.time).any() else c for c in result]
    return [channel for channel in result if len(channel)]


def _keys(channels: Sequence[Channel]) -> pd.MultiIndex:
    """Each sample's heat, and which of that heat's samples it is."""
    heat = pd.Series(np.concatenate([c.heat for c in channels if c.heat is not None]), dtype=object)
    return pd.MultiIndex.from_arrays([heat, heat.groupby(heat).cumcount()])


def _with_own_times(amounts: list[Channel], times: list[Channel], report: Report) -> list[Channel]:
    wanted, given = _keys(amounts), _keys(times)
    moments = pd.Series(np.concatenate([c.value for c in times]), given).reindex(wanted).to_numpy()
    unused = ~given.isin(wanted)
    for channel, rows in zip(times, np.split(unused, np.cumsum([len(c) for c in times])), strict=False):
        report.add(Fate.DROPPED, "a time with no amount", channel.file, channel.lines[rows], channel.name)
    parts = zip(amounts, np.split(moments, np.cumsum([len(c) for c in amounts])), strict=False)
    return [
        replace(channel, time=time, timed_by="own time").without(
            np.isnan(time), "an amount with no time", report
        )
        for channel, time in parts
    ]


def _spans(channels: Sequence[Channel]) -> pd.DataFrame:
    parts = [
        pd.DataFrame({"heat": c.heat, "start": c.time if c.start is None else c.start, "end": c.time})
        for c in channels
        if c.heat is not None
    ]
    spans = pd.concat(parts).groupby("heat").agg({"start": "min", "end": "max"})
    return spans.drop(index="", errors="ignore")


def _at_heat_end(channel: Channel, spans: pd.DataFrame, report: Report) -> Channel:
    """A heat's total is certain only once the heat is over, so that is its time."""
    start, end = spans.reindex(channel.heat).to_numpy(float).T
    report.note(
        f"{channel.file} has no times: its values are stamped with their heat's last or first sample."
    )
    timed = replace(channel, time=end, start=start)
    return timed.without(np.isnan(end), "no table has a time for this heat", report)
