"""A heat's samples as the facts of its treatment: limits, probes, analyses and doses."""

import math
from collections import defaultdict
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from oss_casob.catalogue import Limits
from oss_casob.physics import USUAL_MASS_T
from oss_casob.settings import CasobSettings
from oss_casob.signals import ALUMINIUM, REHEAT, SCRAP
from oss_desktop.sdk import Heat, Sample, named, spelling

DOSE_KINDS = {spelling(REHEAT): "reheat", spelling(ALUMINIUM): "aluminium", spelling(SCRAP): "scrap"}
UNLISTED_CHILL_K_PER_KG_T = 2.0
GROUP_CARBON_PERCENT = (0.06, 0.12, 0.19)


class Reading(NamedTuple):
    time: float
    value: float


class Dose(NamedTuple):
    """`kind` is an action's name, or `unburnt`: reheating Al for which no oxygen was blown."""

    time: float
    kind: str
    kg: float
    material: str = ""
    chill: float = 0.0


class Range(NamedTuple):
    """An element's limits in %. With no minimum `low` is 0; with no maximum `high` is infinite."""

    low: float
    aim: float
    high: float


@dataclass(frozen=True, eq=False)
class Treatment:
    """`probes` are the usable ones; `attempts` has the time of every probe, failed or not.

    `unweighed` has the times of doses whose amount is missing. They stand in `doses` with 0 kg, and
    nothing that was measured before them can be carried past them.
    """

    grade: str | None
    group: int
    mass_kg: float | None
    target_c: float | None
    departure: float | None
    limits: dict[str, Range]
    probes: tuple[Reading, ...]
    attempts: tuple[float, ...]
    oxygen_ppm: tuple[Reading, ...]
    analyses: dict[str, list[Reading]]
    doses: tuple[Dose, ...]
    unweighed: tuple[float, ...]

    @property
    def mass_t(self) -> float:
        """For estimates only: without a mass no dose is advised."""
        return self.mass_kg / 1000 if self.mass_kg else USUAL_MASS_T

    @property
    def alloyed(self) -> bool:
        return any(dose.kind == "alloy" for dose in self.doses)

    def total_kg(self, kind: str) -> float:
        return sum(dose.kg for dose in self.doses if dose.kind == kind)


def read_treatment(heat: Heat, settings: CasobSettings) -> Treatment:
    attempts: list[float] = []
    analyses: dict[str, list[Reading]] = {}
    own_limits: dict[str, dict[str, float]] = {}
    doses: list[Dose] = []
    unweighed: list[float] = []
    for sample in heat.samples:
        family, _, member = sample.signal.partition(".")
        if family == "analysis":
            if sample.usable:
                analyses.setdefault(member, []).append(Reading(sample.time, sample.value))
        elif family == "temperature":
            attempts.append(sample.time)
        elif family in ("min", "aim", "max") and sample.usable:
            own_limits.setdefault(member, {})[family] = sample.value
        elif family in ("addition", REHEAT):
            if sample.usable and sample.value > 0:
                doses.append(_dose(sample, sample.value, settings))
            elif not sample.usable and not heat.retracted(sample):
                doses.append(_dose(sample, 0.0, settings))
                unweighed.append(sample.time)
    name = heat.text("grade")
    grade = named(settings.grades, name or "")
    limits = _ranges(grade.limits if grade else {}, own_limits)
    carbon = limits["C"].aim if "C" in limits else 0.0
    return Treatment(
        grade=name,
        group=grade.group if grade else 1 + sum(carbon >= edge for edge in GROUP_CARBON_PERCENT),
        mass_kg=heat.value("mass"),
        target_c=heat.value("target_temperature"),
        departure=heat.value("departure"),
        limits=limits,
        probes=tuple(Reading(s.time, s.value) for s in heat.all("temperature")),
        attempts=tuple(attempts),
        oxygen_ppm=tuple(Reading(s.time, s.value) for s in heat.all("dissolved_oxygen")),
        analyses=analyses,
        doses=tuple(sorted([*doses, *_unmatched(heat, settings)], key=attrgetter("time"))),
        unweighed=tuple(unweighed),
    )


def alloy_dose(time: float, name: str, kg: float, settings: CasobSettings) -> Dose:
    """Under the material's name in the settings, however it was typed."""
    if material := named(settings.materials, name):
        known = next(known for known, one in settings.materials.items() if one is material)
        return Dose(time, "alloy", kg, known, material.chill)
    return Dose(time, "alloy", kg, name, UNLISTED_CHILL_K_PER_KG_T)


def _dose(sample: Sample, kg: float, settings: CasobSettings) -> Dose:
    if kind := DOSE_KINDS.get(spelling(sample.signal)):
        return Dose(sample.time, kind, kg)
    return alloy_dose(sample.time, sample.signal.removeprefix("addition."), kg, settings)


def _unmatched(heat: Heat, settings: CasobSettings) -> list[Dose]:
    """Reheating Al beyond the oxygen stayed unburnt. Far more oxygen than Al is a reheat with no record."""
    if not (blows := heat.all("oxygen")):
        return []
    recorded_kg, burnt_kg = heat.total(REHEAT), heat.total("oxygen") / settings.oxygen_nm3_per_kg
    if burnt_kg > 1.3 * recorded_kg + 5:
        lacking = _lacking_kg(heat, settings)
        share = (burnt_kg - recorded_kg) / sum(lacking.values())
        return [Dose(time, "reheat", share * kg) for time, kg in lacking.items()]
    return [Dose(blows[-1].time, "unburnt", recorded_kg - burnt_kg)] if recorded_kg != burnt_kg else []


def _lacking_kg(heat: Heat, settings: CasobSettings) -> dict[float, float]:
    """By the time of each blow, the Al that it would burn beyond the records that lie nearest to it."""
    lacking: dict[float, float] = defaultdict(float)
    for blow in heat.all("oxygen"):
        lacking[blow.time] += blow.value / settings.oxygen_nm3_per_kg
    for record in heat.all(REHEAT):
        _, nearest = min((abs(time - record.time), time) for time in lacking)
        lacking[nearest] -= record.value
    return {time: kg for time, kg in lacking.items() if round(kg, 6) > 0}


def _ranges(of_grade: dict[str, Limits], of_heat: dict[str, dict[str, float]]) -> dict[str, Range]:
    ranges = {element: _range(one.min, one.aim, one.max) for element, one in of_grade.items()}
    for element, own in of_heat.items():
        usual = of_grade.get(element) or _NO_LIMITS
        ranges[element] = _range(*(own.get(end, getattr(usual, end)) for end in ("min", "aim", "max")))
    return ranges


_NO_LIMITS = Limits()


def _range(low: float | None, aim: float | None, high: float | None) -> Range:
    """Without an aim it is the middle of the limits; an element with only a maximum is not wanted."""
    top = math.inf if high is None else high
    if aim is None:
        aim = 0.0 if not low else 1.1 * low if high is None else (low + high) / 2
    return Range(low or 0.0, min(max(aim, low or 0.0), top), top)
