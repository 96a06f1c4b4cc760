"""A station's advice, alarms and picture at each tick, and its operators' commands."""

import getpass
import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from oss_desktop.engine import curves
from oss_desktop.engine import messages as m
from oss_desktop.engine.alarms import LINK_LOST, NO_ADVICE, NO_JOURNAL, Alarms
from oss_desktop.engine.deeds import deed_of
from oss_desktop.engine.feed import Feed, Place, mode_of
from oss_desktop.engine.following import ALARM_RECORDS, Following
from oss_desktop.engine.live import Live
from oss_desktop.engine.minutes import Minutes
from oss_desktop.engine.plugins import describe
from oss_desktop.engine.recent import Recent
from oss_desktop.engine.service import Service
from oss_desktop.sdk import LINK, Action, Advice, Display, Heat, History, Refusal, Sample, Scene, Trend
from oss_desktop.store.records import ACTION, ALARM, POSTED, RECEIPT, Record

MOST_ON_SCREEN = 12
STALE = "This screen is not current. Use the plant's own screens until it is."

log = logging.getLogger(__name__)


@dataclass
class Attention:
    """What the window wants to see of a station."""

    watch: m.Watch | None = None
    trying: Action | None = None


class Advising:
    """With a `quarantine` (the reason for it), no code of the plugin's runs."""

    def __init__(self, place: Place, feed: Feed, quarantine: str | None) -> None:
        self._place, self._feed, self._quarantine = place, feed, quarantine
        self.service = Service(place, feed, with_models=quarantine is None)
        self._minutes = Minutes(place.name)
        self._recent = Recent()
        self._heard: float | None = None
        self._logged = ""
        self._alarms = Alarms(place.name, place.unit.alarms)
        if place.keeper is None:  # an opened replay may start anywhere
            self._alarms.jump()
        else:
            journal = place.keeper.open_store().journal
            self._alarms.restore(journal.records(place.name, ALARM, until=feed.now, latest=ALARM_RECORDS))

    def start_again(self) -> None:
        """After a seek."""
        self.service.start_again()
        self._alarms.jump()
        self._heard = None

    def take(self, batch: History) -> bool:
        """True while there is more to fold at once."""
        if batch.tags or (batch.rows.signal != LINK).any():
            self._heard = batch.end
        return self.service.update(batch)

    def tick(self, blank: m.Snapshot, attention: Attention) -> m.Snapshot:
        """Advise, raise alarms and journal both; and fill in the snapshot."""
        feed, service, keeper = self._feed, self.service, self._place.keeper
        current = service.current.station
        stale = current.link_is_down or (isinstance(feed, Following) and feed.stale)
        failure, advice, snapshot = self._quarantine, {}, blank
        try:
            if current.fault:
                raise current.fault.with_traceback(None)
            heats = service.on_screen()[:MOST_ON_SCREEN]
            subjects = [*heats, current.heat("")] if self._place.unit.continuous and not heats else heats
            advice = {heat.id: self._advise(heat) for heat in subjects}
            snapshot = self._pictured(blank, attention, heats, advice)
            self._write(self._minutes.of(service, subjects, advice, feed.now) if feed.journalling else [])
        except Exception as error:
            failure, advice = f"The plugin failed: {describe(error)}. Tell your integrator.", {}
            if failure != self._logged:
                log.exception("%s failed", self._place.name)
            self._logged = failure
        if failure:
            snapshot = replace(snapshot, scene=replace(snapshot.scene, advice=Advice(abstained=failure)))
        troubles = {LINK_LOST: stale, NO_ADVICE: bool(failure), NO_JOURNAL: bool(keeper and keeper.problems)}
        if stale and isinstance(feed, Live) and feed.connecting:
            del troubles[LINK_LOST]  # neither raised nor cleared
        self._sound_alarms(advice, {alarm.name: on for alarm, on in troubles.items()}, stale or bool(failure))
        if isinstance(feed, Live):
            heat, said = next(iter(advice.items()), ("", None))
            feed.publish(heat, None if stale else said)
        heard = self._heard or (current.latest if current.latest > 0 and not current.link_is_down else None)
        return replace(
            snapshot,
            data_age_s=None if heard is None else max(feed.now - heard, 0.0),
            stale=stale,
            failure=failure,
            problems=tuple(dict.fromkeys((*blank.problems, *service.problems))),
            alarms=self._alarms.states,
        )

    def operate(self, command: m.Accept | m.Override | m.Enter | m.Retract, shift: str) -> tuple[Sample, ...]:
        if not self.service.ready:
            raise Refusal("The station is still catching up. Try again in a moment.")
        name = command.sample.heat if isinstance(command, m.Retract) else command.heat
        station = self.service.station_for(self.service.current.station.heat(name))
        now = self._feed.now
        if mode_of(self._place.entry) is m.Mode.LIVE:
            now = max(now, time.time())  # a viewer's clock stops while its runner is silent
        deed = deed_of(command, station, round(now + 5e-7, 6))
        body = {"deed": deed.name, "text": deed.text, "advised": deed.advised}
        record = Record(self._place.name, ACTION, now, body, deed.heat, getpass.getuser(), shift)
        self._feed.post(deed.samples, [record])
        return deed.samples

    def order(self, command: m.Acknowledge | m.Shelve, shift: str) -> None:
        order = {
            "alarm": command.alarm,
            "seconds": command.seconds if isinstance(command, m.Shelve) else None,
        }
        self._alarms.check(order)
        who, now = getpass.getuser(), self._feed.now
        if isinstance(self._feed, Following):
            self._feed.post((), [Record(self._place.name, POSTED, now, order, "", who, shift)])
        else:
            self._alarms.obey(order, now, who, shift)
            changes, self._alarms.changes = self._alarms.changes, []
            self._feed.post((), changes if self._feed.journalling else [])

    def _advise(self, heat: Heat, trying: Action | None = None) -> Advice:
        if isinstance(self._feed, Following) and self._feed.stale:
            return Advice(abstained=STALE)
        return self.service.station_for(heat).advise(heat.id, self._feed.now, trying)

    def _pictured(
        self, blank: m.Snapshot, attention: Attention, heats: Sequence[Heat], advice: dict[str, Advice]
    ) -> m.Snapshot:
        watch, unit, now = attention.watch, self._place.unit, self._feed.now
        chosen = watch.heat if watch and watch.heat is not None else heats[0].id if heats else ""
        heat = self.service.current.station.heat(chosen)
        station = self.service.station_for(heat)
        known, said = station.known(now), advice.get(heat.id) or self._advise(heat)
        display = Display() if said.abstained == STALE else station.display(heat.id, now, said)
        trends = [*unit.trends, *(Trend(n, n, "", (n,)) for n in watch.signals)] if watch else unit.trends[:1]
        if not display.curves:  # what the tracker would have drawn is shown as measured
            trends = [replace(trend, signals=trend.signals or (trend.name,)) for trend in trends]
        names = {trend.name for trend in trends}
        own = (curve for curve in display.curves if curve.trend in names)
        display = replace(display, curves=(*curves.measured(trends, unit.signals, known, heat), *own))
        others = tuple((other, advice[other.id]) for other in heats if other.id != heat.id)
        tried = self._advise(heat, attention.trying) if watch and attention.trying else None
        model = station.model
        snapshot = replace(
            blank,
            scene=Scene(now, heat, said, display, others, tried, blank.scene.zone),
            model=m.ModelInService(model.id, model.method, model.simulated) if model else None,
            heats=tuple(heat.id for heat in heats),
            marks=curves.marks(trends, unit.signals, heat),
        )
        if watch is None:
            return snapshot
        recent = () if self._quarantine else self._recent.rows(self.service.current, now, snapshot.heats)
        return replace(
            snapshot, recent=recent, latest=curves.latest(known), signals=curves.trendable(known, heat)
        )

    def _sound_alarms(self, advice: dict[str, Advice], troubles: dict[str, bool], blind: bool) -> None:
        feed, alarms, keeper = self._feed, self._alarms, self._place.keeper
        if isinstance(feed, Following):
            alarms.restore(feed.alarm_changes)
            return
        orders = keeper.posts[self._place.name].orders if keeper else ()
        while orders:
            order = orders.popleft()
            alarms.obey(order.body, feed.now, order.who, order.shift)
            self._write([Record(self._place.name, RECEIPT, feed.now, settles=order.key)])
        margins = {name: (1.0 if on else -1.0, "") for name, on in troubles.items()}
        for heat, said in advice.items():
            for name, margin in said.margins.items():
                margins[name] = max(margins.get(name, (margin, heat)), (margin, heat))
        alarms.update(feed.now, margins, blind)
        changes, alarms.changes = alarms.changes, []
        self._write(changes if feed.journalling else [])

    def _write(self, records: Sequence[Record]) -> None:
        if records and self._place.keeper:
            self._place.keeper.scribe.add(self._place.name, History(), *records)
