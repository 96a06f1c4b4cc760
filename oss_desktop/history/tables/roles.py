"""Works out which column of a table is the time, the heat, the tag's name, the value and the quality."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from oss_desktop.history.cells import dates, names, qualities
from oss_desktop.history.cells.names import END_WORDS, START_WORDS, TIME_WORDS, VALUE_WORDS, bare, stem
from oss_desktop.history.cells.numbers import Cell, as_text, is_text, read_number, sample
from oss_desktop.history.questions import Choice, Question
from oss_desktop.history.tables.sheets import Sheet
from oss_desktop.sdk import Refusal

HISTORY_COLUMNS = {"time", "heat", "signal", "value", "text", "quality", "known_at"}
WINCC_TIME = "timems"
LOOKED_AT = 16
DAY_NUMBER = re.compile(r"\d{5}")  # Excel's, with no time of day


@dataclass
class Roles:
    """Column names; "" for none. `own_time` pairs a value column with a time column of its own."""

    time: str = ""
    end: str = ""
    known_at: str = ""
    heat: str = ""
    signal: str = ""
    value: str = ""
    quality: str = ""
    unit: str = ""
    serial: str = ""
    times: list[str] = field(default_factory=list)
    values: list[str] = field(default_factory=list)
    own_time: dict[str, str] = field(default_factory=dict)
    own_quality: dict[str, str] = field(default_factory=dict)
    is_history: bool = False


class _Columns:
    """The columns that have no role yet, with a few cells of each."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.free = sheet, list(sheet.columns)
        samples = {name: sample(cells).to_pylist() for name, cells in sheet.columns.items()}
        self.seen = {name: texts[:: len(texts) // LOOKED_AT + 1] for name, texts in samples.items()}

    def mostly(self, name: str, test: Callable[[str], object]) -> bool:
        texts = [text for text in self.seen[name] if read_number(text)[1] not in (Cell.DASH, Cell.FAILED)]
        return bool(texts) and 2 * sum(bool(test(text)) for text in texts) >= len(texts)

    def is_number(self, name: str) -> bool:
        return self.mostly(name, lambda text: read_number(text)[1] == Cell.NUMBER)

    def is_time(self, name: str) -> bool:
        if pa.types.is_timestamp(self.sheet.columns[name].type) or self.mostly(name, dates.is_stamp):
            return not (names.is_heat(name) or names.is_label(name) or bare(name) in names.VALUES)
        if not (names.is_time(name) or _edge(name)) or not self.is_number(name):
            return False
        return dates.from_numbers(np.array([read_number(text)[0] for text in self.seen[name]])) is not None

    def is_quality(self, name: str) -> bool:
        def says(text: str) -> bool:
            coded = (read_number(text)[0] % 1 == 0 or text.startswith("0x")) and bare(name) != "status"
            return coded or qualities.word_verdict(text) is not None

        certain = bare(name) in (*qualities.SAID_BY_NAME, "iptrendqstatus")
        return certain or not self.seen[name] or self.mostly(name, says)

    def counts_heats(self, name: str) -> bool:
        """Whether a column such as "Charge" or "Tap" holds ids, and not a weight, a position or tags."""
        if not self.is_number(name):
            tags = self.named(names.VALUES) and not self.named(names.TAGS | names.MAYBE_TAGS)
            return not tags and self.mostly(name, re.compile(r"\d").search)
        ids = np.array([read_number(text)[0] for text in self.seen[name]])
        steps = np.diff(ids)
        in_order = min((steps < 0).sum(), (steps > 0).sum()) <= len(steps) / 5
        return bare(name) == "key" or bool(in_order and not np.nan_to_num(ids % 1).any())

    def given(self, role: str) -> str | None:
        if not (name := getattr(self.sheet.rule, role, None)):
            return name
        for column in sorted(self.sheet.columns, key=lambda column: column != name):
            if names.folded(column) == names.folded(name):
                return column
        has = ", ".join(list(self.sheet.columns)[:12])
        raise Refusal(f"{self.sheet.title} has no column {name!r} for its {role}. Choose one of: {has}.")

    def claim(self, role: str, candidates: Iterable[str]) -> str:
        name = self.given(role)
        name = next((c for c in candidates if c in self.free), "") if name is None else name
        self.free = [column for column in self.free if column != name]
        return name

    def named(self, known: Iterable[str]) -> list[str]:
        return [name for name in self.free if bare(name) in known]

    def ask(self, role: str, text: str, candidates: list[str]) -> Question:
        choices = tuple(Choice(name, name) for name in candidates)
        return Question(f"{self.sheet.title}: {text}", role, choices, self.sheet.table)


def roles_of(sheet: Sheet) -> tuple[Sheet, Roles]:
    """The roles, and the sheet with any column of dates joined to its times of day."""
    columns = _Columns(sheet)
    if (dated := _with_dates(columns)) is not sheet:
        columns = _Columns(dated)
    roles = Roles()
    reserved = {columns.given(role) for role in ("time", "end", "known_at")}
    columns.free = [name for name in columns.free if name not in reserved]
    weak = [n for n in columns.free if names.is_heat(n, names.MAYBE_HEATS)]
    weak = list(filter(columns.counts_heats, weak))
    roles.heat = columns.claim("heat", [*filter(names.is_heat, columns.free), *weak])
    roles.serial = columns.claim("serial", columns.named({WINCC_TIME}) if columns.named(names.TAGS) else [])
    roles.times = [name for name in dated.columns if name in reserved or name in columns.free]
    roles.times = [name for name in roles.times if name in reserved or columns.is_time(name)]
    columns.free = [name for name in columns.free if name not in roles.times]
    by_rank = (name for known in names.QUALITIES for name in columns.named({known}))
    roles.quality = columns.claim("quality", filter(columns.is_quality, by_rank))
    _find_tags(columns, roles)
    if not roles.signal:
        stems = {stem(name, VALUE_WORDS): name for name in columns.free}
        for name in columns.free:
            owner = stems.get(stem(name, frozenset({"quality"})), name)
            if owner != name and "quality" in names.words(name) and columns.is_quality(name):
                roles.own_quality[owner] = name
        spare = {*roles.own_quality.values(), *columns.named(names.KNOWN_ATS)}
        roles.values = [name for name in columns.free if name not in spare]
    if not roles.times:
        _refuse_unreadable_times(columns)
    _find_times(columns, roles)
    plain = {name.lower() for name in dated.columns}
    roles.is_history = {"time", "signal", "value"} <= plain <= HISTORY_COLUMNS
    return dated, roles


def _edge(name: str) -> str:
    words = set(names.words(name))
    return "start" if words & START_WORDS else "end" if words & END_WORDS else ""


def _with_dates(columns: _Columns) -> Sheet:
    sheet = columns.sheet
    stamped = [name for name in columns.free if columns.mostly(name, dates.is_stamp)]
    clocks = [name for name in columns.free if columns.mostly(name, dates.is_clock)]
    if set(stamped) <= set(clocks):  # 14.02.10 is a date unless another column is
        clocks = [name for name in clocks if name not in stamped]
    stamped = [name for name in stamped if name not in clocks]
    days = [n for n in stamped if not columns.mostly(n, lambda t: dates.has_clock(t) and "00:00:00" not in t)]
    if not (clocks and days and days == stamped):
        dated = [
            name
            for name in columns.free
            if columns.is_time(name) and not columns.mostly(name, DAY_NUMBER.fullmatch)
        ]
        if undated := [name for name in clocks if days == stamped and names.is_time(name) and not dated]:
            raise Refusal(
                f"{sheet.title}: {undated[0]!r} has times of day but no dates. Add them, like 2024-03-05."
            )
        return sheet
    if len(days) > 1 and len(days) != len(clocks):
        raise Refusal(
            f"{sheet.title}: it is not clear which date {clocks[0]!r} is on. Join them in a column."
        )
    joined = {name: cells for name, cells in sheet.columns.items() if name not in days}
    for clock, day in zip(clocks, days * len(clocks), strict=False):
        date = pc.replace_substring_regex(as_text(sheet.columns[day]), r"[ T]00:00:00(\.0+)?$", "")
        joined[clock] = pc.binary_join_element_wise(date, as_text(sheet.columns[clock]), " ")
    return replace(sheet, columns=joined)


def _find_tags(columns: _Columns, roles: Roles) -> None:
    """A long table has a column of tags' names and one of values."""
    numbers = [name for name in columns.free if columns.is_number(name)]
    values = columns.named(names.VALUES)
    spoken_for = {*numbers, *values, *columns.named(names.UNITS)}
    texts = [name for name in columns.free if name not in spoken_for]
    texts = [name for name in texts if columns.seen[name] and is_text(columns.sheet.columns[name])]
    tags = [name for name in columns.named(names.TAGS) if values or name in texts]
    if values or len(numbers) == 1:
        tags += [name for name in columns.named(names.MAYBE_TAGS) if name in texts]
    if len(values) == 1 and set(numbers) <= set(values) and len(texts) == 1:
        tags += texts
    roles.signal = columns.claim("signal", tags)
    if roles.signal:
        candidates = values or [name for name in numbers if name != roles.signal]
        if len(candidates) > 1 and not columns.given("value"):
            raise columns.ask("value", f"which column holds the values of {roles.signal!r}?", candidates)
        roles.value = columns.claim("value", candidates)
        if not roles.value:
            title = columns.sheet.title
            raise Refusal(f"{title} names tags in {roles.signal!r} but has no column of values. Add one.")
        roles.unit = columns.claim("unit", columns.named(names.UNITS))
        roles.values = [roles.value]


def _find_times(columns: _Columns, roles: Roles) -> None:
    sheet, free = columns.sheet, list(roles.times)
    if len(free) > 1 and not roles.signal:
        _pair(sheet, roles)
        free = [name for name in free if name not in roles.own_time.values()]
    columns.free = free
    roles.known_at = columns.claim("known_at", columns.named(names.KNOWN_ATS) if len(free) > 1 else [])
    timed = [name for name in roles.values if name not in roles.own_time and columns.seen[name]]
    about = {name: stem(name, TIME_WORDS, START_WORDS, END_WORDS) for name in columns.free}
    starts, ends = ([name for name in about if _edge(name) == edge] for edge in ("start", "end"))
    periods = {start: end for start in starts for end in ends if about[start] == about[end]}
    periods = {start: end for start, end in periods.items() if timed or about[start]}
    plain = [name for name in about if bare(name) in names.PLAIN_TIMES]
    with_clock = [name for name in about if columns.mostly(name, dates.has_clock) or columns.is_number(name)]
    candidates = [name for name in plain if name in with_clock] or list(periods) or with_clock or list(about)
    candidates = [name for name in candidates if "utc" in names.words(name)] or candidates
    if not (timed or periods or plain or roles.signal):
        candidates = []
    elif timed and not candidates and not roles.heat:
        candidates = roles.times
    if len(candidates) > 1 and columns.given("time") is None:
        raise columns.ask("time", "which column is the time of the values?", candidates)
    columns.free += candidates
    roles.time = columns.claim("time", candidates)
    roles.end = columns.claim("end", [periods.get(roles.time, "")])


def _refuse_unreadable_times(columns: _Columns) -> None:
    """In a table without times, a column that is named as if it held them."""
    for name in columns.named(names.PLAIN_TIMES - {"t"}):
        for row, text in enumerate(as_text(columns.sheet.columns[name][:1000]).to_pylist()):
            if text and not dates.is_stamp(text):
                place = columns.sheet.cell(name, row)
                raise Refusal(f"{place} is not a date and time. Write it like 2024-03-05 14:02:10.")


def _pair(sheet: Sheet, roles: Roles) -> None:
    """Gives each value column the time column that is named after it, or the one of many before it."""
    about = {stem(name, TIME_WORDS): name for name in roles.times}
    alike = len(about) == 1 and any(name.endswith(" (2)") for name in roles.times)
    latest = ""
    for name in sheet.columns:
        latest = name if name in roles.times else latest
        key = stem(name, VALUE_WORDS)
        if name in roles.values and (own := latest if alike else key and about.get(key)):
            roles.own_time[name] = own
