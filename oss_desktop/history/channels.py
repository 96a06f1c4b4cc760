"""One column or tag of a file: the shape that every layout is read into."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from oss_desktop.history.cells.labels import labels
from oss_desktop.history.cells.numbers import Cells
from oss_desktop.history.report import Fate, Lines, Report
from oss_desktop.sdk import Floats, Quality

Texts = NDArray[np.object_]
COLUMNS = ("rows", "lines", "time", "value", "quality", "known_at", "start", "heat", "text")


@dataclass(frozen=True, eq=False)
class Channel:
    """The samples of one name in one table, in the file's order.

    A "period" is 1 from each row's start to its end; the value of a "time" is a moment. `start` is the
    start of the operation or heat that `time` ends. `time` is NaN until a table without times is joined.
    A `verbatim` channel comes from a history, so its samples were checked before.
    """

    name: str
    table: str
    file: str
    rows: NDArray[np.int64]
    lines: Lines
    time: Floats
    value: Floats
    quality: NDArray[np.uint8]
    known_at: Floats | None = None
    start: Floats | None = None
    heat: Texts | None = None
    text: Texts | None = None
    cells: Cells = None
    unit: str = ""
    form: Literal["number", "text", "time", "period"] = "number"
    timed_by: Literal["row", "own time", "heat"] = "row"
    verbatim: bool = False

    def __len__(self) -> int:
        return len(self.time)

    def take(self, index: Any) -> Channel:
        columns: dict[str, Any] = {name: getattr(self, name) for name in COLUMNS}
        return replace(self, **{name: c[index] for name, c in columns.items() if c is not None})

    def without(self, rows: NDArray[np.bool_], reason: str, report: Report) -> Channel:
        report.add(Fate.DROPPED, reason, self.file, self.lines[rows], self.name)
        return self.take(~rows) if rows.any() else self

    def failing(self, rows: NDArray[np.bool_], reason: str, report: Report) -> Channel:
        if not rows.any():
            return self
        index, quality = np.flatnonzero(rows), self.quality.copy()
        report.add(Fate.BAD, reason, self.file, self.lines[index[quality[index] != Quality.BAD]], self.name)
        quality[index] = Quality.BAD
        return replace(self, quality=quality)

    def as_written(self) -> Texts:
        if self.text is not None and self.cells is None:
            return self.text
        written = (
            labels(self.cells.take(self.rows)) if self.cells is not None else np.full(len(self), "", object)
        )
        return written if self.text is None else np.where(self.text != "", self.text, written)

    @property
    def good_values(self) -> Floats:
        return self.value[np.isfinite(self.value) & (self.quality != Quality.BAD)]

    @property
    def summary(self) -> str:
        """A few words on what it holds, to show beside its name."""
        if self.form == "text":
            return (
                f"{len(self):,} texts, such as {', '.join(dict.fromkeys(self.take(slice(3)).as_written()))}"
            )
        if self.form != "number":
            return f"{len(self) // 2:,} periods" if self.form == "period" else f"{len(self):,} times"
        if not len(values := self.good_values):
            return "no usable value"
        low, high = np.percentile(values, [1, 99])
        return f"{len(values):,} values, mostly {low:.6g} to {high:.6g} {self.unit}".strip()
