"""Reads cells as dates and times, in the spellings of historians and spreadsheets."""

import math
import re
import unicodedata
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from oss_desktop.history.cells.numbers import Cells, as_text, distinct, is_text
from oss_desktop.sdk import DAY_S, Floats

ORDERS = ("day-first", "month-first", "year-first")
EXCEL_DAY_OF_1970 = 25569
EARLIEST_S, LATEST_S = 1e8, 4.2e9  # 1973 to 2103: anything else is a placeholder or a slip
CLOCK = (
    r"(?P<hour>\d{1,2})[:.](?P<minute>[0-5]\d)(?:[:.](?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r"\s*(?P<half>[AaPp]\.? ?[Mm]\.?)?\s*(?P<zone>[A-Za-z]{0,4} ?(?:[-+]\d\d?:?(?:\d\d)?)?)"
)
STAMP = rf"^(?P<day>.*?)(?:(?:[ T_]+|, | - ){CLOCK})?$"
ZONE_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9}
ZONE_HOURS |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
MONTH_NAMES = (  # in English, German, French, Spanish and Portuguese
    "january januar jänner janvier enero janeiro",
    "february februar février fevrier febrero fevereiro",
    "march märz maerz mrz mars marzo março",
    "april avril abril",
    "may mai mayo maio",
    "june juni juin junio junho",
    "july juli juillet julio julho",
    "august août aout agosto",
    "september septembre septiembre setembro",
    "october oktober octobre octubre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dezembro",
)
MONTHS = {
    name[:length]: number
    for number, names in enumerate(MONTH_NAMES, 1)
    for name in names.split()
    for length in range(4 if name.startswith("jui") else 3, len(name) + 1)
}
ONE_NUMBER = re.compile(r"-?\d*[.,]?\d*")
WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
DAY_PARTS = re.compile(r"(\w+?)([-/., 年]+)(\w+?)[-/., 月]+(\d+)[.日]?")


class Stamps(NamedTuple):
    """`clock` is what the clock showed, as seconds since 1970; `offset` is NaN where none was written."""

    clock: Floats
    offset: Floats


@lru_cache(maxsize=65536)
def days_of(text: str) -> dict[str, int]:
    """The days since 1970 that a date can mean, under each order that allows it."""
    plain = WEEKDAY.sub("", unicodedata.normalize("NFKC", text[:60]).casefold())
    if not (match := DAY_PARTS.fullmatch(plain)):
        return {}
    a, _, b, c = match.groups()
    if len(a) == 4 and a.isdecimal():
        readings = dict.fromkeys(ORDERS, (a, b, c))
    elif not a.isdecimal():
        readings = dict.fromkeys(ORDERS, (c, a, b))
    elif not b.isdecimal():
        readings = dict.fromkeys(ORDERS, (c, b, a))
    else:
        readings = {"day-first": (c, b, a), "month-first": (c, a, b), "year-first": (a, b, c)}
    days = {}
    for order, (year, month, day) in readings.items():
        if len(year) in (2, 4) and len(day) <= 2 and len(month) < 12:
            try:
                full = int(year) + (0 if len(year) == 4 else 2000 if int(year) < 70 else 1900)
                found = date(full, MONTHS.get(month) or int(month), int(day))
            except ValueError:
                continue
            days[order] = (found - date(1970, 1, 1)).days
    return days


def is_stamp(text: str) -> bool:
    """Whether the text is a date, with or without a time of day."""
    if not 5 < len(text) < 60 or ONE_NUMBER.fullmatch(text):
        return False
    match = re.match(STAMP, _ascii(text))
    return bool(match and days_of(match["day"]))


def is_clock(text: str) -> bool:
    return bool(re.fullmatch(CLOCK, text)) and (":" in text or text.count(".") == 2)


def has_clock(text: str) -> bool:
    match = re.match(STAMP, _ascii(text))
    return bool(match and match["hour"])


def possible_orders(dates: Sequence[str]) -> list[str]:
    """The orders of day, month and year that explain the most dates, one for each distinct meaning."""
    read = [days for days in map(days_of, dates) if days]
    fits = {order: [days[order] for days in read if order in days] for order in ORDERS}
    most = max(map(len, fits.values()))
    fits = {order: days for order, days in fits.items() if len(days) == most}
    if len(fits) > 1 and most and "year-first" in fits:  # two-digit years: a day taken for one spans decades
        spans = {order: max(days) - min(days) for order, days in fits.items()}
        years = spans.pop("year-first")
        if years + 300 < min(spans.values()):
            return ["year-first"]
        if years >= min(spans.values()) + 300 or not any("-" in text for text in dates):
            del fits["year-first"]
    if "day-first" in fits and all("." in text for text in dates if text):
        return ["day-first"]  # no country writes month.day.year
    return list({tuple(days): order for order, days in reversed(fits.items())}.values())[::-1]


def half_converted(dates: Sequence[str]) -> str | None:
    """A date left as text among those that a spreadsheet has converted with day and month swapped."""
    converted = [text for text in dates if re.fullmatch(r"\d{4}-\d\d-\d\d", text)]
    left = [text for text in dates if days_of(text) and not re.match(r"\d{4}|.*[^\W\d]", text)]
    swappable = converted and all(int(text[-2:]) <= 12 for text in converted)
    return (
        left[0]
        if swappable and left and len(possible_orders(left)) == 1 and all(map(_past_12, left))
        else None
    )


def _past_12(text: str) -> bool:
    return not {"day-first", "month-first"} <= days_of(text).keys()


class Written:
    """A column of times, read as far as is possible without the order of day and month."""

    def __init__(self, cells: Cells) -> None:
        self.dates: list[str] = []
        self._stamps = _typed(cells)
        if self._stamps is None:
            coded = as_text(cells).fill_null("").dictionary_encode()
            texts = coded.dictionary
            if not pc.all(pc.string_is_ascii(texts)).as_py():
                texts = pa.array(map(_ascii, texts.to_pylist()), pa.string())
            parts = pc.extract_regex(texts, f"(?s){STAMP}")
            self._rows = coded.indices.to_numpy()
            self._days, self.dates = distinct(parts.field("day"))
            self._seconds, self._offset = _time_of_day(parts)

    def under(self, order: str) -> Stamps:
        """NaN where there is no readable time."""
        if (stamps := self._stamps) is None:
            days = np.array([days_of(text).get(order, math.nan) for text in self.dates], float)
            clock = days[self._days] * DAY_S + self._seconds
            stamps = Stamps(clock[self._rows], self._offset[self._rows])
        return stamps

    def row_of(self, text: str) -> int:
        """The first row with one of `dates`."""
        return int((self._days[self._rows] == self.dates.index(text)).argmax())


def from_numbers(value: Floats) -> Stamps | None:
    """Excel days, Unix seconds to nanoseconds, or digits such as 20240305140210; None if they are not."""
    if not np.isfinite(value).any():
        return None
    middle, local = float(np.nanmedian(value)), np.full(len(value), np.nan)
    if 30_000 < middle < 70_000:
        return Stamps(np.round((value - EXCEL_DAY_OF_1970) * DAY_S, 3), local)
    for missing in (1, 100, 10_000):  # down to seconds, minutes or hours
        if 1.99e13 < middle * missing < 2.1e13:
            whole = np.where(np.abs(value) < 1e15 / missing, value, 0).astype(np.int64) * missing
            return _typed(
                pc.strptime(pa.array(whole).cast(pa.string()), "%Y%m%d%H%M%S", "s", error_is_null=True)
            )
    for per_second in (1, 1e3, 1e6, 1e9):
        if 6e8 < middle / per_second < LATEST_S:
            return Stamps(np.round(value / per_second, 6), np.zeros(len(value)))
    return None


def _ascii(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("−", "-")


def _typed(cells: Cells) -> Stamps | None:
    """Parquet's own times, and the quick way for a column that is all ISO 8601."""
    if not is_text(cells) and not pa.types.is_timestamp(cells.type):
        return None
    first = str(next((cell for cell in cells[:100].to_pylist() if cell), "")) if is_text(cells) else ""
    zoned = bool(re.search(r":\d\d(\.\d+)?(Z|[-+][\d:]+)$", first) if is_text(cells) else cells.type.tz)
    try:
        times = cells.cast(pa.timestamp("us", "UTC" if zoned else None), safe=False)
    except pa.ArrowInvalid:
        return None
    micros = times.cast(pa.int64()).cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    return Stamps(micros / 1e6, np.broadcast_to(0.0 if zoned else np.nan, micros.shape))


def _time_of_day(parts: Cells) -> tuple[Floats, Floats]:
    def number(name: str) -> Floats:
        digits = pc.replace_substring(parts.field(name), ",", ".")
        return pc.if_else(pc.equal(digits, ""), "0", digits).cast(pa.float64()).to_numpy(zero_copy_only=False)

    hour, rest = number("hour"), number("minute") * 60 + np.round(number("second"), 6)
    codes, halves = distinct(parts.field("half"))
    half = np.array([{"a": 0, "p": 12}.get(text[:1].lower(), -1) for text in halves])[codes]
    seconds = np.where((half < 0) | (hour > 12), hour, hour % 12 + half) * 3600 + rest
    codes, zones = distinct(parts.field("zone"))
    offset = np.array([offset_s(zone) for zone in zones], float)[codes]
    return np.where((seconds <= DAY_S) & ~np.isinf(offset), seconds, np.nan), offset


def offset_s(zone: str) -> float:
    """NaN for no zone, and infinite for one that does not exist or names several, such as IST."""
    if match := re.fullmatch(r"(?:UTC|GMT)? ?([-+])(\d\d?):?(\d\d)?", zone):
        hours, minutes = int(match[2]), int(match[3] or 0)
        return (
            int(f"{match[1]}1") * (hours * 3600 + minutes * 60) if hours < 15 and minutes < 60 else math.inf
        )
    return ZONE_HOURS.get(zone.upper(), math.inf) * 3600 if zone else math.nan
