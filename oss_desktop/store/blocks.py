"""Samples as compressed blocks: a line of JSON for the rows and the tags' names, then the tags' arrays."""

import json
import zlib
from collections.abc import Iterable, Sequence

import numpy as np

from oss_desktop.sdk import History, Rows, Series

TYPES = ("<f8", "<f8", "<f8", "u1")  # the columns of a Series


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
    return zlib.compress(b"".join([json.dumps(head).encode(), b"\n", *arrays]), 1)


def decode(blocks: Iterable[bytes], with_tags: bool = True) -> History:
    """One history from many blocks, without an object for each tag of each block."""
    rows: list[list[object]] = []
    numbers: dict[str, int] = {}
    parts = []
    for block in blocks:
        line, _, arrays = (zlib.decompress(block) if with_tags else _start(block)).partition(b"\n")
        head = json.loads(line)
        rows += head["rows"]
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


def _start(block: bytes) -> bytes:
    """Enough of a block to hold its first line."""
    unpacker = zlib.decompressobj()
    start = unpacker.decompress(block, 2**15)
    while b"\n" not in start and (more := unpacker.decompress(unpacker.unconsumed_tail, len(start))):
        start += more
    return start
