"""Reads all the time columns of one table, with one order of day and month."""

import re
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from oss_desktop.history.cells import dates, names
from oss_desktop.history.cells.dates import Stamps, Written
from oss_desktop.history.cells.numbers import Cell, Decimal, read_number, read_numbers, sample
from oss_desktop.history.cells.zones import to_utc
from oss_desktop.history.questions import Choice, Question
from oss_desktop.history.report import Fate, Report
from oss_desktop.history.tables.roles import Roles
from oss_desktop.history.tables.sheets import Sheet
from oss_desktop.sdk import DAY_S, Floats, Refusal

ZONE_IN_NAME = re.compile(r"(UTC|Utc|GMT|(?<![a-zA-Z])utc)(?![a-zA-Z])( ?[-+]\d\d?(:?\d\d)?)?")

SettledOrders = dict[tuple[str, ...], set[str]]  # for tables with these columns


def times_of(
    sheet: Sheet,
    roles: Roles,
    zone: str,
    report: Report,
    settled: SettledOrders,
    tags: NDArray[np.int32] | None,
) -> dict[str, Floats]:
    """Each time column in UTC, with NaN where a cell is empty or unreadable."""
    counted = {name: stamps for name in roles.times if (stamps := _counted(sheet, name))}
    written = {name: Written(sheet.columns[name]) for name in roles.times if name not in counted}
    serial = _serial(sheet, roles)
    order = sheet.rule.date_order or _order(sheet, written, settled, serial)
    times = {}
    for name in roles.times:
        clock, offset = counted.get(name) or written[name].under(order)
        clock = np.where((clock > dates.EARLIEST_S) & (clock < dates.LATEST_S), clock, np.nan)
        _check_readable(sheet, name, clock, order, written.get(name))
        if serial is not None and name == roles.time:  # it has the fractions that the text lacks
            clock = np.where((serial - clock > 0.005) & (serial - clock < 1), serial, clock)
        local = np.isnan(offset) & ~np.isnan(clock)
        if said := ZONE_IN_NAME.search(f"{name} {sheet.units.get(name, '')}"):
            offset = np.where(local, dates.offset_s(said[0].upper()), offset)
        times[name] = clock - np.nan_to_num(offset)
        if said or not local.any():
            continue
        if not zone:
            report.note("Times without an offset were read as UTC. Give the time zone if they are local.")
            continue
        placed = to_utc(np.where(local, clock, np.nan), zone, tags)
        times[name] = np.where(local, placed.time, times[name])
        for rows, reason in (
            (placed.repeated, "in the hour that the clock repeats; placed by the order of the rows"),
            (placed.skipped, "in the hour that the clock skips; read as winter time"),
        ):
            report.add(Fate.DOUBTFUL, reason, sheet.title, sheet.lines[rows], name)
    return times


def _counted(sheet: Sheet, name: str) -> Stamps | None:
    """The column's times, if they are written as numbers."""
    texts = sample(sheet.columns[name]).to_pylist()[:20]
    if 2 * sum(read_number(text)[1] == Cell.NUMBER for text in texts) <= len(texts):
        return None
    mark: Decimal = "comma" if any("," in text[-4:] for text in texts) else "point"
    value = read_numbers(sheet.columns[name], lambda row: mark).value
    if len(np.unique(value[:50])) < len(value[:50]) and any("E+" in text for text in texts):
        raise Refusal(
            f"{sheet.cell(name, 0)} is a time that a spreadsheet has rounded. Use the original file."
        )
    return dates.from_numbers(value)


def _serial(sheet: Sheet, roles: Roles) -> Floats | None:
    """WinCC's second copy of the time: an Excel day times a million."""
    if not roles.serial:
        return None
    stamps = dates.from_numbers(read_numbers(sheet.columns[roles.serial], lambda row: "point").value / 1e6)
    return stamps.clock if stamps else None


def _order(sheet: Sheet, written: dict[str, Written], settled: SettledOrders, serial: Floats | None) -> str:
    texts = list(dict.fromkeys(text for column in written.values() for text in column.dates))
    orders = dates.possible_orders(texts)
    if len(orders) > 1 and serial is not None:
        first = next(iter(written.values()))
        orders = [o for o in orders if (np.abs(first.under(o).clock - serial) < DAY_S).mean() > 0.5] or orders
    known = settled.setdefault(tuple(map(names.folded, sheet.columns)), set())
    unclear = [text for text in texts if len(set(dates.days_of(text).values())) > 1]
    if len(orders) == 1:
        if unclear or any(len(dates.days_of(text)) == 1 for text in texts):
            known.add(orders[0])
        return orders[0]
    if len(known) == 1 and known <= set(orders):
        return next(iter(known))
    example = next((text for text in unclear if set(orders) <= dates.days_of(text).keys()), None)
    name, column = next((n, c) for n, c in written.items() if not example or example in c.dates)
    if example is None:
        return orders[0]  # the dates contradict each other, which `_check_readable` refuses
    choices = tuple(Choice(o, f"{o.replace('-', ' ').capitalize()}: {_spelled(example, o)}") for o in orders)
    meanings = " or ".join(_spelled(example, order) for order in orders)
    text = f"{sheet.cell(name, column.row_of(example))} could be {meanings}. What is the order of the dates?"
    raise Question(text, "date_order", choices, sheet.table if len(known) > 1 else "")


def _spelled(text: str, order: str) -> str:
    day = date(1970, 1, 1) + timedelta(dates.days_of(text)[order])
    return f"{day.day} {day:%B %Y}"


def _check_readable(sheet: Sheet, name: str, clock: Floats, order: str, written: Written | None) -> None:
    if written and (left := dates.half_converted(written.dates)):
        raise Refusal(
            f"{sheet.cell(name, written.row_of(left))} is text among dates that a spreadsheet has "
            "converted, perhaps with day and month swapped. Use the original file."
        )
    for text in written.dates if written else []:
        days = dates.days_of(text)
        if written and order not in days and days.keys() & {"day-first", "month-first"}:
            raise Refusal(
                f"{sheet.cell(name, written.row_of(text))} is not {order}, unlike the other dates. "
                "Write all the dates in one order, and give that as --date-order or in the mapping."
            )
    cells = sheet.columns[name]
    if cells.null_count < len(cells) and np.isnan(clock).all():
        row = int(cells.is_valid().to_numpy(zero_copy_only=False).argmax())
        raise Refusal(f"{sheet.cell(name, row)} is not a time. Write it like 2024-03-05 14:02:10+02:00.")
