"""An open session: node names by namespace URI, requests within the server's limits, and its clock."""

import math
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple
from urllib.parse import unquote

from asyncua import ua

from oss_desktop.sdk import Quality
from oss_desktop.sources.cleaning.changes import Change
from oss_desktop.sources.opcua.notifications import Raw
from oss_desktop.sources.opcua.options import NodeName

IDS = ua.ObjectIds
CLOCK = ua.NodeId(IDS.Server_ServerStatus_CurrentTime)
LARGEST_REQUEST = 500
CLOCKS_AGREE_S = 3.0
FURTHEST_AHEAD_S = 60.0
QUALITIES = (Quality.GOOD, Quality.UNCERTAIN, Quality.BAD, Quality.BAD)  # by a status code's top two bits
UNKNOWN = ua.StatusCode(ua.StatusCodes.BadNodeIdUnknown)


class Limits(NamedTuple):
    read: int
    write: int
    monitor: int
    history: int


LIMIT_NODES = (
    "MaxNodesPerRead",
    "MaxNodesPerWrite",
    "MaxMonitoredItemsPerCall",
    "MaxNodesPerHistoryReadData",
)


@dataclass
class Session:
    """`lag` is how far the server's clock is behind ours. `skew` is what is added to its timestamps."""

    service: Any
    limits: Limits
    namespaces: Sequence[str] = ()
    lag: float = 0.0
    skew: float = 0.0
    started: float = -math.inf

    @classmethod
    async def open(cls, client: Any) -> Session:
        session = cls(client.uaclient, Limits(*[LARGEST_REQUEST] * 4))
        names = [f"Server_ServerCapabilities_OperationLimits_{name}" for name in LIMIT_NODES]
        nodes = [CLOCK, *(ua.NodeId(getattr(IDS, n)) for n in ("Server_ServerStatus_StartTime", *names))]
        clock, started, *limits = (found.Value.Value for found in await session.read(nodes))
        session.limits = Limits(*(min(limit or LARGEST_REQUEST, LARGEST_REQUEST) for limit in limits))
        session.lag = time.time() - clock.timestamp() if clock else 0.0
        session.skew = round(session.lag) if abs(session.lag) > CLOCKS_AGREE_S else 0.0
        session.started = started.timestamp() + session.skew if started else -math.inf
        await session.read_namespaces()
        return session

    async def read_namespaces(self) -> None:
        (found,) = await self.read([ua.NodeId(IDS.Server_NamespaceArray)])
        self.namespaces = found.Value.Value or ()

    def node_id(self, node: str) -> Any:
        """None if the server has no such namespace."""
        uri, index, identifier = NodeName.of(node)
        indexes = [self.namespaces.index(one) for one in (uri, unquote(uri)) if one in self.namespaces]
        if uri and not indexes:
            return None
        return ua.NodeId(identifier, indexes[0] if uri else index)

    def node_name(self, node_id: Any) -> str:
        """Namespace indexes change between a server's starts; URIs do not."""
        identifier = ua.NodeId(node_id.Identifier).to_string()
        if not node_id.NamespaceIndex:
            return identifier
        return f"nsu={self.namespaces[node_id.NamespaceIndex].replace(';', '%3B')};{identifier}"

    async def read(self, node_ids: Sequence[Any], attribute: Any = ua.AttributeIds.Value) -> list[Any]:
        """A data value for each; a node of None is unknown."""

        async def request(part: Sequence[Any]) -> list[Any]:
            wanted = [ua.ReadValueId(NodeId=node_id, AttributeId=attribute) for node_id in part]
            both = ua.TimestampsToReturn.Both
            return await self.service.read(ua.ReadParameters(TimestampsToReturn=both, NodesToRead=wanted))

        found = iter(await in_parts(request, [n for n in node_ids if n is not None], self.limits.read))
        return [ua.DataValue(StatusCode=UNKNOWN) if n is None else next(found) for n in node_ids]

    def server_time(self, moment: float) -> datetime:
        return datetime.fromtimestamp(moment - self.skew, UTC)

    def change(self, node: str, raw: Raw, now: float) -> Change:
        """A value on our clock. NaN is a failed measurement."""
        stamp, value, code = raw
        moment = stamp + self.skew
        if stamp <= 0 or moment > now + FURTHEST_AHEAD_S:  # no stamp, or that of a PLC on local time
            moment = now
        quality = QUALITIES[code >> 30]
        if quality is Quality.BAD or (isinstance(value, float) and not math.isfinite(value)):
            return Change(moment, node, math.nan, Quality.BAD)
        return Change(moment, node, value, quality)


async def in_parts[T](
    request: Callable[[Sequence[T]], Awaitable[list[Any]]], items: Sequence[T], size: int
) -> list[Any]:
    """The results of a request for every item. Some servers have a lower limit than they state."""
    results: list[Any] = []
    while len(results) < len(items):
        part = items[len(results) : len(results) + size]
        try:
            answers = await request(part)
        except ua.uaerrors.BadTooManyOperations:
            if len(part) == 1:
                raise
            size = len(part) // 2
            continue
        if len(answers) != len(part):
            raise ua.uaerrors.BadUnknownResponse
        results += answers
    return results
