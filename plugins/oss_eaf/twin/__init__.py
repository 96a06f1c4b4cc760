"""Heats of a simulated furnace, blown by an imperfect melter or on a station's advice."""

import math

import numpy as np

from oss_desktop.sdk import MINUTE_S, TRUTH, History, Recorder, Simulation
from oss_eaf.physics import DEMAND, blow
from oss_eaf.settings import EafSettings
from oss_eaf.twin.furnace import Furnace

TAP_TO_TAP_S = 70 * MINUTE_S
MASS_RANGE = (4.0 / 4.8, 5.6 / 4.8)  # of the usual heat
FAULT_RATE = 0.015  # of each kind: a failed analysis, a failed probe, a lost or mistyped oxygen record
MOST_QUESTIONS = 12


def simulate(simulation: Simulation) -> History:
    furnace, recorder = Furnace.of(simulation.plant), Recorder(simulation.advisor)
    clock = simulation.start
    for index in range(simulation.size):
        start = max(clock, simulation.start + index * TAP_TO_TAP_S)
        clock = _Heat(simulation, furnace, recorder, simulation.first_heat + index, start).run()
        simulation.progress((index + 1) / simulation.size, "Simulating heats")
    return recorder.history()


class _Heat:
    """One heat from melt-down to tap. Its charge and first sample do not depend on who blows it."""

    def __init__(
        self, simulation: Simulation, furnace: Furnace, recorder: Recorder, number: int, start: float
    ) -> None:
        self.simulation, self.furnace, self.recorder = simulation, furnace, recorder
        self.settings: EafSettings = simulation.settings
        self.id, self.clock = str(number), start
        self.rng, self.whim = np.random.default_rng([simulation.seed, simulation.plant, number]).spawn(2)
        self.grade_name = list(self.settings.grades)[self.rng.integers(len(self.settings.grades))]
        self.grade = self.settings.grades[self.grade_name]
        self.mass_kg = round(self.settings.heat_mass_kg * self.rng.uniform(*MASS_RANGE))
        self.bath = furnace.charges(self.rng, self.mass_kg)
        self.lance = furnace.lance(number) * self.rng.normal(1, furnace.heat_scatter)
        self.samples, self.carbon = 0, math.nan
        self.blown: list[float] = []

    def run(self) -> float:
        self._record("grade", self.grade_name)
        self._record("mass", self.mass_kg)
        self._pass(2)
        self._sample()
        for _ in range(MOST_QUESTIONS):
            dose = self._advised() if self.simulation.advisor else self._by_habit()
            if dose is None:
                break
            if dose:
                self._blow(dose)
            self._sample()
        if self.simulation.truth:
            truth = {name: getattr(self.bath, name) for name in ("C", "P", "S", "H", "O", "temperature")}
            for name, value in (truth | {"blows": len(self.blown), "oxygen": sum(self.blown)}).items():
                self._record(TRUTH + name, value)
        self._pass(8)
        self._record("analysis.H", round(self.furnace.analysis(self.rng, self.bath)["H"], 1))
        self._pass(4)
        self._record("tapped", 1)
        return self.clock + MINUTE_S

    def _advised(self) -> float | None:
        """The dose; zero for another sample; None to stop. Without advice the melter is on their own."""
        action = self.recorder.ask(self.id, self.clock).action
        if action is None:
            return self._by_habit()
        return None if action.name == "finish" else action.amount if action.name == "blow" else 0.0

    def _by_habit(self) -> float | None:
        """A generous round number, half from the carbon and half from custom; then a trim if far off."""
        if math.isnan(self.carbon):
            return 0.0
        scale = self.settings.heat_mass_kg / 4800
        excess = self.carbon - self.grade.carbon_high
        if excess <= (self.whim.uniform(0, 0.17) if self.blown else 0) or len(self.blown) >= 4:
            return None
        efficiency = self.furnace.kinetics.efficiency
        need = (self.carbon - self.grade.aim) * DEMAND["C"] * self.mass_kg / 1000 / scale
        if self.blown:
            return scale * max(2, 2 * round((need + 2.5) / efficiency * self.whim.lognormal(0, 0.3) / 2))
        custom = (0.854 - self.grade.aim) * DEMAND["C"] * 4.8
        dose = (0.6 * need + 0.4 * max(custom, 0) + 13.6) / efficiency + self.whim.normal(0, 10)
        return scale * max(5, 5 * round(dose / 5))

    def _blow(self, nm3: float) -> None:
        flow = self.settings.oxygen_flow_nm3_min
        self._pass(2)
        self._record("oxygen_on", 1)
        lance = self.lance * self.rng.normal(1, self.furnace.blow_scatter)
        self.bath = blow(self.bath, nm3, flow, self.furnace.kinetics, lance)
        self.blown.append(nm3)
        self.clock += math.ceil(nm3 / flow * MINUTE_S)
        self._record("oxygen_on", 0)
        fault = self.rng.random() / FAULT_RATE
        if fault > 0.5:
            self._record("oxygen", round(nm3 * (10 if fault < 1 else 1), 2))
        self._pass(1)

    def _sample(self) -> None:
        """Dips a probe, takes a sample and waits for the laboratory. Hydrogen is seldom to be had yet."""
        reading = round(self.rng.normal(self.bath.temperature, self.furnace.probe_error_k))
        self._record("temperature", 0 if self.rng.random() < FAULT_RATE else reading)
        self._pass(0.5)
        found = self.furnace.analysis(self.rng, self.bath)
        if self.rng.random() > 0.2 or not self.blown:
            del found["H"]
        if self.rng.random() < FAULT_RATE:
            found = dict.fromkeys(found, math.nan)
        self.samples, self.carbon = self.samples + 1, round(found["C"], 3)
        taken = self.clock
        self._pass(self.rng.uniform(2, 4))
        self.recorder.add(taken, self.id, "sample_number", self.samples, self.clock)
        for name, value in found.items():
            digits = 4 if name in ("P", "S") else 3
            self.recorder.add(taken, self.id, f"analysis.{name}", round(value, digits), self.clock)

    def _pass(self, minutes: float) -> None:
        """Between blows the arc nearly makes up for the losses."""
        self.clock += round(minutes * MINUTE_S)
        self.bath = self.bath._replace(temperature=self.bath.temperature - 0.5 * minutes)

    def _record(self, signal: str, value: float | str) -> None:
        self.recorder.add(self.clock, self.id, signal, value)
