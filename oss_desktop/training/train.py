"""From a history to a scored model."""

import hashlib
import importlib.util
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from oss_desktop.sdk import (
    Checked,
    History,
    Method,
    Model,
    Progress,
    Refusal,
    Station,
    Training,
    Unit,
    quietly,
    settings_for,
    validated,
)
from oss_desktop.sdk.plain import to_plain
from oss_desktop.training.scoring import all_checked, replayed, reviews, scores

TEST_SHARE = 0.25
MOST_TEST_HEATS = 1_000
FEWEST_HEATS = 4


@dataclass(frozen=True, eq=False)
class Recipe:
    method: str = "default"
    settings: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0
    previous: Model | None = None
    storage: str | None = None


@dataclass(frozen=True, eq=False)
class Trained:
    """`checked` is what the fit on the earlier heats said about the later ones."""

    model: Model
    checked: list[Checked]


def missing_extra(method: Method) -> str | None:
    """How to make a method usable, if it is not."""
    if method.needs is None or importlib.util.find_spec(method.needs):
        return None
    return (
        f"The method {method.name} needs {method.needs}, which is not installed. "
        f"Add it with `pip install {method.needs}`, or with the installer's `oss-desktop-add`."
    )


def train(unit: Unit, history: History, recipe: Recipe, progress: Progress = quietly) -> Trained:
    """Fit on the earlier heats, score on the later, then fit on all. The same input gives the same model."""
    method = unit.method(recipe.method)
    if remedy := missing_extra(method):
        raise Refusal(remedy)
    if recipe.previous:
        settings_for(unit, recipe.settings, recipe.previous)
        if not method.continues or recipe.previous.method != method.name:
            raise Refusal(f"The method {method.name} cannot go on from that model. Train it afresh.")
    heats = reviews(unit, settings_for(unit, recipe.settings), history)
    if len(heats) < FEWEST_HEATS or not any(map(unit.signals.find, history.signals)):
        wanted = ", ".join(s.name for s in unit.signals.declared if s.essential)
        raise Refusal(
            f"Too little data: {unit.name} needs at least {FEWEST_HEATS} {unit.heat_word}s"
            f"{' with the signals ' + wanted if wanted else ''}, and this history has {len(heats)} with "
            f"{', '.join(sorted(history.signals)[:8]) or 'no signal'}. Add data, or map it with `import`."
        )
    later = heats[-min(max(1, int(TEST_SHARE * len(heats))), MOST_TEST_HEATS) :]
    fit_share = 0.4 if method.refit else 0.85

    def stage(start: float, share: float) -> Progress:
        return lambda done, step: progress(start + share * done, step)

    earlier = _before(history, later[0].start, {review.heat.id for review in later})
    model = _fit(unit, earlier, recipe, stage(0, fit_share))
    station = Station(unit, model)
    warm_up = heats[max(0, len(heats) - len(later) - 3)].start - (0 if not history.tags else unit.memory_s)
    later = [replace(review, settings=station.settings) for review in later]
    checked = all_checked(replayed(station, history.between(warm_up - 1), later, stage(fit_share, 0.15)))
    if method.refit:
        model = _fit(unit, history, recipe, stage(0.55, 0.45))
    model = replace(
        model,
        simulated=history.simulated or bool(recipe.previous and recipe.previous.simulated),
        data_hash=_hash(history),
        data_start=history.start,
        data_end=history.end,
        heats=len(heats),
        scores=scores(checked),
    )
    progress(1.0, "Done")
    return Trained(Model.from_content(model.content, "The new model"), checked)


def _before(history: History, time: float, held_out: set[str]) -> History:
    """The heats that opened before the held-out ones, whole, and the tags up to then."""
    rows = history.rows
    theirs = np.array([heat in held_out or not heat for heat in rows.heat.tolist()], bool)
    return History(rows.take(~(theirs & (rows.known_at >= time))), history.between(until=time).tags)


def _fit(unit: Unit, history: History, recipe: Recipe, progress: Progress) -> Model:
    method = unit.method(recipe.method)
    options = validated(method.options, recipe.options, f"The options of {method.name}")
    settings = settings_for(unit, recipe.settings, recipe.previous)
    progress(0.0, "Fitting")
    job = Training(
        history, unit.signals, settings, options, recipe.seed, progress, recipe.previous, recipe.storage
    )
    with threadpool_limits(1):  # repeatable sums, and a core left for live advice
        fit = method.train(job)
    final = settings_for(unit, {**to_plain(settings), **to_plain(fit.inferred), **recipe.settings})
    return Model(
        unit.name,
        method.name,
        to_plain(fit.parameters),
        to_plain(final),
        to_plain(options),
        recipe.seed,
        figures=fit.figures,
    )


def _hash(history: History) -> str:
    digest = hashlib.sha256()
    for column in history.rows:
        digest.update("\0".join(column.tolist()).encode() if column.dtype == object else column.tobytes())
    for name, series in sorted(history.tags.items()):
        digest.update(name.encode())
        digest.update(series.time[[0, -1]].tobytes() if len(series.time) else b"")
        digest.update(np.ascontiguousarray(series.value).data)
    return digest.hexdigest()
