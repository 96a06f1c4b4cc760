"""What the journal already holds of a source's signals, so that a restart repeats nothing."""

import math
from collections.abc import Collection

from oss_desktop.sdk import LINK, History, Sample

SAME_MOMENT_S = 2.0  # a historian, or a corrected clock, may stamp one change a little differently
VALUES_COMPARED = 5


class Journalled:
    """`heard` is when the source last worked; minus infinity if it never has."""

    def __init__(self, recent: History, names: Collection[str]) -> None:
        self._samples: dict[str, list[Sample]] = {name: [] for name in names}
        down = math.inf
        for sample in recent.rows.samples():
            if sample.signal in self._samples:
                self._samples[sample.signal].append(sample)
            elif sample.signal == LINK:
                down = min(down, sample.time) if sample.text == "down" else math.inf
        for name in recent.tags.keys() & self._samples.keys():
            latest = recent.tags[name].take(slice(-VALUES_COMPARED, None))
            self._samples[name].extend(History(tags={name: latest}).samples())
        for samples in self._samples.values():
            samples.sort(key=lambda sample: sample.time)
        # Operators can enter values while a link is down, and those prove nothing about the link.
        self.heard = min(max(map(self.until, names), default=-math.inf), down)

    def last(self, name: str) -> Sample | None:
        return self._samples[name][-1] if self._samples[name] else None

    def until(self, name: str) -> float:
        last = self.last(name)
        return last.time if last else -math.inf

    def heat_starts(self, names: Collection[str]) -> dict[str, float]:
        starts: dict[str, float] = {}
        for sample in (sample for name in names for sample in self._samples[name] if sample.heat):
            starts[sample.heat] = min(sample.time, starts.get(sample.heat, math.inf))
        return starts

    def covers(self, sample: Sample) -> bool:
        """Whether the journal has got past this sample."""
        slack = SAME_MOMENT_S if self.has_value(sample) else 1e-5
        return sample.time <= self.until(sample.signal) + slack

    def has_value(self, sample: Sample) -> bool:
        """Several are compared, since the latest may have been entered by hand."""
        return any(same_value(sample, other) for other in self._samples[sample.signal][-VALUES_COMPARED:])


def same_value(one: Sample, other: Sample) -> bool:
    return one.text == other.text and (bool(one.text) or math.isclose(one.value, other.value, rel_tol=1e-9))
