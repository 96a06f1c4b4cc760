"""Plays a method's choices forward to the departure, with the waits between them."""

import math
from collections.abc import Callable
from typing import NamedTuple

from oss_casob.limits import within_limits
from oss_casob.situation import Situation
from oss_desktop.sdk import MINUTE_S, Action

MEASURE = Action("measure")
FINISH = Action("finish")
MOST_STEPS = 12
SHORTEST_WAIT_S = 20.0
FINISH_WITHIN_S = 40.0
OLDEST_PROBE_S = 45 * MINUTE_S


class Step(NamedTuple):
    time: float
    action: Action
    why: str


class Plan(NamedTuple):
    """The steps, of which the last is `finish`, and the heat as it is then expected to be."""

    steps: tuple[Step, ...]
    end: Situation


Policy = Callable[[Situation], Step | None]
"""The next dose or probe; None when nothing is left to do."""


def plan(situation: Situation, policy: Policy) -> Plan:
    steps: list[Step] = []
    while len(steps) < MOST_STEPS:
        situation = situation.at(_free_at(situation))
        step = _needed_probe(situation) or policy(situation)
        if step is None:
            break
        if situation.unsure and step.action is not MEASURE:
            step = Step(probe_ready_at(situation), MEASURE, "A dose is due, but the last probe is unusable.")
        situation = situation.at(step.time)
        action = step.action if step.action is MEASURE else within_limits(situation, step.action)
        if action is None:
            break
        steps.append(step._replace(action=action))
        situation = situation.after(action)
    return Plan(
        (*steps, Step(situation.leaves, FINISH, "Nothing more is needed before departure.")), situation
    )


def with_waits(steps: tuple[Step, ...], situation: Situation) -> list[Action]:
    """The actions in order, from now. A wait is rounded down, so that it never makes the heat late.

    The first wait ends when the first analysis is due, since that may change the plan.
    """
    actions: list[Action] = []
    free = situation.now
    if free + SHORTEST_WAIT_S < situation.analysis_due < steps[0].time - MINUTE_S:
        actions.append(Action.wait(situation.analysis_due - free + 3))
        free += (actions[0].amount or 0.0) * MINUTE_S
    for step in steps:
        if step.time - free > (FINISH_WITHIN_S if step.action is FINISH else SHORTEST_WAIT_S):
            actions.append(Action("wait", math.floor((step.time - free) / 6 + 1e-6) / 10, "min"))
        actions.append(step.action)
        free = step.time + situation.minutes_for(step.action) * MINUTE_S
    return actions


def probe_ready_at(situation: Situation) -> float:
    """A probe needs the bath better mixed than the next dose does."""
    return max(situation.now, situation.dosed_at + (situation.settings.mixing_min + 1) * MINUTE_S)


def fits(situation: Situation, action: Action, start: float) -> bool:
    """Whether a dose, or a probe and a small dose after it, can be stirred in before the departure."""
    settings = situation.settings
    minutes = situation.minutes_for(action) + settings.mixing_min / 2
    minutes += settings.addition_min * (action is MEASURE)
    return start + minutes * MINUTE_S <= situation.departure


def _free_at(situation: Situation) -> float:
    """When the last dose has mixed in: half the usual time, if the full time would crowd out a next one."""
    settings = situation.settings
    hurried = situation.departure - situation.dosed_at < (2 * settings.mixing_min + 2) * MINUTE_S
    return situation.dosed_at + settings.mixing_min / (2 if hurried else 1) * MINUTE_S


def _needed_probe(situation: Situation) -> Step | None:
    if situation.unsure and situation.probes_left > 0:
        return Step(probe_ready_at(situation), MEASURE, "A new probe replaces the one that was left out.")
    if situation.now - situation.probes[-1] > OLDEST_PROBE_S:
        return Step(probe_ready_at(situation), MEASURE, "The last probe is too old to dose on.")
    return None
