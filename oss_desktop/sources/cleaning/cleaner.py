"""Changes of tags in, a station's samples out."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

from oss_desktop.sdk import GAP, Connection, Health, History, Refusal, Sample, to_iso
from oss_desktop.sources.cleaning.bindings import Binding, bind
from oss_desktop.sources.cleaning.changes import Change
from oss_desktop.sources.cleaning.dense import Dense, take_series
from oss_desktop.sources.cleaning.discrete import Discrete
from oss_desktop.sources.cleaning.journalled import Journalled
from oss_desktop.sources.opcua.options import HEAT, OpcUaOptions

DENSE_BATCH_S = 0.35  # few enough batches to be cheap, and soon enough to be journalled within a second
FAULTS_NAMED = 3


class Cleaner:
    """`heard` is when the link last worked, in this run or an earlier one."""

    def __init__(self, connection: Connection) -> None:
        options: OpcUaOptions = connection.options
        self._hold_s = options.hold_s
        self._mistakes: list[str] = []
        self._miswired = False
        bindings = list(self._bindings(connection))
        journalled = Journalled(connection.recent, [binding.name for binding in bindings])
        self.heard = journalled.heard
        self._discrete = Discrete([b for b in bindings if not b.is_dense], options, journalled)
        self._dense = [Dense(b, journalled.until(b.name)) for b in bindings if b.is_dense]
        self._dense_of: dict[str, list[Dense]] = defaultdict(list)
        for dense in self._dense:
            self._dense_of[dense.binding.tag.node].append(dense)
        self._users: dict[str, list[Binding]] = defaultdict(list)
        for binding in sorted(bindings, key=lambda binding: binding.is_dense):
            for node in binding.nodes:
                self._users[node].append(binding)
        self._mismatches: dict[str, str] = {}
        self._marks: list[Sample] = []
        self._released = -math.inf

    def _bindings(self, connection: Connection) -> Iterable[Binding]:
        tags = connection.options.tags
        for name in (name for name in tags if name != HEAT):
            try:
                binding = bind(name, tags, connection.signals, connection.zone)
            except Refusal as refusal:
                self._mistakes.append(str(refusal))
                self._miswired |= connection.signals.find(name) is not None
                continue
            if not (binding.heat or binding.signal.plantwide):
                self._mistakes.append("No heat tag is mapped, so samples belong to no heat. Map `heat`.")
            yield binding

    @property
    def nodes(self) -> list[str]:
        """Those of heats come first."""
        return list(self._users)

    @property
    def counted_nodes(self) -> set[str]:
        """Those of which every value matters, and not only the latest."""
        return {node for users in self._users.values() for user in users if (node := user.counted_node)}

    @property
    def has_heat(self) -> bool:
        lines = self._discrete.timelines.values()
        return any(line.trace.changes and line.trace.changes[-1].value for line in lines)

    @property
    def is_catching_up(self) -> bool:
        return self._discrete.is_catching_up

    def is_dense(self, node: str) -> bool:
        return node not in self._discrete.watchers

    def accounted(self, node: str) -> float:
        """The time up to which a node's changes have been dealt with; minus infinity if never."""
        if not self.is_dense(node):
            return self._discrete.accounted(node)
        time = min(dense.time for dense in self._dense_of[node])
        return time if math.isfinite(time) else self.heard

    def add(self, changes: Iterable[Change], now: float) -> None:
        dense_of, discrete, mismatches = self._dense_of, self._discrete.watchers, self._mismatches
        for change in changes:
            node = change.node
            for dense in dense_of.get(node, ()):
                dense.add(change)
            if node in discrete or node in mismatches or type(change.value) is str:
                self._check_type(change)
                if node in discrete:
                    self._discrete.add(change, now, self.heard)

    def _check_type(self, change: Change) -> None:
        self._mismatches.pop(change.node, None)
        for binding in self._users[change.node]:
            is_value = binding.tag.node == change.node and not (change.bad or change.blank)
            if is_value and (mismatch := binding.mismatch(change)):
                self._mismatches[change.node] = mismatch

    def stood_still(self, nodes: Iterable[str], until: float) -> None:
        """These nodes kept their latest values through an outage."""
        for node in nodes:
            for dense in self._dense_of.get(node, ()):
                dense.fill(until)

    def mark_gap(self, start: float, end: float) -> None:
        self._marks.append(Sample.of(end, "", GAP, to_iso(min(start, end))))

    def advance(self, now: float, silent_s: float = 0.0) -> History:
        """The samples that are ready, given that the server was last heard `silent_s` ago."""
        self.heard = now - silent_s
        samples = self._discrete.ripe(now) + self._discrete.ended_doses(self.heard)
        if 0 <= now - self._released < DENSE_BATCH_S:
            return self._batch(samples, [], now)
        self._released = now
        for dense in self._dense:
            dense.hold(self.heard, self._hold_s)
        return self._batch(samples, self._dense, now)

    def flush(self, now: float) -> History:
        """All that has arrived, as the link ends. A dose under way stays, to be completed later."""
        for dense in self._dense:
            dense.let_go()
        return self._batch(self._discrete.ripe(now, everything=True), self._dense, now)

    def _batch(self, samples: list[Sample], dense: list[Dense], now: float) -> History:
        if self._discrete.doubt is not None:
            self.mark_gap(self._discrete.doubt, now)
            self._discrete.doubt = None
        samples, self._marks = samples + self._marks, []
        batch = History.of(sample._replace(known_at=now) for sample in samples)
        return History(batch.rows, {**batch.tags, **take_series(dense, now)}) if dense else batch

    def health(self, faults: Mapping[str, str]) -> Health:
        """Down if a tag that advice depends on has a fault, or if no tag works."""
        faults = {**self._mismatches, **faults}
        vital = {node for node in faults if self._is_vital(node)}
        named = sorted(faults, key=lambda node: node not in vital)[:FAULTS_NAMED]
        problems = [*dict.fromkeys(self._mistakes)][:FAULTS_NAMED]
        problems += [f"The tag of {self._label(node)} ({node}) {faults[node]}." for node in named]
        if len(faults) > len(named):
            problems.append(f"{len(faults) - len(named)} more tags have faults.")
        if not self._users and not problems:
            problems.append("No tag is mapped. Map the station's tags under Set-up.")
        return Health(not (vital or self._miswired) and len(faults) < len(self._users), " ".join(problems))

    def _is_vital(self, node: str) -> bool:
        users = self._users[node]
        return any(b.is_vital or (node == b.heat and not b.tag.heat) for b in users)

    def _label(self, node: str) -> str:
        return HEAT if node in self._discrete.timelines else self._users[node][0].name
