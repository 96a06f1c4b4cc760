"""One installation of a unit: samples in, advice out. Live, replay and evaluation all run this."""

import copy
import hashlib
import heapq
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from oss_desktop.sdk.advice import Action, Advice
from oss_desktop.sdk.display import Display
from oss_desktop.sdk.guards import guarded, reason_for_silence
from oss_desktop.sdk.heats import Heat, new_heat, vetted
from oss_desktop.sdk.history import History, Rows, Series
from oss_desktop.sdk.known import Known, Memory
from oss_desktop.sdk.model import Model
from oss_desktop.sdk.plain import from_plain, pack, to_plain, unpack
from oss_desktop.sdk.samples import TRUTH
from oss_desktop.sdk.settings import settings_for
from oss_desktop.sdk.unit import Tracker, Unit

NO_MODEL = "No model is in service. An engineer can train and approve one."


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A station's state once it had every sample known up to `latest`."""

    latest: float
    memory: Memory
    learned: Any
    due: list[float]
    changed: list[str]

    def without_tags(self) -> Checkpoint:
        """Far smaller, for a station that can be given the history back with it."""
        memory = self.memory.copy()
        memory.restore_tags({})
        return replace(self, memory=memory)


class Station:
    """`settings` are the station's own; the rest come from the model, then from the unit's defaults.

    If `tolerant`, a tracker that raises while learning is replaced by a new one, and the error stays in
    `fault` until that has learned something.
    """

    def __init__(
        self,
        unit: Unit,
        model: Model | None,
        settings: Mapping[str, Any] | None = None,
        tolerant: bool = False,
    ) -> None:
        self.unit = unit
        self.model = model
        self.settings = settings_for(unit, settings or {}, model)
        self.latest = -math.inf
        self.fault: Exception | None = None
        self._tolerant = tolerant
        self._tracker = self._new_tracker()
        self._memory = Memory(unit.signals, unit.memory_s)
        self._due: list[float] = []  # instants and period ends that the tracker has yet to learn from
        self._changed: list[str] = []

    def _new_tracker(self) -> Tracker | None:
        return self.unit.tracker(self.settings, self.model) if self.model else None

    @property
    def link_is_down(self) -> bool:
        return self._memory.link_is_down

    @property
    def settings_hash(self) -> str:
        return hashlib.sha256(self.settings.model_dump_json().encode()).hexdigest()[:12]

    def update(self, batch: History) -> None:
        """Take in samples that are known no earlier than those before them."""
        if not batch:
            return
        if batch.start < self.latest:
            raise ValueError("samples must come in the order in which they became known")
        self._add_tags(batch)
        if self.unit.period_s:
            self._due = sorted({*self._due, *batch.periods(self.unit.period_s).tolist()})
        for sample in vetted(batch, self.unit.signals):
            if sample.signal.startswith(TRUTH):
                continue
            self._learn_before(sample.known_at)
            self._memory.add(sample)
            if sample.heat:
                if not self._changed:
                    heapq.heappush(self._due, sample.known_at)
                self._changed.append(sample.heat)
        self._learn_before(batch.end)
        self.latest = batch.end

    def _add_tags(self, batch: History) -> None:
        tags = {name: series for name, series in batch.tags.items() if not name.startswith(TRUTH)}
        self._memory.add_tags(tags, self.latest)

    def _learn_before(self, time: float) -> None:
        """An instant is complete only when a later sample shows it, so batch splits cannot matter."""
        while self._due and self._due[0] < time:
            instant = heapq.heappop(self._due)
            while self._due and self._due[0] == instant:
                heapq.heappop(self._due)
            names, self._changed = sorted(set(self._changed)), []
            if self._tracker:
                known = self._memory.at(instant)
                try:
                    self._tracker.learn(known, [known.heats[name] for name in names if name in known.heats])
                    self.fault = None
                except Exception as error:
                    if not self._tolerant:
                        raise
                    self.fault, self._tracker = error, self._new_tracker()

    def known(self, now: float) -> Known:
        if now < self.latest:
            raise ValueError("a station cannot be asked about a time before its latest sample")
        return self._memory.at(now)

    def heat(self, name: str) -> Heat:
        """The heat of that id, without samples if it is unknown. The empty id holds the plant's texts."""
        if not name:
            return self._memory.plant
        return self._memory.heats.get(name) or new_heat(name, self.unit.signals)

    def advise(self, heat: str, now: float, trying: Action | None = None) -> Advice:
        """The advice from everything known at `now`. Asking changes nothing."""
        known, subject = self.known(now), self.heat(heat)
        if self._tracker is None:
            return Advice(abstained=NO_MODEL)
        if reason := reason_for_silence(self.unit, subject, self._memory.link_is_down, now):
            return Advice(abstained=reason)
        advice = self._tracker.advise(known, subject, trying)
        return guarded(self.unit, advice, subject, self._memory.plant)

    def display(self, heat: str, now: float, advice: Advice) -> Display:
        known, subject = self.known(now), self.heat(heat)
        if self._tracker is None or reason_for_silence(self.unit, subject, self._memory.link_is_down, now):
            return Display()
        return self._tracker.display(known, subject, advice)

    def learned(self) -> Any:
        """A copy of what the tracker has learned."""
        return copy.deepcopy(self._tracker.learned) if self._tracker else None

    def recall(self, heat: str, time: float, trying: Action | None, learned: Any) -> Advice:
        """The tracker's answer at a recent time, given what it had `learned` before then (None: nothing)."""
        tracker = self._new_tracker()
        if tracker is None:
            return Advice(abstained=NO_MODEL)
        if learned is not None:
            tracker.learned = learned
        known = self._memory.at(time)
        heats = {name: one.as_of(time) for name, one in known.heats.items() if one.log[0].known_at <= time}
        return tracker.advise(replace(known, heats=heats), self.heat(heat).as_of(time), trying)

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(
            self.latest, self._memory.copy(), self.learned(), list(self._due), list(self._changed)
        )

    def restore(self, checkpoint: Checkpoint, history: History | None = None) -> None:
        """A checkpoint `without_tags` takes them from the history that led to it."""
        self.latest, self._memory = checkpoint.latest, checkpoint.memory.copy()
        if history is not None:
            self._add_tags(history.between(self.latest - 1.1 * self.unit.memory_s, self.latest))
        self._due, self._changed = list(checkpoint.due), list(checkpoint.changed)
        if self._tracker:
            self._tracker.learned = copy.deepcopy(checkpoint.learned)

    def dump(self) -> bytes:
        """The checkpoint as plain data, for a station with the same model and settings to `load`."""
        history = self._memory.history()
        rows = [column.tolist() if column.dtype == object else column for column in history.rows]
        state = to_plain(replace(self.checkpoint(), memory=None))  # type: ignore[arg-type]
        return pack(state | {"memory": {"rows": rows, "tags": to_plain(history.tags)}})

    def load(self, content: bytes) -> None:
        state = unpack(content)
        memory = Memory(self.unit.signals, self.unit.memory_s)
        memory.restore_tags({name: Series(*tag) for name, tag in state["memory"]["tags"].items()})
        for sample in Rows.of(*state["memory"]["rows"]).samples():
            memory.add(sample)
        learned = from_plain(type(self._tracker.learned), state["learned"]) if self._tracker else None
        self.restore(Checkpoint(**state | {"memory": memory, "learned": learned}))
