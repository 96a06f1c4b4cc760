"""Reads cells as numbers, with either decimal mark, and tells failed measurements from text."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from oss_desktop.history.cells.names import folded
from oss_desktop.history.units import canonical
from oss_desktop.sdk import Floats

Decimal = Literal["point", "comma"]
Cells = Any  # a pyarrow array: text with null for an empty cell, or typed if it came from Parquet

SAMPLE_SIZE = 400
PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
EITHER_WAY = r"^[-+(−]?[1-9]\d{0,2}[.,]\d{3}($|[^\d.,eE])"
SHOWS_MARK = {"point": r"^[-+(−]?[\d,' \x{a0}\x{202f}]*\.\d+($|[^\d.,:/])|^-?\d{1,3}(,\d{3}){2,}$"}
SHOWS_MARK["comma"] = r"^[-+(−]?[\d.' \x{a0}\x{202f}]*,\d+($|[^\d.,:/])|^-?\d{1,3}(\.\d{3}){2,}$"
SPELLED = re.compile(r"([-+(]?)\s*([.,]?\d(?:[\d.,' ]*\d)?[.,]?(?:[eE][-+]?\d+)?)([-)]?)\s*(.*)", re.ASCII)
GROUPED = re.compile(r"([1-9]\d{0,2}(?:[,' ]\d{3})+|\d*)(\.\d*)?([eE][-+]?\d+)?")
POWER = re.compile(r"\d[¹²³⁰-₉]")
DASHES = frozenset({"-", "--", "---", "–", "—", "−"})
SWITCHES = {"true": 1.0, "on": 1.0, "yes": 1.0, "false": 0.0, "off": 0.0, "no": 0.0}
FAILURE_TEXTS = (
    "null,nan,na,none,inf,infinity,bad,error,err,failed,?,Bad Input,I/O Timeout,No Data,Shutdown,Calc Failed,"
    "Comm Fail,Scan Off,Pt Created,Configure,Not Connect,Intf Shut,Over Range,Under Range,Out of Serv,"
    "No Result,No Sample"
)
FAILURES = frozenset(map(folded, FAILURE_TEXTS.split(",")))


class Cell(IntEnum):
    NUMBER = 0
    EMPTY = 1
    DASH = 2  # not measured
    FAILED = 3
    WORD = 4


class Numbers(NamedTuple):
    """`kind` holds a `Cell` for each cell. `unit` is there if some cells are written with theirs."""

    value: Floats
    kind: NDArray[np.uint8]
    unit: NDArray[np.object_] | None = None


def is_text(cells: Cells) -> bool:
    return bool(pa.types.is_string(cells.type))


def as_text(cells: Cells) -> Cells:
    """Trimmed text, with null for an empty cell."""
    trimmed = pc.utf8_trim_whitespace(cells.cast(pa.string()))
    return pc.if_else(pc.equal(trimmed, ""), None, trimmed)


def distinct(cells: Cells) -> tuple[NDArray[np.int32], list[str]]:
    """Each cell as an index into the distinct texts, so that each text is read once."""
    coded = cells.cast(pa.string()).fill_null("").dictionary_encode()
    return coded.indices.to_numpy(), pc.utf8_trim_whitespace(coded.dictionary).to_pylist()


def sample(cells: Cells) -> Cells:
    """Some filled cells from all along the column, as text."""
    filled = cells.drop_null() if cells.null_count else cells
    return as_text(filled.take(np.arange(0, len(filled), len(filled) // SAMPLE_SIZE + 1))).drop_null()


def mask(flags: Cells) -> NDArray[np.bool_]:
    return (flags.fill_null(False) if flags.null_count else flags).to_numpy(zero_copy_only=False)


def marks_in(columns: Iterable[Cells]) -> set[str]:
    """The decimal marks that these texts prove."""
    marks = set()
    for cells in columns:
        certain = cells.filter(~mask(pc.match_substring_regex(cells, EITHER_WAY)))
        marks |= {
            m for m, shown in SHOWS_MARK.items() if mask(pc.match_substring_regex(certain, shown)).any()
        }
    return marks


def read_numbers(cells: Cells, settle: Callable[[int], Decimal], given: Decimal | None = None) -> Numbers:
    """`settle` is called with the row of a number such as 1,612 if the column cannot show what it means."""
    if not is_text(cells):
        if pa.types.is_temporal(cells.type):
            return Numbers(np.full(len(cells), np.nan), np.full(len(cells), Cell.WORD, np.uint8))
        return _cast(cells)
    seen: set[str] = {given} if given else marks_in([sample(cells)])
    if len(seen) == 1:
        mark = seen.pop()
    elif b"." not in (letters := _bytes_of(cells)) and b"," not in letters:
        mark = "point"
    elif (unclear := mask(pc.match_substring_regex(trimmed := as_text(cells), EITHER_WAY))).any():
        seen = marks_in([trimmed])
        mark = seen.pop() if len(seen) == 1 else settle(int(unclear.argmax()))
    else:
        mark = "comma" if marks_in([trimmed]) == {"comma"} else "point"
    return _read_each(cells, mark)


@lru_cache(maxsize=16384)
def read_number(text: str, mark: str = "point") -> tuple[float, Cell, str]:
    """One cell's value, kind and unit. A number that only the other mark explains is read with that."""
    plain = unicodedata.normalize("NFKC", text).strip()
    if not plain or plain in DASHES:
        return math.nan, Cell.DASH if plain else Cell.EMPTY, ""
    if (
        len(plain) < 60
        and not POWER.search(text)
        and (match := SPELLED.fullmatch(plain.replace("−", "-").replace("’", "'")))
    ):
        before, digits, after, rest = match.groups()
        unit = canonical(rest) if rest else ""
        swapped = digits.translate({44: 46, 46: 44})
        for spelling in (digits, swapped) if mark == "point" else (swapped, digits):
            signed = before + after in ("", "+", "-", "()")
            if unit is not None and signed and GROUPED.fullmatch(spelling):
                value = float(re.sub("[,' ]", "", spelling))
                return (value if before + after in ("", "+") else -value), Cell.NUMBER, unit
    failed = re.fullmatch(r"#(\D.*)?", plain) or folded(plain) in FAILURES
    return math.nan, Cell.FAILED if failed else Cell.WORD, ""


def _cast(cells: Cells) -> Numbers:
    value = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    if (finite := np.isfinite(value)).all():
        return Numbers(value, np.broadcast_to(np.uint8(Cell.NUMBER), value.shape))
    empty = mask(cells.is_null(nan_is_null=not is_text(cells)))
    kind = empty * np.uint8(Cell.EMPTY)
    if (failed := ~(finite | empty)).any():
        value, kind[failed] = np.where(failed, np.nan, value), Cell.FAILED
    return Numbers(value, kind)


def _bytes_of(cells: Cells) -> bytes:
    return bytes(cells.buffers()[2] or b"")


def _pointed(cells: Cells, mark: str) -> Cells:
    """The cells with a decimal point. Any point that they had is spoilt, so that no cast accepts it."""
    if mark == "point":
        return cells
    letters = pa.py_buffer(_bytes_of(cells).translate(bytes.maketrans(b",.", b"._")))
    return pa.Array.from_buffers(cells.type, len(cells), [*cells.buffers()[:2], letters], offset=cells.offset)


def plain_numbers(cells: Cells) -> Numbers:
    """The plain numbers, with the other cells as empty. Most of those give themselves away by their end."""
    _, offsets, letters = cells.buffers()
    ends = np.frombuffer(offsets, np.int32, len(cells), 4 * (cells.offset + 1))
    last = np.frombuffer(letters or b" ", np.uint8).take(ends - 1)
    try:
        return _cast(_only(cells, (last >= ord(".")) & (last <= ord("9"))))
    except pa.ArrowInvalid:
        cells = as_text(cells)
        return _cast(_only(cells, mask(pc.match_substring_regex(cells, PLAIN))))


def _only(cells: Cells, kept: NDArray[np.bool_]) -> Cells:
    """The texts with null for those that are not kept. Nothing is copied."""
    kept = kept & mask(cells.is_valid()) if cells.null_count else kept
    if kept.all():
        return cells
    valid = pa.py_buffer(np.packbits(np.pad(kept, (cells.offset, 0)), bitorder="little"))
    return pa.Array.from_buffers(cells.type, len(cells), [valid, *cells.buffers()[1:]], offset=cells.offset)


def _read_each(cells: Cells, mark: str) -> Numbers:
    if not len(cells):
        return _cast(cells)
    value, kind, unit = plain_numbers(_pointed(cells, mark))
    if kind.any() and len(odd := np.flatnonzero((kind == Cell.EMPTY.value) & mask(cells.is_valid()))):
        codes, texts = distinct(cells.take(odd))
        read = [
            (SWITCHES[text.lower()], Cell.WORD, "") if text.lower() in SWITCHES else read_number(text, mark)
            for text in texts
        ]
        values, kinds, units = zip(*read, strict=True)
        value = np.require(value, requirements="W")
        value[odd], kind[odd] = np.array(values)[codes], np.array(kinds)[codes]
        if any(units):
            unit = np.full(len(cells), "", object)
            unit[odd] = np.array(units, object)[codes]
    return Numbers(value, kind, unit)
