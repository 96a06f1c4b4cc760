"""The models at work on a station: the one in service, the one finishing its heats, and the shadow."""

import logging
import math

from oss_desktop.engine.feed import Feed, Place, mode_of
from oss_desktop.engine.messages import Mode
from oss_desktop.engine.past import JournalPast
from oss_desktop.engine.plugins import describe
from oss_desktop.engine.running import Running
from oss_desktop.sdk import DAY_S, Heat, History, Model, Refusal, Station
from oss_desktop.sdk.heats import FORGOTTEN_AFTER_S
from oss_desktop.store.connection import StoreError
from oss_desktop.store.registry import Listing

BRIEF = (
    "The journal is being read from its start, as after any change of model, settings or version. "
    "Until that is done, the advice has learned only from the last {:g} days."
)

log = logging.getLogger(__name__)


class Service:
    """A heat keeps the model that it began with. `problems` says which model could not be used, and why.

    A model with a long journal to fold runs twice. Its brief run starts as far back as a station remembers,
    and advises until its whole run has caught up.
    """

    def __init__(self, place: Place, feed: Feed, with_models: bool) -> None:
        self._place, self._feed, self._with_models = place, feed, with_models
        self._live = mode_of(place.entry) is Mode.LIVE
        self._running: dict[str | None, Running] = {}
        self._briefs: dict[str | None, Running] = {}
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
        return self._advising(self._current)

    @property
    def ready(self) -> bool:
        return self.current.ready and (self._switched == -math.inf or self._advising(self._outgoing).ready)

    @property
    def shadow(self) -> Station | None:
        running = self._running.get(self._listing.shadow) if self._listing.shadow else None
        return running.station if running and running.ready and running.station.model else None

    @property
    def problems(self) -> list[str]:
        problems = [self._problems[model] for model in self._running if model in self._problems]
        brief = any(self._advising(model).station.model for model in self._briefs.keys() & self._serving)
        return [*problems, BRIEF.format(self._memory_s / DAY_S)] if brief else problems

    @property
    def _serving(self) -> set[str | None]:
        return {self._current, self._outgoing} if self._switched > -math.inf else {self._current}

    @property
    def _memory_s(self) -> float:
        return max(self._place.unit.memory_s, FORGOTTEN_AFTER_S)

    def running_for(self, heat: Heat) -> Running:
        began_earlier = bool(heat.id) and heat.opened < self._switched
        return self._advising(self._outgoing if began_earlier else self._current)

    def station_for(self, heat: Heat) -> Station:
        return self.running_for(heat).station

    def on_screen(self) -> list[Heat]:
        """The latest to be active comes first."""
        station, now = self.current.station, self._feed.now
        heats = (heat for heat in station.known(now).heats.values() if station.unit.on_screen(heat, now))
        return sorted(heats, key=lambda heat: -heat.last)

    def update(self, batch: History) -> bool:
        """Take a batch and follow the registry. True while there is more to fold at once."""
        for running in (*self._running.values(), *self._briefs.values()):
            running.add(batch)
        self._listing = self._latest_listing()
        wanted = self._listing.in_service or self._file_model
        needed = {*self._serving, wanted, *filter(None, [self._listing.shadow])}
        self._running = {model: self._run(model) for model in needed}
        self._briefs = {model: brief for model, brief in self._briefs.items() if model in needed}
        self._models = {
            name: model for name, model in self._models.items() if name in {*needed, self._file_model}
        }
        more = any([self._work(model) for model in needed])  # noqa: C419 (each must have its turn)
        for model in {*self._serving, wanted}:
            self._shorten_wait(model)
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
        whole, brief = self._running[model], self._briefs.get(model)
        try:
            more = bool(brief and brief.work()) or whole.work()
        except StoreError as error:
            log.info("catching up will start again: %s", error)
            del self._running[model]
            self._run(model)
            if brief and brief.past:
                del self._briefs[model]
            return False
        if whole.ready:
            self._briefs.pop(model, None)
        return more

    def _shorten_wait(self, model: str | None) -> None:
        """Once its first turn has shown where a whole run stands, with any checkpoint."""
        past, until, whole = self._feed.past, self._feed.delivered, self._run(model)
        is_far_behind = whole.past and -math.inf < whole.station.latest < until - 2 * self._memory_s
        if is_far_behind and isinstance(past, JournalPast) and model not in self._briefs:
            after = until - self._memory_s
            self._briefs[model] = Running(self._station(model), past.between(after, until), after)

    def _advising(self, model: str | None) -> Running:
        return self._briefs.get(model) or self._run(model)

    def _switch(self, wanted: str | None) -> None:
        if self._switched > -math.inf and not any(heat.opened < self._switched for heat in self.on_screen()):
            self._switched = -math.inf
        if wanted != self._current and self._advising(wanted).ready:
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
