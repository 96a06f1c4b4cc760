"""Catches up after a break: from the server's history where it has one, else with a marked gap."""

import math
import time
from collections.abc import Mapping, Sequence
from typing import Any

from asyncua import ua

from oss_desktop.sdk import DAY_S, HOUR_S
from oss_desktop.sources.cleaning.changes import Change, Origin, by_time
from oss_desktop.sources.cleaning.cleaner import Cleaner
from oss_desktop.sources.opcua.notifications import raw_of
from oss_desktop.sources.opcua.session import Session, in_parts

FIRST_CONTACT_S = 12 * HOUR_S  # how far back a heat that is in progress can have begun
MOST_VALUES = 500_000
LONGEST_S = 20.0
NODES_AT_ONCE = 20
HISTORY_READABLE = 1 << ua.AccessLevel.HistoryRead
TICK_S = 1e-5


async def catch_up(
    session: Session, cleaner: Cleaner, firsts: Mapping[str, Change], heard: float, hours: float
) -> None:
    """Give the cleaner each tag's first value, after what the tag did since the link was last `heard`."""
    now, is_first_contact = time.time(), not math.isfinite(heard)
    heard = now - FIRST_CONTACT_S if is_first_contact else heard
    restarted = session.started > heard
    accounted = {node: cleaner.accounted(node) for node in cleaner.nodes if node in firsts}
    accounted = {node: since if math.isfinite(since) else heard for node, since in accounted.items()}
    moved = {node: since for node, since in accounted.items() if firsts[node].time > since + TICK_S}
    horizon = now - hours * HOUR_S
    spans = {n: max(since, horizon) if heard < horizon else since for n, since in moved.items()}
    records = await _Reader(session).histories(spans, now) if hours else {}

    changes, whole = [], set()
    for node, first in firsts.items():
        record = records.get(node, [])
        has_holes = restarted or (not cleaner.is_dense(node) and any(change.bad for change in record))
        if node not in moved or (not has_holes and _covers(record, max(moved[node], heard), first)):
            whole.add(node)
        path = [change for change in record if change.time < first.time] + [first]
        changes += _labelled(
            path, spans.get(node, math.inf), node in whole, session.started if restarted else None
        )
    cleaner.add(sorted(changes, key=by_time), time.time())
    if not is_first_contact or records:
        cleaner.stood_still(whole, now)
    if len(whole) < len(firsts) and (cleaner.has_heat or not is_first_contact):
        cleaner.mark_gap(heard, max(now, *(first.time + 0.001 for first in firsts.values())))


def _covers(record: Sequence[Change], since: float, first: Change) -> bool:
    """Whether a history reaches from before the break up to the value of now."""
    if not record or record[0].time > since + TICK_S:
        return False
    last = record[-1]
    return last.time >= first.time - TICK_S or (last.time > since + TICK_S and last.value == first.value)


def _labelled(path: Sequence[Change], since: float, whole: bool, restart: float | None) -> list[Change]:
    """One tag's history and its present value, each with how far it can be taken for news."""
    labelled, previous = [], None
    for change in path:
        is_present = change is path[-1]
        if restart is not None and change.time >= restart and (previous is None or previous.time < restart):
            origin = Origin.RESTARTED
        elif change.time <= since + TICK_S and not is_present:
            origin = Origin.BASELINE
        elif previous is None or (is_present and not whole):
            origin = Origin.RESUMED
        else:
            origin = Origin.RECORDED
        labelled.append(change._replace(origin=origin))
        previous = change
    return labelled


class _Reader:
    """Reads histories within a budget of values and of time. What it leaves out becomes a gap."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._values_left = MOST_VALUES
        self._deadline = time.monotonic() + LONGEST_S

    async def histories(self, spans: Mapping[str, float], now: float) -> dict[str, list[Change]]:
        """Each tag's changes since its time, led by the value that it had then."""
        session = self._session
        levels = await session.read([session.node_id(n) for n in spans], ua.AttributeIds.AccessLevel)
        kept = [
            n for n, level in zip(spans, levels, strict=True) if (level.Value.Value or 0) & HISTORY_READABLE
        ]
        records: dict[str, list[Change]] = {}
        try:
            for first in range(0, len(kept), NODES_AT_ONCE):
                if self._is_spent:
                    break
                nodes = kept[first : first + NODES_AT_ONCE]
                start = min(spans[node] for node in nodes)
                before = await self._read(nodes, start, start - 30 * DAY_S, most=1)
                after = await self._read(nodes, start, max(now, time.time()) + 1, most=0)
                for node in nodes:
                    record = sorted({c.time: c for c in before[node] + after[node]}.values(), key=by_time)
                    earlier = sum(change.time <= spans[node] + TICK_S for change in record)
                    records[node] = record[max(earlier - 1, 0) :]
        except ua.uaerrors.UaStatusCodeError, TimeoutError:
            pass  # no history service after all, or too slow a one
        return records

    @property
    def _is_spent(self) -> bool:
        return self._values_left <= 0 or time.monotonic() > self._deadline

    async def _read(
        self, nodes: Sequence[str], start: float, end: float, most: int
    ) -> dict[str, list[Change]]:
        """Backwards if `end` is the earlier. With `most` set, a server may cut the rest off unannounced."""
        session = self._session
        details = ua.ReadRawModifiedDetails(
            False, session.server_time(start), session.server_time(end), most, False
        )
        found: dict[str, list[Change]] = {node: [] for node in nodes}
        points: dict[str, bytes | None] = dict.fromkeys(nodes)

        async def request(part: Sequence[str], release: bool = False) -> list[Any]:
            wanted = [ua.HistoryReadValueId(session.node_id(n), ContinuationPoint=points[n]) for n in part]
            parameters = ua.HistoryReadParameters(details, ua.TimestampsToReturn.Source, release, wanted)
            return await session.service.history_read(parameters)

        while points:
            results = dict(
                zip(points, await in_parts(request, [*points], session.limits.history), strict=True)
            )
            now = time.time()
            for node, result in results.items():
                values = getattr(result.HistoryData, "DataValues", None) or ()
                found[node] += [session.change(node, raw_of(data), now) for data in values]
                self._values_left -= len(values)
            points = {node: r.ContinuationPoint for node, r in results.items() if r.ContinuationPoint}
            if most or self._is_spent:
                await in_parts(lambda part: request(part, release=True), [*points], session.limits.history)
                break
        return found
