"""The elements other than aluminium: where they stand, and the cheapest alloys that bring them in."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import milp

from oss_casob import physics
from oss_casob.catalogue import Material
from oss_casob.parameters import Plant
from oss_casob.treatment import Dose, Range, Reading, Treatment
from oss_desktop.sdk import MINUTE_S

SAFE_SHARE = 0.35  # of the way from a limit to the aim: nearer the limit, lab error could hide a miss
SHORTFALL_COST = 1e6  # per kg/t, so that price never decides whether an aim is reached

Mix = dict[str, float]


class Content(NamedTuple):
    """`confirmed` by the lab, or else assumed from what was added or burnt since its sample."""

    percent: float
    confirmed: bool


class Change(NamedTuple):
    """What the doses after a sample did to it: % added at full recovery, kg Al/t blown, and dilution."""

    added: dict[str, float]
    reheat_kg_t: float
    dilution: float


def change_between(
    start: float, end: float, doses: Sequence[Dose], mass_t: float, materials: Mapping[str, Material]
) -> Change:
    added: dict[str, float] = {}
    reheat = diluent = 0.0
    for dose in doses:
        before, by_end = (physics.mixed_share((time - dose.time) / MINUTE_S, 1.0) for time in (start, end))
        if (share := by_end - before) < 0.05:
            continue
        kg_t = share * dose.kg / mass_t
        reheat += kg_t * (dose.kind == "reheat")
        diluent += kg_t * (dose.kind in ("scrap", "alloy"))
        if material := materials.get(dose.material):
            for element, percent in material.content.items():
                added[element] = added.get(element, 0.0) + kg_t * percent / 1000
    return Change(added, reheat, 1 + diluent / 1000)


def recovery(plant: Plant, element: str) -> float:
    return plant.recovery.get(element) or physics.RECOVERY.get(element, physics.USUAL_RECOVERY)


def contents(
    treatment: Treatment, doses: Sequence[Dose], plant: Plant, materials: Mapping[str, Material]
) -> dict[str, Content]:
    """Each analysed element once all these doses have mixed in."""
    changes: dict[float, Change] = {}
    found = {}
    for element, readings in treatment.analyses.items():
        time, percent = readings[-1]
        if time not in changes:
            changes[time] = change_between(time, np.inf, doses, treatment.mass_t, materials)
        added, reheat_kg_t, dilution = changes[time]
        burnt = reheat_kg_t * plant.burnt.get(element, physics.BURNT_PER_KG_T.get(element, 0.0))
        gained = added[element] * recovery(plant, element) if element in added else 0.0
        found[element] = Content((percent * (1 - burnt) + gained) / dilution, not (burnt or gained))
    found.pop("Al", None)
    return found


def alloyed_blind(treatment: Treatment, materials: Mapping[str, Material]) -> bool:
    """Whether an alloy of unknown content or weight went in after the last sample."""
    unknown = [
        dose.time
        for dose in treatment.doses
        if dose.kind == "alloy" and (not dose.kg or dose.material not in materials)
    ]
    lab: list[Reading] = [readings[-1] for name, readings in treatment.analyses.items() if name != "Al"]
    return bool(unknown) and any(reading.time < unknown[-1] + MINUTE_S for reading in lab)


def shortfalls(
    found: Mapping[str, Content], limits: Mapping[str, Range], safe_share: float = SAFE_SHARE
) -> dict[str, float]:
    """The % to the aim, for each element that is below its minimum or too near it."""
    return {
        element: aim - found[element].percent
        for element, (low, aim, _) in limits.items()
        if aim and element in found and found[element].percent < low + safe_share * (aim - low)
    }


def cheapest_mix(
    found: Mapping[str, Content], treatment: Treatment, plant: Plant, materials: Mapping[str, Material]
) -> Mix:
    """Kilograms by material that bring the short elements to their aims, and none too near its maximum."""
    short = shortfalls(found, treatment.limits, SAFE_SHARE / 3 if treatment.alloyed else SAFE_SHARE)
    useful = {name: m for name, m in materials.items() if not short.keys().isdisjoint(m.content)}
    if not useful:
        return {}
    rows = []
    for element, limits in treatment.limits.items():
        gains = tuple(m.content.get(element, 0.0) * recovery(plant, element) / 1000 for m in useful.values())
        if element in found and any(gains):
            room = _room(found[element].percent, limits)
            rows.append(_Row(gains, round(short.get(element, 0.0), 5), round(room, 5)))
    kg_t = _solve(tuple(m.price for m in useful.values()), tuple(rows))
    weighed = {name: round(amount * treatment.mass_t) for name, amount in zip(useful, kg_t, strict=True)}
    return {name: float(kg) for name, kg in weighed.items() if kg >= 2}


def _room(percent: float, limits: Range) -> float:
    """How far an element may rise. One that is too high already must not bar alloys with a trace of it."""
    if percent >= limits.high:
        return 0.01 * limits.high
    gap = limits.high - percent
    return max(limits.aim - percent, (1 - SAFE_SHARE) * gap)


class _Row(NamedTuple):
    """One element: % gained per kg/t of each material, % wanted, and % allowed."""

    gains: tuple[float, ...]
    wanted: float
    room: float


@lru_cache(maxsize=1024)
def _solve(prices: tuple[float, ...], rows: tuple[_Row, ...]) -> tuple[float, ...]:
    """A linear programme. A dear slack on each element keeps it feasible when an aim is out of reach."""
    gains, wanted, room = (np.array(column) for column in zip(*rows, strict=True))
    scale = gains.max(axis=1)
    scaled, slack = gains / scale[:, None], np.eye(len(rows))
    matrix = np.block([[scaled, slack], [scaled, 0 * slack]])
    lower = np.concatenate([wanted / scale, np.zeros(len(rows))])
    upper = np.concatenate([np.full(len(rows), np.inf), room / scale])
    costs = np.concatenate([prices, np.full(len(rows), SHORTFALL_COST)])
    solution = milp(costs, constraints=(matrix, lower, upper), options={"presolve": False})
    return tuple(solution.x[: len(prices)].tolist())
