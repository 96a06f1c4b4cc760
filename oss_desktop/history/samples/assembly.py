"""Applies a mapping to channels, checks the samples and gathers them into a history."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from oss_desktop.history.cells import names
from oss_desktop.history.cells.actions import with_amounts
from oss_desktop.history.channels import Channel, Texts
from oss_desktop.history.mapping import ColumnRule, FileMapping
from oss_desktop.history.report import REPEAT, Fate, Report
from oss_desktop.history.samples.marking import marks_of, start_channel, with_heats
from oss_desktop.history.samples.totalisers import doses_of
from oss_desktop.history.units import canonical, convert
from oss_desktop.sdk import (
    ACCEPTED,
    MINUTE_S,
    History,
    Quality,
    Refusal,
    Rows,
    Series,
    Signal,
    Signals,
    listed,
    to_iso,
)

FAILURE_CODES = (9999, -9999, 32767, -32768, 65535, 99999)
MOLTEN_C = 1000
BLANK = np.array("", object)


def assembled(
    channels: Sequence[Channel], mapping: FileMapping, signals: Signals | None, report: Report
) -> History:
    marks = marks_of(channels, mapping.heats) if mapping.heats else None
    by_signal: dict[tuple[str, bool], list[Channel]] = {}
    left_out: dict[str, None] = {}
    present = {channel.name for channel in channels}
    for channel in channels:
        given = mapping.for_column(channel.table, channel.name, present)
        own_name = names.as_declared(signals, channel.name) if signals else channel.name
        rule = given or ColumnRule(signal=own_name if mapping.keep_others else "")
        if not rule.signal:
            left_out[channel.name] = None
            continue
        signal = signals.find(rule.signal) if signals else None
        if signals and given and mapping.unit and (signal is None or signal.name == rule.signal[:-1] + "."):
            report.note(
                f"The unit {mapping.unit} does not use {rule.signal!r}, which {channel.name!r} maps to."
            )
        if marks is not None and not (signal and signal.plantwide):
            channel = with_heats(channel, marks, rule.stamped_late_minutes * MINUTE_S, report)
        channel = _checked(_converted(_timed(channel, rule), rule, signal), rule, signal, report)
        if signal and signal.plantwide:
            channel = replace(channel, heat=None)
        elif signal and (channel.heat is None or (channel.heat == "").any()):
            lines = channel.lines if channel.heat is None else channel.lines[channel.heat == ""]
            report.add(Fate.DOUBTFUL, "no heat, so the unit cannot use it", channel.file, lines, channel.name)
        by_signal.setdefault((rule.signal, rule.totaliser), []).append(channel)
    if marks is not None and mapping.heats and mapping.heats.start_signal:
        by_signal.setdefault((mapping.heats.start_signal, False), []).append(
            start_channel(marks, mapping.heats)
        )
    _note_names(channels, mapping, list(left_out), report)
    merged = [(name, _merged(same, total, report)) for (name, total), same in by_signal.items()]
    return _gathered(merged)


def _note_names(
    channels: Sequence[Channel], mapping: FileMapping, left_out: list[str], report: Report
) -> None:
    there = {names.loosely(name) for c in channels for name in (c.name, f"{c.table}/{c.name}")}
    absent = [key for key, rule in mapping.columns.items() if rule.signal and names.loosely(key) not in there]
    if left_out:
        report.note(f"Not mapped, so left out: {listed(left_out, 20)}.")
    if absent:
        report.note(f"In the mapping but not in the files: {listed(absent, 20)}.")


def _timed(channel: Channel, rule: ColumnRule) -> Channel:
    time = (
        np.fmin(channel.start, channel.time)
        if rule.at == "start" and channel.start is not None
        else channel.time
    )
    time = time + rule.period_minutes * MINUTE_S if rule.period_minutes else time
    known_at = time + rule.delay_minutes * MINUTE_S if rule.delay_minutes else time
    if channel.known_at is not None:
        known_at = np.where(np.isnan(channel.known_at), known_at, channel.known_at)
        known_at = np.maximum(known_at, time) if rule.period_minutes else known_at
    time = time - rule.stamped_late_minutes * MINUTE_S if rule.stamped_late_minutes else time
    return replace(channel, time=time, known_at=known_at, start=None)


def _converted(channel: Channel, rule: ColumnRule, signal: Signal | None) -> Channel:
    """The channel in the form and unit of its signal."""
    form = signal.form if signal else channel.form
    nothing = np.broadcast_to(np.nan, len(channel))
    if channel.form == "time" and form == "number":  # the moment of an event
        return replace(channel, time=channel.value, known_at=channel.value, value=np.ones(len(channel)))
    if channel.form == "time":
        return replace(channel, text=np.array([to_iso(t) for t in channel.value], object), value=nothing)
    if form in ("text", "time"):
        keeps_value = channel.verbatim and channel.cells is not None and channel.cells.type != "string"
        text = channel.text if channel.form == "text" else channel.as_written()
        value = channel.value if keeps_value else nothing
        if rule.signal == ACCEPTED and text is not None:
            text, value = with_amounts(text, value)
        return replace(channel, text=text, value=value, form="text")
    channel = channel if channel.verbatim else replace(channel, text=None)
    if signal is None:
        if rule.measured_in:
            raise Refusal(
                f"{channel.name!r} cannot be converted from {rule.measured_in}, as {rule.signal!r} is not a "
                "signal of a unit. Give --unit, correct the signal, or take measured_in out of the mapping."
            )
        return channel
    source = rule.measured_in or (canonical(channel.unit) if signal.unit else "") or ""
    try:
        return replace(channel, value=convert(channel.value, source, signal.unit))
    except Refusal as refusal:
        raise Refusal(f"{channel.file}, {channel.name!r} as {rule.signal}: {refusal}") from None


def _checked(channel: Channel, rule: ColumnRule, signal: Signal | None, report: Report) -> Channel:
    value = channel.value
    if channel.form != "number" or (channel.verbatim and not signal) or not len(value):
        return channel
    if rule.failed:
        codes = np.array(rule.failed, float)
        source = rule.measured_in or canonical(channel.unit) or ""
        codes = convert(codes, source, signal.unit) if signal and signal.unit else codes
        channel = channel.failing(np.isin(value, codes), "the mapping's code for a failure", report)
    if signal and not rule.totaliser:
        reason = f"outside {signal.low:g} to {signal.high:g} {signal.unit}".strip()
        channel = channel.failing((value < signal.low) | (value > signal.high), reason, report)
    if np.fmax.reduce(np.abs(value)) >= MOLTEN_C:
        suspect = np.isin(value, FAILURE_CODES)
        if "temp" in names.folded(rule.signal) or canonical(channel.unit) == "°C":
            suspect |= value == 0
        others = value[~suspect & np.isfinite(value)] if suspect.any() else value[:0]
        if len(others):
            low, high = np.percentile(np.abs(others), [1, 99])
            failed = suspect & np.where(value == 0, low > MOLTEN_C, np.abs(value) > 2 * high)
            channel = channel.failing(failed, "a failed probe's code, such as 0 or 9999", report)
    return channel


def _column(parts: Sequence[Channel], name: str) -> Any:
    columns = [getattr(part, name) for part in parts]
    if len(parts) == 1 or all(column is None for column in columns):
        return columns[0]
    pairs = zip(columns, parts, strict=True)
    return np.concatenate([np.full(len(part), "", object) if c is None else c for c, part in pairs])


def _merged(parts: list[Channel], totaliser: bool, report: Report) -> Channel:
    """One signal's channels as one, without repeats; as doses if it is a total."""
    keys = ("time", "value", "quality", "known_at", "heat", "text")
    whole = replace(parts[0], **{name: _column(parts, name) for name in (*keys, "rows", "lines")})
    ends = np.cumsum([len(part) for part in parts])

    def count(fate: Fate, reason: str, index: Any) -> None:
        owners = ends.searchsorted(index, "right")
        for n in np.unique(owners):
            report.add(fate, reason, parts[n].file, whole.lines[index[owners == n]], parts[n].name)

    kept: Any = slice(None)
    in_order = (whole.time[1:] > whole.time[:-1]).all()
    if not in_order and not (len(parts) == 1 and whole.verbatim):
        shared = np.flatnonzero(pd.Index(whole.time).duplicated(keep=False))
        columns = {name: column[shared] for name in keys if (column := getattr(whole, name)) is not None}
        repeats = shared[pd.DataFrame(columns).duplicated().to_numpy()]
        count(Fate.DROPPED, REPEAT, repeats)
        kept = np.delete(np.arange(len(whole)), repeats)
        if whole.form == "number" and whole.heat is None:
            left = np.setdiff1d(shared, repeats, assume_unique=True)
            rivals = left[
                pd.MultiIndex.from_arrays([whole.time[left], _column([whole], "known_at")[left]]).duplicated()
            ]
            count(Fate.DOUBTFUL, "another value has the same time", rivals)
    if not totaliser:
        return whole if isinstance(kept, slice) else whole.take(kept)
    index = np.arange(len(whole))[kept]
    index = index[np.isfinite(whole.value[index]) & (whole.quality[index] != Quality.BAD)]
    index = index[np.argsort(whole.time[index], kind="stable")]
    doses = doses_of(whole.value[index])
    count(Fate.DOUBTFUL, "the total was reset; counted from zero", index[doses.resets])
    count(Fate.DROPPED, "the total fell without a reset", index[doses.glitches])
    return replace(whole.take(index[doses.at]), value=doses.amount)


def _gathered(signals: list[tuple[str, Channel]]) -> History:
    tags: list[History] = []
    rows: list[Channel] = []
    labels: list[str] = []
    texts = {id(t): t for _, channel in signals for t in (channel.heat, channel.text) if t is not None}
    filled = {key: column != "" for key, column in texts.items()}  # a table's columns share its heats
    for name, channel in signals:
        own = (
            np.zeros(len(channel), bool)
            | filled.get(id(channel.heat), False)
            | filled.get(id(channel.text), False)
        )
        if not own.all():
            tag = channel.take(~own) if own.any() else channel
            tags.append(History(tags={name: Series.of(tag.time, tag.value, tag.known_at, tag.quality)}))
        if own.any():
            rows.append(channel if own.all() else channel.take(own))
            labels.append(name)
    if not rows:
        return History.join(tags)
    return History(_rows(rows, np.array(labels, object)), History.join(tags).tags)


def _rows(parts: list[Channel], signals: Texts) -> Rows:
    """The samples in `known_at` order, and within that in the order of the files' lines."""
    first, keys = parts[0], ("time", "known_at", "heat", "lines")
    if all(part.text is None and all(getattr(part, k) is getattr(first, k) for k in keys) for part in parts):
        return _grid(parts, signals)
    known_at = _column(parts, "known_at")
    order = np.lexsort((_column(parts, "lines"), known_at))

    def column(name: str) -> Any:
        whole = _column(parts, name)
        return np.broadcast_to(BLANK, len(order)) if whole is None else whole[order]

    signal = signals.take(np.repeat(np.arange(len(parts)), [len(part) for part in parts])[order])
    heat, text = column("heat"), column("text")
    return Rows(column("time"), heat, signal, column("value"), known_at[order], column("quality"), text)


def _grid(parts: list[Channel], signals: Texts) -> Rows:
    """The quick way, for the full columns of one table: its lines are sorted, and not its cells."""
    order = np.lexsort((parts[0].lines, _column(parts[:1], "known_at")))

    def of_line(name: str) -> Any:
        return np.broadcast_to(getattr(parts[0], name)[order, None], (len(order), len(parts))).flatten()

    def of_cell(name: str) -> Any:
        return np.stack([getattr(part, name) for part in parts]).T[order].ravel()

    time, heat = of_line("time"), of_line("heat")
    signal = np.tile(signals, len(order))
    known_at = time if parts[0].known_at is parts[0].time else of_line("known_at")
    text = np.broadcast_to(BLANK, len(time))
    return Rows(time, heat, signal, of_cell("value"), known_at, of_cell("quality"), text)
