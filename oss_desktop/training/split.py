"""Cuts a history into the earlier heats, to fit on, and the later ones, to score on."""

import hashlib
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from oss_desktop.sdk import Heat, History, Refusal, Review, Unit, heats_of, settings_for
from oss_desktop.training.scoring import reviews

TEST_SHARE = 0.25
MOST_TEST_HEATS = 1_000
FEWEST_HEATS = 4
WARM_UP_HEATS = 3


class Split:
    """The methods of one comparison share it, so that each heat is put together once."""

    def __init__(self, unit: Unit, history: History, settings: Mapping[str, Any]) -> None:
        self.unit, self.history = unit, history
        self.reviews = every = reviews(unit, settings_for(unit, settings), history)
        if len(every) < FEWEST_HEATS or not any(map(unit.signals.find, history.signals)):
            wanted = ", ".join(s.name for s in unit.signals.declared if s.essential)
            raise Refusal(
                f"Too little data: {unit.name} needs at least {FEWEST_HEATS} {unit.heat_word}s"
                f"{' with the signals ' + wanted if wanted else ''}, and this history has {len(every)} with "
                f"{', '.join(sorted(history.signals)[:8]) or 'no signal'}. Add data, or map it with `import`."
            )
        self.later: list[Review] = every[-min(int(TEST_SHARE * len(every)), MOST_TEST_HEATS) :]

    @cached_property
    def heats(self) -> list[Heat]:
        if self.unit.has_heats:
            return [review.heat for review in self.reviews]
        return heats_of(self.history, self.unit.signals)

    @cached_property
    def earlier(self) -> History:
        """The heats that opened before the later ones, whole, and the tags up to then."""
        rows, time = self.history.rows, self.later[0].start
        held_out = {review.heat.id for review in self.later}
        theirs = np.array([heat in held_out or not heat for heat in rows.heat.tolist()], bool)
        return History(rows.take(~(theirs & (rows.known_at >= time))), self.history.between(until=time).tags)

    @cached_property
    def earlier_heats(self) -> list[Heat]:
        """Those that lost no sample are the history's own, with what they have already worked out."""
        whole = {(heat.id, heat.opened, len(heat.log)): heat for heat in self.heats}
        cut = heats_of(self.earlier, self.unit.signals)
        return [whole.get((heat.id, heat.opened, len(heat.log)), heat) for heat in cut]

    @property
    def to_replay(self) -> History:
        """The later heats, after enough of the earlier ones to warm a station up."""
        first = self.reviews[max(0, len(self.reviews) - len(self.later) - WARM_UP_HEATS)]
        return self.history.between(first.start - (self.unit.memory_s if self.history.tags else 0) - 1)

    @cached_property
    def hash(self) -> str:
        digest = hashlib.sha256()
        for column in self.history.rows:
            digest.update("\0".join(column.tolist()).encode() if column.dtype == object else column.tobytes())
        for name, series in sorted(self.history.tags.items()):
            digest.update(name.encode())
            digest.update(series.time[[0, -1]].tobytes() if len(series.time) else b"")
            digest.update(np.ascontiguousarray(series.value).data)
        return digest.hexdigest()
