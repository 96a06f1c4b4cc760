"""The latest heats' visits to the furnace, from which a new heat learns its ladle's history."""

import math
from dataclasses import dataclass, field

from oss_desktop.sdk import DAY_S, MINUTE_S, Heat

MOST_VISITS = 100


@dataclass(frozen=True)
class Ledger:
    """For each heat: its ladle, its first and last probe, and when it was last heard of."""

    visits: dict[str, tuple[str, float, float, float]] = field(default_factory=dict)

    def note(self, heat: Heat) -> None:
        if probes := heat.all("temperature"):
            self.visits.pop(heat.id, None)
            self.visits[heat.id] = (heat.text("ladle_id") or "", probes[0].time, probes[-1].time, heat.last)
            if len(self.visits) > MOST_VISITS:
                del self.visits[next(iter(self.visits))]

    def empty_min(self, ladle: str | None, began: float, heat: str) -> float:
        """How long since the ladle's previous heat; NaN if none is known."""
        if ladle is None:
            return math.nan
        visits = self.visits.items()
        ends = [
            end for name, (used, first, _, end) in visits if used == ladle and first < began and name != heat
        ]
        return _minutes_since(max(ends, default=-math.inf), began)

    def idle_min(self, began: float, heat: str) -> float:
        """How long since the last probe of the heat before."""
        ends = [last for name, (_, first, last, _) in self.visits.items() if first < began and name != heat]
        return _minutes_since(max(ends, default=-math.inf), began)


def _minutes_since(then: float, now: float) -> float:
    return max(now - then, 0.0) / MINUTE_S if now - then < 3 * DAY_S else math.nan
