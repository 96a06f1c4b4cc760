"""A simulated ladle furnace and caster, with a fleet of ladles and an operator who works by rule of thumb."""

import math
from dataclasses import dataclass

import numpy as np

from oss_desktop.sdk import MINUTE_S, TRUTH, Action, History, Recorder, Simulation
from oss_ladle.physics import heating_c
from oss_ladle.settings import LadleSettings
from oss_ladle.thermal.reduced import ReducedLadle
from oss_ladle.twin.plant import LADLES, Plant
from oss_ladle.twin.treatment import Treatment

CASTING_MIN = 50.0
LONGEST_UNHEATED_MIN = 200.0
MOST_DECISIONS = 60
TOLERANCE_C = 3.0


@dataclass
class Operator:
    """Knows the plant's usual drop and heating, and corrects the rule as arrivals come in.

    The rule takes no account of the grade, the mass or the ladle.
    """

    fixed_c: float
    gain: float
    way_c_per_min: float = 0.7
    furnace_c_per_min: float = 1.2

    def run(self, heat: Treatment, reading: float) -> None:
        probed, fresh = heat.now, True
        for _ in range(MOST_DECISIONS):
            spare_s = heat.casting - heat.way_s - heat.now
            way_min = (heat.way_s + min(spare_s, 0.0)) / MINUTE_S
            aim = heat.grade.target_c + self.fixed_c + self.way_c_per_min * way_min + heat.habit_c
            short = (
                aim - reading + self.furnace_c_per_min * (heat.now + max(spare_s, 0.0) - probed) / MINUTE_S
            )
            if math.isnan(reading) or not fresh:
                before, reading, probed, fresh = reading, heat.measure(), heat.now, True
                if reading < before - 25:  # a reading that looks false is taken again
                    reading, probed = heat.measure(), heat.now
            elif short > TOLERANCE_C and spare_s > -5 * MINUTE_S:
                heat.heat(min(math.ceil(20 * short / self.gain) / 20, 1.5 * heat.mass_kg / 140_000))
                heat.wait(1.5 * MINUTE_S)
                fresh = False
            elif spare_s > 6 * MINUTE_S or not heat.alloyed:
                heat.wait(min(max(spare_s - 5 * MINUTE_S, MINUTE_S), 12 * MINUTE_S))
                fresh = False
            else:
                heat.wait(spare_s)
                return

    def note(self, miss: float) -> None:
        self.fixed_c -= 0.08 * float(np.clip(miss, -15, 15))


def follow(heat: Treatment, recorder: Recorder) -> bool:
    """Carries out the advice until it is to leave. False if there is none."""
    for _ in range(MOST_DECISIONS):
        action: Action | None = recorder.ask(heat.name, heat.now).action
        if action is None:
            return False
        if action.name == "heat":
            heat.heat(action.amount or 0.0)
        elif action.name == "measure":
            heat.measure()
        elif action.name == "wait" or not heat.alloyed:
            heat.wait(min(action.amount or 2.0, 5.0) * MINUTE_S)
        else:
            break
    return True


def simulate(simulation: Simulation) -> History:
    settings: LadleSettings = simulation.settings
    plant = Plant.of(simulation.plant, settings)
    random, recorder = np.random.default_rng([simulation.seed, 1]), Recorder(simulation.advisor)
    usual_tundish_c = sum(grade.share * grade.tundish_c for grade in plant.grades)
    operator = Operator(
        usual_tundish_c, 0.9 * plant.efficiency * heating_c(1, settings.steel_mass_kg, settings)
    )
    fleet = [ReducedLadle(settings) for _ in range(LADLES)]
    for ladle in fleet:
        ladle.preheat(settings.preheat_c)
    emptied, turn = [-math.inf] * LADLES, list(range(LADLES))
    free, drift = simulation.start, 0.0
    for index in range(simulation.size):
        simulation.progress(index / simulation.size, "Simulating heats")
        pause_min = random.uniform(2, 10) + random.exponential(45) * (random.random() < 0.08)
        start, drift = free + round(pause_min * MINUTE_S) * bool(index), 0.98 * drift + random.normal(0, 0.2)
        # Four ladles circulate; now and then one is swapped for a spare from the preheater.
        place = int(random.integers(2)) if random.random() < 0.15 else 2 + int(random.random() < 0.4)
        number = turn.pop(place)
        turn.append(number)
        ladle = fleet[number]
        empty_min = max((start - emptied[number]) / MINUTE_S - 12, 5.0)
        ladle.stand_empty(min(empty_min, LONGEST_UNHEATED_MIN))
        preheat_c = settings.preheat_c + random.normal(-100, 30)
        if empty_min > LONGEST_UNHEATED_MIN:
            ladle.preheat(preheat_c, min(empty_min - LONGEST_UNHEATED_MIN, 600.0))

        name = str(simulation.first_heat + index)
        heat = Treatment(name, plant, settings, plant.wear[number], drift, [simulation.seed, index], recorder)
        heat.begin(start, ladle.field, f"L{number + 1}")
        heat.heat(plant.power_mw * 2 / 60)  # melts the slag
        heat.wait(MINUTE_S)
        reading = heat.measure()
        if not (simulation.advisor and follow(heat, recorder)):
            operator.run(heat, math.nan if simulation.advisor else reading)
        true = heat.cast()
        operator.note(true - heat.grade.target_c)
        if simulation.truth:
            recorder.add(heat.now, name, f"{TRUTH}caster_temperature", true)
        heat.ladle.hold(CASTING_MIN, step_s=600.0)
        fleet[number], emptied[number], free = heat.ladle, heat.now + CASTING_MIN * MINUTE_S, heat.departed
    return recorder.history()
