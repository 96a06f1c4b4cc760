"""One subscription: the changes that arrive, the tags that have faults, and the server's heartbeat."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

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
SHORT_QUEUE = 100  # no more than a tag that is polled each millisecond sends in one report
PULSE = 2  # the values of one dose: its amount, and zero
OVERFLOWED = 0x480
LATEST_DATA_S = 10.0
STALL_S = 2.0  # beyond the publishing interval; a keep-alive message is asked for every second


class Overflow(NamedTuple):
    """The server's queues for `nodes` ran over, no earlier than `since`, just before the change `at`."""

    at: int
    since: float
    nodes: set[str]


class Feed:
    """By the monotonic clock, `beat` is when the last heartbeat came, and `heard` when anything did."""

    def __init__(
        self, session: Session, nodes: Sequence[str], counted: Iterable[str], sampling_ms: float
    ) -> None:
        self.changes: list[Change] = []
        self.missing = list(nodes)
        self.faults: dict[str, str] = {}
        self.beat = self.heard = time.monotonic()
        self.failure: Exception | None = None
        self._session = session
        self._nodes = ["", *nodes]
        self._handles = {node: handle for handle, node in enumerate(self._nodes)}
        self._sampling_ms = sampling_ms
        self._subscription = 0
        self._overflows: list[Overflow] = []
        self._queue_sizes: dict[str, int] = {}
        self._counted = set(counted)
        self._stamped: set[str] = set()
        self._stall_s = STALL_S
        self._arrivals = deque([self.heard] * 3, maxlen=3)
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
        self._stall_s += created.Parameters.RevisedPublishingInterval / 1000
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
        self._stamped |= with_stamps
        while wanted:
            items = [_item(ids[n], self._handles[n], self._sampling_ms, n in with_stamps) for n in wanted]
            results = await in_parts(self._monitor, items, self._session.limits.monitor)
            for node, result in zip(wanted, results, strict=True):
                statuses[node] = result.StatusCode
                self._queue_sizes[node] = result.RevisedQueueSize
            wanted = [node for node in wanted if node in with_stamps and "Filter" in statuses[node].name]
            with_stamps = set()
        self.missing = [node for node, status in statuses.items() if status.is_bad()]
        self.faults |= {node: tag_fault(statuses[node].value) for node in self.missing}
        return [node for node, status in statuses.items() if not status.is_bad()]

    def stop(self) -> None:
        if self._listening:
            self._listening.cancel()

    def take(self) -> tuple[list[Change], list[Overflow]]:
        taken = self.changes, self._overflows
        self.changes, self._overflows = [], []
        return taken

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
                self._arrivals.append(time.monotonic())
                if sequence:
                    if latest and sequence not in (latest + 1, 1):
                        raise Refusal("A message from the server was lost. Connecting again.")
                    latest = sequence
                    self._note_overflow(items)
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
            if code and (fault := tag_fault(code)):
                faults[node] = fault

    def _note_overflow(self, items: Sequence[tuple[int, Raw]]) -> None:
        """Without a stall, a plantwide number is merely sampled at the publishing interval."""
        earlier, previous, latest = self._arrivals
        stalled = max(previous - earlier, latest - previous) > self._stall_s
        nodes, queues = self._nodes, defaultdict(list)
        for handle, raw in items:
            if handle != HEARTBEAT and (stalled or nodes[handle] in self._stamped):
                queues[nodes[handle]].append(raw)
        if lost := {node for node, queue in queues.items() if self._ran_over(node, queue, stalled)}:
            self._overflows.append(Overflow(len(self.changes), time.time() - (latest - earlier), lost))

    def _ran_over(self, node: str, queue: Sequence[Raw], stalled: bool) -> bool:
        """Not every server flags an overflow, and none does for a queue of one, so a full queue counts too.

        On a working link, a short queue is filled by any running total, any restless reading and any tag
        that is stamped at each poll. There, only a burst on a tag whose every value counts is a loss.
        """
        size = self._queue_sizes.get(node) or QUEUE_SIZE
        flagged = any(code & OVERFLOWED == OVERFLOWED for _, _, code in queue)
        if stalled or size > SHORT_QUEUE:
            return flagged or len(queue) >= size
        if any(one[1] == other[1] for one, other in pairwise(queue)):
            self._counted.discard(node)
        return node in self._counted and (flagged or len(queue) >= size > PULSE)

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
