"""The mapping file: how to read a plant's files, and which column is which signal."""

from collections.abc import Container
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal
from zoneinfo import ZoneInfo

import tomlkit
from pydantic import Field, field_validator

from oss_desktop.history.cells.names import loosely
from oss_desktop.history.cells.numbers import Decimal
from oss_desktop.history.output import whole_file
from oss_desktop.history.questions import Question
from oss_desktop.sdk import Refusal, Settings, read_toml, validated

FORMAT = 1
WEEK_MINUTES = 7 * 24 * 60

DateOrder = Literal["day-first", "month-first", "year-first"]
QualityCodes = Literal["opc-da", "opc-ua", "ignition", "validity"]


class ColumnRule(Settings):
    """What becomes of one column or tag. An empty `signal` leaves it out."""

    signal: str = Field(default="", title="Signal")
    measured_in: str = Field(default="", title="Unit in the file")
    delay_minutes: float = Field(default=0, ge=0, le=WEEK_MINUTES, title="Known this much later (min)")
    stamped_late_minutes: float = Field(
        default=0, ge=0, le=WEEK_MINUTES, title="Sampled this much earlier (min)"
    )
    period_minutes: float = Field(
        default=0, ge=0, le=WEEK_MINUTES, title="Mean of the period that follows (min)"
    )
    totaliser: bool = Field(default=False, title="Running total")
    at: Literal["start", "end"] = Field(default="end", title="Belongs to the start or end of its operation")
    failed: tuple[float, ...] = Field(default=(), title="Values that mean a failed measurement")


class TableRule(Settings):
    """Overrides for one file or sheet. A role names a column; None finds it, and "" says there is none."""

    skip: bool = False
    header_line: int | None = Field(default=None, ge=1, le=200)
    time: str | None = None
    end: str | None = None
    heat: str | None = None
    signal: str | None = None
    value: str | None = None
    quality: str | None = None
    known_at: str | None = None
    date_order: DateOrder | None = None
    decimal: Decimal | None = None
    quality_codes: QualityCodes | None = None


class HeatRule(Settings):
    """Gives heats to samples that have none, from the column or tag that marks a heat's start.

    By "value" it holds the heat's id; by "change" a heat starts when it changes, or after
    `gap_minutes` without it; by "sample" each of its samples starts one.
    """

    column: str = Field(title="Column or tag that marks the heats")
    by: Literal["value", "change", "sample"] = Field(default="value", title="A heat starts by its")
    gap_minutes: float = Field(default=0, ge=0, title="Or after a silence of (min)")
    longest_hours: float = Field(default=12, gt=0, title="A heat lasts at most (h)")
    start_signal: str = Field(default="", title="Signal to send at each start")


class FileMapping(Settings):
    """Everything that the files themselves do not say. The empty mapping keeps every name.

    A key of `columns` is a column's or tag's name, or "table/name" for that of one table only.
    A key of `tables` is a file's or sheet's name, and may hold `*`.
    """

    unit: str = ""
    timezone: str = ""
    encoding: str = ""
    date_order: DateOrder | None = None
    decimal: Decimal | None = None
    quality_codes: QualityCodes | None = None
    keep_others: bool = True
    heats: HeatRule | None = None
    tables: dict[str, TableRule] = Field(default_factory=dict)
    columns: dict[str, ColumnRule] = Field(default_factory=dict)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name or "UTC")
        except KeyError, ValueError, OSError:
            raise ValueError(f"{name!r} is not a time zone such as Europe/Helsinki or UTC") from None
        return name

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            "".encode(name or "utf-8")
        except LookupError, ValueError:
            raise ValueError(f"{name!r} is not an encoding such as utf-8 or cp1250") from None
        return name

    def changed(self, **changes: Any) -> FileMapping:
        """A checked copy with other values, such as `changed(timezone="Asia/Seoul")`."""
        return validated(FileMapping, {**dict(self), **changes}, "The mapping")

    def with_column(self, key: str, rule: ColumnRule) -> FileMapping:
        return self.changed(columns={**self.columns, key: rule})

    def answered(self, question: Question, choice: str) -> FileMapping:
        """The mapping with a question settled by the value of one of its choices."""
        if not question.table:
            return self.changed(**{question.key: choice})
        rule = {**dict(self.tables.get(question.table, TableRule())), question.key: choice}
        return self.changed(tables={**self.tables, question.table: rule})

    def for_table(self, *names: str) -> TableRule:
        """The overrides for a table that goes by these names, over the mapping's own answers."""
        values = self.model_dump(include={"date_order", "decimal", "quality_codes"})
        for pattern, rule in self.tables.items():
            if any(name == pattern or fnmatchcase(name.casefold(), pattern.casefold()) for name in names):
                values |= rule.model_dump(exclude_defaults=True)
        return TableRule(**values)

    def for_column(self, table: str, name: str, present: Container[str] = ()) -> ColumnRule | None:
        """The rule for a column whatever its case and spacing, but not that of another `present` name."""
        keys = (f"{table}/{name}", name)
        exact = (self.columns[key] for key in keys if key in self.columns)
        spare = ((loosely(key), rule) for key, rule in self.columns.items() if key not in present)
        return next(exact, None) or next((rule for key, rule in spare if key in map(loosely, keys)), None)


def read_mapping(path: Path) -> FileMapping:
    values = read_toml(path)
    if (version := values.pop("format", FORMAT)) != FORMAT:
        raise Refusal(f"{path} has format {version!r}; this version reads {FORMAT}. Update OSS Desktop.")
    if isinstance(columns := values.get("columns"), dict):
        values["columns"] = {key: {"signal": v} if isinstance(v, str) else v for key, v in columns.items()}
    return validated(FileMapping, values, str(path))


def save_mapping(mapping: FileMapping, path: Path) -> None:
    values = mapping.model_dump(mode="json", exclude_defaults=True)
    columns = tomlkit.table()
    for key, rule in values.pop("columns", {}).items():
        inline = tomlkit.inline_table()
        inline.update(rule)
        columns[key] = inline if rule.keys() - {"signal"} else rule.get("signal", "")
    with whole_file(path) as temporary:
        temporary.write_text(tomlkit.dumps({"format": FORMAT, **values, "columns": columns}), "utf-8")
