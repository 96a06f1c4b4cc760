"""Plays a recorded history or a twin on a clock of its own."""

import bisect
import math
import time
from collections.abc import Iterator, Sequence
from functools import cached_property

from oss_desktop.engine.feed import Place, stamped
from oss_desktop.engine.live import posted_samples
from oss_desktop.engine.messages import Transport
from oss_desktop.engine.past import JournalPast, Past, RecordedPast, piece_end
from oss_desktop.history.opening import open_history
from oss_desktop.sdk import DAY_S, HOUR_S, History, Refusal, Sample, settings_for, validated
from oss_desktop.sources.replay import ReplayOptions
from oss_desktop.sources.twin import TwinOptions, endless
from oss_desktop.store.records import Record
from oss_desktop.training.replay import moments

LEAD_IN_S = 7 * HOUR_S  # a new twin has run for this long before it is first seen
NUDGE_S = 0.001


class Playback:
    """What is played for the first time is journalled, unless the station is an opened replay."""

    problems: Sequence[str] = ()
    past: Past

    def __init__(self, place: Place, history: History, now: float, speed: float, journalled: float) -> None:
        self._place, self._history = place, history
        self.now = self.delivered = now
        self.playing, self.speed = place.keeper is not None, speed
        self._journalled = journalled
        self._ticked = time.monotonic()
        self._entered: list[History] = []

    @property
    def journalling(self) -> bool:
        return self._place.keeper is not None and self.now >= self._journalled

    @property
    def hurried(self) -> bool:
        return self.playing and math.isinf(self.speed)

    def play(self, playing: bool, speed: float | None) -> None:
        if speed is not None and not speed > 0:
            raise Refusal("The speed must be above zero.")
        self.playing, self.speed, self._ticked = playing, speed or self.speed, time.monotonic()

    def hold(self) -> None:
        """Let no time pass since the last `take`."""
        self._ticked = time.monotonic()

    def take(self) -> History:
        if self._place.keeper:
            for batch, receipt in posted_samples(self._place.name, self._place.keeper):
                self._enter(batch, [receipt])
        elapsed, self._ticked = time.monotonic() - self._ticked, time.monotonic()
        step = self.speed * max(elapsed, 1e-6) if self.playing else 0.0
        played = self._advance(min(self.now + step, piece_end(self._history, self.now), self._limit()))
        entered, self._entered = self._entered, []
        batch = History.join([*entered, played])
        self.delivered = max(self.delivered, batch.end)
        return batch

    def post(self, samples: Sequence[Sample], records: Sequence[Record]) -> None:
        self._enter(History.of(samples), records)
        if self._place.keeper:
            self._place.keeper.scribe.confirm()

    def close(self) -> None:
        pass

    def _limit(self) -> float:
        """How far the clock can go just now."""
        raise NotImplementedError

    def _enter(self, batch: History, records: Sequence[Record]) -> None:
        self._entered.append(self._advance(self.now + NUDGE_S))
        self.now = round(self.now + 1e-6, 6)
        batch = stamped(batch, self.now)
        if self._place.keeper:
            self._place.keeper.scribe.add(
                self._place.name, batch if self.journalling else History(), *records
            )
        self._entered.append(batch)

    def _advance(self, until: float) -> History:
        after, self.now = self.now, max(until, self.now)
        if self._place.keeper and self.now > self._journalled:
            self._place.keeper.scribe.add(self._place.name, self._history.between(self._journalled, self.now))
            self._journalled = self.now
        return self._history.between(after, self.now)


class Replay(Playback):
    def __init__(self, place: Place, at: float | None = None) -> None:
        where, base = f"The replay source of {place.name}", place.site.plant_file.parent
        options = [validated(ReplayOptions, source.options, where) for source in place.entry.sources]
        files = [base / one.file for one in options]
        history = History.join(
            [open_history(file, place.unit.signals, place.plant.timezone.key) for file in files]
        )
        if not history:
            raise Refusal(f"{files[0]} holds no samples. Choose another history.")
        journalled = -math.inf
        if place.keeper:
            so_far = place.keeper.open_store().journal.history(place.name)  # with the operators' entries
            journalled = so_far.end
            at = journalled if history.start <= journalled < history.end else None
            history = history if at is None else History.join([so_far, history.between(journalled)])
        super().__init__(place, history, history.start, options[0].speed, journalled)
        self.past = self._recorded = RecordedPast(history)
        self.seek(history.start if at is None else at)

    @property
    def transport(self) -> Transport:
        return Transport(self._history.start, self._history.end, self.playing, self.speed)

    def seek(self, time: float) -> None:
        self.now = self.delivered = min(max(time, self._history.start), self._history.end)
        self._entered, self._recorded.altered = [], False

    def neighbour(self, direction: int) -> float:
        """The time of the next event, or of the one before."""
        times = self._events
        if direction > 0:
            return times[min(bisect.bisect_right(times, self.now), len(times) - 1)]
        return times[max(bisect.bisect_left(times, self.now) - 1, 0)]

    @cached_property
    def _events(self) -> list[float]:
        times = (question.time for question in moments(self._place.unit, self._history))
        return sorted({self._history.start, *times, self._history.end})

    def _limit(self) -> float:
        self.playing = self.playing and self.now < self._history.end
        return self._history.end

    def _enter(self, batch: History, records: Sequence[Record]) -> None:
        self._recorded.altered = True
        super()._enter(batch, records)


class Twin(Playback):
    def __init__(self, place: Place) -> None:
        assert place.keeper is not None
        options = validated(TwinOptions, place.entry.sources[0].options, f"The twin source of {place.name}")
        journal = place.keeper.open_store().journal
        end = journal.end(place.name)
        start = (end // 60 + 1) * 60 if math.isfinite(end) else (time.time() - LEAD_IN_S) // 60 * 60
        settings = settings_for(place.unit, place.entry.settings)
        before = journal.history(place.name, end - DAY_S)
        self._stretches: Iterator[History] = endless(place.unit, settings, options, start, before)
        super().__init__(place, next(self._stretches), start - 1, options.speed, end)
        self.past = JournalPast(journal, place.name, place.plugin_version, saves=True)
        self.delivered = end
        self._entered.append(self._advance(self._busy_moment(start + LEAD_IN_S * math.isinf(end))))

    def _busy_moment(self, after: float) -> float:
        """A reading's time, so that the first thing on the screen is advice."""
        readings = {s.name for s in self._place.unit.signals.declared if s.essential and s.kind == "reading"}
        later = self._history.between(after).rows.samples()
        return next((s.known_at for s in later if s.signal.startswith(tuple(readings))), after)

    def _limit(self) -> float:
        if self.now >= self._history.end:
            self._history = next(self._stretches)
        return self._history.end
