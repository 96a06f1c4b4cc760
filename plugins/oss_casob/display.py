"""The trails, targets and state that the screen shows for a heat."""

import math

import numpy as np

from oss_casob.composition import Content, contents
from oss_casob.parameters import Plant
from oss_casob.planner import Plan
from oss_casob.settings import CasobSettings
from oss_casob.situation import Estimates
from oss_casob.state import CasobState, ElementState
from oss_casob.treatment import Treatment
from oss_desktop.sdk import Curve, Display, Target

TRAIL_POINTS = 30


def display_of(
    treatment: Treatment,
    found: Estimates,
    plan: Plan | None,
    plant: Plant,
    settings: CasobSettings,
    arrived: float,
    now: float,
) -> Display:
    known = contents(treatment, treatment.doses, plant, settings.materials)
    if found.aluminium:
        percent = found.aluminium.belief.estimate(found.balances.aluminium(now, treatment.doses)).value
        known["Al"] = Content(max(percent, 0.0), confirmed=False)
    elements = tuple(
        ElementState(name, known[name].percent, low, high, known[name].confirmed)
        if name in known
        else ElementState(name, None, low, high, False)
        for name, (low, _, high) in treatment.limits.items()
    )
    targets, window = [], None
    if treatment.target_c is not None:
        window = (treatment.target_c - settings.window_k, treatment.target_c + settings.window_k)
        targets.append(Target("temperature", *window))
    if (limits := treatment.limits.get("Al")) and math.isfinite(limits.high):
        targets.append(Target("Al", limits.low, limits.high))
    oxygen_at, oxygen_ppm = treatment.oxygen_ppm[-1] if treatment.oxygen_ppm else (None, None)
    steps = tuple((step.time, step.action.name) for step in plan.steps[:-1]) if plan else ()
    arrived = treatment.attempts[0] if treatment.attempts else arrived
    state = CasobState(arrived, treatment.departure, window, oxygen_ppm, oxygen_at, elements, steps)
    facts = (treatment.grade, f"{treatment.mass_t:.1f} t" if treatment.mass_kg else None)
    return Display(state, _curves(treatment, found, plan, now), tuple(targets), tuple(filter(None, facts)))


def _curves(treatment: Treatment, found: Estimates, plan: Plan | None, now: float) -> tuple[Curve, ...]:
    curves = []
    for name, quantity, terms in (
        ("temperature", found.temperature, found.balances.temperature),
        ("Al", found.aluminium, found.balances.aluminium),
    ):
        if quantity is None:
            continue
        belief, first = quantity.belief, quantity.trail[0][0]
        times = np.linspace(first, max(first, now), TRAIL_POINTS)
        causes = np.array([terms(time, treatment.doses).causes for time in times.tolist()])
        as_known = np.searchsorted([time for time, _ in quantity.trail], times, "right") - 1
        gains = np.array([then.gains for _, then in quantity.trail])[as_known]
        curves.append(Curve(name, "Estimate", times, (causes * gains).sum(axis=1)))
        if plan:
            times = np.linspace(now, plan.end.leaves, TRAIL_POINTS)
            causes = np.array([terms(time, plan.end.doses).causes for time in times.tolist()])
            curves.append(Curve(name, "With the plan", times, causes @ belief.gains, role="forecast"))
    return tuple(curves)
