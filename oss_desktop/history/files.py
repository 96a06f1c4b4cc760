"""Reads the product's own history format: CSV or Parquet, long or wide, a file or a folder."""

import csv
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from oss_desktop.history.frames import history_from_frame
from oss_desktop.sdk import ACCEPTED, OVERRIDDEN, Floats, History, Quality, Refusal, Series, Signals

SUFFIXES = (".csv", ".parquet")
KEYS = ("time", "heat", "known_at", "quality")
LONG = ("signal", "value", "text")
NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
SEPARATED_NUMBER = r"^[-+]?\d[\d.]*[,' \x{a0}]\d[\d.,]*$"
FORMULA = r"'*[-+=@]"  # in CSV, a text that starts so is written with an apostrophe before it
QUALITIES = {"": Quality.GOOD} | {quality.name.lower(): quality for quality in Quality}


class OtherLayout(Refusal):
    """The file is not written as a history is, but the importer may be able to read it."""


def read_history(path: Path, signals: Signals | None = None) -> History:
    """With a unit's `signals`, a text that looks like a number, such as grade 0815, stays as written."""
    return History.join([_read_file(file, signals) for file in history_files(path)])


def history_files(path: Path) -> list[Path]:
    if not path.exists():
        raise Refusal(f"There is no history at {path}. Check the path.")
    if not path.is_dir():
        return [path]
    files = sorted(f for f in path.iterdir() if f.suffix.lower() in SUFFIXES and not f.name.startswith("."))
    if not files:
        raise OtherLayout(f"The folder {path} holds no .csv or .parquet file. Choose one that does.")
    return files


@dataclass(frozen=True)
class _Table:
    """A file whose columns are read one at a time. `places` has each row's line or row number."""

    path: Path
    names: list[str]
    column: Callable[[str], pa.ChunkedArray]
    places: np.ndarray

    @property
    def size(self) -> int:
        return len(self.places)

    def refuse(self, row: int, cause: str) -> OtherLayout:
        word = "line" if self.path.suffix.lower() == ".csv" else "row"
        return OtherLayout(f"{self.path}, {word} {self.places[row]}: {cause}")

    def words(self, name: str) -> pd.Series:
        """A column of few distinct texts, each of which is cleaned only once."""
        column = self.column(name)
        if pa.types.is_dictionary(column.type) or pa.types.is_null(column.type):
            column = column.cast(pa.string())
        coded = pc.dictionary_encode(column, null_encoding="encode").combine_chunks()
        codes, distinct = pd.factorize(self.texts(coded.dictionary).to_pandas())
        return pd.Series(pd.Categorical.from_codes(codes[coded.indices.to_numpy()], distinct))

    def texts(self, column: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
        if pa.types.is_floating(column.type):  # whole numbers with gaps, as pandas stores them
            column = pc.if_else(pc.is_nan(column), None, column)
            with suppress(pa.ArrowInvalid):
                column = column.cast(pa.int64())
        texts = pc.utf8_trim_whitespace(column.cast(pa.string())).fill_null("")
        if self.path.suffix.lower() == ".csv" and pc.any(pc.starts_with(texts, "'")).as_py():
            return pc.replace_substring_regex(texts, f"^'({FORMULA})", r"\1")
        return texts

    def times(self, name: str, absent: Floats | None = None) -> Floats:
        if name not in self.names:
            if absent is None:
                raise OtherLayout(f"{self.path} has no `{name}` column in its first line. Add one.")
            return absent
        column = self.column(name)
        if pa.types.is_timestamp(column.type):
            seconds, blank = _seconds(column.to_pandas()), column.is_null().to_numpy()
        else:
            codes, texts = pd.factorize(self.texts(column).to_pandas())
            dated = texts.where(texts.str.match(r"\d{4}-\d\d-\d\d"))
            seconds = _seconds(pd.to_datetime(dated, format="ISO8601", utc=True, errors="coerce"))[codes]
            blank = np.asarray(texts == "")[codes]
        if absent is not None:
            seconds = np.where(blank, absent, seconds)
        if (wrong := np.flatnonzero(np.isnan(seconds))).size:
            found = str(column[wrong[0]].as_py() or "")[:40]
            raise self.refuse(wrong[0], f"{found!r} is not a time. Write it like 2024-03-05T14:02:10+00:00.")
        return seconds

    def qualities(self) -> np.ndarray:
        if "quality" not in self.names:
            return np.broadcast_to(np.uint8(Quality.GOOD), self.size)
        words = self.words("quality").cat
        quality = np.array([QUALITIES.get(word.lower(), -1) for word in words.categories], np.int8)[
            words.codes
        ]
        if (wrong := np.flatnonzero(quality < 0)).size:
            raise self.refuse(wrong[0], "the quality is not known. Write good, uncertain or bad.")
        return quality.astype(np.uint8)

    def values(self, name: str, is_text: bool | np.ndarray) -> tuple[Floats, pd.Series | None]:
        """A column's numbers; and its texts, if it has any."""
        column = self.column(name)
        if (
            pa.types.is_floating(column.type)
            or pa.types.is_integer(column.type)
            or pa.types.is_boolean(column.type)
        ):
            return column.cast(pa.float64(), safe=False).to_numpy(), None
        texts = self.texts(column)
        numeric = pc.match_substring_regex(texts, NUMBER).to_numpy()
        numbers = pc.if_else(numeric, texts, None).cast(pa.float64()).to_numpy()
        words = np.flatnonzero(~(numeric | is_text))
        if (wrong := words[pc.match_substring_regex(texts.take(words), SEPARATED_NUMBER).to_numpy()]).size:
            raise self.refuse(wrong[0], f"{texts[wrong[0]].as_py()!r} is ambiguous. Write it like 1612.5.")
        return numbers, pc.if_else(numeric & np.logical_not(is_text), "", texts).to_pandas()


def _open(path: Path) -> _Table:
    def key(name: str) -> str:
        return name.strip().lower() if name.strip().lower() in KEYS + LONG else name.strip()

    if path.suffix.lower() == ".parquet":
        file = pyarrow.parquet.ParquetFile(path)
        names = {key(name): name for name in file.schema_arrow.names if not name.startswith("__index")}
        rows = np.arange(1, file.metadata.num_rows + 1)
        return _Table(path, list(names), lambda name: file.read([names[name]]).column(0), rows)
    if path.suffix.lower() != ".csv":
        raise OtherLayout(f"{path} is not a .csv or .parquet file. Convert it with `oss-desktop import`.")
    with path.open(encoding="utf-8-sig", newline="") as lines:
        header = [key(name) for name in next(csv.reader(lines), [])]
    if len(set(header)) < len(header):
        raise OtherLayout(f"{path}, line 1: two columns have the same name. Rename one.")
    table = pyarrow.csv.read_csv(
        path,
        pyarrow.csv.ReadOptions(column_names=header, skip_rows=1, use_threads=False),
        pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(header, pa.string())),
    )
    filled = np.zeros(len(table), bool)
    for column in table.columns:
        filled |= pc.not_equal(column, "").to_numpy()
    table = table if filled.all() else table.filter(filled)
    return _Table(path, header, table.column, np.flatnonzero(filled) + 2)


def _read_file(path: Path, signals: Signals | None) -> History:
    try:
        table = _open(path)
        time = table.times("time")
        keys = {"time": time, "known_at": table.times("known_at", time), "quality": table.qualities()}
        heat = table.words("heat") if "heat" in table.names else None
        read = _read_long if "signal" in table.names else _read_wide
        return read(table, keys, heat, signals)
    except (ValueError, csv.Error, pa.ArrowException) as error:
        cause = "it is not UTF-8 text" if isinstance(error, UnicodeError) else str(error).splitlines()[0]
        raise OtherLayout(f"Cannot read {path}: {cause[:200]}. Check it, or export it again.") from error
    except OSError as error:
        raise Refusal(
            f"Cannot read {path}: {error.strerror or error}. Check it, or copy it again."
        ) from error


def _is_text(signals: Signals | None, name: str) -> bool:
    signal = signals.find(name) if signals else None
    return name in (ACCEPTED, OVERRIDDEN) or (signal is not None and signal.form == "text")


def _read_long(
    table: _Table, keys: dict[str, np.ndarray], heat: pd.Series | None, signals: Signals | None
) -> History:
    if "value" not in table.names:
        raise OtherLayout(f"{table.path} has a `signal` column but no `value` column. Add one.")
    signal = table.words("signal")
    if (unnamed := np.flatnonzero(signal == "")).size:
        raise table.refuse(unnamed[0], "the signal has no name. Give it one, or delete the row.")
    is_text = signal.isin([name for name in signal.cat.categories if _is_text(signals, name)]).to_numpy()
    value, text = table.values("value", is_text)
    if "text" in table.names:
        given = table.words("text")
        text = given if text is None else given.astype(str).where(given != "", text)
    columns = {**keys, "heat": heat, "signal": signal, "value": value, "text": text}
    frame = pd.DataFrame({name: column for name, column in columns.items() if column is not None}, copy=False)
    return history_from_frame(frame, signals)


def _read_wide(
    table: _Table, keys: dict[str, np.ndarray], heat: pd.Series | None, signals: Signals | None
) -> History:
    """An empty cell of a wide file is no sample of its heat, since the signals there come at odd times."""
    if "value" in table.names:
        raise OtherLayout(f"{table.path} has a `value` column but no `signal` column. Add one.")
    time, known_at, quality = keys["time"], keys["known_at"], keys["quality"]
    has_heats = heat is not None and bool((heat != "").any())
    tags, parts = {}, []
    for name in (name for name in table.names if name not in KEYS):
        value, text = table.values(name, _is_text(signals, name))
        plantwide = signals is not None and signals.is_plantwide(name)
        if plantwide or not (has_heats or (text is not None and (text != "").any())):
            tags[name] = Series.of(time, value, known_at, quality)
        else:
            frame = pd.DataFrame({**keys, "heat": heat, "signal": name, "value": value, "text": text})
            parts.append(history_from_frame(frame[frame["value"].notna() | (frame["text"].fillna("") != "")]))
    return History.join([History(tags=tags), *parts])


def _seconds(times: pd.Series | pd.DatetimeIndex) -> Floats:
    index = pd.DatetimeIndex(times).as_unit("us")
    return np.where(index.isna(), np.nan, index.asi8 / 1e6)
