"""Decides which results in a file are news: late and corrected ones are, repeated ones are not."""

import math
from collections.abc import Iterable
from pathlib import Path

from oss_desktop.sdk import DAY_S, Quality, Sample

REMEMBERED_S = 3 * DAY_S  # as long as a station remembers a heat

Key = tuple[float, str, str]
Content = tuple[str, float | None, int]
Versions = dict[Key, dict[Content, Sample]]


class Results:
    """A result is known by its sampling time, heat and signal."""

    def __init__(self, journalled: Iterable[Sample], now: float) -> None:
        self._seen: dict[Key, tuple[float, set[Content]]] = {}
        self._files: dict[Path, tuple[float, Versions]] = {}
        for sample in journalled:
            self._seen.setdefault(_key(sample), (now, set()))[1].add(_content(sample))

    def news(self, path: Path, samples: Iterable[Sample], now: float) -> list[Sample]:
        """A value that was sent before is a repeat, unless its own file has been changed back to it."""
        versions = _latest_versions(samples, now)
        _, before = self._files.get(path, (now, {}))
        news = {
            key: version
            for key, version in versions.items()
            if not version.keys() <= self._seen.get(key, (now, set()))[1]
            or (key in before and version.keys() != before[key].keys())
        }
        # A schedule replaces the earlier one from its first point on, so it goes whole.
        reissued = {signal for time, heat, signal in news if not heat and time > now}
        news |= {key: version for key, version in versions.items() if key[2] in reissued and key[0] > now}
        # The same result under another heat: its heat's number was corrected.
        arrived = {
            (time, signal, content) for (time, _, signal), version in news.items() for content in version
        }
        withdrawn = [
            sample._replace(quality=Quality.BAD)
            for key in before.keys() - versions.keys()
            for content, sample in before[key].items()
            if (key[0], key[2], content) in arrived
        ]
        self._files[path] = now, versions
        for key, version in versions.items():
            self._seen[key] = now, self._seen.get(key, (now, set()))[1] | version.keys()
        return [sample for version in news.values() for sample in version.values()] + withdrawn

    def forget(self, before: float) -> None:
        self._seen = {key: seen for key, seen in self._seen.items() if seen[0] >= before}
        self._files = {path: read for path, read in self._files.items() if read[0] >= before}


def _latest_versions(samples: Iterable[Sample], now: float) -> Versions:
    """Of a file that grows for months, only the last days count."""
    ordered = sorted(samples, key=lambda sample: sample.known_at)
    oldest = max((min(sample.time, now) for sample in ordered), default=now) - REMEMBERED_S
    versions: Versions = {}
    known: dict[Key, float] = {}
    for sample in (sample for sample in ordered if sample.time > oldest):
        key = _key(sample)
        if known.get(key) != sample.known_at:
            versions[key], known[key] = {}, sample.known_at
        versions[key][_content(sample)] = sample
    return versions


def _key(sample: Sample) -> Key:
    return round(sample.time, 3), sample.heat, sample.signal


def _content(sample: Sample) -> Content:
    return sample.text, None if sample.text or math.isnan(sample.value) else sample.value, sample.quality
