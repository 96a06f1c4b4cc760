"""The training table: a row for each tap with a result, from what was known as it opened."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import compress

import numpy as np

from oss_desktop.sdk import Floats, Heat, Refusal, Training
from oss_fecr import features
from oss_fecr.features import Input, Layout, Moment
from oss_fecr.limits import pending_taps
from oss_fecr.predictor import Predictor
from oss_fecr.signals import RECIPE, SILICON, TAG, TAP_RESULTS, TAP_START, TEMPERATURE
from oss_fecr.taps import repeats, repeats_by_chance, silicon_of, start_of

FEWEST_TAPS = 12
FITTED_SHARE = 0.7
ROWS_AT_ONCE = 1000  # bounds the memory of the windows
MOST_EARLY_ROWS = 300
EARLY_PERIODS = 0.75
LEAST_PRESENT = 0.5
MOST_OFTEN_STILL = 0.02


@dataclass(frozen=True, eq=False)
class Rows:
    """`pending` counts, for each row, the earlier taps whose results were still out."""

    values: Floats
    silicon: Floats
    pending: Floats

    def __getitem__(self, index: slice | np.ndarray) -> Rows:
        return Rows(self.values[index], self.silicon[index], self.pending[index])

    def __len__(self) -> int:
        return len(self.silicon)


@dataclass(frozen=True, eq=False)
class TapTable:
    """`early` repeats the last of the `rows` as they stood `EARLY_PERIODS` before each tap opened.

    Models are fitted on the rows before `split` to be judged on the rest, and then fitted on all.
    """

    layout: Layout
    rows: Rows
    early: Rows
    split: int
    seen: tuple[str, ...]

    def filled(self, predictor: Predictor, rows: Rows) -> tuple[Floats, Floats]:
        """`Predictor.filled` for the columns of those rows that it has."""
        place = {column: index for index, column in enumerate(self.layout.inputs)}
        return predictor.filled(rows.values[:, [place[column] for column in predictor.layout.inputs]])


def tap_table(training: Training, statistics: Collection[str], only: str = "") -> TapTable:
    """With those statistics of every signal, or `only` of one."""
    training.progress(0.0, "Joining taps, tags and recipes")
    heats = sorted(training.heats, key=start_of)
    starts = [start_of(heat) for heat in heats]
    results, by_chance = _results(heats)
    times, silicon = np.array([start_of(heat) for heat in results]), np.array(list(results.values()))
    period_s = float(np.median(np.diff(np.unique(starts))))
    names = [only] if only else sorted(training.history.signals)
    inputs = tuple(Input(name, kind) for name in names for kind in _statistics_of(name) if kind in statistics)
    layout = Layout(inputs, period_s, _lively(training, names, times, period_s), by_chance)
    reader = layout.reader()

    def rows_at(moments: list[Moment]) -> Rows:
        pending = np.array([pending_taps(moment, period_s) for moment in moments], float)
        values = np.empty((len(moments), len(inputs)))
        for first in range(0, len(moments), ROWS_AT_ONCE):
            some = slice(first, first + ROWS_AT_ONCE)
            values[some] = layout.rows(moments[some], training.tags)
        return Rows(values, silicon[-len(moments) :], pending)

    pairs = zip(results, times.tolist(), strict=True)
    rows = rows_at(
        [Moment(t, reader.earlier_as_of(heats, starts, t), reader.at_opening(h)) for h, t in pairs]
    )
    split = int(FITTED_SHARE * len(rows))
    before = (times[split:][-MOST_EARLY_ROWS:] - EARLY_PERIODS * period_s).tolist()
    early = rows_at([Moment(time, reader.earlier_as_of(heats, starts, time)) for time in before])
    if np.isfinite(rows.values[:split, inputs.index(Input(SILICON, "tap_1"))]).mean() < LEAST_PRESENT:
        raise Refusal(
            "Most taps opened with no Si result known from the two days before. Check the times of the taps "
            f"and the known_at of {SILICON}."
        )
    seen = tuple(name for name in sorted(training.history.tags) if name.startswith((TAG, RECIPE)))
    return TapTable(layout, rows, early, split, seen)


def _results(heats: list[Heat]) -> tuple[dict[Heat, float], int]:
    """Each tap's Si, less those that a stuck link repeated; and how many repeats chance explains."""
    results = {heat: silicon for heat in heats if (silicon := silicon_of(heat)) is not None}
    values = list(results.values())
    first = values[: int(FITTED_SHARE * len(values)) // 2]
    if len(values) >= FEWEST_TAPS and len(set(first)) == 1:
        raise Refusal(f"{SILICON} is {first[0]:g} in each of the first {len(first)} taps. Check the mapping.")
    by_chance = repeats_by_chance(values)
    for heat in compress(list(results), repeats(values, by_chance)):
        del results[heat]
    if (count := len(set(map(start_of, results)))) < FEWEST_TAPS:
        raise Refusal(
            f"Too few taps: {count} of those to fit on have a result in {SILICON}, and {FEWEST_TAPS} are "
            f"needed, each with its number and {TAP_START}. Add taps or check the mapping."
        )
    return results, by_chance


def present_columns(values: Floats) -> list[int]:
    return np.flatnonzero(np.isfinite(values).mean(axis=0) >= LEAST_PRESENT).tolist()


def _statistics_of(name: str) -> list[str]:
    if name.startswith(TAP_RESULTS):
        # A table with one row a tap stamps the analyses with the opening, when they cannot have been known.
        usable = [kind for kind in features.OF_RESULTS if kind != "own" or name == TEMPERATURE]
        return [*usable, *features.OF_SILICON] if name == SILICON else usable
    if name.startswith(TAG):
        return list(features.OF_TAGS)
    return list(features.OF_RECIPES) if name.startswith(RECIPE) else []


def _lively(training: Training, names: list[str], times: Floats, period_s: float) -> tuple[str, ...]:
    """The tags that hardly ever stand still for two taps. One long failure does not count against a tag."""
    tags = [name for name in names if name.startswith(TAG)]
    window = training.tags.window(tags, times[::2] - 2 * period_s, times[::2])
    still = (window.deviation == 0) & (window.samples >= features.STUCK_SAMPLES)
    spells = (still[1:] & ~still[:-1]).mean(axis=0)
    lively = (spells <= MOST_OFTEN_STILL) & (still.mean(axis=0) < 10 * MOST_OFTEN_STILL)
    return tuple(name for name, is_lively in zip(tags, lively, strict=True) if is_lively)
