"""Settles what a channel holds: numbers, a switch or text, and in which unit."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from oss_desktop.history.cells import names
from oss_desktop.history.cells.numbers import Cell, Numbers, mask
from oss_desktop.history.channels import Channel, Texts
from oss_desktop.history.report import Fate, Report
from oss_desktop.history.units import canonical, convert, convertible
from oss_desktop.sdk import Quality, Refusal


def formed(channel: Channel, read: Numbers, report: Report, units: Texts | None = None) -> Channel:
    """Text in a column of numbers is a failed measurement, except in a history, where it stays text."""
    kind = read.kind[channel.rows] if read.kind.any() else np.zeros(len(channel), np.uint8)
    number, empty, _, failed, word = (kind == cell.value for cell in Cell)
    for verdict, fate in ((Quality.BAD, Fate.BAD), (Quality.UNCERTAIN, Fate.DOUBTFUL)):
        lines = channel.lines[channel.quality == verdict.value]
        report.add(fate, f"the file says {verdict.name.lower()}", channel.file, lines, channel.name)
    switch = word.any() and np.isin(channel.value[word | number], (0, 1)).all()
    is_named = names.is_label(channel.name) or _holds_grades(channel, read.unit)
    if is_named or (not switch and _holds_text(channel, number, word)):
        channel = replace(channel, form="text", text=channel.as_written())
        if channel.verbatim:
            return channel
        return channel.failing(failed, "a failure in place of a text", report).take(~empty)
    if channel.verbatim and (word.any() or channel.text is not None):
        given = "" if channel.text is None else channel.text
        channel = replace(channel, text=np.where(word, channel.as_written(), given))
        channel, word = replace(channel, value=np.where(word, np.nan, channel.value)), word & False
    elif word.any() and not switch:
        channel = replace(channel, value=np.where(word, np.nan, channel.value))
    failed = failed if switch else failed | word
    if failed.any():
        example = channel.take(np.flatnonzero(failed)[:1]).as_written()[0][:30]
        channel = channel.failing(failed, f"not a number, such as {example!r}", report)
    empty &= channel.quality != Quality.BAD.value
    empty = empty if channel.text is None else empty & (channel.text == "")
    report.add(Fate.DOUBTFUL, "empty: a failed measurement", channel.file, channel.lines[empty], channel.name)
    return _in_one_unit(channel, read.unit if units is None else units)


def _holds_text(channel: Channel, number: NDArray[np.bool_], word: NDArray[np.bool_]) -> bool:
    if not number.any():
        return bool(word.any())
    if not word.any() or channel.verbatim or (channel.value[number] % 1).any():
        return False
    codes = pc.match_substring_regex(channel.cells.take(channel.rows[word][:200]), r"^(\pL+\d|\d+\pL)[\w-]*$")
    return bool(mask(codes).mean() > 0.5 and word.sum() > number.sum() / 10)


def _holds_grades(channel: Channel, units: Texts | None) -> bool:
    """20G is not grams, nor 16K kelvins; and 304H beside 430F is not hours beside Fahrenheit."""
    if units is None or not (lettered := (own := units[channel.rows]) != "").any():
        return False
    first, *others = set(own[lettered])
    is_mixed = not all(convertible(other, first) for other in others)
    grade = r"^\s*\d{2,3}\p{Lu}\s*$" if is_mixed else r"^\s*\d\d[GK]\s*$"
    cells = channel.cells.take(channel.rows[lettered])
    return bool(mask(pc.match_substring_regex(cells, grade)).all())


def _in_one_unit(channel: Channel, units: Texts | None) -> Channel:
    unit = channel.unit or names.split_unit(channel.name)[1]
    if units is None:
        return replace(channel, unit=unit)
    own, value = units[channel.rows], channel.value.copy()
    for written in filter(None, pd.Series(own, dtype=object).value_counts().index):
        unit = unit or canonical(written) or written
        if not convertible(written, unit):
            raise Refusal(f"{channel.file}: {channel.name!r} is in both {unit} and {written}. Use one unit.")
        value[own == written] = convert(value[own == written], written, unit)
    return replace(channel, unit=unit, value=value)
