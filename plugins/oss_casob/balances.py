"""The heat balance and the aluminium balance, as sums of causes whose gains can be fitted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from oss_casob import physics
from oss_casob.filtering import Evidence, Terms
from oss_casob.treatment import Dose, Reading, Treatment
from oss_desktop.sdk import MINUTE_S

LINING_SOAK_MIN = 10.0
REFERENCE_C = 1600.0
USUAL_AL_PERCENT = 0.035
KILLED_BELOW_PPM = 20.0


class Cause(NamedTuple):
    """The textbook gain, how far a plant may be from it, and how far a heat may be from its plant."""

    title: str
    gain: float
    between_plants: float
    between_heats: float


COOLING = 1  # its place among the causes
TEMPERATURE_CAUSES = (
    Cause("Arrival (°C)", REFERENCE_C, 100, 25),
    Cause("Cooling (°C/min)", physics.COOLING_K_PER_MIN, 1.0, 0.2),
    Cause("Further cooling on arrival, into the lining (°C/min)", 0, 0.7, 0.2),
    Cause("Reheating (°C per kg Al/t)", physics.REHEAT_K_PER_KG_T, 8, 2),
    Cause("Scrap (°C per kg/t)", physics.SCRAP_K_PER_KG_T, 0.5, 0.1),
    Cause("Alloy chill (share of the table's)", 1, 0.3, 0.1),
    Cause("Plain aluminium (°C per kg/t)", 0, 3, 0.5),
    Cause("Further cooling at half the mass (°C/min)", 0, 1, 0.05),
    Cause("Further cooling when 50 °C hotter (°C/min)", 0, 0.2, 0.02),
    Cause("Loss at each reheat (°C)", 0, 1, 0.3),
)
ALUMINIUM_CAUSES = (
    Cause("Arrival (%)", 0.03, 0.03, 0.012),
    Cause("Fade (%/min)", 0.0002, 0.0003, 0.00006),
    Cause("Aluminium recovery", physics.RECOVERY["Al"], 0.2, 0.07),
    Cause("Left by reheating (share of its Al)", 0, 0.06, 0.015),
    Cause("Recovery of Al that got no oxygen", 0.5, 0.3, 0.1),
    Cause("Further fade at twice the aim (%/min)", 0, 0.0002, 0.00002),
)


@dataclass(frozen=True)
class OxygenProbe:
    """How a plant's probes read: ln(equilibrium Al) = offset + slope ln(Al) + per_k (T - 1600 °C).

    Both Al contents are taken relative to the usual one.
    """

    offset: float = 0.0
    slope: float = 1.0
    per_k: float = 0.0

    def aluminium_percent(self, oxygen_ppm: float, temperature_c: float) -> float:
        """Negative for steel that is not killed: the Al that its oxygen would take first."""
        ideal = physics.equilibrium_aluminium_percent(oxygen_ppm, temperature_c) / USUAL_AL_PERCENT
        power = (math.log(ideal) - self.offset - self.per_k * (temperature_c - REFERENCE_C)) / self.slope
        owed = physics.AL_KG_PER_KG_OXYGEN * max(oxygen_ppm - KILLED_BELOW_PPM, 0) / 1e4
        return min(USUAL_AL_PERCENT * math.exp(power), 0.3) - owed

    def oxygen_ppm(self, aluminium_percent: float, temperature_c: float) -> float:
        power = self.slope * math.log(max(aluminium_percent, 0.001) / USUAL_AL_PERCENT)
        power += self.offset + self.per_k * (temperature_c - REFERENCE_C)
        return physics.equilibrium_oxygen_ppm(USUAL_AL_PERCENT * math.exp(power), temperature_c)


class Balances:
    """The terms of one heat, from its first reading since any dose of unknown size."""

    def __init__(self, treatment: Treatment, mixing_tau_min: float) -> None:
        self._tau_min = mixing_tau_min
        self._treatment = treatment
        self._mass_t = treatment.mass_t
        since = treatment.unweighed[-1] + 2 * mixing_tau_min * MINUTE_S if treatment.unweighed else -math.inf
        self._probes = [probe for probe in treatment.probes if probe.time > since]
        self._oxygen = [reading for reading in treatment.oxygen_ppm if reading.time > since]
        self._lab = [reading for reading in treatment.analyses.get("Al", ()) if reading.time > since]
        self._arrival = self._probes[0] if self._probes else Reading(0.0, REFERENCE_C)
        self._al_start = min((r.time for r in (*self._oxygen[:1], *self._lab[:1])), default=0.0)
        limits = treatment.limits.get("Al")
        self._richer = limits.aim / USUAL_AL_PERCENT - 1 if limits and limits.aim else 0.0

    def temperature(self, time: float, doses: Sequence[Dose]) -> Terms:
        minutes = (time - self._arrival.time) / MINUTE_S
        reheat = scrap = chill = aluminium = reheats = squares = 0.0
        for dose in doses:
            share = physics.mixed_share((time - dose.time) / MINUTE_S, self._tau_min)
            kg_t = share * dose.kg / self._mass_t
            if dose.kind == "reheat":
                reheat += kg_t
                reheats += share
                squares += (kg_t * physics.REHEAT_K_PER_KG_T) ** 2
            elif dose.kind == "scrap":
                scrap += kg_t
                squares += (kg_t * physics.SCRAP_K_PER_KG_T) ** 2
            elif dose.kind == "alloy":
                chill += kg_t * dose.chill
            elif dose.kind == "aluminium":
                aluminium += kg_t
        soaked = LINING_SOAK_MIN * physics.mixed_share(minutes, LINING_SOAK_MIN)
        lighter = minutes * (physics.USUAL_MASS_T / self._mass_t - 1)
        hotter = minutes * (self._arrival.value - REFERENCE_C) / 50
        causes = (1.0, -minutes, -soaked, reheat, -scrap, -chill, aluminium, -lighter, -hotter, -reheats)
        return Terms(causes, (max(minutes, 0.0), squares), (1.0, 0.0))

    def aluminium(self, time: float, doses: Sequence[Dose], probed_level: float = 0.0) -> Terms:
        """For the lab's Al; or, given the level of Al, for an oxygen probe, whose error grows with it."""
        minutes = (time - self._al_start) / MINUTE_S
        added = {"aluminium": 0.0, "reheat": 0.0, "unburnt": 0.0}
        squares = 0.0
        for dose in doses:
            if dose.kind in added:
                share = physics.mixed_share((time - dose.time) / MINUTE_S, self._tau_min)
                percent = share * dose.kg / self._mass_t * physics.PERCENT_PER_KG_T
                added[dose.kind] += percent
                squares += percent**2 * (dose.kind == "aluminium")
        causes = (1.0, -minutes, *added.values(), -minutes * self._richer)
        return Terms(causes, (max(minutes, 0.0), squares), (float(not probed_level), probed_level**2))

    def temperature_evidence(self) -> list[Evidence]:
        doses = self._treatment.doses
        return [Evidence(time, value, self.temperature(time, doses)) for time, value in self._probes]

    def aluminium_evidence(self, probe: OxygenProbe) -> list[Evidence]:
        doses = self._treatment.doses
        lab = [Evidence(time, value, self.aluminium(time, doses), True) for time, value in self._lab]
        probed = [
            Evidence(time, probe.aluminium_percent(ppm, self.probed_c(time)), self.aluminium(time, doses))
            for time, ppm in self._oxygen
        ]
        if not probed:
            return lab
        # Weighing a probe by its own value would favour the low ones, so all readings set the level.
        offsets = sorted(e.value - _textbook_change(e.terms) for e in (*lab, *lab, *probed))
        offset = (offsets[len(offsets) // 2] + offsets[(len(offsets) - 1) // 2]) / 2
        for index, (time, value, terms, _) in enumerate(probed):
            level = max(offset + _textbook_change(terms), 0.008)
            weighed = terms._replace(noises=(0.0, level**2))
            probed[index] = Evidence(time, value, weighed)
        return sorted([*lab, *probed], key=lambda evidence: evidence.time)

    def probed_c(self, time: float) -> float:
        """The temperature of the probe nearest in time, with the usual cooling in between."""
        if not self._probes:
            return REFERENCE_C
        nearest = min(self._probes, key=lambda probe: abs(probe.time - time))
        minutes = min(max((time - nearest.time) / MINUTE_S, -30), 30)
        return nearest.value - physics.COOLING_K_PER_MIN * minutes


def _textbook_change(terms: Terms) -> float:
    return terms.causes[1] * ALUMINIUM_CAUSES[1].gain + terms.causes[2] * ALUMINIUM_CAUSES[2].gain
