"""Counts what an import dropped or doubted, with the reason, the file and the lines."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oss_desktop.history.output import whole_file
from oss_desktop.sdk import Table

Lines = NDArray[np.int64]


REPEAT = "an exact repeat"
NOT_DATA = "not a row of data: a heading, a total or a logger's marker"


class Fate(StrEnum):
    DROPPED = "dropped"
    BAD = "marked bad"
    DOUBTFUL = "kept"


@dataclass(frozen=True, eq=False)
class Finding:
    """`column` is empty when whole rows are meant. Lines count from 1, as an editor shows them."""

    fate: Fate
    reason: str
    file: str
    column: str
    lines: Lines

    @property
    def count(self) -> int:
        return len(self.lines)

    @property
    def harmless(self) -> bool:
        """Whether no sample was lost by it."""
        return self.fate != Fate.DROPPED or self.reason in (REPEAT, NOT_DATA)

    @property
    def first_lines(self) -> str:
        return ", ".join(map(str, self.lines[:5])) + (", ..." if self.count > 5 else "")

    def __str__(self) -> str:
        place = f"{self.file}, {self.column}" if self.column else self.file
        word = "line" if self.count == 1 else "lines"
        return f"{place}: {self.count:,} {self.fate}: {self.reason} ({word} {self.first_lines})"


@dataclass(eq=False)
class Report:
    """`notes` are about whole files and columns."""

    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, fate: Fate, reason: str, file: str, lines: Any, column: str = "") -> None:
        if len(lines):
            self.findings.append(Finding(fate, reason, file, column, np.sort(np.asarray(lines, np.int64))))

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def extend(self, other: Report) -> None:
        self.findings += other.findings
        self.notes += [note for note in other.notes if note not in self.notes]

    def count(self, fate: Fate) -> int:
        return sum(finding.count for finding in self.findings if finding.fate == fate)

    def table(self) -> Table:
        """One row for each finding, to show."""
        rows = tuple(
            (f.file, f.column, f.count, f.fate.value, f.reason, f.first_lines) for f in self.findings
        )
        columns = ("File", "Column", "Count", "Fate", "Reason", "Lines")
        return Table("Dropped and doubtful rows", columns, rows, " ".join(self.notes))

    def save(self, path: Path) -> None:
        """A CSV file with one row for each line of each finding."""
        rows = (
            (f.file, n, f.column, f.fate.value, f.reason) for f in self.findings for n in f.lines.tolist()
        )
        table = Table("", ("file", "line", "column", "fate", "reason"), tuple(rows))
        with whole_file(path) as temporary:
            temporary.write_text(table.as_csv(), "utf-8-sig", newline="")
