"""Numbers and times as operators read and type them."""

import math
import re
from contextlib import suppress
from datetime import datetime, tzinfo
from functools import lru_cache

from oss_desktop.sdk import DAY_S, HOUR_S, MINUTE_S, Prediction, Refusal
from oss_desktop.sdk.digits import decimals_for, number


def with_interval(prediction: Prediction) -> tuple[str, str]:
    """The value and its 90% interval, with as many digits as the interval's width justifies."""
    below, above = prediction.value - prediction.low, prediction.high - prediction.value
    half = max(below, above)
    decimals = None
    if half > 0:
        decimals = decimals_for(half, 2) if half >= 10 else min(4, decimals_for(half / 3, 1))
    value = number(prediction.value, decimals)
    if min(below, above) >= 0.75 * half:
        return value, f"±{number(half, decimals)}"
    return value, f"{number(prediction.low, decimals)} to {number(prediction.high, decimals)}"


@lru_cache(512)  # an axis asks for the same ticks in every frame
def clock(time: float, zone: tzinfo, pattern: str = "%H:%M:%S") -> str:
    return datetime.fromtimestamp(time, zone).strftime(pattern)


def duration(seconds: float) -> str:
    for size, word in ((DAY_S, "d"), (HOUR_S, "h"), (MINUTE_S, "min")):
        if abs(seconds) >= 2 * size:
            return f"{seconds / size:.0f} {word}"
    return f"{seconds:z.0f} s"


def read_number(text: str) -> float:
    """A typed number, with a decimal point or comma. 1,600 could mean either, so it is refused."""
    typed = re.sub(r"(?<=\d)\s(?=\d{3}(?!\d))", "", text.strip()).replace("−", "-")  # as in 1 600
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", typed):
        raise Refusal(f"{typed} is ambiguous. Type {typed.replace(',', '')} or {typed.replace(',', '.')}.")
    with suppress(ValueError):
        if math.isfinite(value := float(typed.replace(",", "."))):
            return value
    raise Refusal(f"“{text.strip()}” is not a number. Type digits only, such as 12.5.")
