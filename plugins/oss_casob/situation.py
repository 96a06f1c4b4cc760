"""A heat at one moment, real or planned: all that a method may look at to choose the next step."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from oss_casob.balances import USUAL_AL_PERCENT, Balances
from oss_casob.composition import Content, Mix, alloyed_blind, cheapest_mix, contents
from oss_casob.filtering import Belief, Estimate, Filtered, filtered
from oss_casob.parameters import Plant
from oss_casob.settings import CasobSettings
from oss_casob.treatment import Dose, Treatment, alloy_dose
from oss_desktop.sdk import MINUTE_S, Action

LEAST_DOUBT_K = 12.0
LEAST_DOUBT_AL_PERCENT = 0.012


class Estimates(NamedTuple):
    """The filters' view of a heat; None for a quantity that has no usable reading."""

    balances: Balances
    temperature: Filtered | None
    aluminium: Filtered | None


def estimates(treatment: Treatment, plant: Plant) -> Estimates:
    balances = Balances(treatment, plant.mixing_tau_min)
    return Estimates(
        balances,
        filtered(plant.temperature, balances.temperature_evidence(), LEAST_DOUBT_K),
        filtered(plant.aluminium, balances.aluminium_evidence(plant.oxygen_probe), LEAST_DOUBT_AL_PERCENT),
    )


@dataclass(frozen=True, eq=False)
class Situation:
    """`doses` and `probes` (their times) include those planned so far.

    `on_arrival` is what the first probe alone showed. `unsure` says that the last probe failed or was
    not believed. `mixes` remembers the alloy mixes of this plan, by the doses that bear on them.
    """

    now: float
    treatment: Treatment
    settings: CasobSettings
    plant: Plant
    balances: Balances
    target_c: float
    departure: float
    on_arrival: Belief
    temperature: Belief
    aluminium: Belief | None
    doses: tuple[Dose, ...]
    probes: tuple[float, ...]
    unsure: bool
    mixes: dict[tuple[Dose, ...], Mix]

    @property
    def left_min(self) -> float:
        return (self.departure - self.now) / MINUTE_S

    @property
    def probes_left(self) -> int:
        return self.settings.most_probes - len(self.probes)

    @property
    def dosed_at(self) -> float:
        return self.doses[-1].time if self.doses else -math.inf

    @property
    def alloyed(self) -> bool:
        return any(dose.kind == "alloy" for dose in self.doses)

    @property
    def analysis_due(self) -> float:
        """When the first analysis should be back; minus infinity once it is."""
        return -math.inf if self.treatment.analyses else self.probes[0] + self.settings.lab_min * MINUTE_S

    @property
    def leaves(self) -> float:
        """The planned departure, or the earliest time after it at which the steel is mixed."""
        return max(self.departure, self.now, self.dosed_at + self.settings.mixing_min / 2 * MINUTE_S)

    def temperature_at(self, time: float) -> Estimate:
        return self.temperature.estimate(self.balances.temperature(time, self.doses))

    def aluminium_at(self, time: float) -> Estimate | None:
        return self.aluminium and self.aluminium.estimate(self.balances.aluminium(time, self.doses))

    @cached_property
    def excess_k(self) -> Estimate:
        """How far above its target the heat would leave if it got only the alloys that it still needs."""
        doses = (*self.doses, *self._alloy_doses(self.now - 10 * MINUTE_S, self.mix))
        value, sigma = self.temperature.estimate(self.balances.temperature(self.leaves, doses))
        return Estimate(value - self.target_c, sigma)

    @cached_property
    def leaving_aluminium(self) -> Estimate | None:
        return self.aluminium_at(self.leaves)

    @cached_property
    def contents(self) -> dict[str, Content]:
        return contents(self.treatment, self.doses, self.plant, self.settings.materials)

    @cached_property
    def mix(self) -> Mix:
        """The alloys still needed. Once alloyed, only a new analysis can call for more."""
        materials, treatment = self.settings.materials, self.treatment
        if not materials or not treatment.analyses:
            return {}
        bearing = tuple(dose for dose in self.doses if dose.kind in ("reheat", "alloy"))
        if bearing not in self.mixes:
            sampled = max(readings[-1].time for readings in treatment.analyses.values())
            assumed = any(dose.kind == "alloy" and dose.time + MINUTE_S > sampled for dose in bearing)
            done = assumed or alloyed_blind(treatment, materials)
            self.mixes[bearing] = (
                {} if done else cheapest_mix(self.contents, treatment, self.plant, materials)
            )
        return self.mixes[bearing]

    @cached_property
    def awaits_lab(self) -> bool:
        """Whether an element that could be alloyed has not been analysed yet."""
        if self.treatment.analyses.keys() - {"Al"}:
            return False
        wanted = {name for name, limits in self.treatment.limits.items() if limits.low and name != "Al"}
        return any(not wanted.isdisjoint(material.content) for material in self.settings.materials.values())

    def minutes_for(self, action: Action) -> float:
        settings = self.settings
        if action.name == "reheat":
            return settings.reheat_setup_min + (action.amount or 0.0) / settings.reheat_kg_per_min
        return settings.probe_min if action.name == "measure" else settings.addition_min

    def at(self, time: float) -> Situation:
        return self if time <= self.now else replace(self, now=time)

    def after(self, action: Action) -> Situation:
        """As expected once a dose or a probe is complete."""
        done = self.now + self.minutes_for(action) * MINUTE_S
        if action.name == "measure":
            return self._probed(done)
        materials = action.extras.get("materials")
        if isinstance(materials, dict):
            added = self._alloy_doses(done, materials)
        else:
            added = (Dose(done, action.name, action.amount or 0.0),)
        return replace(self, now=done, doses=self.doses + added)

    def _probed(self, time: float) -> Situation:
        aluminium = self.aluminium
        if aluminium and self.treatment.oxygen_ppm:
            aluminium = aluminium.after(self.balances.aluminium(time, self.doses, USUAL_AL_PERCENT))
        temperature = self.temperature.after(self.balances.temperature(time, self.doses))
        probes = (*self.probes, time)
        return replace(
            self, now=time, temperature=temperature, aluminium=aluminium, probes=probes, unsure=False
        )

    def _alloy_doses(self, time: float, mix: Mix) -> tuple[Dose, ...]:
        return tuple(alloy_dose(time, name, kg, self.settings) for name, kg in mix.items())
