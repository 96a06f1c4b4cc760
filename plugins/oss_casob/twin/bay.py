"""One simulated heat in the bay: what can be done to it, how long that takes, and what gets recorded."""

from collections.abc import Mapping
from random import Random

from oss_casob import physics
from oss_casob.catalogue import ELEMENTS, GRADES
from oss_casob.settings import CasobSettings
from oss_casob.signals import ALUMINIUM, REHEAT, SCRAP
from oss_casob.twin.ladle import Constants, Ladle
from oss_desktop.sdk import MINUTE_S, TRUTH, Recorder, to_iso

FAILED_PROBES = 0.015
WILD_PROBES = 0.005


class Bay:
    """The heat depends only on `key`, so every advisor meets the same one."""

    def __init__(
        self, name: str, key: str, start: float, constants: Constants, settings: CasobSettings, log: Recorder
    ) -> None:
        self.name, self.now, self.settings, self._log = name, start, settings, log
        random, self._errors = Random(key), Random(f"{key} readings")
        grades = settings.grades or GRADES
        grade = random.choice(sorted(grades))
        self.limits = {e: (one.min or 0.0, one.max or 1.0) for e, one in grades[grade].limits.items()}
        self.limits.setdefault("Al", (0.02, 0.05))
        mass_t = random.gauss(103, 3) if random.random() < 0.08 else random.gauss(126.5, 3)
        stay_min = random.randint(24, 42)
        self.departure = start + stay_min * MINUTE_S
        self.target_c = float(random.randint(1570, 1600))
        arrival_c = self.target_c + (constants.cooling_k_per_min + 0.2) * stay_min + random.gauss(15, 16)
        percent = {e: self._on_arrival(e, random) for e in (*ELEMENTS, *self.limits)}
        self.ladle = Ladle(constants, random, mass_t, arrival_c, percent)
        self.analysis: dict[str, float] = {}
        self.analysis_due = self.sampled_at = start
        self.alloyed_at = 0.0
        self._record("grade", grade)
        self._record("mass", round(mass_t * 1000 * random.gauss(1, 0.005), -2))
        self._record("target_temperature", self.target_c)
        self._record("departure", to_iso(self.departure))
        for end, limit in zip(("min.Al", "max.Al"), self.limits["Al"], strict=True):
            self._record(end, limit)

    def _on_arrival(self, element: str, random: Random) -> float:
        """Tapping leaves an alloyed element near its minimum, and a residual well under its maximum."""
        low, high = self.limits.get(element, (0.0, 0.01))
        if element == "Al":
            return 0.029 * random.lognormvariate(0, 0.25)
        if not low:
            return 0.5 * high * random.lognormvariate(0, 0.18)
        return max(low + (high - low) * random.gauss(-0.1, 0.35), 0.1 * low)

    @property
    def left_min(self) -> float:
        return (self.departure - self.now) / MINUTE_S

    def wait(self, minutes: float) -> None:
        if (seconds := round(minutes * MINUTE_S)) > 0:
            self.ladle.stand(seconds / MINUTE_S)
            self.now += seconds

    def measure(self) -> tuple[float, float]:
        """A failed probe reads 0 °C. A sample goes with the first probe, and with some after alloying."""
        self.wait(1)
        ladle, errors = self.ladle, self._errors
        luck, celsius = errors.random(), errors.gauss(ladle.celsius, ladle.constants.probe_error_k)
        celsius = 0 if luck < FAILED_PROBES else celsius - 30 * (luck > 1 - WILD_PROBES)
        ppm = physics.equilibrium_oxygen_ppm(max(ladle.percent["Al"], 1e-4), ladle.celsius)
        ppm *= ladle.constants.oxygen_factor * errors.lognormvariate(0, 0.08)
        self._record("temperature", round(celsius))
        self._record("dissolved_oxygen", round(ppm, 2))
        if not self.analysis or (self.sampled_at < self.alloyed_at and errors.random() < 0.3):
            self.sampled_at, self.analysis_due = self.now, self.now + errors.randint(180, 360)
            for element, percent in ladle.percent.items():
                error = errors.gauss(0, 0.0008 if element == "Al" else 0.005 * percent + 0.00003)
                self.analysis[element] = value = round(max(percent + error, 0.0), 5)
                self._log.add(self.now, self.name, f"analysis.{element}", value, self.analysis_due)
        return celsius, ppm

    def reheat(self, kg: float, oxygen_nm3: float) -> None:
        self.wait(1.2 + kg / self.ladle.constants.reheat_kg_per_min)
        self.ladle.reheat(kg, oxygen_nm3)
        self._record(REHEAT, kg)
        self._record("oxygen", oxygen_nm3)

    def add(
        self, aluminium: float = 0.0, scrap: float = 0.0, alloys: Mapping[str, float] | None = None
    ) -> None:
        self.wait(1)
        if aluminium:
            self.ladle.add_aluminium(aluminium)
            self._record(ALUMINIUM, aluminium)
        if scrap:
            self.ladle.add_scrap(scrap)
            self._record(SCRAP, scrap)
        for name, kg in (alloys or {}).items():
            self.ladle.add_alloy(self.settings.materials[name], kg)
            self._record(f"addition.{name}", kg)
            self.alloyed_at = self.now

    def depart(self, truth: bool) -> None:
        self._record("departed", 1)
        if truth:
            for name, value in {"temperature": self.ladle.celsius, **self.ladle.percent}.items():
                self._record(TRUTH + name, value)

    def _record(self, signal: str, value: float | str) -> None:
        self._log.add(self.now, self.name, signal, value)
