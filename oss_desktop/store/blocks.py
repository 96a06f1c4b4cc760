"""Samples as compressed blocks: JSON for the rows and the tags' names, then the tags' arrays."""

import json
import logging
import zlib
from collections.abc import Iterable, Sequence
from typing import Any, Protocol

import numpy as np

from oss_desktop.sdk import GAP, History, Rows, Sample, Series, to_iso

TYPES = ("<f8", "<f8", "<f8", "u1")  # the columns of a Series

log = logging.getLogger(__name__)


class Stored(Protocol):
    """A block, and when its last sample became known."""

    @property
    def time(self) -> float: ...

    @property
    def data(self) -> bytes: ...


def encode(batches: Sequence[History]) -> bytes:
    tags = [tag for batch in batches for tag in batch.tags.items()]
    head = {
        "rows": [list(sample) for batch in batches for sample in batch.rows.samples()],
        "tags": [name for name, _ in tags],
        "counts": [len(series.time) for _, series in tags],
    }
    columns = zip(*(series for _, series in tags), strict=True)
    arrays = (
        np.concatenate(c).astype(kind, copy=False).tobytes() for c, kind in zip(columns, TYPES, strict=False)
    )
    return zlib.compress(json.dumps(head).encode(), 1) + zlib.compress(b"".join(arrays), 1)


def decode(blocks: Iterable[Stored], with_tags: bool = True) -> History:
    """One history from many blocks, without an object for each tag of each block. A damaged one is a gap."""
    rows: list[list[object]] = []
    numbers: dict[str, int] = {}
    parts = []
    for block in blocks:
        try:
            head, packed = _head(block.data)
            rows += head["rows"]
            arrays = zlib.decompress(packed) if with_tags else b""
        except zlib.error, TypeError:
            when = to_iso(block.time)
            log.warning(
                "The journal's samples up to %s are damaged, and count as a gap. Check the disk.", when
            )
            rows.append(list(Sample.of(block.time, "", GAP, when)))
            continue
        if with_tags and (count := sum(head["counts"])):
            tag = np.repeat([numbers.setdefault(name, len(numbers)) for name in head["tags"]], head["counts"])
            parts.append(
                [tag, *(np.frombuffer(arrays, t, count, 8 * count * n) for n, t in enumerate(TYPES))]
            )
    tags = {}
    if parts:
        tag, *columns = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(tag, kind="stable")
        edges = np.searchsorted(tag[order], np.arange(len(numbers) + 1))
        columns = [column[order] for column in columns]
        tags = {
            name: Series.of(*(c[edges[n] : edges[n + 1]] for c in columns)) for name, n in numbers.items()
        }
    return History(Rows.of(*zip(*rows, strict=True)), tags) if rows else History(tags=tags)


def _head(data: bytes) -> tuple[Any, bytes]:
    """The head, and the packed arrays. Each has its own checksum, so the rows outlive damage to the tags."""
    unpacker = zlib.decompressobj()
    head = unpacker.decompress(data)
    if not unpacker.eof:
        raise zlib.error("cut short")
    return json.loads(head), unpacker.unused_data
