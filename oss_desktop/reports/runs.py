"""One pass of a model over a history, which leaves checkpoints from which any heat opens quickly."""

import bisect
from collections.abc import Mapping, Sequence
from typing import Any

from oss_desktop.sdk import DAY_S, History, Model, Progress, Review, Station, Unit
from oss_desktop.sdk.station import Checkpoint
from oss_desktop.training.scoring import replayed

CHECKPOINT_ROWS = 500
CHECKPOINT_S = DAY_S


class _Keeping(Station):
    def __init__(self, unit: Unit, model: Model | None, settings: Mapping[str, Any]) -> None:
        super().__init__(unit, model, settings)
        self.kept: list[Checkpoint] = [self.checkpoint()]
        self._rows = 0

    def update(self, batch: History) -> None:
        super().update(batch)
        self._rows += len(batch.rows.time)
        if self._rows >= CHECKPOINT_ROWS or self.latest > self.kept[-1].latest + CHECKPOINT_S:
            self.kept.append(self.checkpoint())
            self._rows = 0


class Run:
    """`reviews` hold what the model said at each check, from what was known then."""

    def __init__(
        self,
        unit: Unit,
        model: Model | None,
        settings: Mapping[str, Any],
        history: History,
        reviews: Sequence[Review],
        progress: Progress,
    ) -> None:
        self.model, self._history = model, history
        keeping = _Keeping(unit, model, settings)
        self.reviews = replayed(keeping, history, reviews, progress) if model else list(reviews)
        self.outcomes = [unit.outcome(review) for review in self.reviews]
        self._checkpoints = keeping.kept
        self._station = Station(unit, model, settings)

    @property
    def name(self) -> str:
        return model_name(self.model)

    def station_at(self, time: float) -> Station:
        """The station with all that was known by then. It is good until the next call."""
        count = bisect.bisect_right(self._checkpoints, time, key=lambda checkpoint: checkpoint.latest)
        self._station.restore(self._checkpoints[count - 1])
        self._station.update(self._history.between(self._station.latest, time))
        return self._station


def model_name(model: Model | None) -> str:
    if model is None:
        return "No model"
    return f"{model.method} {model.id[:6]}{', twin-trained' * model.simulated}"
