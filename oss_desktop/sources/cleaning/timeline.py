"""Which heat a heat tag named at each moment."""

import math
from collections.abc import Mapping

from oss_desktop.sources.cleaning.bindings import spelled
from oss_desktop.sources.cleaning.changes import Change, Origin, Trace

SHORTEST_HEAT_S = 600.0  # a longer break can hide a whole heat


class Timeline:
    """`restamped` is when the server last stamped the tag anew though it had not changed."""

    def __init__(self, starts: Mapping[str, float], together_s: float) -> None:
        self.trace = Trace(together_s)
        self.restamped = -math.inf
        self._together_s = together_s
        self._ended = ""
        for heat, time in sorted(starts.items(), key=lambda start: start[1]):
            self.trace.add(Change(time, "", heat))

    def add(self, change: Change, heard: float) -> None:
        """`heard` is when the link last worked."""
        heat = "" if change.bad or change.blank else spelled(change.value)
        if self.trace.changes and change.after_break:  # the value of now, whatever its stamp says
            latest = self.trace.changes[-1]
            if heat == latest.value:
                return
            change = change._replace(time=max(change.time, latest.time))
        standing = self.trace.at(change.time)
        is_news = change.origin is Origin.LIVE and heat != self.at(math.inf)
        if standing and standing.value == heat and not is_news:
            self.restamped = change.time
            return
        if standing and change.after_break and standing.time < heard + SHORTEST_HEAT_S < change.time:
            self.trace.add(Change(heard + SHORTEST_HEAT_S, "", ""))
        self.trace.add(change._replace(value=heat))

    def heat(self, change: Change) -> str:
        """The heat that a change belongs to: the new one, if both changed together."""
        found = self.trace.near(change.time)
        if found is None:  # the first heat began no later than its tag says, and perhaps earlier
            first = self.trace.changes[:1] if change.origin is Origin.LIVE and not self.trace.trimmed else []
            return str(first[0].value) if first else ""
        return str(found.value) or self.at(change.time - self._together_s)

    def ended_heat(self, change: Change) -> str:
        """The heat that an end signal closes: the old one, if both changed together."""
        earlier = self.at(change.time - self._together_s)
        self._ended = earlier if earlier and earlier != self._ended else self.heat(change)
        return self._ended

    def began_unseen(self, time: float) -> bool:
        """Whether the heat was first seen after a break, stamped at that time as a restart would stamp it."""
        found = self.trace.near(time)
        return bool(found and found.after_break and abs(found.time - time) <= self._together_s)

    def at(self, time: float) -> str:
        found = self.trace.at(time)
        return str(found.value) if found else ""
