"""Joins tags, taps and recipes into one row a tap, the same for training and for live advice."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from oss_desktop.sdk import DAY_S, Floats, Tags
from oss_fecr.signals import RECIPE, SILICON, TAG, TAP_RESULTS, plain_name
from oss_fecr.taps import Tap, TapReader

# Each statistic with its plain name, in the order in which the functions below compute them.
OF_RESULTS = {
    "tap_1": "last tap",
    "tap_2": "tap before last",
    "tap_3": "third last tap",
    "closing": "latest samples",
    "recent": "recent taps",
    "level": "longer run",
    "own": "this tap",
}
OF_SILICON = {
    "age": "age of the last result",
    "aged_swing": "swing, by age",
    "pending_swing": "swing, with results pending",
}
OF_TAGS = {
    "between": "mean between taps",
    "between_deviation": "deviation between taps",
    "mean_1": "mean over a tap",
    "mean_2": "mean over two taps",
    "deviation": "unsteadiness",
    "jump": "latest change",
    "change": "change over four taps",
    "drift": "change over eight taps",
}
OF_RECIPES = {"day_1": "last day", "day_2": "day before"}
STATISTICS = OF_RESULTS | OF_SILICON | OF_TAGS | OF_RECIPES

WINDOW_PERIODS = np.array([0.25, 1, 2, 4, 8])
LONGEST_WINDOW_S = 3 * DAY_S
RECIPE_LASTS_S = 2.5 * DAY_S  # stamped at the start of its day, and known only after the end
STUCK_SAMPLES = 6
OLDEST_AGE_PERIODS = 3.0


class Input(NamedTuple):
    signal: str
    statistic: str

    @property
    def label(self) -> str:
        return f"{plain_name(self.signal)}, {STATISTICS[self.statistic]}"


class Moment(NamedTuple):
    """A tap that opens at `time`, after the `earlier` ones. `own` is what is known of it, if anything."""

    time: float
    earlier: Sequence[Tap]
    own: Tap | None = None

    @property
    def pending(self) -> int | None:
        """How many taps have opened since the last with a Si result; None if there is no result."""
        return next((index for index, tap in enumerate(self.earlier) if tap.silicon is not None), None)

    @property
    def overtaken(self) -> int:
        """How many of the two taps before that one still lack their result."""
        pending = self.pending
        return (
            0 if pending is None else sum(tap.silicon is None for tap in self.earlier[pending : pending + 3])
        )


@dataclass(frozen=True, eq=False)
class Layout:
    """The columns of a row. `period_s` is the usual time between taps.

    The tags in `lively` never stood still in training, so one that does now is stuck. So is a Si result
    that comes again more than `repeats_by_chance` times in a row.
    """

    inputs: tuple[Input, ...]
    period_s: float
    lively: tuple[str, ...]
    repeats_by_chance: int

    def keeping(self, columns: Sequence[int]) -> Layout:
        inputs = tuple(self.inputs[column] for column in columns)
        signals = {signal for signal, _ in inputs}
        return replace(self, inputs=inputs, lively=tuple(name for name in self.lively if name in signals))

    def reader(self) -> TapReader:
        return TapReader(self._results, self.period_s, self.repeats_by_chance)

    @cached_property
    def groups(self) -> tuple[np.ndarray, np.ndarray]:
        """The names that the operator is shown, and for each input the place of its name."""
        names = [
            plain_name(signal) + (" (earlier)" if signal.startswith(TAP_RESULTS) and kind != "own" else "")
            for signal, kind in self.inputs
        ]
        return np.unique(names, return_inverse=True)

    def rows(self, moments: Sequence[Moment], tags: Tags) -> Floats:
        """A row for each moment, with NaN for what is missing. Its taps must come from `reader`."""
        of_taps = np.array([self._of_taps(moment) for moment in moments])
        return np.hstack([of_taps, self._of_plant(tags, [self._span(m) for m in moments])])[:, self._columns]

    def row(self, moment: Moment, tags: Tags) -> Floats:
        """The same for one moment. Advice, display and learning at one instant read the tags once."""
        found = filter(None, map(tags.series.get, self._tags + self._recipes))
        arrived = (series.known_at.searchsorted(tags.now, "right") for series in found)
        key = (tags.now, *self._span(moment), *arrived)
        if (of_plant := self._last_read.get(key)) is None:
            self._last_read.clear()
            of_plant = self._last_read[key] = self._of_plant(tags, [self._span(moment)])[0]
        return np.concatenate([self._of_taps(moment), of_plant])[self._columns]

    def _span(self, moment: Moment) -> tuple[float, float]:
        return moment.earlier[0].start if moment.earlier else moment.time - self.period_s, moment.time

    def _of_plant(self, tags: Tags, spans: list[tuple[float, float]]) -> Floats:
        previous, times = np.array(spans).T
        recipes = np.split(tags.at(self._recipes, np.append(times, times - DAY_S), RECIPE_LASTS_S), 2)
        return np.hstack([*self._of_tags(tags, previous, times), *recipes])

    def _of_taps(self, moment: Moment) -> Floats:
        nothing = np.full(len(self._results), np.nan)
        own = moment.own.results[0] if moment.own else nothing
        if not moment.earlier:
            return np.concatenate([*[nothing] * (len(OF_RESULTS) - 1), own, [np.nan] * len(OF_SILICON)])
        mean, closing, time, count = np.array([tap.results for tap in moment.earlier]).transpose(1, 0, 2)
        present = count > 0
        mean, closing = np.where(present, mean, 0), np.where(present, closing, 0)
        age = np.where(present, np.maximum(moment.time - time, 0) / self.period_s, np.inf)
        rank = present.cumsum(axis=0) * present
        weights = np.array(
            [rank == 1, rank == 2, rank == 3, rank == 1, *(np.exp(-age / n) for n in (1.5, 6))]
        )
        with np.errstate(invalid="ignore"):
            found = (weights * [mean, mean, mean, closing, mean, mean]).sum(axis=1) / weights.sum(axis=1)
        latest, level = found[3, 0], found[5, 0]
        swing = (latest - level) / (latest + level) if latest + level else 0.0
        oldest = math.nan if moment.pending is None else min(age[:, 0].min(), OLDEST_AGE_PERIODS)
        return np.concatenate([*found, own, [oldest, oldest * swing, min(moment.pending or 0, 2) * swing]])

    def _of_tags(self, tags: Tags, previous: Floats, times: Floats) -> list[Floats]:
        starts = np.vstack([previous, times - self._windows_s[:, None]])
        window = tags.window(self._tags, starts.ravel(), np.tile(times, len(starts)))
        mean, deviation, last, samples = (x.reshape(*starts.shape, len(self._tags)) for x in window)
        stuck = (deviation[3] == 0) & (samples[3] >= STUCK_SAMPLES) & self._is_lively
        for statistic in (mean, deviation, last):
            statistic[:, stuck] = np.nan
        between, latest, one, two, four, eight = mean
        latest = np.where(samples[1] > 0, latest, last[3])
        return [between, deviation[0], one, two, deviation[2], latest - two, one - four, four - eight]

    def _signals(self, prefix: str | tuple[str, ...]) -> list[str]:
        return sorted({signal for signal, _ in self.inputs if signal.startswith(prefix)})

    @cached_property
    def _last_read(self) -> dict[Hashable, Floats]:
        return {}

    @cached_property
    def _results(self) -> list[str]:
        return [SILICON, *(name for name in self._signals(TAP_RESULTS) if name != SILICON)]

    @cached_property
    def _tags(self) -> list[str]:
        return self._signals(TAG)

    @cached_property
    def _recipes(self) -> list[str]:
        return self._signals(RECIPE)

    @cached_property
    def _windows_s(self) -> Floats:
        """The paper's statistics need only the window that shows a stuck tag, so the rest stay empty."""
        needed = any(s.startswith(TAG) and not kind.startswith("between") for s, kind in self.inputs)
        return np.minimum(WINDOW_PERIODS * self.period_s, LONGEST_WINDOW_S) * (needed | (WINDOW_PERIODS == 2))

    @cached_property
    def _is_lively(self) -> np.ndarray:
        return np.array([name in self.lively for name in self._tags], bool)

    @cached_property
    def _columns(self) -> np.ndarray:
        signals = (self._results, [SILICON], self._tags, self._recipes)
        groups = zip(signals, (OF_RESULTS, OF_SILICON, OF_TAGS, OF_RECIPES), strict=True)
        every = (Input(name, kind) for names, kinds in groups for kind in kinds for name in names)
        place = {column: index for index, column in enumerate(every)}
        return np.array([place[column] for column in self.inputs], int)
