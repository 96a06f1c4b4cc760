"""What a tag reports, and the recent past of one tag."""

from bisect import bisect_right, insort
from enum import Enum, auto
from operator import attrgetter
from typing import NamedTuple

from oss_desktop.sdk import Quality
from oss_desktop.sdk.heats import FORGOTTEN_AFTER_S

KEPT = 200
by_time = attrgetter("time")


class Origin(Enum):
    LIVE = auto()
    RECORDED = auto()  # from the server's history, with nothing missing before it
    BASELINE = auto()  # what the tag held when that history begins
    RESUMED = auto()  # the first value after a break: it may be old, and others may be missing
    RESTARTED = auto()  # resumed, from a server that has started again


class Change(NamedTuple):
    time: float
    node: str
    value: float | str
    quality: int = Quality.GOOD
    origin: Origin = Origin.LIVE

    @property
    def bad(self) -> bool:
        return self.quality == Quality.BAD

    @property
    def blank(self) -> bool:
        """Zero or empty: how a PLC shows a register that holds nothing."""
        return self.value in (0, "", "0")

    @property
    def after_break(self) -> bool:
        return self.origin in (Origin.RESUMED, Origin.RESTARTED)


class Trace:
    """One tag's latest changes, in time order."""

    def __init__(self, together_s: float) -> None:
        self.changes: list[Change] = []
        self.trimmed = False
        self._together_s = together_s

    def add(self, change: Change) -> None:
        """A live change that is stamped in the past is still the tag's value from now on."""
        insort(self.changes, change, key=by_time)
        if change.origin is Origin.LIVE and self.changes[-1] is not change:
            self.changes.append(change._replace(time=self.changes[-1].time + self._together_s))

    def at(self, time: float) -> Change | None:
        index = bisect_right(self.changes, time, key=by_time)
        return self.changes[index - 1] if index else None

    def near(self, time: float) -> Change | None:
        """The value at that time, unless the next change came with it and is the closer one."""
        index = bisect_right(self.changes, time, key=by_time)
        before = self.changes[index - 1] if index else None
        if index < len(self.changes):
            wait = self.changes[index].time - time
            if wait <= self._together_s and (before is None or wait < time - before.time):
                return self.changes[index]
        return before

    def trim(self) -> None:
        """Keep no more than a station remembers, and the change that stood when that time began."""
        if self.changes:
            standing = bisect_right(self.changes, self.changes[-1].time - FORGOTTEN_AFTER_S, key=by_time) - 1
            old = max(standing, len(self.changes) - KEPT, 0)
            self.trimmed |= old > 0
            del self.changes[:old]
