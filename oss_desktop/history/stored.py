"""The columns of a history file, read a stretch of rows at a time and checked."""

import csv
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
from numpy.typing import NDArray

from oss_desktop.history.cells.labels import ROUNDED, heat_id, is_rounded
from oss_desktop.history.cells.numbers import Cell, Cells, mask, plain_numbers, read_number
from oss_desktop.sdk import Floats, Quality, Refusal

KEYS = ("time", "heat", "known_at", "quality")
LONG = ("signal", "value", "text")
FORMULA = r"'*[-+=@]"  # in CSV, a text that starts so is written with an apostrophe before it
QUALITIES = {"": Quality.GOOD} | {quality.name.lower(): quality for quality in Quality}
STRETCH_ROWS = 1 << 19
YEAR_9999_S = 2.53e11


class OtherLayout(Refusal):
    """The file is not written as a history is, but the importer may be able to read it."""


class Words(NamedTuple):
    """A column of texts as codes into the distinct ones, so that each is looked at and stored once."""

    codes: NDArray[np.int32]
    texts: NDArray[np.object_]

    @classmethod
    def all(cls, text: str, size: int) -> Words:
        return cls(np.broadcast_to(np.int32(0), size), np.array([text], object))

    def spread(self, facts: np.ndarray) -> np.ndarray:
        """For each row, what `facts` says of its text."""
        if len(facts) and (facts == facts[0]).all():
            return np.broadcast_to(facts[:1], len(self.codes))
        return facts.take(self.codes)

    def filled(self) -> NDArray[np.bool_]:
        return self.spread(self.texts != "")

    def at(self, rows: NDArray[np.int64]) -> NDArray[np.object_]:
        return self.texts.take(self.codes[rows])


@dataclass(frozen=True)
class Stretch:
    """Some rows of a file. `places` has each one's line or row number."""

    path: Path
    columns: dict[str, Cells]
    places: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.places)

    def refuse(self, wrong: NDArray[np.bool_], name: str, cause: str) -> None:
        """If any row is `wrong`. `cause` may hold {} for the cell."""
        if wrong.any():
            row, word = wrong.argmax(), "line" if _is_csv(self.path) else "row"
            cell = (self.columns[name].slice(row, 1).cast(pa.string())[0].as_py() or "")[:40]
            raise OtherLayout(f"{self.path}, {word} {self.places[row]}: {cause.format(repr(cell))}")

    def words(self, name: str, spelled: Callable[[str], str] = str) -> Words:
        if name not in self.columns:
            return Words.all("", len(self))
        codes, distinct = _coded(self.columns[name])
        merged, texts = pd.factorize(np.array([*map(spelled, self._texts(distinct).to_pylist())], object))
        return Words(codes if len(texts) == len(distinct) else merged.astype(np.int32).take(codes), texts)

    def heats(self) -> Words:
        words = self.words("heat", heat_id)
        self.refuse(words.spread(np.array([*map(is_rounded, words.texts)])), "heat", f"{{}} {ROUNDED}")
        return words

    def times(self, name: str) -> Floats:
        """NaN where the cell is empty."""
        column = self.columns[name]
        if pa.types.is_timestamp(column.type):
            seconds = _seconds(column)
            wrong = np.abs(seconds) > YEAR_9999_S
        else:
            codes, distinct = _coded(column)
            parsed = _parsed(texts := self._texts(distinct))
            seconds, wrong = (
                parsed.take(codes),
                (np.isnan(parsed) & mask(pc.not_equal(texts, ""))).take(codes),
            )
        wrong = wrong | np.isnan(seconds) if name == "time" else wrong
        self.refuse(wrong, name, "{} is not a time. Write it like 2024-03-05T14:02:10+00:00.")
        return seconds

    def known_at(self, time: Floats) -> Floats:
        if "known_at" not in self.columns or self.columns["known_at"].equals(self.columns["time"]):
            return time
        given = self.times("known_at")
        return np.where(blank, time, given) if (blank := np.isnan(given)).any() else given

    def qualities(self) -> NDArray[np.uint8]:
        words = self.words("quality")
        quality = words.spread(np.array([QUALITIES.get(text.lower(), 255) for text in words.texts], np.uint8))
        self.refuse(quality == 255, "quality", "the quality {} is not known. Write good, uncertain or bad.")
        return quality

    def values(self, name: str, is_text: bool | NDArray[np.bool_]) -> tuple[Floats, Words]:
        """A column's numbers and its texts."""
        column = self.columns[name]
        kind = column.type
        if pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind):
            numbers = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
            return numbers, Words.all("", len(self))
        texts = self._texts(column)
        read = plain_numbers(texts)
        rows = np.flatnonzero((read.kind != Cell.NUMBER) | is_text)
        codes, (some, distinct) = np.zeros(len(self), np.int32), _coded(texts.take(rows))
        codes[rows] = some + 1
        words = Words(codes, np.array(["", *distinct.to_pylist()], object))
        for code in np.flatnonzero(np.bincount(np.where(is_text, 0, codes)[rows])):
            if read_number(words.texts[code])[1:] == (Cell.NUMBER, ""):
                self.refuse(codes == code, name, "{} is not a plain number. Write it like 1612.5.")
        return read.value, words

    def _texts(self, column: Cells) -> Cells:
        if pa.types.is_floating(column.type):  # whole numbers with gaps, as pandas stores them
            column = pc.if_else(pc.is_nan(column), None, column)
            with suppress(pa.ArrowInvalid):
                column = column.cast(pa.int64())
        texts = pc.utf8_trim_whitespace(column.cast(pa.string())).fill_null("")
        if _is_csv(self.path) and pc.any(pc.starts_with(texts, "'")).as_py():
            return pc.replace_substring_regex(texts, f"^'({FORMULA})", r"\1")
        return texts


def stretches_of(path: Path) -> Iterator[Stretch]:
    """A long file in stretches, which keeps the memory small. A wide file is one stretch."""
    if path.suffix.lower() == ".parquet":
        return _parquet(path)
    if not _is_csv(path):
        raise OtherLayout(f"{path} is not a .csv or .parquet file. Convert it with `oss-desktop import`.")
    return _csv(path)


def _is_csv(path: Path) -> bool:
    return path.suffix.lower() == ".csv"


def _names(path: Path, written: list[str]) -> list[str]:
    names = [name.lower() if name.lower() in KEYS + LONG else name for name in map(str.strip, written)]
    if "time" not in names:
        raise OtherLayout(f"{path} has no `time` column in its first line. Add one.")
    if "" in names or len(set(names)) < len(names):
        raise OtherLayout(f"{path}, line 1: a column has no name, or that of another. Name each.")
    if ("signal" in names) != ("value" in names):
        has, lacks = ("signal", "value") if "signal" in names else ("value", "signal")
        raise OtherLayout(f"{path} has a `{has}` column but no `{lacks}` column. Add one.")
    return names


def _parquet(path: Path) -> Iterator[Stretch]:
    fields = [field for field in pyarrow.parquet.read_schema(path) if not field.name.startswith("__index")]
    written = [field.name for field in fields]
    names, done = _names(path, written), 0
    long = "signal" in names
    coded = [field.name for field in fields if field.type in (pa.string(), pa.large_string())]
    with pyarrow.parquet.ParquetFile(path, read_dictionary=coded if long else None, pre_buffer=False) as file:
        size = STRETCH_ROWS if long else max(file.metadata.num_rows, 1)
        for batch in file.iter_batches(size, columns=written, use_threads=False):
            batch.validate(full=True)
            places = np.arange(done + 1, (done := done + len(batch)) + 1)
            yield Stretch(path, dict(zip(names, batch.columns, strict=True)), places)


def _csv(path: Path) -> Iterator[Stretch]:
    with path.open(encoding="utf-8-sig", newline="") as lines:
        names = _names(path, next(csv.reader(lines), []))
    with pyarrow.csv.open_csv(
        path,
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 22),
        pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    ) as reader:
        batches, done = [], 0
        for batch in reader:
            batches.append(batch)
            if "signal" in names and (size := sum(map(len, batches))) >= STRETCH_ROWS:
                yield _filled_lines(path, batches, done)
                batches, done = [], done + size
        if batches:
            yield _filled_lines(path, batches, done)


def _filled_lines(path: Path, batches: list[pa.RecordBatch], before: int) -> Stretch:
    """The lines that are neither the header nor empty."""
    batch = pa.concat_batches(batches)
    places = np.arange(len(batch)) + before + 1
    batch, places = (batch, places) if before else (batch[1:], places[1:])
    if not (filled := mask(pc.not_equal(batch["time"], ""))).all():
        filled = np.any([filled, *(mask(pc.not_equal(column, "")) for column in batch.columns)], 0)
        batch, places = batch.filter(filled), places[filled]
    return Stretch(path, dict(zip(batch.column_names, batch.columns, strict=True)), places)


def _coded(column: Cells) -> tuple[NDArray[np.int32], Cells]:
    """Each cell as an index into the distinct ones."""
    if pa.types.is_null(column.type) or (pa.types.is_dictionary(column.type) and column.null_count):
        column = column.cast(pa.string())
    coded = pc.dictionary_encode(column, null_encoding="encode")
    return coded.indices.to_numpy(), coded.dictionary


def _parsed(texts: Cells) -> Floats:
    """NaN for a text that is not ISO 8601."""
    with suppress(pa.ArrowInvalid):  # quick, if each has its offset
        return _seconds(texts.cast(pa.timestamp("us", "UTC")))
    dated = pc.if_else(pc.match_substring_regex(texts, r"^\d{4}-\d\d-\d\d"), texts, None).to_pandas()
    return _seconds(pa.array(pd.to_datetime(dated, format="ISO8601", utc=True, errors="coerce")))


def _seconds(times: Cells) -> Floats:
    micros = times.cast(pa.timestamp("us", times.type.tz), safe=False).cast(pa.int64())
    return np.divide(micros.to_numpy(zero_copy_only=False), 1e6)
