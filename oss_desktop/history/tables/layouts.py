"""Reads a table of any layout into channels: wide, long, a time for each column, or an operation a row."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from oss_desktop.history.cells import names, qualities
from oss_desktop.history.cells.labels import ROUNDED, coded_labels, heat_id, is_rounded, labels
from oss_desktop.history.cells.numbers import (
    Cell,
    Decimal,
    Numbers,
    as_text,
    distinct,
    is_text,
    marks_in,
    mask,
    read_numbers,
    sample,
)
from oss_desktop.history.channels import Channel, Texts
from oss_desktop.history.questions import Choice, Question
from oss_desktop.history.report import NOT_DATA, Fate, Report
from oss_desktop.history.tables.clocks import SettledOrders, times_of
from oss_desktop.history.tables.forms import formed
from oss_desktop.history.tables.roles import Roles, roles_of
from oss_desktop.history.tables.sheets import MOST_COLUMNS, Sheet
from oss_desktop.history.tables.strays import count_dropped, refuse_second_table
from oss_desktop.sdk import DAY_S, Quality, Refusal

MOST_TAGS = 10 * MOST_COLUMNS
MARKS = (Choice("point", "1,612.5: the point is the decimal mark"), Choice("comma", "1.612,5: the comma is"))


def channels_of(sheet: Sheet, zone: str, report: Report, settled: SettledOrders) -> list[Channel]:
    """Adds to the report only if nothing had to be asked."""
    sheet, roles = roles_of(sheet)
    if not roles.times and not roles.heat:
        cause = f"{sheet.title} has no column of dates and times, and none of heats."
        if sheet.separator and len(sheet.lines):
            raise Refusal(f"{cause} Name it with --time, or set skip = true for this table in a mapping.")
        report.note(f"{cause} It was left out.")
        return []
    table = _Table(sheet, roles, zone, settled)
    channels = [channel for channel in (table.long() if roles.signal else table.wide()) if len(channel)]
    report.extend(table.report)
    return channels


class _Table:
    def __init__(self, sheet: Sheet, roles: Roles, zone: str, settled: SettledOrders) -> None:
        self.sheet, self.roles, self.report = sheet, roles, Report()
        self.tags = coded_labels(sheet.columns[roles.signal]) if roles.signal else None
        self.times = times_of(sheet, roles, zone, self.report, settled, self.tags and self.tags[0])
        size = len(sheet.lines)
        time, start = self.times.get(roles.time, np.full(size, np.nan)), None
        if roles.time and np.isnan(time).any():
            refuse_second_table(sheet, roles.time, np.isnan(time))
        if roles.end:
            start, end = time, self.times[roles.end]
            end = np.where((start - end > DAY_S / 2) & (start - end < DAY_S), end + DAY_S, end)  # midnight
            self.doubt(end < start, "ends before it starts")
            time = np.fmax(start, end)
        known_at = self.times.get(roles.known_at)
        if known_at is not None:
            unreadable = np.isnan(known_at) & self.filled(roles.known_at) & ~np.isnan(time)
            self.doubt(unreadable, f"{roles.known_at!r} is not a time; taken as known at once")
        rows, quality = np.arange(size), self.quality(roles.quality)
        self.base = Channel(
            "", sheet.table, sheet.title, rows, sheet.lines, time, time, quality, known_at, start
        )
        self.base = replace(self.base, heat=self.heats(), verbatim=roles.is_history)

    def filled(self, *columns: str) -> NDArray[np.bool_]:
        flags = np.zeros(len(self.sheet.lines), bool)
        for name in columns:
            flags |= mask(as_text(self.sheet.columns[name]).is_valid())
        return flags

    def doubt(self, rows: NDArray[np.bool_], reason: str) -> None:
        self.report.add(Fate.DOUBTFUL, reason, self.sheet.title, self.sheet.lines[rows])

    def drop(self, rows: NDArray[np.bool_], reason: str) -> None:
        count_dropped(self.sheet, rows, reason, self.report)

    def heats(self) -> Texts | None:
        if not self.roles.heat:
            return None
        if not names.is_heat(self.roles.heat) and self.sheet.rule.heat is None:
            self.report.note(f"The column {self.roles.heat!r} was taken as the heat's id.")
        codes, written = coded_labels(self.sheet.columns[self.roles.heat])
        for code in (code for code, text in enumerate(written) if is_rounded(text)):
            raise Refusal(f"{self.sheet.cell(self.roles.heat, int((codes == code).argmax()))} {ROUNDED}")
        points_group = any("." in text for text in written) and self.marks == {"comma"}
        heat = np.array([heat_id(text, points_group) for text in written], object).take(codes)
        if self.roles.is_history:
            return heat
        given = heat != ""
        if (
            self.roles.time
            and given.sum() <= len(given) / 2
            and pd.Index(heat[given]).is_unique
            and given[:1].all()
        ):
            self.doubt(
                ~given & ~np.isnan(self.times[self.roles.time]), "no heat; given that of the row above"
            )
            return heat[np.maximum.accumulate(np.where(given, np.arange(len(heat)), 0))]
        return heat

    def quality(self, name: str) -> NDArray[np.uint8]:
        if not name:
            return np.broadcast_to(np.uint8(Quality.GOOD), len(self.sheet.lines))
        codes, texts = distinct(self.sheet.columns[name])
        scheme = self.sheet.rule.quality_codes or qualities.SAID_BY_NAME.get(names.bare(name))
        if (verdicts := qualities.verdicts(texts, scheme)) is None:
            first = min((t for t in texts if qualities.code_of(t) is not None), key=len)
            place = self.sheet.cell(name, int((codes == texts.index(first)).argmax()))
            text = f"{place} is good in some systems and bad in others. Which quality codes are these?"
            raise Question(text, "quality_codes", qualities.CHOICES)
        return np.array(verdicts, np.uint8)[codes]

    @cached_property
    def marks(self) -> set[str]:
        columns = (self.sheet.columns[name] for name in (*self.roles.values, self.roles.serial) if name)
        return marks_in(sample(cells) for cells in columns if is_text(cells))

    @cached_property
    def groups_with_commas(self) -> bool:
        """In a workbook a point alone proves nothing, since its true numbers are all spelled with one."""
        samples = (sample(self.sheet.columns[name]) for name in self.roles.values)
        return any(mask(pc.match_substring_regex(cells, r"\d,\d{3}[.,]\d")).any() for cells in samples)

    def numbers(self, name: str) -> Numbers:
        def settle(row: int) -> Decimal:
            text, separator = self.sheet.columns[name][row].as_py(), self.sheet.separator
            if len(self.marks) == 1 and (separator or "." in text):
                return "comma" if "comma" in self.marks else "point"
            if not separator and self.groups_with_commas:
                return "point"
            if not self.marks and ("," in text) == (separator == ";"):
                if separator == ";":
                    self.report.note(f"{self.sheet.cell(name, row)} was read with a decimal comma.")
                return "comma" if separator == ";" else "point"
            if names.is_label(name):
                return "point"
            place = self.sheet.cell(name, row)
            raise Question(f"{place} could have decimals or thousands. Which is the mark?", "decimal", MARKS)

        return read_numbers(self.sheet.columns[name], settle, self.sheet.rule.decimal)

    def wide(self) -> Iterator[Channel]:
        sheet, roles, base = self.sheet, self.roles, self.base
        untimed, partly_timed = np.isnan(base.time), self.filled(*roles.own_time)
        if roles.time:
            self.drop(untimed & ~partly_timed, "no readable time")
        for name in roles.values:
            cells, read = sheet.columns[name], self.numbers(name)
            if name.startswith(("Column ", "Unnamed: ")) and (np.diff(read.value) == 1).all():
                self.report.note(f"{sheet.title}: {name!r} was left out, as it only numbers the rows.")
                continue
            short = re.sub(r"(?i)(?<=\S)[ _]value[ _]?y$", "", name)
            channel = replace(base, name=short, value=read.value, cells=cells, unit=sheet.units.get(name, ""))
            if name in roles.own_quality:
                channel = replace(channel, quality=self.quality(roles.own_quality[name]))
            empty = read.kind == Cell.EMPTY
            dense = np.count_nonzero(empty) < len(empty) / 2 and (not roles.heat or len(roles.values) == 1)
            keep = (read.kind != Cell.DASH) & (~empty | (dense and bool(roles.time)))
            if own := roles.own_time.get(name):
                channel = replace(channel, time=self.times[own], start=None, timed_by="own time")
                lost = np.isnan(channel.time) & ~empty & keep
                self.report.add(Fate.DROPPED, "no readable time", sheet.title, sheet.lines[lost], name)
                keep &= ~np.isnan(channel.time)
            elif roles.time:
                lost = untimed & keep & ~empty & partly_timed
                self.report.add(Fate.DROPPED, "no readable time", sheet.title, sheet.lines[lost], name)
                keep &= ~untimed
            else:
                channel = replace(channel, timed_by="heat")
            yield formed(channel if keep.all() else channel.take(keep), read, self.report)
        yield from self.moments()

    def moments(self) -> Iterator[Channel]:
        """The periods that rows span, and the times that stamp no value."""
        roles, base = self.roles, self.base
        name = names.trimmed(roles.time, names.TIME_WORDS, names.START_WORDS)
        if base.start is not None and names.stem(roles.time, names.TIME_WORDS, names.START_WORDS):
            spans = base.take(np.repeat(np.flatnonzero(base.time > base.start), 2))
            on = np.resize([1.0, 0.0], len(spans))
            time = np.where(on == 1, base.start[spans.rows], spans.time)
            yield replace(spans, name=name, time=time, value=on, start=None, known_at=None, form="period")
        for name, moment in self.times.items():
            if name not in (roles.time, roles.end, roles.known_at, *roles.own_time.values()):
                stamped = base.time if roles.time else moment
                channel = replace(base, name=name, time=stamped, value=moment, form="time")
                channel = channel.take(self.filled(name) & (np.isfinite(base.time) | (not roles.time)))
                yield channel.without(np.isnan(channel.value), "no readable time", self.report)

    def long(self) -> Iterator[Channel]:
        sheet, roles = self.sheet, self.roles
        assert self.tags is not None
        codes, tags = self.tags
        if len(tags) > MOST_TAGS:
            raise Refusal(f"{sheet.title} has {len(tags):,} tags; the limit is {MOST_TAGS:,}. Export fewer.")
        marker = np.array([tag.upper().startswith("$RT_") for tag in tags], bool)[codes]
        untimed = np.isnan(self.base.time) & bool(roles.time)
        unnamed = (tags == "")[codes]
        self.drop(marker, NOT_DATA)
        self.drop(untimed & ~marker, "no readable time")
        self.drop(unnamed & ~untimed, "no tag name")
        used = {roles.time, roles.end, roles.known_at, roles.heat, roles.signal, roles.value, roles.quality}
        used |= {roles.unit, roles.serial, *(("text", "known_at") if roles.is_history else ())}
        if unused := [name for name in sheet.columns if name not in used]:
            self.report.note(f"{sheet.title}: these columns were not used: {', '.join(unused)}.")
        read = self.numbers(roles.value)
        units = labels(sheet.columns[roles.unit]) if roles.unit else None
        base = replace(self.base, value=read.value, cells=sheet.columns[roles.value])
        base = replace(base, unit=sheet.units.get(roles.value, ""), timed_by="row" if roles.time else "heat")
        if roles.is_history and "text" in sheet.columns:
            base = replace(base, text=labels(sheet.columns["text"]))
        rows = np.flatnonzero(~(marker | untimed | unnamed) & (read.kind != Cell.DASH))
        rows = rows[np.argsort(codes[rows].astype(np.uint16), kind="stable")]
        for group in np.split(rows, np.flatnonzero(np.diff(codes[rows])) + 1) if len(rows) else []:
            yield formed(replace(base.take(group), name=tags[codes[group[0]]]), read, self.report, units)
