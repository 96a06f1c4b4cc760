"""One subscription: the changes that arrive, the tags that have faults, and the server's heartbeat."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from asyncua import ua
from asyncua.ua.ua_binary import from_binary

from oss_desktop.sdk import Refusal, from_iso
from oss_desktop.sources.cleaning.changes import Change
from oss_desktop.sources.opcua.notifications import Raw, read_published
from oss_desktop.sources.opcua.problems import tag_fault
from oss_desktop.sources.opcua.session import CLOCK, UNKNOWN, Session, in_parts

PUBLISHING_MS = 100
HEARTBEAT_MS = 500
HEARTBEAT = 0  # the clock's handle; those of the tags follow
QUEUE_SIZE = 1_000
OVERFLOWED = 0x480
LATEST_DATA_S = 10.0


class Feed:
    """By the monotonic clock, `beat` is when the last heartbeat came, and `heard` when anything did."""

    def __init__(self, session: Session, nodes: Sequence[str], sampling_ms: float) -> None:
        self.changes: list[Change] = []
        self.missing = list(nodes)
        self.faults: dict[str, str] = {}
        self.beat = self.heard = time.monotonic()
        self.overflowed = False
        self.failure: Exception | None = None
        self._session = session
        self._nodes = ["", *nodes]
        self._handles = {node: handle for handle, node in enumerate(self._nodes)}
        self._sampling_ms = sampling_ms
        self._subscription = 0
        self._send = session.service.protocol.send_request
        self._listening: asyncio.Task[None] | None = None

    async def start(self) -> None:
        parameters = ua.CreateSubscriptionParameters(
            RequestedPublishingInterval=PUBLISHING_MS,
            RequestedLifetimeCount=600,
            RequestedMaxKeepAliveCount=10,
            PublishingEnabled=True,
        )
        answer = await self._send(ua.CreateSubscriptionRequest(Parameters=parameters))
        created = from_binary(ua.CreateSubscriptionResponse, answer)
        created.ResponseHeader.ServiceResult.check()
        self._subscription = created.Parameters.SubscriptionId
        self._listening = asyncio.create_task(self._listen())
        (result,) = await self._monitor([_item(CLOCK, HEARTBEAT, HEARTBEAT_MS, stamps=False)])
        result.StatusCode.check()
        self.beat = time.monotonic()

    async def attach(self, stamped: Sequence[str]) -> list[str]:
        """Subscribe to the tags that are still missing, and return those that are now there.

        The `stamped` ones also report an equal value that is written again.
        """
        await self._session.read_namespaces()
        ids = {node: self._session.node_id(node) for node in self.missing}
        statuses = dict.fromkeys(self.missing, UNKNOWN)
        wanted, with_stamps = [node for node in self.missing if ids[node] is not None], set(stamped)
        self.faults |= dict.fromkeys(self.missing, tag_fault(ua.StatusCodes.BadWaitingForInitialData))
        while wanted:
            items = [_item(ids[n], self._handles[n], self._sampling_ms, n in with_stamps) for n in wanted]
            results = await in_parts(self._monitor, items, self._session.limits.monitor)
            statuses |= {node: result.StatusCode for node, result in zip(wanted, results, strict=True)}
            wanted = [node for node in wanted if node in with_stamps and "Filter" in statuses[node].name]
            with_stamps = set()
        self.missing = [node for node, status in statuses.items() if status.is_bad()]
        self.faults |= {node: tag_fault(statuses[node].value) for node in self.missing}
        return [node for node, status in statuses.items() if not status.is_bad()]

    def stop(self) -> None:
        if self._listening:
            self._listening.cancel()

    def take(self) -> list[Change]:
        changes, self.changes = self.changes, []
        return changes

    async def _monitor(self, items: Sequence[Any]) -> list[Any]:
        both = ua.TimestampsToReturn.Both
        parameters = ua.CreateMonitoredItemsParameters(self._subscription, both, list(items))
        return await self._session.service.create_monitored_items(parameters)

    async def _listen(self) -> None:
        try:
            latest = sequence = 0
            while True:
                received = [ua.SubscriptionAcknowledgement(self._subscription, sequence)] if sequence else []
                request = ua.PublishRequest(Parameters=ua.PublishParameters(received))
                sequence, items = read_published(await self._send(request, timeout=0))
                if sequence:
                    if latest and sequence not in (latest + 1, 1):
                        raise Refusal("A message from the server was lost. Connecting again.")
                    latest = sequence
                    self._note(items)
        except Exception as error:
            self.failure = error

    def _note(self, items: Sequence[tuple[int, Raw]]) -> None:
        self.heard = time.monotonic()
        now, convert, nodes, faults = time.time(), self._session.change, self._nodes, self.faults
        for handle, raw in items:
            if handle == HEARTBEAT:
                self._note_beat(raw[1], now)
                continue
            node, code = nodes[handle], raw[2]
            self.changes.append(convert(node, raw, now))
            if faults:
                faults.pop(node, None)
            if code:
                self.overflowed |= code & OVERFLOWED == OVERFLOWED
                if fault := tag_fault(code):
                    faults[node] = fault

    def _note_beat(self, clock: float | str, now: float) -> None:
        if (
            isinstance(clock, str)
            and clock
            and abs(now - from_iso(clock) - self._session.lag) > LATEST_DATA_S
        ):
            raise Refusal("Data arrives late, or a clock was set. If this recurs, check the server's load.")
        self.beat = time.monotonic()


def _item(node_id: Any, handle: int, sampling_ms: float, stamps: bool) -> Any:
    parameters = ua.MonitoringParameters(
        ClientHandle=handle,
        SamplingInterval=sampling_ms,
        QueueSize=1 if handle == HEARTBEAT else QUEUE_SIZE,
        DiscardOldest=True,
    )
    if stamps:
        parameters.Filter = ua.DataChangeFilter(Trigger=ua.DataChangeTrigger.StatusValueTimestamp)
    value = ua.ReadValueId(NodeId=node_id, AttributeId=ua.AttributeIds.Value)
    return ua.MonitoredItemCreateRequest(value, ua.MonitoringMode.Reporting, parameters)
