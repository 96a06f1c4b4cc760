"""The samples of heats: states, readings and doses, each once and under the right heat."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from oss_desktop.sdk import Kind, Quality, Sample
from oss_desktop.sources.cleaning.bindings import Binding
from oss_desktop.sources.cleaning.changes import Change, Origin, Trace
from oss_desktop.sources.cleaning.journalled import SAME_MOMENT_S, Journalled, same_value
from oss_desktop.sources.cleaning.repeats import Step, Watcher, fires
from oss_desktop.sources.cleaning.timeline import Timeline
from oss_desktop.sources.cleaning.totaliser import Totaliser
from oss_desktop.sources.opcua.options import OpcUaOptions

PUBLISHING_LAG_S = 0.15  # changes of one moment can arrive in successive messages


class Discrete:
    """Each change waits a moment, so that a heat tag or a value that changed with it is known.

    `doubt` is the earliest time from which a dose may have been missed on a working link.
    """

    def __init__(self, bindings: Sequence[Binding], options: OpcUaOptions, journalled: Journalled) -> None:
        self.watchers = {node: Watcher() for binding in bindings for node in binding.nodes}
        self.doubt: float | None = None
        self._together_s = options.together_s
        self._journalled = journalled
        self._waiting: deque[tuple[float, Step]] = deque()
        self._traces = {binding.tag.node: Trace(options.together_s) for binding in bindings}
        self._driven: dict[str, list[Binding]] = defaultdict(list)
        self._of_heat: dict[str, list[Binding]] = defaultdict(list)
        for binding in bindings:
            self._driven[binding.tag.trigger or binding.tag.node].append(binding)
            if binding.heat:
                self._of_heat[binding.heat].append(binding)
        self.timelines = {
            node: Timeline(journalled.heat_starts([b.name for b in bound]), options.together_s)
            for node, bound in self._of_heat.items()
        }
        self._totalisers = {
            b.name: Totaliser(b.name, options.dose_ends_s) for b in bindings if b.tag.totaliser
        }
        self._broke: dict[str, float] = {}
        self._states = {b.name: journalled.last(b.name) for b in bindings if _holds(b)}
        self._of_doses = {node for binding in bindings if binding.is_dose for node in binding.nodes}

    def add(self, change: Change, now: float, heard: float) -> None:
        node = change.node
        watcher = self.watchers[node]
        bad_since, last_time = watcher.bad_since, watcher.time
        step = watcher.step(change, now)
        if change.bad and bad_since:
            return
        if step.change.after_break:
            self._broke[node] = bad_since or heard
        if node in self._of_doses and not change.bad and bad_since:
            self.doubt = bad_since
        if change.origin is Origin.RECORDED and self._may_be_second_dose(step, last_time):
            self.doubt = last_time
        if node in self.timelines:
            self.timelines[node].add(step.change, heard)
        if node in self._traces:
            self._traces[node].add(step.change)
        self._waiting.append((now, step))

    def ripe(self, now: float, everything: bool = False) -> list[Sample]:
        steps = []
        arrived_by = math.inf if everything else now - self._together_s - PUBLISHING_LAG_S
        while self._waiting and self._waiting[0][0] <= arrived_by:
            steps.append(self._waiting.popleft()[1])
        steps.sort(key=lambda step: step.change.time)
        samples = [sample for step in steps for sample in self._samples(step, now)]
        if steps and not self.is_catching_up:
            for trace in (*self._traces.values(), *(line.trace for line in self.timelines.values())):
                trace.trim()
        return [s for s in samples if s.signal not in self._totalisers or not self._journalled.covers(s)]

    def ended_doses(self, heard: float) -> list[Sample]:
        """The doses whose totals had stood still for long enough when the server was last heard."""
        moving = {b.name for _, step in self._waiting if step.differs for b in self._driven[step.change.node]}
        still = (totaliser for name, totaliser in self._totalisers.items() if name not in moving)
        return [
            dose for totaliser in still for dose in totaliser.due(heard) if not self._journalled.covers(dose)
        ]

    @property
    def is_catching_up(self) -> bool:
        return any(step.change.origin is not Origin.LIVE for _, step in self._waiting)

    def _may_be_second_dose(self, step: Step, last_time: float) -> bool:
        """In a history, an equal value may be a dose or the historian's periodic record."""
        change = step.change
        plain = any(b.is_dose and not (b.tag.trigger or b.tag.totaliser) for b in self._driven[change.node])
        return plain and not (step.differs or change.blank) and change.time > last_time + SAME_MOMENT_S

    def _samples(self, step: Step, now: float) -> Iterator[Sample]:
        change = step.change
        if step.differs or change.after_break:
            for binding in filter(_holds, self._of_heat.get(change.node, ())):
                trace = self._traces[binding.tag.node]
                is_live = change.origin is Origin.LIVE
                if value := trace.near(change.time) or (trace.at(math.inf) if is_live else None):
                    yield from self._state(binding, value._replace(time=change.time))
        for binding in self._driven[change.node]:
            if binding.tag.totaliser:
                yield from self._doses(binding, step, now)
            elif _holds(binding):
                yield from self._state(binding, change)
            elif sample := self._occurrence(binding, step):
                yield sample

    def _heat(self, binding: Binding, change: Change) -> str:
        return self.timelines[binding.heat].heat(change) if binding.heat else ""

    def _heat_at_break(self, binding: Binding) -> str:
        return self.timelines[binding.heat].at(self._broke[binding.tag.node]) if binding.heat else ""

    def _state(self, binding: Binding, change: Change) -> Iterator[Sample]:
        """A state is said once for each heat, and again when it changes."""
        heat = self._heat(binding, change._replace(origin=Origin.RECORDED))
        if (binding.heat and not heat) or change.value == "":
            return
        sample, last = binding.sample(change.time, heat, change), self._states[binding.name]
        if last and last.heat == heat:
            if last.usable == sample.usable and (not sample.usable or same_value(last, sample)):
                return
            if change.origin is not Origin.LIVE and last.usable and sample.time <= last.time:
                return
        elif change.origin is not Origin.LIVE and sample.time < self._journalled.until(binding.name):
            return
        self._states[binding.name] = sample
        yield sample

    def _doses(self, binding: Binding, step: Step, now: float) -> list[Sample]:
        change = step.change
        totaliser, heat = self._totalisers[binding.name], self._heat(binding, change)
        total = binding.sample(change.time, heat, change)
        if not total.usable:
            return []
        if change.after_break:  # only a rise within one heat is sure to be a dose
            earlier = None if step.previous is None else change._replace(value=step.previous)
            before = binding.sample(change.time, heat, earlier).value
            is_sure = before <= total.value and heat == self._heat_at_break(binding)
            totaliser.total = before if is_sure else total.value
        return totaliser.count(change.time, heat, total.value, change.quality, now)

    def _occurrence(self, binding: Binding, step: Step) -> Sample | None:
        """The reading or event that a step brings, if it brings one."""
        change = step.change
        timeline = self.timelines.get(binding.heat or "")
        if change.origin is Origin.BASELINE or (change.bad and change.origin is not Origin.LIVE):
            return None
        value: Change | None = change
        if binding.tag.trigger:
            if not fires(step):
                return None
            value = self._traces[binding.tag.node].near(change.time)
            if binding.is_dose and value and value.blank:
                return None
        elif not change.bad:
            swept = timeline and abs(timeline.restamped - change.time) <= self._together_s
            if change.blank or not (step.differs or (step.rewritten and not swept)):
                return None
        heat = self._heat(binding, change)
        if binding.signal.ends_heat and value and not value.bad:
            value = value._replace(value=1.0)
            if timeline and not binding.tag.heat:
                heat = timeline.ended_heat(change)
        sample = binding.sample(change.time, heat, value)
        if change.origin is Origin.LIVE:
            return sample
        if self._journalled.covers(sample) or (timeline and not heat):
            return None
        if change.after_break and step.previous is None and self._journalled.has_value(sample):
            return None
        if change.after_break and timeline and timeline.began_unseen(change.time):
            # It may be left over from an earlier heat, and only stamped anew.
            doubtful = sample._replace(quality=max(sample.quality, Quality.UNCERTAIN))
            return None if binding.signal.kind is Kind.EVENT else doubtful
        return sample

    def accounted(self, node: str) -> float:
        """The time up to which this node's changes have been dealt with."""
        if math.isfinite(seen := self.watchers[node].time):
            return seen
        heard = self._journalled.heard - SAME_MOMENT_S
        until = max((self._journalled.until(b.name) for b in self._driven[node]), default=-math.inf)
        for binding in self._driven[node]:
            if binding.tag.totaliser:  # a dose may have been under way
                starts = self._journalled.heat_starts(
                    [b.name for b in self._of_heat.get(binding.heat or "", ())]
                )
                return min(max(heard, until), max([until, *starts.values()]))
        return max(heard, min(until, self._journalled.heard))


def _holds(binding: Binding) -> bool:
    return binding.signal.kind is Kind.STATE and not (binding.tag.trigger or binding.signal.ends_heat)
