"""One model at work on a station: it folds the past in short turns, while new batches wait."""

import math
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from oss_desktop.engine.past import pieces
from oss_desktop.sdk import History, Station

TURN_S = 0.1
LESSON_EVERY_S = 1800.0
LESSONS_KEPT = 24


@dataclass(eq=False)
class Running:
    """`lessons` are copies of what it learned. It knows only of samples later than `after`."""

    station: Station
    past: Iterator[History] | None
    after: float = -math.inf
    waiting: deque[History] = field(default_factory=deque)
    lessons: deque[tuple[float, Any]] = field(default_factory=lambda: deque(maxlen=LESSONS_KEPT))

    @property
    def ready(self) -> bool:
        return self.past is None and not self.waiting

    def add(self, batch: History) -> None:
        is_long = len(batch.rows.time) > 50
        self.waiting.extend(pieces(batch, -math.inf, math.inf) if is_long else filter(None, [batch]))

    def work(self) -> bool:
        """Fold for a moment. True if there is more that could be folded at once."""
        stop = time.monotonic() + TURN_S
        while not self.ready:
            if self.past is None:
                batch = self.waiting.popleft()
            elif (piece := next(self.past, None)) is None:
                self.past = None
                continue
            elif not (batch := piece):
                return False
            self.station.update(batch)
            if not self.lessons or batch.end - self.lessons[-1][0] >= LESSON_EVERY_S:
                self.lessons.append((batch.end, self.station.learned()))
            if time.monotonic() > stop:
                break
        return not self.ready
