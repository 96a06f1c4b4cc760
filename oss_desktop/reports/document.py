"""What a report holds, as plain data that HTML, PDF, Excel and the window all draw."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from typing import Literal

from oss_desktop.sdk import Figure, Floats, Prediction, Table
from oss_desktop.widgets.words import with_interval

Cell = str | int | float
Style = Literal["line", "points", "background", "joined", "estimate", "predicted", "envelope"]


@dataclass(frozen=True, eq=False)
class Trace:
    """`low` to `high` is a band around a line, and a bar on each point."""

    label: str
    x: Floats
    y: Floats
    low: Floats | None = None
    high: Floats | None = None
    style: Style = "line"


@dataclass(frozen=True, eq=False)
class Chart:
    """With a `zone`, x is time. `marks` are the x of upright lines, which are numbered from 1."""

    title: str
    x_label: str
    y_label: str
    traces: tuple[Trace, ...]
    note: str = ""
    zone: tzinfo | None = None
    target: tuple[float, float] | None = None
    marks: tuple[float, ...] = ()


Block = str | Chart | Figure


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True, eq=False)
class Report:
    """`data` makes long tables of numbers, which only the spreadsheet gets."""

    title: str
    facts: tuple[tuple[str, str], ...]
    cautions: tuple[str, ...]
    simulated: bool
    sections: tuple[Section, ...]
    data: Callable[[], Sequence[Table]] = tuple


@dataclass(frozen=True, eq=False)
class Reproduction:
    """Journalled advice, worked out again."""

    matches: bool
    verdict: str
    differences: Table


def moment(time: float, zone: tzinfo, pattern: str = "%Y-%m-%d %H:%M") -> str:
    return datetime.fromtimestamp(time, zone).strftime(pattern)


def without_blanks(table: Table) -> Table:
    """The table, less the columns that are empty throughout."""
    kept = [i for i in range(len(table.columns)) if any(row[i] != "" for row in table.rows)]
    rows = tuple(tuple(row[i] for i in kept) for row in table.rows)
    return replace(table, columns=tuple(table.columns[i] for i in kept), rows=rows)


def numeric_columns(table: Table) -> set[int]:
    """Those to align on the right. The first names its row."""
    return {
        index
        for index, cells in enumerate(zip(*table.rows[:200], strict=False))
        if index and all(not isinstance(c, str) or re.fullmatch(r"[-–]?[\d,.]*%?( ± .*)?", c) for c in cells)
    }


def spelled_prediction(prediction: Prediction) -> str:
    value, interval = with_interval(prediction)
    return f"{value} {interval if interval[0] == '±' else f'({interval})'} {prediction.unit}".strip()


def titled(title: str, unit: str) -> str:
    return f"{title} ({unit})" if unit else title
