"""Trains the default forecaster."""

from dataclasses import replace

import numpy as np

from oss_bfgas import gaps
from oss_bfgas.frame import Frame
from oss_bfgas.methods.ensemble import ORIGINS_AT_ONCE, Ensemble, Member, Scaling
from oss_bfgas.methods.features import Features, features
from oss_bfgas.methods.regression import least_absolute
from oss_bfgas.methods.study import Study, spread_out
from oss_bfgas.signals import title
from oss_desktop.learning.boosting import fit_trees
from oss_desktop.sdk import HOUR_S, MINUTE_S, Fit, Floats, Table, Training

KNOTS_MIN = (1, 2, 4, 7, 10, 20, 30, 40, 50, 60, 80, 100, 120)
OWN_PENALTY = 60.0
OTHERS_PENALTY = 400.0
TREE_ROWS = 20_000
TREE_SHARES = np.linspace(0, 1, 5)
TREES = {
    "objective": "huber",
    "alpha": 1.5,
    "learning_rate": 0.12,
    "num_leaves": 15,
    "max_depth": 5,
    "min_data_in_leaf": 40,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "bin_construct_sample_cnt": 2000,
}


def train(training: Training) -> Fit:
    study = Study.of(training, fitted_share=0.7)
    frame, layout = study.frame, study.frame.layout
    knots = np.unique([layout.steps(minutes * MINUTE_S) for minutes in KNOTS_MIN])
    cheap_rows = 3 if layout.step_s >= HOUR_S / 12 else 1
    origins = spread_out(study.origins, training.options.origins * cheap_rows)
    inputs = _gathered(frame, origins, knots)
    early, late = origins < study.fitted_until, origins >= study.checked_from
    tested, final, report = {}, {}, []
    for done, name in enumerate(layout.targets):
        training.progress(0.1 + 0.8 * done / len(layout.targets), f"Learning the {title(name).lower()}")
        change = frame.ahead(name, origins)[:, knots - 1] - frame.start_of_forecast(name, origins)[:, None]
        member = _fitted(
            _part(inputs[name], early), change[early], knots, training.options.trees, training.seed
        )
        linear, correction = member.parts(member.scaling(_part(inputs[name], late)), knots)
        left = change[late] / member.scale
        errors = [np.nanmean(np.abs(left - linear - share * correction)) for share in TREE_SHARES]
        share = float(TREE_SHARES[np.argmin(errors)])
        tested[name] = replace(member, trees=member.trees if share else None, tree_share=share)
        trees = training.options.trees if share else 0
        final[name] = replace(_fitted(inputs[name], change, knots, trees, training.seed), tree_share=share)
        skills = 1 - np.array([errors[0], min(errors)]) / (np.nanmean(np.abs(left)) or 1.0)
        report.append((title(name), *np.round(skills, 3).tolist(), share))
    training.progress(0.9, "Calibrating the bands")
    members = Table(
        "What the trees add",
        ("Quantity", "Skill, linear", "Skill, with trees", "Share of the trees"),
        tuple(report),
        "On the last 30% of the history, fitted on the rest. Trees that do not help there are dropped.",
    )
    return study.finish(Ensemble(tested).forecast(frame, study.checked), (members,), ensemble=Ensemble(final))


def _gathered(frame: Frame, origins: np.ndarray, knots: np.ndarray) -> dict[str, Features]:
    batches = np.array_split(origins, len(origins) // (2 * ORIGINS_AT_ONCE) + 1)
    parts = [features(frame, batch, knots) for batch in batches]
    return {
        name: Features(*map(np.concatenate, zip(*(vars(part[name]).values() for part in parts), strict=True)))
        for name in frame.layout.targets
    }


def _part(inputs: Features, rows: np.ndarray) -> Features:
    return Features(inputs.own[rows], inputs.others[rows], inputs.timed[rows])


def _fitted(inputs: Features, change: Floats, knots: np.ndarray, trees: int, seed: int) -> Member:
    size = np.concatenate(
        [np.abs(part).mean(axis=tuple(range(part.ndim - 1))) for part in vars(inputs).values()]
    )
    size = np.where(size > 1e-9, size, np.inf)  # what never moved in training is not used
    own = inputs.own.shape[1]
    scaling = Scaling(own, own + inputs.others.shape[1], size, np.array(np.inf, np.float32))
    rows = scaling(inputs)
    scaling = replace(scaling, most=np.abs(rows).max(axis=(0, 1)) * 2)
    scale = gaps.typical_size(change)
    penalties = np.full(rows.shape[-1], OWN_PENALTY)
    penalties[own : scaling.fixed] = penalties[-own:] = OTHERS_PENALTY
    weights = [least_absolute(rows[:, k], change[:, k] / scale, penalties) for k in range(len(knots))]
    between_knots = [
        np.interp(np.arange(1, knots[-1] + 1), knots, column) for column in np.transpose(weights)
    ]
    member = Member(scaling, scale, np.array(between_knots, np.float32).T.copy())
    linear, _ = member.parts(rows, knots)
    left = (change / scale - linear).ravel()
    chosen = spread_out(np.flatnonzero(~np.isnan(left)), TREE_ROWS)
    if not trees or not len(chosen):
        return member
    return replace(
        member,
        trees=fit_trees(scaling.for_trees(rows, linear, knots)[chosen], left[chosen], trees, seed, **TREES),
    )
