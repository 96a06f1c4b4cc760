"""Numbers as people read them."""

import math

MISSING = "–"


def number(value: float | None, decimals: int | None = None) -> str:
    """About four significant digits unless `decimals` is given; a dash for no value."""
    if value is None or not math.isfinite(value):
        return MISSING
    grouping = "," if abs(value) >= 10_000 else ""
    if decimals is None and abs(value) < 1000:
        return f"{value:.4g}"
    return f"{round(value, decimals or 0):z{grouping}.{max(0, decimals or 0)}f}"


def decimals_for(size: float, digits: int) -> int:
    """The decimals that show a number of that size with so many significant digits. -1 rounds to tens."""
    return digits - 1 - math.floor(math.log10(size)) if 0 < size < math.inf else 0
