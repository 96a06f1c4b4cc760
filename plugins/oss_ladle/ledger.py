"""The latest heats' visits to the furnace, from which a new heat learns its ladle's history."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from oss_desktop.sdk import DAY_S, MINUTE_S, Heat, spelling

MOST_VISITS = 100


class Past(NamedTuple):
    """The minutes since the ladle's previous heat and the furnace's, and how hot that one ended; or NaN."""

    empty_min: float = math.nan
    idle_min: float = math.nan
    previous_c: float = math.nan


@dataclass(frozen=True)
class Ledger:
    """For each heat: its ladle, its first and last probe's time, the last reading, and its latest news."""

    visits: dict[str, tuple[str, float, float, float, float]] = field(default_factory=dict)

    def note(self, heat: Heat) -> None:
        if probes := heat.all("temperature"):
            self.visits.pop(heat.id, None)
            ladle, last = spelling(heat.text("ladle_id") or ""), probes[-1]
            self.visits[heat.id] = (ladle, probes[0].time, last.time, last.value, heat.last)
            if len(self.visits) > MOST_VISITS:
                del self.visits[next(iter(self.visits))]

    def past(self, ladle: str | None, began: float) -> Past:
        """What went before a heat in that ladle, whose work began at that time."""
        emptied, probed, probe_c = -math.inf, -math.inf, math.nan
        ladle = ladle and spelling(ladle)
        for used, first, last, value, end in self.visits.values():
            if first < began:
                if used == ladle and end > emptied:
                    emptied = end
                if last > probed:
                    probed, probe_c = last, value
        idle_min = _minutes_since(probed, began)
        return Past(_minutes_since(emptied, began), idle_min, probe_c if idle_min > 0 else math.nan)


def _minutes_since(then: float, now: float) -> float:
    return max(now - then, 0.0) / MINUTE_S if now - then < 3 * DAY_S else math.nan
