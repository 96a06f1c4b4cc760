"""Reads the product's own history format: CSV or Parquet, long or wide, a file or a folder."""

import csv
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from oss_desktop.history.cells.actions import with_amounts
from oss_desktop.history.cells.names import as_declared
from oss_desktop.history.stored import KEYS, OtherLayout, Stretch, Words, stretches_of
from oss_desktop.sdk import ACCEPTED, OVERRIDDEN, Floats, History, Refusal, Rows, Series, Signals

__all__ = ["SUFFIXES", "OtherLayout", "read_history"]

SUFFIXES = (".csv", ".parquet")


def read_history(path: Path, signals: Signals | None = None) -> History:
    """With a unit's `signals`, a text that looks like a number, such as grade 0815, stays as written."""
    return _joined([part for file in _files(path) for part in _parts(file, signals or Signals())])


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise Refusal(f"There is no history at {path}. Check the path.")
    if not path.is_dir():
        return [path]
    files = sorted(f for f in path.iterdir() if f.suffix.lower() in SUFFIXES and not f.name.startswith("."))
    if not files:
        raise OtherLayout(f"The folder {path} holds no .csv or .parquet file. Choose one that does.")
    return files


def _parts(path: Path, signals: Signals) -> Iterator[History]:
    try:
        for stretch in filter(len, stretches_of(path)):
            time = stretch.times("time")
            stamps = Series(time, time, stretch.known_at(time), stretch.qualities())
            yield from (_long if "signal" in stretch.columns else _wide)(stretch, stamps, signals)
    except (ValueError, csv.Error, pa.ArrowException) as error:
        cause = "it is not UTF-8 text" if isinstance(error, UnicodeError) else str(error).partition("\n")[0]
        raise OtherLayout(f"Cannot read {path}: {cause[:200]}. Check it, or export it again.") from error
    except OSError as error:
        cause = str(error.strerror or error).partition("\n")[0]
        raise Refusal(f"Cannot read {path}: {cause[:200]}. Check it, or copy it again.") from error


def _is_text(signals: Signals, name: str) -> bool:
    signal = signals.find(name)
    return name in (ACCEPTED, OVERRIDDEN) or (signal is not None and signal.form == "text")


def _long(stretch: Stretch, stamps: Series, signals: Signals) -> Iterator[History]:
    """A signal that the unit declares plantwide goes to the tags even where it was given a heat."""
    signal, heat = stretch.words("signal", partial(as_declared, signals)), stretch.heats()
    stretch.refuse(~signal.filled(), "signal", "the signal has no name. Give it one, or delete the row.")
    is_text = signal.spread(np.array([_is_text(signals, name) for name in signal.texts]))
    value, text = stretch.values("value", is_text)
    if (given := stretch.words("text")).filled().any():
        codes = np.where(given.filled(), given.codes.astype(np.int32) + len(text.texts), text.codes)
        text = Words(codes, np.concatenate([text.texts, given.texts]))
    plantwide = signal.spread(np.array([signals.is_plantwide(name) for name in signal.texts]))
    is_row = (heat.filled() | text.filled()) & ~plantwide
    part = _split(stamps._replace(value=value), heat, signal, text, is_row)
    if ACCEPTED in signal.texts:
        rows, actions = part.rows, signal.spread(signal.texts == ACCEPTED)[is_row]
        rows.text[actions], rows.value[actions] = with_amounts(rows.text[actions], rows.value[actions])
    yield part


def _wide(stretch: Stretch, stamps: Series, signals: Signals) -> Iterator[History]:
    """An empty cell of a wide file is no sample of its heat, since the signals there come at odd times."""
    heat = stretch.heats()
    for column in (column for column in stretch.columns if column not in KEYS):
        name = as_declared(signals, column)
        value, text = stretch.values(column, _is_text(signals, name))
        series = stamps._replace(value=value)
        if signals.is_plantwide(name) or not (is_row := heat.filled() | text.filled()).any():
            yield History(tags={name: series})
        else:
            kept = np.flatnonzero(~np.isnan(value) | text.filled())
            heats, texts = (words._replace(codes=words.codes[kept]) for words in (heat, text))
            yield _split(series.take(kept), heats, Words.all(name, len(kept)), texts, is_row[kept])


def _split(series: Series, heat: Words, signal: Words, text: Words, is_row: NDArray[np.bool_]) -> History:
    """The samples as rows and tags, each still in the file's order."""
    row, count = np.flatnonzero(is_row), len(signal.texts)
    time, value, known_at, quality = series.take(row)
    rows = Rows(time, heat.at(row), signal.at(row), value, known_at, quality, text.at(row))
    group = signal.codes.astype(np.min_scalar_type(count))  # NumPy sorts short integers in linear time
    group[row] = count
    order = np.argsort(group, kind="stable")[: len(group) - len(row)]
    time, value = series.time.take(order), series.value.take(order)
    known_at = series.known_at.take(order) if ((series.known_at != series.time) & ~is_row).any() else time
    tagged = Series(time, value, known_at, series.quality[order])
    edges = pairwise(group.take(order).searchsorted(np.arange(count + 1, dtype=group.dtype)).tolist())
    spans = zip(signal.texts, edges, strict=True)
    return History(
        rows, {name: tagged.take(slice(start, end)) for name, (start, end) in spans if end > start}
    )


def _joined(parts: list[History]) -> History:
    """The parts as one, in `known_at` order. Equal columns of times become one array."""
    pieces: dict[str, list[Series]] = {}
    for part in parts:
        for name, series in part.tags.items():
            pieces.setdefault(name, []).append(series)
    by_length: dict[int, Floats] = {}

    def shared(times: Floats) -> Floats:
        seen = by_length.setdefault(len(times), times)
        return seen if seen is times or np.array_equal(seen, times) else times

    tags = {}
    for name, same in pieces.items():
        time, value, known_at, quality = map(_whole, zip(*same, strict=True))
        time = shared(time)
        known_at = time if known_at is time or np.array_equal(known_at, time) else known_at
        tags[name] = Series.of(time, value, known_at, quality if quality.any() else 0)
    rows = [part.rows for part in parts if len(part.rows.time)]
    return History(Rows.of(*map(_whole, zip(*rows, strict=True))), tags) if rows else History(tags=tags)


def _whole(pieces: tuple[np.ndarray, ...]) -> np.ndarray:
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
