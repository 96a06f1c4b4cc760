"""Tells news on a tag from a value that the server merely sends again."""

import math
from typing import NamedTuple

from oss_desktop.sources.cleaning.changes import Change, Origin

RESTORED_WITHIN_S = 10.0  # a server that starts may show zeros until it has read its PLC
SLOWEST_POLL_S = 60.0
MOST_QUICK_EQUALS = 3


class Step(NamedTuple):
    """`previous` is the last good value; None if this program has not seen one."""

    change: Change
    previous: float | str | None
    rewritten: bool = False

    @property
    def differs(self) -> bool:
        return self.change.value != self.previous


class Watcher:
    """Follows one tag.

    An equal value with a new timestamp is a second write on a server that stamps only writes, and means
    nothing on one that stamps every poll. A polled tag is never silent, and that tells them apart.
    """

    def __init__(self) -> None:
        self.time = -math.inf
        self.bad_since: float | None = None
        self._value: float | str | None = None
        self._restarted = -math.inf
        self._before_restart: float | str | None = None
        self._watched_from = -math.inf
        self._longest_silence = 0.0
        self._quick_equals = 0
        self._polled = False

    def step(self, change: Change, now: float) -> Step:
        if change.origin is Origin.RESTARTED:
            self._restarted, self._before_restart = now, self._value
        if change.bad:
            # At the time of the last good value, it would retract that value.
            self.time = change.time if change.time > self.time else max(now, self.time + 0.001)
            self.bad_since = self.bad_since or self.time
            return Step(change._replace(time=self.time), self._value)
        previous, resumed = self._value, self.bad_since is not None
        if now - self._restarted < RESTORED_WITHIN_S and not change.blank:
            if _reaches(change.value, self._before_restart):
                previous, resumed = self._before_restart, True
            self._restarted = -math.inf
        if resumed and not change.after_break:
            change = change._replace(origin=Origin.RESUMED)
        rewritten = self._is_rewritten(change, now)
        self.time, self._value, self.bad_since = change.time, change.value, None
        return Step(change, previous, rewritten)

    def _is_rewritten(self, change: Change, now: float) -> bool:
        silence, self._watched_from = now - self._watched_from, now
        if change.origin is not Origin.LIVE or not math.isfinite(silence):
            return False
        longest, self._longest_silence = self._longest_silence, max(self._longest_silence, silence)
        if change.value != self._value:
            self._quick_equals = 0
            return False
        if change.time <= self.time:
            return False
        self._quick_equals = 0 if silence >= SLOWEST_POLL_S else self._quick_equals + 1
        if self._quick_equals and (self._quick_equals > MOST_QUICK_EQUALS or longest <= max(2 * silence, 1)):
            self._polled = True
        return not self._polled


def _reaches(value: float | str, earlier: float | str | None) -> bool:
    if isinstance(value, str) or isinstance(earlier, str) or not earlier:
        return value == earlier
    return value >= earlier


def fires(step: Step) -> bool:
    """Whether a trigger has just gone off: a rising edge, a counter that moved, or a new text."""
    change, previous = step.change, step.previous
    if change.bad or not step.differs:
        return False
    if change.blank:
        return not change.after_break and previous in (255, 65_535)  # a counter that wraps
    if change.after_break and not isinstance(change.value, str) and not isinstance(previous, str):
        return previous is None or change.value > previous
    return True
