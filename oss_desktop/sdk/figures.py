"""A method's own result pages, as plain data that the wizard and the reports both draw."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from io import StringIO
from typing import Literal

import numpy as np

from oss_desktop.sdk.history import Floats


@dataclass(frozen=True, eq=False)
class Line:
    label: str
    x: Floats
    y: Floats
    points: bool = False


@dataclass(frozen=True, eq=False)
class Plot:
    title: str
    x_label: str
    y_label: str
    lines: tuple[Line, ...]
    note: str = ""
    log_x: bool = False
    log_y: bool = False
    kind: Literal["plot"] = "plot"


@dataclass(frozen=True, eq=False)
class Bars:
    title: str
    value_label: str
    labels: tuple[str, ...]
    values: Floats
    note: str = ""
    kind: Literal["bars"] = "bars"

    @classmethod
    def largest(
        cls, title: str, value_label: str, labels: Sequence[str], values: Floats, note: str = ""
    ) -> Bars:
        """The 15 values of the largest size, in falling order."""
        order = np.argsort(-np.abs(values), kind="stable")[:15]
        return cls(title, value_label, tuple(labels[index] for index in order), values[order], note)


@dataclass(frozen=True, eq=False)
class HeatMap:
    """`values` has a row for each of `rows`. NaN stays blank."""

    title: str
    value_label: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    values: Floats
    note: str = ""
    kind: Literal["map"] = "map"


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str | int | float, ...], ...]
    note: str = ""
    kind: Literal["table"] = "table"

    def as_csv(self) -> str:
        """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
        out = StringIO()
        csv.writer(out).writerows([map(_inert, row) for row in (self.columns, *self.rows)])
        return out.getvalue()


@dataclass(frozen=True, eq=False)
class Text:
    """Shown in a fixed-width font, with its lines kept."""

    title: str
    text: str
    note: str = ""
    kind: Literal["text"] = "text"


Figure = Plot | Bars | HeatMap | Table | Text


def _inert(cell: str | int | float) -> str | int | float:
    if not isinstance(cell, str) or not cell.lstrip().startswith(("=", "+", "-", "@")):
        return cell
    return cell if cell[1:].replace(".", "", 1).isdecimal() and cell[0] in "+-" else f"'{cell}"
