"""One simulated station as a plant would show it: tags with a history, and files from the lab."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from asyncua import ua

from oss_desktop.history.saving import write_history
from oss_desktop.sdk import DAY_S, SIMULATED, History, Sample, Signals

NAMESPACE = "urn:oss-desktop:demo"
KEPT = timedelta(hours=24)


class StationTags:
    """Heats can overlap, so each of their signals has a heat tag and a counter beside its value.

    What is known later or earlier than it is true, a lab result or a schedule, goes to the folder.
    """

    def __init__(self, server: Any, name: str, signals: Signals, folder: Path) -> None:
        self.mapping: dict[str, str | dict[str, str]] = {}
        self._server, self._name, self._signals, self._folder = server, name, signals, folder
        self._nodes: dict[str, Any] = {}
        self._counts: Counter[str] = Counter()
        self._stamps: dict[str, float] = {}

    async def add(self, examples: Sequence[Sample], start: float) -> None:
        """Make the tags of those signals that the examples show to be timely."""
        self._folder.mkdir(parents=True, exist_ok=True)
        index = await self._server.register_namespace(NAMESPACE)
        station = await self._server.nodes.objects.add_folder_with_id(
            ua.NodeId(self._name, index), ua.QualifiedName(self._name, index)
        )
        timely = {s.signal: s for s in examples if s.known_at == s.time and self._signals.find(s.signal)}
        for planned in {s.signal for s in examples if s.known_at < s.time}:
            timely.pop(planned, None)
        self.mapping[SIMULATED] = await self._variable(station, SIMULATED, "demo-server", start)
        for name, example in sorted(timely.items()):
            node = await self._variable(station, name, "" if example.text else 0.0, start)
            self.mapping[name] = node
            if example.heat:
                trigger = await self._variable(station, f"{name}.Count", 0, start)
                heat = await self._variable(station, f"{name}.Heat", "", start)
                self.mapping[name] = {"node": node, "trigger": trigger, "heat": heat}

    async def show(self, samples: Iterable[Sample]) -> None:
        filed = []
        for sample in samples:
            name = sample.signal
            if not self._signals.find(name):
                continue
            if sample.known_at != sample.time or name not in self.mapping:
                filed.append(sample)
                continue
            stamp = self._stamps[name] = max(sample.time, self._stamps.get(name, 0) + 0.001)
            await self._write(name, sample.text or sample.value, stamp)
            if sample.heat:
                self._counts[name] += 1
                await self._write(f"{name}.Heat", sample.heat, stamp)
                await self._write(f"{name}.Count", self._counts[name], stamp)
        if filed:
            write_history(History.of(filed), self._folder / f"results-{filed[-1].known_at:.3f}.csv")
            for old in self._folder.glob("results-*.csv"):
                if old.stat().st_mtime < time.time() - DAY_S:
                    old.unlink()

    async def _variable(self, station: Any, name: str, value: float | str, start: float) -> str:
        node_id = ua.NodeId(f"{self._name}.{name}", station.nodeid.NamespaceIndex)
        node = await station.add_variable_with_id(
            node_id, ua.QualifiedName(name, node_id.NamespaceIndex), ua.Variant.from_python(value)
        )
        for attribute in (ua.AttributeIds.AccessLevel, ua.AttributeIds.UserAccessLevel):
            await node.set_attr_bit(attribute, ua.AccessLevel.HistoryRead)
        await self._server.iserver.history_manager.storage.new_historized_node(node_id, KEPT)
        self._nodes[name] = node_id
        await self._write(name, value, start)
        return f"nsu={NAMESPACE};s={self._name}.{name}"

    async def _write(self, name: str, value: float | str, stamp: float) -> None:
        data = ua.DataValue(ua.Variant.from_python(value), SourceTimestamp=datetime.fromtimestamp(stamp, UTC))
        await self._server.write_attribute_value(self._nodes[name], data)
        await self._server.iserver.history_manager.storage.save_node_value(self._nodes[name], data)
