"""When the holder meets a limit if the export stays. The alarms and the set point both go by this."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from oss_bfgas.holder import Course
from oss_bfgas.limits import Limits
from oss_bfgas.settings import ALARM_DEADBAND_MIN, HORIZON_S
from oss_desktop.sdk import MINUTE_S, Floats

NEVER_MIN = 2 * HORIZON_S / MINUTE_S


class Side(NamedTuple):
    """One limit of the holder. `sign` is the way to it, and also the way in which the export avoids it."""

    name: str
    sign: int
    event: str


MINIMUM, FLARE = Side("minimum", -1, "the holder runs dry"), Side("flare", 1, "the flare opens")


@dataclass(frozen=True, eq=False)
class Countdown:
    """The minutes to each limit that is met: as `expected`, and at the `soonest`, on the edge of the band."""

    expected: dict[Side, float]
    soonest: dict[Side, float]
    alarm_minutes: float

    @classmethod
    def of(cls, course: Course, limits: Limits, alarm_minutes: float) -> Countdown:
        def meetings(paths: dict[Side, Floats]) -> dict[Side, float]:
            found = {side: minutes_until(side, course, path, limits) for side, path in paths.items()}
            return {side: minutes for side, minutes in found.items() if minutes is not None}

        expected = meetings(dict.fromkeys((MINIMUM, FLARE), course.path_nm3))
        soonest = meetings({MINIMUM: course.low_nm3, FLARE: course.high_nm3})
        for side, minutes in expected.items():  # after the other limit, an edge can lag behind the middle
            soonest[side] = min(minutes, soonest.get(side, minutes))
        return cls(expected, soonest, alarm_minutes)

    @property
    def threat(self) -> Side | None:
        """The limit whose alarm may be standing. If both are that near, running dry matters more."""
        near = self.alarm_minutes + ALARM_DEADBAND_MIN
        return next((side for side in (MINIMUM, FLARE) if self.expected.get(side, NEVER_MIN) <= near), None)

    @property
    def margins(self) -> dict[str, float]:
        """Only the threat's alarm can stand, so two alarms never call for opposite moves."""
        minutes = {self.threat: self.expected[self.threat]} if self.threat else self.expected
        return {side.name: self.alarm_minutes - minutes.get(side, NEVER_MIN) for side in (MINIMUM, FLARE)}

    @property
    def figures(self) -> dict[str, float]:
        expected = {f"minutes_to_{side.name}": minutes for side, minutes in self.expected.items()}
        return expected | {f"soonest_minutes_to_{side.name}": its for side, its in self.soonest.items()}

    @property
    def sentence(self) -> str:
        events = [
            f"{side.event} now"
            if minutes < 1
            else f"{side.event} in {minutes:.0f} min ({self.soonest[side]:.0f} at the soonest)"
            for minutes, side in sorted((minutes, side) for side, minutes in self.expected.items())
        ]
        if events:
            return f"If the export stays, {', and '.join(events)}."
        if min(self.soonest.values(), default=NEVER_MIN) > self.alarm_minutes:
            return "If the export stays, no limit is expected for two hours."
        minutes, side = min((minutes, side) for side, minutes in self.soonest.items())
        when = f"in {max(minutes, 1):.0f} min"
        return f"If the export stays, no limit is expected; at the edge of the band, {side.event} {when}."


def minutes_until(side: Side, course: Course, path_nm3: Floats, limits: Limits) -> float | None:
    """When the path first reaches that limit, if it does. What is lost at the other one is not owed back."""
    path = side.sign * np.append(course.level_nm3, path_nm3)
    other, limit = sorted((side.sign * limits.minimum_nm3, side.sign * limits.flare_nm3))
    path += np.maximum.accumulate((min(other, path[0]) - path).clip(0))
    limit = max(limit, path[0])
    reached = np.flatnonzero(path[1:] >= limit)
    if not len(reached):
        return None
    span = slice(reached[0], reached[0] + 2)
    return float(np.interp(limit, path[span], np.append(0, course.minutes)[span]))
