"""One value of a signal, and the signals that every unit shares."""

import math
from enum import IntEnum
from typing import NamedTuple

ABORTED = "aborted"  # value 1: ends a heat of any unit
ACCEPTED = "accepted"  # text: the action that the operator took on; value: its amount
OVERRIDDEN = "overridden"  # text: the operator's reason
LINK = "link"  # text: "down" while an essential source is, then "up"
GAP = "gap"  # stamped at the end of an outage that could not be filled; text: its start
SIMULATED = "simulated"  # text: the twin that made the history
TRUTH = "truth."  # what only a twin knows; scores may use it, trackers never see it
SHARED = (ABORTED, ACCEPTED, OVERRIDDEN, LINK, GAP, SIMULATED)


class Quality(IntEnum):
    GOOD = 0
    UNCERTAIN = 1
    BAD = 2


class Sample(NamedTuple):
    """`time` is when it was true, `known_at` when it became known. `heat` is empty for none."""

    time: float
    heat: str
    signal: str
    value: float
    known_at: float
    quality: int = Quality.GOOD
    text: str = ""

    @classmethod
    def of(
        cls,
        time: float,
        heat: str,
        signal: str,
        value: float | str,
        known_at: float | None = None,
        quality: int = Quality.GOOD,
    ) -> Sample:
        """A sample of a number or a text, known when it happened unless told otherwise."""
        number, text = (math.nan, value) if isinstance(value, str) else (float(value), "")
        return cls(time, heat, signal, number, time if known_at is None else known_at, quality, text)

    @property
    def usable(self) -> bool:
        return self.quality != Quality.BAD
