"""Trains a soft sensor, choosing its form by errors forward in time."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from oss_desktop.learning.boosting import fit_trees
from oss_desktop.learning.intervals import Calibrator
from oss_desktop.learning.soft_sensor.inputs import EARLIER_HEATS, LAST, Inputs, is_event
from oss_desktop.learning.soft_sensor.sensor import Regression, Sensor
from oss_desktop.learning.splits import forward_folds
from oss_desktop.sdk import Bars, Fit, Floats, Refusal, Training

FEWEST_READINGS = 20
TREES_FROM = 300
MOST_SIGNALS = 200
COMMON = 10  # a signal or a text must be in this many heats to be learned from

Fitter = Callable[[Floats, Floats], Regression]


def fit_sensor(target: str, job: Training) -> Fit:
    inputs, rows, measured = _examples(target, job)
    ridges = [partial(_ridge, penalty) for penalty in (1.0, 30.0, 300.0)]
    best = min(ridges, key=lambda fitter: np.abs(_forward_errors(fitter, rows, measured)).mean())
    job.progress(0.7, "Trying boosted trees")
    fitters: list[Fitter] = [best, *[partial(_boosted, best, job.seed)] * (len(rows) >= TREES_FROM)]
    sensor = _best(fitters, inputs, rows, measured)
    return Fit(sensor, (_importances(sensor, rows, inputs.labels(job.signals), job.seed),))


def fit_last(target: str, job: Training) -> Fit:
    return Fit(_best([_ranges], *_examples(target, job)))


def _examples(target: str, job: Training) -> tuple[Inputs, Floats, Floats]:
    heats = sorted(job.heats, key=lambda heat: (heat.opened, heat.id))
    inputs, rows, measured = _inputs(target, job), [], []
    for number, heat in enumerate(heats):
        if number % 200 == 0:
            job.progress(0.6 * number / len(heats), "Gathering the readings")
        for reading in heat.all(target):
            if reading.time - 1 >= heat.log[0].known_at:
                rows.append(
                    inputs.row(
                        heat, heats[max(number - EARLIER_HEATS, 0) : number], job.tags, reading.time - 1
                    )
                )
                measured.append(reading.value)
    if len(rows) < FEWEST_READINGS:
        raise Refusal(
            f"Too little data: the soft sensor needs {FEWEST_READINGS} readings of {target} that come after "
            f"the first sample of their heat, and found {len(rows)}. Add more heats."
        )
    return inputs, np.array(rows), np.array(measured)


def _inputs(target: str, job: Training) -> Inputs:
    seen: Counter[tuple[str, str]] = Counter()
    for heat in job.heats:
        forms = ((s, job.signals.find(s.signal)) for s in heat.samples if s.usable and s.signal != target)
        seen.update({(s.signal, s.text) for s, signal in forms if signal and signal.form != "time"})
    common = sorted(sorted(seen), key=lambda key: -seen[key])[:MOST_SIGNALS]
    common = [key for key in common if seen[key] >= COMMON]
    numbers = [name for name, text in common if not text]
    return Inputs(
        target,
        tuple(name for name in numbers if not is_event(job.signals, name)),
        tuple(name for name in numbers if is_event(job.signals, name)),
        tuple(filter(job.signals.is_plantwide, job.tags.names()))[:MOST_SIGNALS],
        tuple((name, text) for name, text in common if text),
    )


def _best(fitters: list[Fitter], inputs: Inputs, rows: Floats, measured: Floats) -> Sensor:
    tried = [(_forward_errors(fitter, rows, measured), fitter) for fitter in fitters]
    errors, fitter = min(tried, key=lambda pair: np.abs(pair[0]).mean())
    blind = np.isnan(rows[-len(errors) :, LAST])
    sizes = [np.abs(errors[part]).mean() for part in (blind, ~blind) if part.sum() >= COMMON]
    spread = float(sizes[0] / sizes[1]) if len(sizes) == 2 and all(sizes) else 1.0 if blind.any() else 2.0
    return Sensor(inputs, fitter(rows, measured), Calibrator.of(errors / np.where(blind, spread, 1)), spread)


def _forward_errors(fitter: Fitter, rows: Floats, measured: Floats) -> Floats:
    folds = forward_folds(len(rows))
    return np.concatenate(
        [measured[new] - fitter(rows[old], measured[old]).predict(rows[new]) for old, new in folds]
    )


def _ranges(rows: Floats, measured: Floats) -> Regression:
    presence = np.mean(~np.isnan(rows), axis=0)
    filled = np.where(presence > 0, rows, 0.0)
    low, high = np.nanquantile(filled, [0.002, 0.998], axis=0)
    clipped = np.clip(filled, low, high)
    scale = np.nanstd(clipped, axis=0)
    return Regression(
        low,
        high,
        np.nanmean(clipped, axis=0),
        np.where(scale > 1e-12, scale, 1),
        presence,
        float(measured.mean()),
    )


def _ridge(penalty: float, rows: Floats, measured: Floats) -> Regression:
    ranges = _ranges(rows, measured)
    design = ranges.design(rows)
    gram = design.T @ design + penalty * np.eye(design.shape[1])
    weights = np.linalg.solve(gram, design.T @ (measured - ranges.level))
    return replace(ranges, weights=weights.astype(np.float64))


def _boosted(linear: Fitter, seed: int, rows: Floats, measured: Floats) -> Regression:
    regression = linear(rows, measured)
    left = measured - regression.predict(rows)
    return replace(
        regression, trees=fit_trees(rows, left, 150, seed, objective="l1", learning_rate=0.05, num_leaves=15)
    )


def _importances(sensor: Sensor, rows: Floats, labels: list[str], seed: int) -> Bars:
    random, rows = np.random.default_rng(seed), rows[-300:]
    usual, moves = sensor.regression.predict(rows), np.zeros(len(labels))
    for column in range(len(labels)):
        shuffled = rows.copy()
        shuffled[:, column] = random.permutation(rows[:, column])
        moves[column] = np.abs(sensor.regression.predict(shuffled) - usual).mean()
    note = "How far the prediction moves when one input is shuffled. It shows association, not cause."
    return Bars.largest("What the sensor leans on", "Mean change", labels, moves, note)
