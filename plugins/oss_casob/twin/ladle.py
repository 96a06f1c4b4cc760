"""The twin's steel: a station's hidden constants, and one ladle's heat and mass balances."""

import math
from dataclasses import dataclass
from random import Random

from oss_casob import physics
from oss_casob.catalogue import Material

STEP_MIN = 0.5


@dataclass(frozen=True)
class Constants:
    """What differs between stations, and is told to no model."""

    cooling_k_per_min: float
    reheat_mj_per_kg: float
    scrap_k_per_kg_t: float
    chill_factor: float
    recovery_factor: float
    fade_per_min: float
    mixing_tau_min: float
    probe_error_k: float
    oxygen_factor: float
    reheat_kg_per_min: float

    @classmethod
    def of(cls, plant: int) -> Constants:
        ranges = (
            (1.0, 1.6), (25, 30), (1.5, 1.95), (0.85, 1.2), (0.88, 1.03),
            (0.004, 0.009), (0.7, 1.3), (1.4, 2.2), (0.9, 1.15), (25, 45),
        )  # fmt: skip
        random = Random(f"station {plant}")
        return cls(*(random.uniform(*ends) for ends in ranges))


class Ladle:
    """Heat and aluminium spread through the bath with a lag; the other elements are only seen later."""

    def __init__(
        self, constants: Constants, random: Random, mass_t: float, celsius: float, percent: dict[str, float]
    ) -> None:
        self.constants, self.mass_t, self.celsius, self.percent = constants, mass_t, celsius, percent
        self._random = random
        self._minutes = self._unmixed_k = self._unmixed_al = 0.0
        surface = (physics.USUAL_MASS_T / mass_t) ** 0.6
        self.cooling_k_per_min = constants.cooling_k_per_min * surface * random.lognormvariate(0, 0.11)
        stood_empty_h = random.expovariate(1.0)
        self._lining_k_per_min = 0.9 * -math.expm1(-stood_empty_h / 1.5)
        self._fade = constants.fade_per_min * random.lognormvariate(0, 0.25)  # the slag's oxygen varies
        self._recovery = constants.recovery_factor * random.gauss(1, 0.03)
        self._reheat_mj = constants.reheat_mj_per_kg * random.gauss(1, 0.06)

    def stand(self, minutes: float) -> None:
        steps = max(math.ceil(minutes / STEP_MIN), 1)
        step = minutes / steps
        mixed = physics.mixed_share(step, self.constants.mixing_tau_min)
        for _ in range(steps):
            radiation = ((self.celsius + 273) / 1873) ** 4
            lining = self._lining_k_per_min * math.exp(-self._minutes / 14)
            self.celsius += mixed * self._unmixed_k - step * (self.cooling_k_per_min * radiation + lining)
            self.percent["Al"] += mixed * self._unmixed_al - step * self._fade * self.percent["Al"]
            self._unmixed_k *= 1 - mixed
            self._unmixed_al *= 1 - mixed
            self._minutes += step
        self.celsius += self._random.gauss(0, 0.2 * math.sqrt(minutes))

    def reheat(self, kg: float, oxygen_nm3: float) -> None:
        kg_t = kg / self.mass_t
        burnt = min(oxygen_nm3 / physics.OXYGEN_NM3_PER_KG_AL / kg * self._random.gauss(0.98, 0.015), 1.05)
        self._unmixed_k += kg_t * burnt * self._reheat_mj / physics.STEEL_KJ_PER_KG_K
        self._unmixed_al += max(kg_t * (1 - burnt) * physics.PERCENT_PER_KG_T, -self.percent["Al"] / 2)
        for element, share in physics.BURNT_PER_KG_T.items():
            self.percent[element] *= math.exp(-share * kg_t * self._random.gauss(1.1, 0.2))

    def add_aluminium(self, kg: float) -> None:
        recovery = physics.RECOVERY["Al"] * self._recovery * self._random.gauss(1, 0.07)
        self._unmixed_al += kg / self.mass_t * physics.PERCENT_PER_KG_T * recovery

    def add_scrap(self, kg: float) -> None:
        self._unmixed_k -= kg / self.mass_t * self.constants.scrap_k_per_kg_t * self._random.gauss(1, 0.06)
        self._dilute(kg)

    def add_alloy(self, material: Material, kg: float) -> None:
        kg_t = kg / self.mass_t
        self._unmixed_k -= kg_t * material.chill * self.constants.chill_factor * self._random.gauss(1, 0.08)
        for element, content in material.content.items():
            usual = physics.RECOVERY.get(element, physics.USUAL_RECOVERY)
            recovery = usual * self._recovery * self._random.gauss(1, 0.02 + 0.15 * (1 - usual))
            self.percent[element] = self.percent.get(element, 0.0) + kg_t * content / 1000 * min(recovery, 1)
        self._dilute(kg)

    def _dilute(self, kg: float) -> None:
        for element in self.percent:
            self.percent[element] /= 1 + kg / 1000 / self.mass_t
