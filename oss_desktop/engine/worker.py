"""The thread that runs one station."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from oss_desktop.engine import messages as m
from oss_desktop.engine.advising import Advising, Attention
from oss_desktop.engine.busy import Slot
from oss_desktop.engine.feed import Feed, Place, mode_of
from oss_desktop.engine.following import Following
from oss_desktop.engine.live import Live
from oss_desktop.engine.playback import Playback, Replay, Twin
from oss_desktop.engine.plugins import describe
from oss_desktop.sdk import Advice, Display, Heat, Refusal, Sample, Scene
from oss_desktop.store.keeper import Beat

TICK_S = 1.0
REPLAY_TICK_S = 0.2
SHORTEST_TICK_S = 0.04
VIEWER_ROUND_S = 0.1
RETRY_S = 5.0

log = logging.getLogger(__name__)


class Order(NamedTuple):
    ticket: int
    command: m.Command
    shift: str


class Worker(threading.Thread):
    """`opening` is the order that opened a replay; it is answered once the file has been read."""

    def __init__(
        self,
        place: Place,
        send: Callable[[m.Event], None],
        slot: Slot,
        quarantine: str | None,
        opening: Order | None,
    ) -> None:
        super().__init__(name=f"station {place.name}", daemon=True)
        self.place, self.slot, self.quarantine, self.opening = place, slot, quarantine, opening
        self.attention = Attention()
        self.orders: deque[Order] = deque()
        self.stopped = self.warm = False
        self._send = send
        self._mode = mode_of(place.entry)
        self._post = place.keeper.posts[place.name] if place.keeper else None
        self._feed: Feed | None = None
        self._advising: Advising | None = None
        self._term = 0
        self._ticked = self._failed_at = -RETRY_S
        self._failure: str | None = None
        self._news = False

    def stop(self) -> None:
        self.stopped = True
        self.place.wake.set()

    def close_feed(self) -> None:
        feed, self._feed, self._advising = self._feed, None, None
        if feed:
            feed.close()

    def run(self) -> None:
        while not self.stopped:
            self.place.wake.clear()
            try:
                pause = self._round()
            except Exception as error:
                if (failure := f"{describe(error)}.") != self._failure:
                    log.warning("%s: %s", self.place.name, failure, exc_info=not isinstance(error, Refusal))
                self._failure, self._failed_at, pause = failure, time.monotonic(), 0.0
                self.close_feed()
            if self.opening and (self._advising or self._failure):
                self._send(m.Reply(self.opening.ticket, self._failure))
                self.opening, self.stopped = None, self.stopped or self._failure is not None
            self.place.wake.wait(pause)
        self.close_feed()
        self.slot.release()

    def _round(self) -> float:
        """Do what is due, and say how long to wait for news."""
        term = self._post.term if self._post else 1
        if term != self._term:
            self.close_feed()
        if self._advising is None and term and time.monotonic() - self._failed_at >= RETRY_S:
            self.show("Starting.")
            self._term, self._feed = term, self._open_feed()
            self._advising, self._failure = Advising(self.place, self._feed, self.quarantine), None
        feed, advising = self._feed, self._advising
        if feed is None or advising is None:
            self._obey_all()
            self.show(self._failure or "Waiting for the database.")
            return TICK_S if term else VIEWER_ROUND_S
        with self.slot:
            more = self._fold(feed, advising)
            if self._obey_all():
                more = self._fold(feed, advising)
            if not advising.service.ready:
                if time.monotonic() - self._ticked >= REPLAY_TICK_S:
                    self.show("Catching up with the samples so far.")
                return 0.0 if more else VIEWER_ROUND_S
            if self._until_tick() <= 0:
                self._ticked, self._news = time.monotonic(), False
                self._report(advising.tick(self._blank(""), self.attention))
                self.warm = True
        if more or (isinstance(feed, Playback) and feed.hurried):
            return 0.0
        return min(self._until_tick(), VIEWER_ROUND_S if isinstance(feed, Following) else TICK_S)

    def _fold(self, feed: Feed, advising: Advising) -> bool:
        was_ready = advising.service.ready
        if isinstance(feed, Playback) and not was_ready:
            feed.hold()
        batch = feed.take()
        urgent = len(batch.rows.time) or (batch.tags and self.attention.watch)
        self._news |= not was_ready or bool(urgent and not isinstance(feed, Playback))
        return advising.take(batch)

    def _until_tick(self) -> float:
        moving = self.attention.watch and isinstance(self._feed, Replay) and self._feed.playing
        period = SHORTEST_TICK_S if self._news else REPLAY_TICK_S if moving else TICK_S
        return self._ticked + period - time.monotonic()

    def _open_feed(self) -> Feed:
        place = self.place
        if place.keeper and self._post and not self._post.runs:
            return Following(place, place.keeper)
        if place.keeper:
            place.keeper.settle()
        kinds = [source.kind for source in place.entry.sources]
        if self._mode is not m.Mode.LIVE and (len(set(kinds)) > 1 or kinds.count("twin") > 1):
            raise Refusal("A replay or a twin cannot share a station with another source. Remove one")
        if self._mode is m.Mode.REPLAY:
            command = self.opening and self.opening.command
            return Replay(place, command.at if isinstance(command, m.OpenReplay) else None)
        if self._mode is m.Mode.LIVE and place.keeper:
            return Live(place, place.keeper)
        if self.quarantine:
            raise Refusal(self.quarantine)
        with self.slot:
            return Twin(place)

    def _obey_all(self) -> bool:
        """One command that changes the station, so that the next one sees its effect."""
        while self.orders:
            ticket, command, shift = self.orders.popleft()
            self._news = True
            try:
                self._send(m.Reply(ticket, samples=self._obey(command, shift)))
            except Exception as error:
                log.info("refused %s", type(command).__name__, exc_info=not isinstance(error, Refusal))
                self._send(m.Reply(ticket, f"{describe(error)}."))
            if not isinstance(command, m.Try | m.Seek):
                self.place.wake.set()
                return True
        return self._news

    def _obey(self, command: m.Command, shift: str) -> tuple[Sample, ...]:
        feed, advising = self._feed, self._advising
        if advising is None:
            raise Refusal(f"The station is not running. {self._failure or 'It is starting.'}")
        match command:
            case m.Try():
                self.attention.trying = command.action
            case m.Accept() | m.Override() | m.Enter() | m.Retract():
                return advising.operate(command, shift)
            case m.Acknowledge() | m.Shelve():
                advising.order(command, shift)
            case m.Play() if isinstance(feed, Playback):
                feed.play(command.playing, command.speed)
            case m.Seek() | m.Step() if isinstance(feed, Replay):
                feed.seek(command.time if isinstance(command, m.Seek) else feed.neighbour(command.direction))
                feed.play(feed.playing and isinstance(command, m.Seek), None)
                advising.start_again()
                self._ticked = time.monotonic() - SHORTEST_TICK_S
            case _:
                raise Refusal("Only a replay that runs on this PC can be moved.")
        return ()

    def refresh(self) -> None:
        self._news = True
        self.place.wake.set()

    def show(self, reason: str) -> None:
        """A snapshot with no advice."""
        self._ticked = time.monotonic()
        self._report(replace(self._blank(reason), stale=True, failure=self._failure))

    def _blank(self, reason: str) -> m.Snapshot:
        place, feed = self.place, self._feed
        now = feed.now if feed else time.time()
        return m.Snapshot(
            place.name,
            place.entry.title or place.name,
            place.entry.unit,
            self._mode,
            Scene(now, Heat(""), Advice(abstained=reason), Display(), zone=place.plant.timezone),
            problems=(*(feed.problems if feed else ()), *(place.keeper.problems if place.keeper else ())),
            transport=feed.transport if isinstance(feed, Replay) else None,
            viewer=isinstance(feed, Following),
        )

    def _report(self, snapshot: m.Snapshot) -> None:
        if self.stopped:
            return
        if self._post and self._post.runs and not snapshot.viewer:
            self._post.beat = Beat(snapshot.scene.now, snapshot.problems, taking_in=self._feed is not None)
        self._send(snapshot)
