"""Holds a model's error and coverage on recent heats against its scores from training."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from oss_desktop.learning.metrics import mean_with_interval
from oss_desktop.sdk import (
    DAY_S,
    Checked,
    Floats,
    History,
    Line,
    Model,
    Plot,
    Progress,
    Score,
    Station,
    Table,
    Unit,
    quietly,
)
from oss_desktop.sdk.digits import number
from oss_desktop.training.process import part_of
from oss_desktop.training.scoring import (
    FEWEST_TO_JUDGE,
    all_checked,
    learned_from,
    replayed,
    reviews,
    scores,
    verdict,
)
from oss_desktop.training.tables import score_table

RECENT_HEATS = 200
RECENT_SHIFTS = 21
FEWEST_HEATS = 20  # the checks within one heat or shift are too alike to count alone
FEWEST_SHIFTS = 6
ERROR_GROWTH = 1.25
COVERAGE_LOSS = 0.1
ANSWER_LOSS = 0.2
NOMINAL = 0.9
WINDOW = 20
MOST_POINTS = 1_000


@dataclass(frozen=True, eq=False)
class Running:
    """`notices` are signs of drift, and `remarks` the rest. `plots` are by the name of the prediction."""

    notices: tuple[str, ...]
    remarks: tuple[str, ...]
    table: Table
    plots: dict[str, tuple[Plot, Plot]]


def running(
    unit: Unit,
    models: Mapping[str, Model],
    settings: Mapping[str, Any],
    history: History,
    progress: Progress = quietly,
) -> Running:
    """`models` is by role, with the one to beat first. None is scored on the period that it learned from."""
    checked: dict[str, list[Checked]] = {}
    counts: dict[str, int] = {}
    most, fewest = (RECENT_HEATS, FEWEST_HEATS) if unit.has_heats else (RECENT_SHIFTS, FEWEST_SHIFTS)
    for done, (role, model) in enumerate(models.items()):
        station = Station(unit, model, settings)
        heats = reviews(unit, station.settings, history)[-most:]
        unseen = [heat for heat in heats if not learned_from(model, history, heat)]
        stage = part_of(progress, done / len(models), (done + 1) / len(models), role)
        judged = [heat for heat in replayed(station, history, unseen, stage) if heat.checked]
        checked[role], counts[role] = all_checked(judged), len(judged)
    notices, remarks, both = [], [], {}
    for role, model in models.items():
        both[f"{role}, recent"], both[f"{role}, at training"] = scores(checked[role]), model.scores
        if counts[role] < fewest or all(s.count < FEWEST_TO_JUDGE for s in both[f"{role}, recent"]):
            remarks.append(
                f"Too early to judge the model {role}: it takes {fewest} new {unit.heat_word}s and "
                f"{FEWEST_TO_JUDGE} measurements of a kind, and there are {counts[role]} {unit.heat_word}s."
            )
        elif signs := drift(model, checked[role]):
            notices += [f"The model {role} has drifted: {sign}" for sign in signs]
        else:
            remarks.append(f"The model {role} shows no sign of drift.")
    names = dict.fromkeys(one.check.name for theirs in checked.values() for one in theirs if one.prediction)
    return Running(
        tuple(notices),
        (*remarks, *_rivalry(checked)),
        score_table("Recent scores against those from training", both, "± is the 95% confidence interval."),
        {name: _plots(name, models, checked, history.end) for name in names},
    )


def drift(model: Model, checked: Sequence[Checked]) -> list[str]:
    """A change counts when it is both large and beyond chance."""
    trained = {score.name: score for score in model.scores}
    return [
        sign
        for now in scores(checked)
        if now.name in trained and now.count >= FEWEST_TO_JUDGE
        for sign in _signs(now, trained[now.name], checked)
    ]


def _signs(now: Score, then: Score, checked: Sequence[Checked]) -> Iterator[str]:
    if now.answered < then.answered - ANSWER_LOSS:
        yield f"it answers {now.answered:.0%} of the checks of {now.name}, down from {then.answered:.0%}."
    held = _series(checked, now.name)[2]
    if len(held) < FEWEST_TO_JUDGE:
        return
    if now.mae > ERROR_GROWTH * then.mae and now.mae_low > then.mae_high:
        yield f"its error in {now.name} is {number(now.mae)} {now.unit}, up from {number(then.mae)}."
    expected = min(NOMINAL, then.coverage)
    if now.coverage < expected - COVERAGE_LOSS and mean_with_interval(held).high < expected:
        yield f"its intervals hold {now.coverage:.0%} of measured {now.name}, down from {then.coverage:.0%}."


def _rivalry(checked: Mapping[str, Sequence[Checked]]) -> Iterator[str]:
    first, *others = checked
    for role in others if checked[first] else ():
        for name in dict.fromkeys(one.check.name for one in checked[role]):
            said = verdict(checked[role], checked[first], name, f"the model {first}")
            yield f"The model {role}: {said[0].lower()}{said[1:]}"


def _series(checked: Sequence[Checked], name: str) -> Floats:
    """Three rows in time order: when it was asked, its absolute error, and whether its interval held."""
    rows = [
        (one.check.time, abs(p.value - one.check.measured), p.low <= one.check.measured <= p.high)
        for one in checked
        if one.check.name == name and (p := one.prediction)
    ]
    return np.array(sorted(rows), float).reshape(-1, 3).T


def _plots(
    name: str, models: Mapping[str, Model], checked: Mapping[str, Sequence[Checked]], end: float
) -> tuple[Plot, Plot]:
    errors, coverages, unit = [], [], ""
    for role, model in models.items():
        time, error, held = _series(checked[role], name)
        if not len(time):
            continue
        days, thinned = (
            (time - end) / DAY_S,
            slice(min(len(time), WINDOW) // 2, None, 1 + len(time) // MOST_POINTS),
        )
        errors.append(Line(role, days[thinned], _running_mean(error)[thinned]))
        coverages.append(Line(role, days[thinned], 100 * _running_mean(held)[thinned]))
        for score in (score for score in model.scores if score.name == name):
            label, unit = f"{role}, at training", score.unit
            errors.append(Line(label, days[[0, -1]], np.full(2, score.mae)))
            coverages.append(Line(label, days[[0, -1]], np.full(2, 100 * score.coverage)))
    when = "Days from the latest sample"
    return (
        Plot(f"Running error in {name}", when, "Mean error" + f" ({unit})" * bool(unit), tuple(errors)),
        Plot(f"Running coverage of {name}", when, "In the 90% interval (%)", tuple(coverages)),
    )


def _running_mean(values: Floats) -> Floats:
    """Over the last tenth of the checks, and at least `WINDOW` of them."""
    sums, ends = np.cumsum(np.insert(values, 0, 0)), np.arange(1, len(values) + 1)
    starts = np.maximum(0, ends - max(WINDOW, len(values) // 10))
    return (sums[ends] - sums[starts]) / (ends - starts)
