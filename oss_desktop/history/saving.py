"""Writes a history as CSV or Parquet, a stretch of time after another."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
from numpy.typing import NDArray

from oss_desktop.history.cells.actions import BEFORE_AMOUNT
from oss_desktop.history.cells.numbers import Cells
from oss_desktop.history.files import SUFFIXES
from oss_desktop.history.output import whole_file
from oss_desktop.history.stored import FORMULA, KEYS, LONG
from oss_desktop.sdk import ACCEPTED, Floats, History, Quality, Refusal, Rows, Series

STRETCH_SAMPLES = 500_000
DENSE_SAMPLES = 500_000
QUALITY_NAMES = pa.array([quality.name.lower() for quality in Quality])
WORDS = ["heat", "signal", "text", "quality"]


def check_history_name(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise Refusal(f"Cannot write a history to {path}. End its name in .csv or .parquet.")


def write_history(history: History, path: Path) -> None:
    """In the long form."""
    write_stretches(_stretches(history), path)


def write_stretches(stretches: Iterable[History], path: Path) -> int:
    """Write a history that comes in parts, and say how many samples it had."""
    check_history_name(path)
    sizes = []

    def batches() -> Iterator[pa.RecordBatch]:
        for stretch in chain([History()], stretches):
            sizes.append(len(stretch))
            yield _long(stretch)

    with whole_file(path) as temporary:
        (_write_csv if path.suffix.lower() == ".csv" else _write_parquet)(batches(), temporary)
    return sum(sizes)


def write_import(history: History, path: Path) -> None:
    """Many tags that share their times go to Parquet in the quicker wide form, with bad samples empty."""
    if path.suffix.lower() != ".parquet" or not _is_dense(history):
        write_history(history, path)
        return
    columns = {"time": _timestamps(next(iter(history.tags.values())).time)}
    for name, series in history.tags.items():
        columns[name] = _numbers(series.value, series.quality == Quality.BAD.value)
    with whole_file(path) as temporary:
        _write_parquet(iter([pa.record_batch(columns)]), temporary)


def _is_dense(history: History) -> bool:
    if len(history.rows.time) or len(history) < DENSE_SAMPLES:
        return False
    time = next(iter(history.tags.values())).time
    return all(
        name.lower() not in KEYS + LONG
        and not name.startswith("__index")
        and all(its is time or np.array_equal(its, time) for its in (series.time, series.known_at))
        and not (series.quality == Quality.UNCERTAIN.value).any()
        for name, series in history.tags.items()
    )


def _stretches(history: History) -> Iterator[History]:
    count = len(history) // STRETCH_SAMPLES
    cuts = np.linspace(history.start, history.end, count + 2)[1:-1].tolist() if count else []
    return (history.between(*span) for span in pairwise([-math.inf, *cuts, math.inf]))


def _long(history: History) -> pa.RecordBatch:
    """The samples in `known_at` order, with each column of texts as codes into its distinct ones."""
    rows = history.rows
    parts: list[Rows | Series] = [rows, *history.tags.values()]
    sizes = [len(part.time) for part in parts[1:]]
    known_at = np.concatenate([part.known_at for part in parts])
    order = np.argsort(known_at, kind="stable") if sizes else slice(None)

    def numbers(name: str) -> np.ndarray:
        return (
            np.concatenate([getattr(part, name) for part in parts])[order] if sizes else getattr(rows, name)
        )

    def texts(column: NDArray[np.object_], of_tags: list[str]) -> pa.Array:
        codes, distinct = _coded(column)
        more, distinct = pd.factorize(np.array([*distinct, *of_tags], object))
        codes = more[: len(more) - len(sizes)].astype(np.int32).take(codes)
        if sizes:
            codes = np.append(codes, np.repeat(more[-len(sizes) :].astype(np.int32), sizes))[order]
        return pa.DictionaryArray.from_arrays(codes, pa.array(distinct, pa.string()), safe=False)

    stamps = _timestamps(known_at[order])
    at_once = all(np.array_equal(part.time, part.known_at) for part in parts)
    return pa.record_batch(
        {
            "time": stamps if at_once else _timestamps(numbers("time")),
            "heat": texts(rows.heat, [""] * len(sizes)),
            "signal": texts(rows.signal, list(history.tags)),
            "value": _numbers(numbers("value")),
            "text": texts(rows.text, [""] * len(sizes)),
            "quality": pa.DictionaryArray.from_arrays(numbers("quality").astype(np.int32), QUALITY_NAMES),
            "known_at": stamps,
        }
    )


def _coded(texts: NDArray[np.object_]) -> tuple[NDArray[np.int64], NDArray[np.object_]]:
    """Codes into the distinct objects. Equal texts are mostly one object, and addresses hash quickly."""
    if len(texts) and not texts.strides[0]:
        return np.zeros(len(texts), np.int64), texts[:1]
    codes, addresses = pd.factorize(np.frombuffer(texts.tobytes(), np.intp))
    rows = np.empty(len(addresses), np.int64)
    rows[codes] = np.arange(len(codes))
    return codes, texts[rows]


def _numbers(values: Floats, bad: NDArray[np.bool_] | bool = False) -> pa.Array:
    """With null for NaN and for the bad ones. The values are not copied."""
    missing = np.isnan(values) | bad
    valid = pa.py_buffer(np.packbits(~missing, bitorder="little")) if missing.any() else None
    return pa.Array.from_buffers(
        pa.float64(), len(values), [valid, pa.py_buffer(np.ascontiguousarray(values, float))]
    )


def _timestamps(seconds: Floats) -> pa.Array:
    return pa.array(np.rint(seconds * 1e6).astype(np.int64), pa.timestamp("us", "UTC"))


def _write_parquet(batches: Iterator[pa.RecordBatch], path: Path) -> None:
    """Without Arrow's own schema, other programs read the coded columns as plain text."""
    first = next(batches)
    with pyarrow.parquet.ParquetWriter(
        path,
        first.schema,
        compression="lz4",
        use_dictionary=WORDS,
        write_statistics=False,
        store_schema=False,
    ) as out:
        for batch in filter(len, chain([first], batches)):
            out.write_batch(batch)


def _write_csv(batches: Iterator[pa.RecordBatch], path: Path) -> None:
    with path.open("wb") as out:
        out.write(b"time,heat,signal,value,quality,known_at\n")
        for batch in filter(len, batches):
            heat, signal, text = (_inert(batch[name]) for name in ("heat", "signal", "text"))
            number = batch["value"].cast(pa.string())
            if ACCEPTED in batch["signal"].dictionary.to_pylist():
                whole = pc.binary_join_element_wise(text, number, BEFORE_AMOUNT, null_handling="skip")
                text = pc.if_else(pc.and_(pc.equal(signal, ACCEPTED), pc.not_equal(text, "")), whole, text)
            value = pc.if_else(pc.equal(text, ""), number, text)
            columns = [_iso(batch["time"]), heat, signal, value, batch["quality"], _iso(batch["known_at"])]
            quoted = any(
                pc.any(pc.match_substring_regex(batch[n].dictionary, '[,"\r\n]')).as_py() for n in WORDS
            )
            options = pyarrow.csv.WriteOptions(
                include_header=False, quoting_style="needed" if quoted else "none"
            )
            pyarrow.csv.write_csv(pa.record_batch(columns, names=list("abcdef")), out, options)


def _inert(texts: Cells) -> Cells:
    return pc.replace_substring_regex(texts.dictionary, f"^({FORMULA})", r"'\1").take(texts.indices)


def _iso(times: Cells) -> Cells:
    """Whole seconds unless the column needs more, so that one format fits every row."""
    coded = times.dictionary_encode()
    whole = not (coded.dictionary.cast(pa.int64()).to_numpy() % 1_000_000).any()
    texts = coded.dictionary.cast(pa.timestamp("s" if whole else "us")).cast(pa.string())
    return pc.binary_join_element_wise(pc.replace_substring(texts, " ", "T"), "+00:00", "").take(
        coded.indices
    )
