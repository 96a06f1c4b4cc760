"""Splits that never train on the future."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np


def forward_folds(
    count: int, folds: int = 3, first: float = 0.5, gap: int = 0
) -> Iterator[tuple[slice, slice]]:
    """Training and test rows, in time order: the rows after the `first` share, tested a part at a time."""
    edges = np.linspace(int(first * count), count, folds + 1).astype(int).tolist()
    for start, stop in pairwise(edges):
        if start > gap and stop > start:
            yield slice(0, start - gap), slice(start, stop)
