"""Reads a file of questions."""

from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from oss_desktop.history.cells import dates
from oss_desktop.history.cells.labels import ROUNDED, heat_id, is_rounded
from oss_desktop.history.report import Report
from oss_desktop.history.tables.delimited import SEPARATORS, numbered_rows, utf8_of
from oss_desktop.history.tables.headers import HEAD_ROWS
from oss_desktop.sdk import Refusal, from_iso

REMEDY = "Write each time like 2024-03-05T14:02:10+00:00."


def read_questions(path: Path, needs_heat: bool) -> list[tuple[float, str]]:
    """The times and heats of a CSV file, in its order. No row is left out, as each has its answer."""
    rows = _rows(path, {"time", "heat"} if needs_heat else {"time"})
    heats = {line: cells.get("heat", "") for line, cells in rows.items()}
    for line in (line for line, heat in heats.items() if is_rounded(heat)):
        raise Refusal(f"{path}, line {line}: {heats[line]!r} {ROUNDED}")
    times = _times(path, {line: cells.get("time", "") for line, cells in rows.items()})
    return list(zip(times, map(heat_id, heats.values()), strict=True))


def _rows(path: Path, needed: set[str]) -> dict[int, dict[str, str]]:
    """By line, the filled rows under the first that has the needed names."""
    try:
        data = utf8_of(path, True, "", Report())
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    for separator in sorted(SEPARATORS, key=lambda s: (-data.count(s.encode()), s != ",")):
        rows = ((line, [cell.strip() for cell in row]) for line, row in numbered_rows(data, separator, path))
        for _, header in islice(rows, HEAD_ROWS):
            if needed <= set(names := [name.lower() for name in header]):
                filled = {line: row for line, row in rows if any(row)}
                for line in (line for line, row in filled.items() if any(row[len(names) :])):
                    raise Refusal(
                        f"{path}, line {line} has more cells than the header has names. Correct it."
                    )
                return {line: dict(zip(names, row, strict=False)) for line, row in filled.items()}
    raise Refusal(f"{path} has no header time,heat. Add it.")


def _times(path: Path, texts: dict[int, str]) -> list[float]:
    with suppress(ValueError):
        return [from_iso(text) for text in texts.values()]
    written, lines = dates.Written(pa.array(list(texts.values()), pa.string())), list(texts)
    orders = dates.possible_orders(written.dates)
    if len(orders) > 1 or dates.half_converted(written.dates):
        raise Refusal(
            f"{path}: its dates, such as {written.dates[0]!r}, could be day or month first. {REMEDY}"
        )
    clock, offset = written.under(orders[0])
    for line in (lines[row] for row in np.flatnonzero(np.isnan(clock))):
        raise Refusal(f"{path}, line {line}: {texts[line][:40]!r} is not a time. {REMEDY}")
    return list((clock - np.nan_to_num(offset)).tolist())
