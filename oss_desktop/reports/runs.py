"""One pass of a model over a history, which leaves checkpoints from which any heat opens quickly."""

import bisect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from oss_desktop.engine.past import pieces
from oss_desktop.sdk import HOUR_S, Advice, Checked, History, Model, Progress, Review, Station, Unit
from oss_desktop.sdk.station import Checkpoint
from oss_desktop.training.scoring import replaying

CHECKPOINT_ROWS = 500
CHECKPOINT_S = 8 * HOUR_S
MOST_CHECKPOINTS_BY_TIME = 200


class _Keeping(Station):
    def __init__(self, unit: Unit, model: Model | None, settings: Mapping[str, Any], span_s: float) -> None:
        super().__init__(unit, model, settings)
        self.kept: list[Checkpoint] = [self.checkpoint()]
        self._every_s = max(CHECKPOINT_S, span_s / MOST_CHECKPOINTS_BY_TIME)
        self._rows, self._next = 0, -math.inf

    def update(self, batch: History) -> None:
        long = batch.end - batch.start > self._every_s
        for piece in pieces(batch, -math.inf, math.inf) if long else filter(None, [batch]):
            super().update(piece)
            self._rows += len(piece.rows.time)
            if self._rows >= CHECKPOINT_ROWS or self.latest >= self._next:
                self.kept.append(self.checkpoint().without_tags())
                self._rows, self._next = 0, (self.latest // self._every_s + 1) * self._every_s


class Run:
    """`reviews` hold what the model predicted at each check, from what was known then.

    It learns from every heat, but is asked only about those that are `wanted`.
    """

    def __init__(
        self,
        unit: Unit,
        model: Model | None,
        settings: Mapping[str, Any],
        history: History,
        reviews: Sequence[Review],
        wanted: Callable[[Review], bool],
        progress: Progress,
    ) -> None:
        self.model, self._history, self.reviews = model, history, list(reviews)
        keeping = _Keeping(unit, model, settings, history.end - history.start)
        places, outcomes = [place for place, review in enumerate(reviews) if model and wanted(review)], {}
        for index, review in replaying(keeping, history, [reviews[place] for place in places], progress):
            outcomes[places[index]], self.reviews[places[index]] = unit.outcome(review), _pared(review)
        self.outcomes = [outcomes.get(place) or unit.outcome(one) for place, one in enumerate(reviews)]
        self._checkpoints = keeping.kept
        self._station = Station(unit, model, settings)

    @property
    def name(self) -> str:
        return model_name(self.model)

    def station_at(self, time: float) -> Station:
        """The station with all that was known by then. It is good until the next call."""
        count = bisect.bisect_right(self._checkpoints, time, key=lambda checkpoint: checkpoint.latest)
        station = self._station
        station.restore(self._checkpoints[count - 1], self._history)
        station.update(self._history.between(station.latest, time))
        return station


def _pared(review: Review) -> Review:
    """With only the margins and the predictions that were checked: a forecast may hold hundreds."""
    used = {id(one.prediction) for one in review.checked}
    pared = {
        key: Advice(tuple(p for p in advice.predictions if id(p) in used), margins=advice.margins)
        for key, advice in {id(one.advice): one.advice for one in review.checked}.items()
    }
    return replace(review, checked=[Checked(one.check, pared[id(one.advice)]) for one in review.checked])


def model_name(model: Model | None) -> str:
    if model is None:
        return "No model"
    return f"{model.method} {model.id[:6]}{', twin-trained' * model.simulated}"


def model_version(model: Model | None) -> str:
    if model is None:
        return "none"
    return f"{model.method}, version {model.id}{', trained on a twin' * model.simulated}"
