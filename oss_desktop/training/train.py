"""From a history to a scored model."""

import importlib.util
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from threadpoolctl import threadpool_limits

from oss_desktop.sdk import (
    Checked,
    Heat,
    History,
    Method,
    Model,
    Progress,
    Refusal,
    Review,
    Station,
    Training,
    Unit,
    quietly,
    settings_for,
    validated,
)
from oss_desktop.sdk.plain import to_plain
from oss_desktop.training.process import part_of
from oss_desktop.training.scoring import all_checked, learned_from, replayed, scores
from oss_desktop.training.split import Split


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
    """`checked` is what the fit on the earlier heats said about the later ones.

    With `left_out`, some of those were not checked, since the previous model had learned from them.
    """

    model: Model
    checked: list[Checked]
    left_out: bool = False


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
    return train_on(Split(unit, history, recipe.settings), recipe, progress)


def train_on(split: Split, recipe: Recipe, progress: Progress, scores_only: bool = False) -> Trained:
    """With `scores_only`, the model is not fitted again on all of the history."""
    unit, history, previous = split.unit, split.history, recipe.previous
    method = unit.method(recipe.method)
    if remedy := missing_extra(method):
        raise Refusal(remedy)
    if previous:
        settings_for(unit, recipe.settings, previous)
        if not method.continues or previous.method != method.name:
            raise Refusal(f"The method {method.name} cannot go on from that model. Train it afresh.")
    refit = method.refit and not scores_only
    fitted, scored = (0.4, 0.55) if refit else (0.85, 1.0)
    model = _fit(unit, split.earlier, split.earlier_heats, recipe, part_of(progress, 0, fitted))
    station = Station(unit, model)
    later = [replace(review, settings=station.settings) for review in _new(split.later, split, previous)]
    checked = all_checked(replayed(station, split.to_replay, later, part_of(progress, fitted, scored)))
    if refit:
        model = _fit(unit, history, split.heats, recipe, part_of(progress, scored, 1))
    model = _with_origin(replace(model, scores=scores(checked)), split, previous)
    progress(1.0, "Done")
    return Trained(Model.from_content(model.content, "The new model"), checked, len(later) < len(split.later))


def _new(heats: list[Review], split: Split, previous: Model | None) -> list[Review]:
    """Those that the previous model has not learned from. All runs of a twin have the same dates."""
    if previous is None or (split.history.simulated and split.hash != previous.data_hash):
        return heats
    return [heat for heat in heats if not learned_from(previous, split.history, heat)]


def _with_origin(model: Model, split: Split, previous: Model | None) -> Model:
    """What it has learned from, itself or through the previous model."""
    history = split.history
    start, end, heats = history.start, history.end, len(split.reviews)
    if previous and previous.simulated == history.simulated:
        start, end = min(start, previous.data_start), max(end, previous.data_end)
        heats = previous.heats + len(_new(split.reviews, split, previous))
    simulated = history.simulated or bool(previous and previous.simulated)
    return replace(
        model, simulated=simulated, data_hash=split.hash, data_start=start, data_end=end, heats=heats
    )


def _fit(unit: Unit, history: History, heats: list[Heat], recipe: Recipe, progress: Progress) -> Model:
    method = unit.method(recipe.method)
    options = validated(method.options, recipe.options, f"The options of {method.name}")
    settings = settings_for(unit, recipe.settings, recipe.previous)
    progress(0.0, "Fitting")
    job = Training(
        history, unit.signals, settings, options, recipe.seed, progress, recipe.previous, recipe.storage
    )
    vars(job)["heats"] = list(heats)  # in place of its own, which it would put together again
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
