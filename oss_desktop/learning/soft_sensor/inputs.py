"""The row of numbers that a soft sensor sees, the same in training and in service."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oss_desktop.sdk import DAY_S, MINUTE_S, Floats, Heat, Kind, Signals, Tags

EARLIER_HEATS = 8
WINDOW_S = 30 * MINUTE_S
LAST, EARLIER = 0, 1  # the columns of the target's last reading, and of its level in earlier heats


@dataclass(frozen=True)
class Inputs:
    """Which signals the training history had. `choices` are the common values of its text signals."""

    target: str
    levels: tuple[str, ...]
    events: tuple[str, ...]
    tags: tuple[str, ...]
    choices: tuple[tuple[str, str], ...]

    def labels(self, signals: Signals) -> list[str]:
        """A plain name for each column of `row`."""
        label = signals.label
        own = ("last reading", "in earlier heats", "time since the reading", "last change", "readings so far")
        return [
            *(f"{label(self.target)} ({part})" for part in own),
            "Time into the heat",
            *map(label, self.levels),
            *(f"{label(name)} ({part})" for name in self.events for part in ("total", "since the reading")),
            *(f"{label(name)} ({part})" for part in ("mean", "last") for name in self.tags),
            *(f"{label(name)} is {text}" for name, text in self.choices),
        ]

    def row(self, heat: Heat, earlier: Sequence[Heat], tags: Tags, time: float) -> Floats:
        """From what was known at that time; NaN for what was not. `earlier` are in the order of opening."""
        heat = heat.as_of(time)
        readings = heat.all(self.target)
        since = readings[-1].time if readings else -math.inf
        before = [
            reading.value
            for other in earlier[-EARLIER_HEATS:]
            if heat.opened - other.opened < DAY_S
            for reading in (other if other.log[-1].known_at <= time else other.as_of(time)).all(self.target)
        ]
        window = tags.window(self.tags, time - WINDOW_S, time)
        texts = {name: heat.text(name) for name, _ in self.choices}
        row = [
            readings[-1].value if readings else None,
            sum(before) / len(before) if before else None,
            (time - since) / MINUTE_S if readings else None,
            readings[-1].value - readings[-2].value if len(readings) > 1 else None,
            len(readings),
            (time - heat.opened) / MINUTE_S,
            *map(heat.value, self.levels),
            *(total for name in self.events for total in (heat.total(name), heat.total(name, since))),
            *window.mean[0],
            *window.last[0],
            *(None if texts[name] is None else texts[name] == text for name, text in self.choices),
        ]
        return np.array(row, float)


def is_event(signals: Signals, name: str) -> bool:
    signal = signals.find(name)
    return signal is not None and signal.kind is Kind.EVENT
