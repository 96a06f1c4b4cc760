"""The models at work on a station: the one in service, the one finishing its heats, and the shadow."""

import logging
import math
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from oss_desktop.engine.feed import Feed, Place, mode_of
from oss_desktop.engine.messages import Mode
from oss_desktop.engine.past import pieces
from oss_desktop.engine.plugins import describe
from oss_desktop.sdk import Heat, History, Model, Refusal, Station
from oss_desktop.store.connection import StoreError
from oss_desktop.store.registry import Listing

CATCH_UP_S = 0.1
LESSON_EVERY_S = 1800.0
LESSONS_KEPT = 24

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Running:
    """A station that folds the past while new batches wait. `lessons` are copies of what it learned."""

    station: Station
    past: Iterator[History] | None
    waiting: deque[History] = field(default_factory=deque)
    lessons: deque[tuple[float, Any]] = field(default_factory=lambda: deque(maxlen=LESSONS_KEPT))

    @property
    def ready(self) -> bool:
        return self.past is None and not self.waiting

    def work(self) -> bool:
        """Fold for a moment. True if there is more that could be folded at once."""
        stop = time.monotonic() + CATCH_UP_S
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


class Service:
    """A heat keeps the model that it began with. `problems` says which model could not be used, and why."""

    def __init__(self, place: Place, feed: Feed, with_models: bool) -> None:
        self._place, self._feed, self._with_models = place, feed, with_models
        self._live = mode_of(place.entry) is Mode.LIVE
        self._running: dict[str | None, Running] = {}
        self._models: dict[str, Model] = {}
        self._problems: dict[str | None, str] = {}
        self._file_model = self._read_file_model()
        self._listing = self._latest_listing()
        self._current = self._listing.in_service or self._file_model
        self._outgoing, self._switched = self._listing.replaced, self._listing.since
        if not self._live or self._outgoing is None:
            self._switched = -math.inf

    @property
    def current(self) -> Running:
        return self._run(self._current)

    @property
    def ready(self) -> bool:
        return self.current.ready and (self._switched == -math.inf or self._run(self._outgoing).ready)

    @property
    def shadow(self) -> Station | None:
        running = self._running.get(self._listing.shadow) if self._listing.shadow else None
        return running.station if running and running.ready and running.station.model else None

    @property
    def problems(self) -> list[str]:
        return [self._problems[model] for model in self._running if model in self._problems]

    def station_for(self, heat: Heat) -> Station:
        began_earlier = bool(heat.id) and heat.opened < self._switched
        return self._run(self._outgoing if began_earlier else self._current).station

    def on_screen(self) -> list[Heat]:
        """The latest to be active comes first."""
        station, now = self.current.station, self._feed.now
        heats = (heat for heat in station.known(now).heats.values() if station.unit.on_screen(heat, now))
        return sorted(heats, key=lambda heat: -heat.last)

    def update(self, batch: History) -> bool:
        """Take a batch and follow the registry. True while there is more to fold at once."""
        for running in self._running.values():
            running.waiting.extend(
                pieces(batch, -math.inf, math.inf) if len(batch.rows.time) > 50 else filter(None, [batch])
            )
        self._listing = self._latest_listing()
        wanted = self._listing.in_service or self._file_model
        needed = {self._current, wanted, *filter(None, [self._listing.shadow])}
        needed |= {self._outgoing} if self._switched > -math.inf else set()
        self._running = {model: self._run(model) for model in needed}
        self._models = {
            name: model for name, model in self._models.items() if name in {*needed, self._file_model}
        }
        more = any([self._work(model) for model in needed])  # noqa: C419 (each must have its turn)
        if self.ready:
            self._switch(wanted)
            for running in self._running.values():
                if batch and running.ready:
                    self._feed.past.keep(running.station)
        return more

    def start_again(self) -> None:
        """After a seek, fold up to the feed's new position."""
        self._running, self._switched = {}, -math.inf

    def _work(self, model: str | None) -> bool:
        try:
            return self._running[model].work()
        except StoreError as error:
            log.info("catching up will start again: %s", error)
            del self._running[model]
            self._run(model)
            return False

    def _switch(self, wanted: str | None) -> None:
        if self._switched > -math.inf and not any(heat.opened < self._switched for heat in self.on_screen()):
            self._switched = -math.inf
        if wanted != self._current and self._run(wanted).ready:
            if self._switched == -math.inf and self.current.station.model:
                self._outgoing, self._switched = (
                    self._current,
                    self._listing.since if self._live else self._feed.now,
                )
            self._current = wanted

    def _latest_listing(self) -> Listing:
        keeper = self._place.keeper
        return keeper.posts[self._place.name].listing if keeper and self._with_models else Listing()

    def _read_file_model(self) -> str | None:
        place = self._place
        if self._live or not self._with_models or place.entry.model is None:
            return None
        model = Model.read(place.site.plant_file.parent / place.entry.model)
        if place.keeper:  # so that its advice can be audited
            place.keeper.open_store().models.add(place.name, model, "the plant file")
        self._models[model.id] = model
        return model.id

    def _run(self, model: str | None) -> Running:
        if model not in self._running:
            station = self._station(model)
            self._running[model] = Running(station, self._feed.past.catch_up(station, self._feed.delivered))
        return self._running[model]

    def _station(self, model: str | None) -> Station:
        place = self._place
        try:
            if model and place.keeper and model not in self._models:
                self._models[model] = place.keeper.open_store().models.get(model)
            return Station(
                place.unit, self._models[model] if model else None, place.entry.settings, tolerant=True
            )
        except Exception as error:
            if model is None or isinstance(error, StoreError):
                raise
            log.warning(
                "model %s cannot run on %s", model, place.name, exc_info=not isinstance(error, Refusal)
            )
            self._problems[model] = f"The model {model} cannot be used. {describe(error)}."
            return self._station(None)
