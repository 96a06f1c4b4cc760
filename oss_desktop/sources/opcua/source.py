"""The OPC UA source: a supervisor, on a thread of its own, that keeps a link to the server."""

import asyncio
import logging
import threading
import time
from contextlib import suppress

from asyncua import ua

from oss_desktop.sdk import GAP, Advice, Connection, Health, History, Refusal, Sample, to_iso
from oss_desktop.sources.cleaning.cleaner import Cleaner
from oss_desktop.sources.kinds import Connecting
from oss_desktop.sources.opcua.connecting import GOODBYE_S, Target, connected
from oss_desktop.sources.opcua.link import TICK_S, Link, silence
from oss_desktop.sources.opcua.options import OpcUaOptions
from oss_desktop.sources.opcua.problems import explain, is_login_refused
from oss_desktop.sources.opcua.session import Session
from oss_desktop.sources.opcua.writeback import Offer, Writer

RETRY_S = 0.5
RETRY_LOGIN_S = 30.0  # faster tries could lock the account
CLOSING_S = 2.0
MOST_BUFFERED = 2_000_000

log = logging.getLogger(__name__)


class OpcUaSource:
    def __init__(self, connection: Connection) -> None:
        self._options: OpcUaOptions = connection.options
        self._target = Target(self._options, connection.home, connection.base)
        self._cleaner = Cleaner(connection)
        self._lost: dict[str, float] = {}
        self._lock = threading.Lock()
        self._batches: list[History] = []
        self._buffered = 0
        self._drained = time.time()
        self._health: Health = Connecting(False, f"Connecting to {self._options.url}.")
        self._link: Link | None = None
        self._writer: Writer | None = None
        self._offer: Offer | None = None
        self._closing = threading.Event()
        self._thread = threading.Thread(
            target=lambda: asyncio.run(self._run()), name=f"opcua {connection.station}", daemon=True
        )
        self._thread.start()

    def drain(self) -> History:
        with self._lock:
            batches, self._batches, self._buffered, self._drained = self._batches, [], 0, time.time()
        return History.join(batches)

    def health(self) -> Health:
        """Up only once what was missed is ready to be drained."""
        health, link, writer = self._health, self._link, self._writer
        if not health.up:
            return health
        if link and time.monotonic() - link.feed.beat > self._options.silence_s:
            return Health(False, silence(self._options.url))
        return Health(True, f"{health.problem} {writer.problem if writer else ''}".strip())

    def publish(self, heat: str, advice: Advice | None) -> None:
        self._offer = Offer(heat, advice, time.monotonic())

    def close(self) -> None:
        self._closing.set()
        self._thread.join(CLOSING_S)

    async def _run(self) -> None:
        supervisor = asyncio.create_task(self._supervise())
        while not self._closing.is_set():
            await asyncio.sleep(TICK_S)
        while not supervisor.done():  # asyncua swallows a cancellation that comes while it closes
            supervisor.cancel()
            await asyncio.wait([supervisor], timeout=2 * GOODBYE_S)

    async def _supervise(self) -> None:
        while True:
            try:
                async with connected(self._target) as session:
                    await self._serve(session)
            except Exception as error:
                self._fail(error)
                await asyncio.sleep(RETRY_LOGIN_S if is_login_refused(error) else RETRY_S)

    async def _serve(self, session: Session) -> None:
        self._link = Link(session, self._cleaner, self._options, self._lost)
        tasks = [asyncio.create_task(self._link.follow(self._deliver))]
        if self._options.write_back:
            self._writer = Writer(session, self._options.write_back)
            tasks.append(asyncio.create_task(self._write_back(self._writer)))
        try:
            await asyncio.gather(*tasks)
        except Exception as error:
            self._fail(error)  # at once, since closing a dead link takes a while
            raise
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def _write_back(self, writer: Writer) -> None:
        try:
            while True:
                offer = self._offer
                await writer.show(offer if offer is None or self.health().up else offer._replace(advice=None))
                await asyncio.sleep(TICK_S)
        finally:
            with suppress(Exception):
                await asyncio.wait_for(writer.withdraw(), GOODBYE_S)

    def _fail(self, error: Exception) -> None:
        health = Health(False, explain(error, self._options.url, self._target.home))
        if health != self._health and not isinstance(
            error, Refusal | OSError | ua.uaerrors.UaStatusCodeError
        ):
            log.warning("Unexpected failure of %s", self._options.url, exc_info=error)
        self._deliver(History(), health)

    def _deliver(self, batch: History, health: Health | None) -> None:
        if health and health != self._health:
            log.info("%s is %s. %s", self._options.url, "up" if health.up else "down", health.problem)
        with self._lock:
            if self._buffered > MOST_BUFFERED:
                gap = Sample.of(time.time(), "", GAP, to_iso(self._drained))
                self._batches = [History.of([gap]), *(History(kept.rows) for kept in self._batches)]
                self._buffered = 0
            if size := len(batch):
                self._batches.append(batch)
                self._buffered += size
            self._health = health or self._health
