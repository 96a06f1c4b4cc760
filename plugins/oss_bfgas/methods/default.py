"""Trains the default forecaster: a linear model and trees for the change, and a reservoir for the level."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from oss_bfgas import gaps
from oss_bfgas.frame import Frame
from oss_bfgas.methods.ensemble import ORIGINS_AT_ONCE, Ensemble, Member, Scaling
from oss_bfgas.methods.features import Features, features
from oss_bfgas.methods.pages import nrmse_percent, skill
from oss_bfgas.methods.procedure import TooFewRows, fitted_cascade
from oss_bfgas.methods.regression import least_absolute
from oss_bfgas.methods.steady import steady_echo
from oss_bfgas.methods.study import Study, spread_out
from oss_bfgas.parameters import disagreement
from oss_bfgas.settings import DefaultOptions
from oss_bfgas.signals import title
from oss_desktop.learning.boosting import fit_trees
from oss_desktop.sdk import MINUTE_S, Fit, Floats, Table, Training

KNOTS_MIN = (1, 2, 4, 7, 10, 20, 30, 40, 50, 60, 80, 100, 120)
ORIGIN_EVERY_S = 5 * MINUTE_S  # closer ones say much the same
OWN_PENALTY = 60.0
OTHERS_PENALTY = 400.0
UNBENT_PENALTY = 3000.0
SMALL_ERROR = 0.8
FEWEST_TREE_ROWS, MOST_TREE_ROWS = 16_000, 60_000
TREE_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)
TREES: dict[str, Any] = {
    "objective": "huber",
    "alpha": 1.5,
    "learning_rate": 0.25,
    "num_leaves": 15,
    "max_depth": 5,
    "min_data_in_leaf": 40,
    "feature_fraction": 0.3,
    "max_bin": 31,
    "bin_construct_sample_cnt": 2000,
}
ECHO_SHARES = (0.0, 0.25, 0.5, 0.75)
STALE = 0.5  # with less than this share of the others' skill, its levels have already drifted
GENERATIONS = 6


def train(training: Training) -> Fit:
    study = Study.of(training, fitted_share=0.7)
    frame, checked = study.frame, study.checked
    tested, members = _members(training, study)
    forecasts = Ensemble(tested).forecast(frame, checked)
    training.progress(0.7, "Fitting the reservoirs")
    cascade, levels = None, forecasts
    with suppress(TooFewRows):
        fitter = partial(steady_echo, seed=training.seed)
        cascade, levels = fitted_cascade(study, fitter, lambda task: {}, GENERATIONS, training.seed)
    training.progress(0.9, "Calibrating the bands")
    rows: list[tuple[str | float, ...]] = []
    for name, member in members.items():
        measured, start = frame.ahead(name, checked), frame.start_of_forecast(name, checked)
        apart = disagreement(frame.layout, forecasts[name], levels[name])
        blends = [forecasts[name] + share * apart for share in ECHO_SHARES]
        alone, echo = (skill(one, measured, start) for one in (forecasts[name], levels[name]))
        best = _best(blends, measured, start) if echo > STALE * alone else 0
        skills = (round(its, 3) for its in (alone, echo, skill(blends[best], measured, start)))
        rows.append((title(name), *skills, member.tree_share, ECHO_SHARES[best]))
        forecasts[name], members[name] = blends[best], replace(member, echo_share=ECHO_SHARES[best])
    page = Table(
        "Skill of each member",
        (
            "Quantity",
            "Linear and trees",
            "Reservoir",
            "Together",
            "Share of the trees",
            "Share of the reservoir",
        ),
        tuple(rows),
        "On the last 30% of the history, fitted on the rest. What does not help there is dropped.",
    )
    helps = any(member.echo_share for member in members.values())
    return study.finish(forecasts, (page,), Ensemble(members), cascade if helps else None)


def _best(candidates: list[Floats], measured: Floats, start: Floats) -> int:
    """By the absolute and the squared error together: the holder suffers most from the large ones."""
    naive = nrmse_percent(start[:, None], measured) or 1.0
    return int(
        np.argmax([skill(one, measured, start) - nrmse_percent(one, measured) / naive for one in candidates])
    )


def _members(training: Training, study: Study) -> tuple[dict[str, Member], dict[str, Member]]:
    """As fitted on the earlier origins, and on all."""
    frame, layout = study.frame, study.frame.layout
    options: DefaultOptions = training.options
    knots = np.unique([layout.steps(minutes * MINUTE_S) for minutes in KNOTS_MIN])
    origins = spread_out(
        study.origins, min(options.origins, len(study.origins) // layout.steps(ORIGIN_EVERY_S))
    )
    inputs = _gathered(frame, origins, knots)
    early, late = origins < study.fitted_until, origins >= study.checked_from
    minutes = len(study.origins) * layout.step_s / MINUTE_S  # a longer history has more to teach the trees
    tree_rows = min(max(int(minutes / 3), FEWEST_TREE_ROWS), MOST_TREE_ROWS)
    fitted = partial(_fitted, knots=knots, tree_rows=tree_rows, seed=training.seed)
    tested, final = {}, {}
    for done, name in enumerate(layout.targets):
        training.progress(0.1 + 0.6 * done / len(layout.targets), f"Learning the {title(name).lower()}")
        change = frame.ahead(name, origins)[:, knots - 1] - frame.start_of_forecast(name, origins)[:, None]
        member = fitted(_part(inputs[name], early), change[early], options.trees)
        linear, correction = member.parts(member.scaling(_part(inputs[name], late)), knots)
        errors = [np.abs(change[late] / member.scale - linear - share * correction) for share in TREE_SHARES]
        share = TREE_SHARES[int(np.argmin([gaps.mean(its.ravel()) for its in errors]))]
        tested[name] = replace(member, trees=member.trees if share else None, tree_share=share)
        member = fitted(inputs[name], change, options.trees if share else 0)
        final[name] = replace(member, tree_share=share)
    return tested, final


def _gathered(frame: Frame, origins: np.ndarray, knots: np.ndarray) -> dict[str, Features]:
    batches = np.array_split(origins, len(origins) // ORIGINS_AT_ONCE + 1)
    parts = [features(frame, batch, knots) for batch in batches]
    return {
        name: Features(*map(np.concatenate, zip(*(vars(part[name]).values() for part in parts), strict=True)))
        for name in frame.layout.targets
    }


def _part(inputs: Features, rows: np.ndarray) -> Features:
    return Features(*(part[rows] for part in vars(inputs).values()))


def _fitted(
    inputs: Features, change: Floats, trees: int, knots: np.ndarray, tree_rows: int, seed: int
) -> Member:
    size = np.concatenate(
        [np.abs(part).mean(axis=tuple(range(part.ndim - 1))) for part in vars(inputs).values()]
    )
    size[size < 1e-9] = np.inf  # what never moved in training is not used
    own, gas, others, timed = (part.shape[-1] for part in vars(inputs).values())
    scaling = Scaling(own, own + gas + others, size, np.array(np.inf, np.float32))
    rows, scale = scaling(inputs), gaps.typical_size(change)
    penalties = np.repeat(
        [OWN_PENALTY, OTHERS_PENALTY, OWN_PENALTY, OTHERS_PENALTY, UNBENT_PENALTY],
        [own, gas + others, timed + own, own, gas],
    )
    weights = [
        least_absolute(rows[:, k], change[:, k] / scale, penalties, SMALL_ERROR) for k in range(len(knots))
    ]
    scaling = replace(scaling, most=2 * np.maximum(rows.max(axis=(0, 1)), -rows.min(axis=(0, 1))))
    member = Member(scaling, scale, knots, np.array(weights, np.float32))
    linear, _ = member.parts(rows, knots)
    left = (change / scale - linear).ravel()
    chosen = spread_out(np.flatnonzero(~np.isnan(left)), tree_rows)
    if not trees or not len(chosen):
        return member
    rows = scaling.for_trees(rows, linear, knots)[chosen]
    return replace(member, trees=fit_trees(rows, left[chosen], trees, seed, **TREES))
