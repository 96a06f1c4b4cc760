"""One connection's life: subscribe, catch up, then pass changes on until the heartbeat stops."""

import asyncio
import math
import time
from collections.abc import Callable

from oss_desktop.sdk import Health, History, Refusal
from oss_desktop.sources.cleaning.changes import Change
from oss_desktop.sources.cleaning.cleaner import Cleaner
from oss_desktop.sources.opcua.backfill import catch_up
from oss_desktop.sources.opcua.feed import Feed, Overflow
from oss_desktop.sources.opcua.options import OpcUaOptions
from oss_desktop.sources.opcua.session import Session

TICK_S = 0.1
FIRST_VALUES_S = 2.0
LOOK_AGAIN_S = 1.0
MOST_OVERFLOWS = 2  # read up on in one tick: all that a stall causes, and too few to fall behind by


class Link:
    """`lost` holds, for each tag that has not reported since a break, when the link last worked for it."""

    def __init__(
        self, session: Session, cleaner: Cleaner, options: OpcUaOptions, lost: dict[str, float]
    ) -> None:
        self.feed = Feed(session, cleaner.nodes, cleaner.counted_nodes, options.sampling_ms)
        self._session = session
        self._cleaner = cleaner
        self._options = options
        self._lost = lost
        self._looked = -math.inf

    async def follow(self, deliver: Callable[[History, Health | None], None]) -> None:
        """Ends only by raising. No health is given until what was missed has been delivered."""
        feed, cleaner = self.feed, self._cleaner
        for node in cleaner.nodes:
            self._lost.setdefault(node, cleaner.heard)
        beat, silent_ticks, caught_up = feed.beat, 0, False
        try:
            await feed.start()
            while True:
                if feed.missing and time.monotonic() - self._looked > LOOK_AGAIN_S:
                    await self._attach()
                # Counted in ticks, so that a stall of this process is not taken for one of the server.
                beat, silent_ticks = feed.beat, silent_ticks + 1 if feed.beat == beat else 0
                if feed.failure:
                    raise feed.failure
                if silent_ticks * TICK_S > self._options.silence_s:
                    raise Refusal(silence(self._options.url))
                faults = dict(feed.faults)
                await self._take_in()
                batch = cleaner.advance(time.time(), silent_s=time.monotonic() - feed.heard)
                health = cleaner.health(faults)
                is_behind = cleaner.is_catching_up and not caught_up
                caught_up = health.up and not is_behind
                deliver(batch, None if is_behind and health.up else health)
                await asyncio.sleep(TICK_S)
        finally:
            feed.stop()
            self._salvage(*feed.take())
            deliver(cleaner.flush(time.time()), None)

    async def _attach(self) -> None:
        """Tags that appear together are taken in together, since one may be the other's heat."""
        feed = self.feed
        awaited = set(await feed.attach([n for n in feed.missing if not self._cleaner.is_dense(n)]))
        for _ in range(round(FIRST_VALUES_S / TICK_S)):
            awaited -= {change.node for change in feed.changes}
            if not awaited or feed.failure:
                break
            await asyncio.sleep(TICK_S)
        self._looked = time.monotonic()

    async def _take_in(self) -> None:
        """An overflow is a break for its tags, to be filled or marked as any other."""
        (changes, overflows), done = self.feed.take(), 0
        for count, overflow in enumerate(overflows[:MOST_OVERFLOWS]):
            try:
                await self._pass_on(changes[done : overflow.at])
            except BaseException:
                self._salvage(changes[overflow.at :], overflows[count:])
                raise
            self._lose(overflow)
            done = overflow.at
        await self._pass_on(changes[done:])
        for overflow in overflows[MOST_OVERFLOWS:][:1]:
            self._cleaner.mark_gap(overflow.since, time.time())

    def _salvage(self, changes: list[Change], overflows: list[Overflow]) -> None:
        """As the link ends, pass on what is whole. The rest is caught up with by the next link."""
        for overflow in overflows:
            self._lose(overflow)
        self._cleaner.add([change for change in changes if change.node not in self._lost], time.time())

    def _lose(self, overflow: Overflow) -> None:
        for node in overflow.nodes:
            self._lost.setdefault(node, overflow.since)

    async def _pass_on(self, changes: list[Change]) -> None:
        cleaner, lost = self._cleaner, self._lost
        firsts: dict[str, Change] = {}
        if lost:
            firsts = {change.node: change for change in reversed(changes) if change.node in lost}
            changes = [change for change in changes if firsts.get(change.node) is not change]
        if firsts:
            heard = min(lost[node] for node in firsts)
            try:
                await catch_up(self._session, cleaner, firsts, heard, self._options.backfill_hours)
            except BaseException:
                cleaner.add([change for change in changes if change.node not in lost], time.time())
                raise
            for node in firsts:
                del lost[node]
        cleaner.add(changes, time.time())


def silence(url: str) -> str:
    return f"{url} has stopped sending. Check the server and the network."
