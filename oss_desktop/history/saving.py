"""Writes a history as long CSV or Parquet, a stretch of time after another."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from oss_desktop.history.files import FORMULA, SUFFIXES
from oss_desktop.history.output import whole_file
from oss_desktop.sdk import Floats, History, Quality, Refusal, Rows, Series

STRETCH_SAMPLES = 1_000_000
QUALITY_NAMES = pa.array([quality.name.lower() for quality in Quality])


def check_history_name(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise Refusal(f"Cannot write a history to {path}. End its name in .csv or .parquet.")


def write_history(history: History, path: Path) -> None:
    write_stretches(_stretches(history), path)


def write_stretches(stretches: Iterable[History], path: Path) -> int:
    """Write a history that comes in parts, and say how many samples it had."""
    check_history_name(path)
    sizes = []

    def tables() -> Iterator[pa.Table]:
        for stretch in chain([History()], stretches):
            sizes.append(len(stretch))
            yield _table(stretch)

    with whole_file(path) as temporary:
        (_write_csv if path.suffix.lower() == ".csv" else _write_parquet)(tables(), temporary)
    return sum(sizes)


def _stretches(history: History) -> Iterator[History]:
    count = len(history) // STRETCH_SAMPLES
    cuts = np.linspace(history.start, history.end, count + 2)[1:-1].tolist() if count else []
    return (history.between(*span) for span in pairwise([-math.inf, *cuts, math.inf]))


def _table(history: History) -> pa.Table:
    rows = history.rows
    parts: list[Rows | Series] = [rows, *history.tags.values()]
    known_at = np.concatenate([part.known_at for part in parts])
    order = np.argsort(known_at, kind="stable")
    tag = np.repeat(np.arange(len(history.tags)), np.array([len(part.time) for part in parts[1:]], np.int64))
    row = np.minimum(order, len(rows.time))

    def numbers(name: str) -> np.ndarray:
        return np.concatenate([getattr(part, name) for part in parts])[order]

    def texts(column: np.ndarray, more: Iterable[str] = ("",)) -> pa.Array:
        return pa.array([*column.tolist(), *more], pa.string())

    name = np.concatenate([np.arange(len(rows.time)), len(rows.time) + tag])[order]
    return pa.table(
        {
            "time": _timestamps(numbers("time")),
            "heat": texts(rows.heat).take(row),
            "signal": texts(rows.signal, history.tags).take(name),
            "value": pa.array(numbers("value"), from_pandas=True),
            "text": texts(rows.text).take(row),
            "quality": QUALITY_NAMES.take(numbers("quality")),
            "known_at": _timestamps(known_at[order]),
        }
    )


def _timestamps(seconds: Floats) -> pa.Array:
    return pa.array(np.round(seconds * 1e6).astype(np.int64), pa.timestamp("us", "UTC"))


def _write_parquet(tables: Iterator[pa.Table], path: Path) -> None:
    first = next(tables)
    words = ["heat", "signal", "text", "quality"]
    with pyarrow.parquet.ParquetWriter(
        path, first.schema, use_dictionary=words, write_statistics=False
    ) as out:
        for table in tables:
            out.write_table(table)


def _write_csv(tables: Iterator[pa.Table], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as out:
        for number, table in enumerate(tables):
            value = pc.if_else(
                pc.equal(table["text"], ""), table["value"].cast(pa.string()), _inert(table["text"])
            )
            columns = {
                "time": _iso(table["time"]),
                "heat": _inert(table["heat"]),
                "signal": _inert(table["signal"]),
                "value": value,
                "quality": table["quality"],
                "known_at": _iso(table["known_at"]),
            }
            pa.table(columns).to_pandas().to_csv(out, header=not number, index=False, lineterminator="\n")


def _inert(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.replace_substring_regex(texts, f"^({FORMULA})", r"'\1")


def _iso(times: pa.ChunkedArray) -> pa.ChunkedArray:
    """Whole seconds unless the column needs more, so that one format fits every row."""
    whole = not (times.cast(pa.int64()).to_numpy() % 1_000_000).any()
    texts = times.cast(pa.timestamp("s" if whole else "us")).cast(pa.string())
    return pc.binary_join_element_wise(pc.replace_substring(texts, " ", "T"), "+00:00", "")
