"""Holds predictions against what was measured, and heats against their aims."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from typing import Any

import numpy as np

from oss_desktop.learning.metrics import Estimate, mean_with_interval, r2
from oss_desktop.sdk import (
    HOUR_S,
    Advice,
    Checked,
    Heat,
    History,
    Model,
    Outcome,
    Progress,
    Review,
    Score,
    ShiftSettings,
    Station,
    Tags,
    Unit,
    heats_of,
    quietly,
)
from oss_desktop.sdk.digits import decimals_for, number
from oss_desktop.training.replay import Question, answers

SHIFT_S = 8 * HOUR_S  # the usual length
FEWEST_TO_JUDGE = 30


def reviews(unit: Unit, settings: Any, history: History, zone: tzinfo = UTC) -> list[Review]:
    """The heats in the order of opening; or, for a unit without any, its shifts in the plant's `zone`."""
    tags = Tags(history.tags, unit.signals)
    if unit.has_heats:
        return [Review(h, h.opened, h.last, tags, settings) for h in heats_of(history, unit.signals)]
    plan = settings if isinstance(settings, ShiftSettings) else ShiftSettings.model_validate({})
    return [
        Review(Heat(shift_name(start)), start, end, tags, settings)
        for start, end in plan.shifts(history, zone)
    ]


def shift_name(start: float) -> str:
    return f"{datetime.fromtimestamp(start, UTC):%Y-%m-%d %H:%M} UTC"


def learned_from(model: Model, history: History, review: Review) -> bool:
    """Whether a heat of the history falls in the model's training period. A twin's dates are no plant's."""
    overlaps = review.start <= model.data_end and model.data_start <= review.end
    return overlaps and model.simulated <= history.simulated


def replaying(
    station: Station, history: History, chosen: Sequence[Review], progress: Progress = quietly
) -> Iterator[tuple[int, Review]]:
    """Each review with its position, as soon as a fresh station has answered the unit's checks on it."""
    unit = station.unit
    checks = [list(unit.checks(review)) for review in chosen]
    yield from ((place, replace(chosen[place], checked=[])) for place, its in enumerate(checks) if not its)
    heats = [review.heat.id if unit.has_heats else "" for review in chosen]
    questions = {
        (place, check.time, repr(check.action)): Question(check.time, heats[place], check.action)
        for place, its_checks in enumerate(checks)
        for check in its_checks
    }
    keys, wanted = list(questions), Counter(place for place, _, _ in questions)
    found: defaultdict[int, dict[tuple[float, str], Advice]] = defaultdict(dict)
    for position, advice in answers(station, history, list(questions.values()), progress):
        place, time, action = keys[position]
        found[place][time, action] = advice
        if len(found[place]) == wanted[place]:
            said = found.pop(place)
            checked = [Checked(check, said[check.time, repr(check.action)]) for check in checks[place]]
            yield place, replace(chosen[place], checked=checked)


def replayed(
    station: Station, history: History, chosen: Sequence[Review], progress: Progress = quietly
) -> list[Review]:
    """The reviews, each with what a fresh station said at each of the unit's checks."""
    done = dict(replaying(station, history, chosen, progress))
    return [done[place] for place in range(len(chosen))]


def all_checked(chosen: Iterable[Review]) -> list[Checked]:
    return [checked for review in chosen for checked in review.checked]


def scores(checked: Sequence[Checked]) -> tuple[Score, ...]:
    """A score for each prediction that was checked."""
    return tuple(_score(name, checked) for name in dict.fromkeys(one.check.name for one in checked))


def _score(name: str, checked: Sequence[Checked]) -> Score:
    pairs = [(one.check.measured, one.prediction) for one in checked if one.check.name == name]
    given = [(measured, p) for measured, p in pairs if p]
    if not given:
        return Score(name, "", len(pairs), 0.0, *[math.nan] * 6)
    measured, value, low, high = np.array([(m, p.value, p.low, p.high) for m, p in given]).T
    return Score(
        name,
        given[0][1].unit,
        len(pairs),
        len(given) / len(pairs),
        *mean_with_interval(np.abs(value - measured)),
        bias=float(np.mean(value - measured)),
        r2=r2(value, measured),
        coverage=float(np.mean((low <= measured) & (measured <= high))),
    )


def paired_difference(first: Sequence[Checked], second: Sequence[Checked], name: str) -> Estimate:
    """The first model's absolute error less the second's, on the checks that both answered."""
    return mean_with_interval(_differences(first, second, name))


def _differences(first: Sequence[Checked], second: Sequence[Checked], name: str) -> list[float]:
    theirs = dict(_errors(second, name))
    return [error - theirs[check] for check, error in _errors(first, name) if check in theirs]


def _errors(checked: Sequence[Checked], name: str) -> Iterator[tuple[object, float]]:
    """What tells each answered check from the others, and its absolute error."""
    for one in checked:
        if (check := one.check).name == name and (said := one.prediction):
            yield (check.time, check.for_time, check.measured), abs(said.value - check.measured)


def verdict(
    checked: Sequence[Checked], other: Sequence[Checked], name: str, rival: str = "the baseline"
) -> str:
    """In plain words, whether the first model predicts `name` better than its rival."""
    differences = _differences(checked, other, name)
    if len(differences) < FEWEST_TO_JUDGE:
        return (
            f"Too little data to judge {name}: {len(differences)} measurements to compare with {rival}, "
            f"and at least {FEWEST_TO_JUDGE} are needed."
        )
    value, low, high = mean_with_interval(differences)
    judgement = "Better than" if high < 0 else "Worse than" if low > 0 else "No better than"
    if not any(differences):
        return f"{judgement} {rival} on {name}: their errors are the same."
    size = f"{with_interval(Estimate(abs(value), low, high))} {_score(name, checked).unit}".strip()
    return f"{judgement} {rival} on {name}: the error is {size} {'smaller' if value < 0 else 'larger'}."


def with_interval(estimate: Estimate) -> str:
    """With as many digits as the interval justifies."""
    half = (estimate.high - estimate.low) / 2
    if not half > 0:
        return number(estimate.value)
    decimals = min(decimals_for(half, 2), 6)
    return f"{number(estimate.value, decimals)} ± {number(half, decimals)}"


def kpis(unit: Unit, outcomes: Sequence[Outcome]) -> dict[str, Estimate]:
    """Each of the unit's KPIs that applies to any of the heats."""
    values = {kpi.name: [o.kpis[kpi.name] for o in outcomes if kpi.name in o.kpis] for kpi in unit.kpis}
    return {name: mean_with_interval(its_values) for name, its_values in values.items() if its_values}
