"""Fits the heat balance to a plant: generalised least squares, drawn towards the physical values."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, replace
from itertools import pairwise

import numpy as np
from scipy.optimize import minimize

from oss_desktop.sdk import HOUR_S, MINUTE_S, Floats
from oss_ladle.balance import ADDED, ARC_TIME, CLOCK, ENERGY, STARTS, TERMS, Balance, Noise, chill_of
from oss_ladle.course import Course
from oss_ladle.physics import ARC_EFFICIENCY, CHILL_C_PER_KG_PER_T, heating_c
from oss_ladle.probes import track
from oss_ladle.settings import LadleSettings

MOST_MATERIALS = 60
RARE_GAPS, SHORTEST_REACH_MIN = 4, 60.0
STEPS_A_BLOCK = 8  # steps from probe to probe whose errors are taken together
MOST_BLOCKS_FOR_NOISE = 1500


def fit_balance(courses: Sequence[Course], settings: LadleSettings) -> Balance:
    """The courses must each have a probe. The first pass takes every probe; later ones drop the false."""
    balance, spread = _physical(courses, settings)
    prior = balance.weights
    courses = [course for course in courses if len(course.probes) > 1]
    levels = [_levels(balance, course) for course in courses]
    for attempt in range(3):
        tracks = [track(balance, course, (), course.probes[-1].time) for course in courses if attempt]
        true = [tracked.reading.true for tracked in tracks] or [tuple(range(len(rows))) for rows in levels]
        blocks = _blocks(levels, true)
        if not len(blocks):
            break
        steps, change, used = blocks[..., :-3], blocks[..., -3], blocks[..., -2]
        parts = _covariance_parts(steps, used, blocks[..., -1])
        padding = (1 - used)[..., None] * np.eye(STEPS_A_BLOCK)
        whiten = np.linalg.inv(np.linalg.cholesky(np.tensordot(astuple(balance.noise), parts, 1) + padding))
        rows, wanted = (whiten @ steps).reshape(-1, len(prior)), (whiten @ change[..., None]).ravel()
        weights = _robust_fit(rows, wanted, prior, spread)
        errors = change - steps @ weights
        if attempt == 0:  # false probes are still among them
            limit = 6 * np.median(np.abs(errors[used > 0]))
            errors = errors.clip(-limit, limit)
        recent = slice(-MOST_BLOCKS_FOR_NOISE, None)
        noise = _likeliest_noise(parts[:, recent], padding[recent], errors[recent], balance.noise)
        balance = replace(balance, weights=weights, noise=noise)
        if attempt:
            probes = sum(len(course.probes) for course in courses) + 500
            false_share = (sum(len(tracked.rejected) for tracked in tracks) + 5) / probes
            jumps = [Balance.jump_c, *(jump for tracked in tracks for jump in tracked.reading.jumps)]
            jump_share, jump_c = len(jumps) / probes, min(float(np.sqrt(np.mean(np.square(jumps)))), 35.0)
            balance = replace(balance, false_share=false_share, jump_share=jump_share, jump_c=jump_c)
    return balance


def _physical(courses: Sequence[Course], settings: LadleSettings) -> tuple[Balance, Floats]:
    """The balance that physics alone gives, and how far each weight may plausibly be from it."""
    counts = Counter(addition.signal for course in courses for addition in course.additions)
    names = sorted(name for name, count in counts.most_common(MOST_MATERIALS) if count >= 3)
    masses = [course.mass_kg for course in courses if course.mass_kg]
    mass_kg = float(np.median(masses or [settings.steel_mass_kg]))
    arcs = [arc for course in courses for arc in course.arcs if arc.mwh > 0 and arc.end > arc.start]
    powers = [arc.mwh / (arc.end - arc.start) * HOUR_S for arc in arcs]
    chills = [chill_of(course.past.empty_min) for course in courses if not math.isnan(course.past.empty_min)]
    firsts = np.array([course.probes[0].value for course in courses])
    first_c = float(np.median(firsts))

    gain, chill = ARC_EFFICIENCY * heating_c(1.0, mass_kg, settings), CHILL_C_PER_KG_PER_T * 1e6 / mass_kg
    weights = np.zeros(len(TERMS) + len(names))
    weights[[CLOCK, ENERGY, ADDED]] = -0.8, gain, -chill
    spread = np.full(len(weights), 0.7 * chill)
    spread[:ENERGY] = 0.6
    spread[ENERGY:ADDED] = gain / 2
    spread[[ARC_TIME, STARTS]] = 0.5
    balance = Balance(
        weights=weights,
        materials={name: len(TERMS) + index for index, name in enumerate(names)},
        mass_kg=mass_kg if masses else 0.0,
        power_mw=float(np.median(powers or [settings.arc_power_mw])),
        chill=float(np.mean(chills or [0.5])),
        first_c=first_c,
        first_spread=max(float(np.quantile(np.abs(firsts - first_c), 0.9)) / 1.645, 20.0),
        noise=Noise(),
        longest_gap_min=_longest_gap_min(courses),
    )
    return balance, spread


def _longest_gap_min(courses: Sequence[Course]) -> float:
    """Half as long again as the longest gap between probes, leaving out the rare ones."""
    gaps = [(b.time - a.time) / MINUTE_S for course in courses for a, b in pairwise(course.probes)]
    return max([SHORTEST_REACH_MIN, *(1.5 * gap for gap in sorted(gaps)[:-RARE_GAPS])])


def _levels(balance: Balance, course: Course) -> Floats:
    """For each probe, the terms and then its reading."""
    times = [probe.time for probe in course.probes]
    return np.column_stack(
        [balance.terms(course, times, times[-1]), [probe.value for probe in course.probes]]
    )


def _blocks(levels: Sequence[Floats], true_probes: Sequence[Sequence[int]]) -> Floats:
    """For each step between true probes: the terms' change, the reading's, 1, and 1 for the first."""
    blocks = []
    for rows, true in zip(levels, true_probes, strict=True):
        steps = np.diff(rows[list(true)], axis=0)
        for start in range(0, len(steps), STEPS_A_BLOCK):
            part = steps[start : start + STEPS_A_BLOCK]
            block = np.zeros((STEPS_A_BLOCK, steps.shape[1] + 2))
            block[: len(part), :-2], block[: len(part), -2] = part, 1.0
            block[0, -1] = true[start] == 0
            blocks.append(block)
    return np.array(blocks)


def _covariance_parts(steps: Floats, used: Floats, first: Floats) -> Floats:
    """What one of each field of `Noise` adds to the covariance of each block's errors."""
    same = np.eye(STEPS_A_BLOCK)
    shared_probe = 2 * same - np.eye(STEPS_A_BLOCK, k=1) - np.eye(STEPS_A_BLOCK, k=-1)
    minutes, mwh, tonnes = (steps[..., term, None].clip(0) for term in (CLOCK, ENERGY, ADDED))
    probes = used[..., None] * used[:, None] * shared_probe
    alone = [cause * same for cause in (first[..., None], minutes, mwh, tonnes)]
    return np.array([probes, *alone, minutes * minutes.mT, mwh * mwh.mT])


def _robust_fit(rows: Floats, wanted: Floats, prior: Floats, spread: Floats) -> Floats:
    weights, trust = prior, np.ones(len(rows))
    for _ in range(6):
        normal = rows.T @ (rows * trust[:, None]) + np.diag(spread**-2)
        weights = prior + np.linalg.solve(normal, rows.T @ (trust * (wanted - rows @ prior)))
        trust = 1.5 / np.maximum(np.abs(wanted - rows @ weights), 1.5)
    return weights


def _likeliest_noise(parts: Floats, padding: Floats, errors: Floats, start: Noise) -> Noise:
    usual = np.log(astuple(Noise()))
    flat = parts.reshape(len(parts), -1)

    def cost(logs: Floats) -> tuple[float, Floats]:
        covariance = (np.exp(logs) @ flat).reshape(padding.shape) + padding
        inverse = np.linalg.inv(covariance)
        pulled = inverse @ errors[..., None]
        value = np.linalg.slogdet(covariance)[1].sum() + (pulled[..., 0] * errors).sum()
        slope = flat @ (inverse - pulled * pulled.mT).ravel() * np.exp(logs)
        return value + ((logs - usual) ** 2).sum() / 2, slope + logs - usual

    bounds = [(value - 5, value + 5) for value in usual]
    found = minimize(cost, np.log(astuple(start)), jac=True, bounds=bounds, options={"ftol": 1e-5})
    return Noise(*np.exp(found.x).tolist())
