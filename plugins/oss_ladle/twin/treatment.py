"""One simulated heat: its true temperature from tapping to the caster, and what the plant records of it."""

import math

import numpy as np

from oss_desktop.sdk import HOUR_S, MINUTE_S, Floats, Recorder, to_iso
from oss_ladle.physics import JOULES_PER_MWH
from oss_ladle.settings import LadleSettings
from oss_ladle.thermal.reduced import ReducedLadle
from oss_ladle.twin.plant import USUAL_KG_PER_T, Plant

TRAVEL_S = 12 * MINUTE_S
MIXING_S = 50.0
FALSE_PROBES, FAILED_PROBES = 0.015, 0.01


class Treatment:
    """All that is hidden is drawn at the start, so the heat is the same whoever runs it."""

    def __init__(
        self,
        name: str,
        plant: Plant,
        settings: LadleSettings,
        wear: float,
        drift: float,
        seed: list[int],
        recorder: Recorder,
    ) -> None:
        self.name, self.plant, self._recorder = name, plant, recorder
        random, self._probes = np.random.default_rng([*seed, 0]), np.random.default_rng([*seed, 1])
        self.grade = plant.grades[random.choice(len(plant.grades), p=[grade.share for grade in plant.grades])]
        self.mass_kg = settings.steel_mass_kg * float(np.clip(random.normal(1, 0.04), 0.85, 1.1))
        self._settings = settings.model_copy(
            update={
                "steel_mass_kg": self.mass_kg,
                "working_mm": settings.working_mm * wear,
                "working_conductivity": settings.working_conductivity * plant.conductivity_factor,
                "slag_mm": settings.slag_mm * self.grade.slag_factor * random.lognormal(0, 0.15),
            }
        )
        self._open_m2 = (
            settings.open_steel_m2 + settings.bath_area_m2 * self.grade.open_share * random.lognormal(0, 0.2)
        )
        self._stirred_m2 = settings.bath_area_m2 * plant.stirred_share * random.lognormal(0, 0.2)
        self._efficiency = plant.efficiency * (1 + 0.04 * drift) * random.normal(1, 0.04)
        self._power_mw = plant.power_mw * random.normal(1, 0.05)
        self._tundish_c = self.grade.tundish_c + 1.5 * drift + random.normal(0, 0.8)
        self._caster_error = random.normal(0, plant.caster_error_c)
        self._tapped_c = self.grade.target_c + random.normal(65, 15)
        self._filled_min = random.uniform(8, 16)
        self.stay_s = round(random.uniform(32, 46) * MINUTE_S)
        self.way_s = round(plant.way_min * random.uniform(0.65, 1.4) * MINUTE_S)
        self._delay_s = round(random.normal(0.5, 1.5) * MINUTE_S)
        self.habit_c = random.normal(0, 1.5)
        self._news = []  # seconds after the start, and a material with its kg or a postponement in seconds
        for material, usual in USUAL_KG_PER_T.items():
            minute, kg = random.uniform(4, 20), round(usual * self.mass_kg / 1000 * random.lognormal(0, 0.4))
            if random.random() < 0.7:
                self._news.append((round(minute * MINUTE_S), material, kg))
        if random.random() < 0.12:
            told = round(random.uniform(0.3, 0.9) * (self.stay_s + self.way_s))
            self._news.append((told, "", round(random.uniform(4, 15) * MINUTE_S)))
        self._news.sort()
        self._unmixed_j = 0.0

    def begin(self, start: float, lining: Floats, ladle_name: str) -> None:
        self.start = self.now = start
        self.casting = start + self.stay_s + self.way_s
        self.ladle = ReducedLadle(self._settings, lining)
        self.ladle.fill(self._tapped_c)
        self.ladle.hold(self._filled_min, self._open_m2, 120.0)
        self._record("grade", self.grade.name)
        self._record("mass", round(self.mass_kg, -2))
        self._record("ladle_id", ladle_name)
        self._record("target_temperature", self.grade.target_c)
        self._record("casting_time", to_iso(self.casting))

    @property
    def alloyed(self) -> bool:
        return not any(material for _, material, _ in self._news)

    def _record(self, signal: str, value: float | str) -> None:
        self._recorder.add(self.now, self.name, signal, value)

    def wait(self, seconds: float, power_mw: float = 0.0, stirred: bool = True) -> None:
        end = self.now + max(round(seconds), 1)
        while self.now < end:
            due = self.start + self._news[0][0] if self._news else math.inf
            span = min(end, due, self.now + 2 * MINUTE_S) - self.now
            mixed = -math.expm1(-span / MIXING_S)
            watts = power_mw * 1e6 * self._efficiency
            released = (self._unmixed_j - watts * MIXING_S) * mixed + watts * span
            self._unmixed_j += watts * span - released
            self.ladle.warm(released)
            self.ladle.hold(span / MINUTE_S, self._open_m2 + stirred * self._stirred_m2, 120.0)
            self.now += span
            if self.now >= due:
                self._happen(*self._news.pop(0)[1:])

    def _happen(self, material: str, amount: float) -> None:
        if material:
            self._record(f"addition.{material}", amount)
            self._unmixed_j -= (
                self.plant.chills[material] * amount * 1000 * self._settings.steel_heat_capacity
            )
        else:
            self.casting += amount
            self._record("casting_time", to_iso(self.casting))

    def heat(self, mwh: float) -> float:
        """Returns the energy that was really given."""
        seconds = max(round(mwh / self._power_mw * HOUR_S), 5)
        given = seconds * self._power_mw * 1e6 / JOULES_PER_MWH
        self.wait(5)
        self._record("arc_on", 1)
        self.wait(seconds, self._power_mw)
        self._record("arc_on", 0)
        self._record("arc_energy", round(given, 3))
        return given

    def measure(self) -> float:
        """NaN if the probe fails."""
        self.wait(30)
        luck, error, false = self._probes.random(), self._probes.normal(), self._probes.uniform(25, 130)
        value = round(self.ladle.bath_c + error * self.plant.probe_error_c - false * (luck < FALSE_PROBES))
        reading = math.nan if luck > 1 - FAILED_PROBES else float(value)
        self._record("temperature", reading)
        return reading

    def cast(self) -> float:
        """Leaves, and returns the true temperature at the caster."""
        self.wait(15)
        self._record("departed", 1)
        self.departed = self.now
        while (left := max(self.casting + self._delay_s, self.departed + TRAVEL_S) - self.now) > 0:
            self.wait(left, stirred=False)
        true = self.ladle.bath_c - self._tundish_c
        self._record("caster_temperature", round(true + self._caster_error))
        return true
