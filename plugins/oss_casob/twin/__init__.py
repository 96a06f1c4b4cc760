"""The CAS-OB twin: a run of heats, treated by its own operator or as an advisor says."""

import math
from dataclasses import replace
from random import Random

from oss_casob.twin.bay import Bay
from oss_casob.twin.ladle import Constants
from oss_casob.twin.operator import operate
from oss_desktop.sdk import MINUTE_S, History, Recorder, Simulation

CHANGEOVER_MIN = 12.0
CAMPAIGN_HEATS = 400  # the ladles' linings wear, and are renewed
MOST_DELAY_MIN = 8.0


def simulate(simulation: Simulation) -> History:
    constants, log, start = Constants.of(simulation.plant), Recorder(simulation.advisor), simulation.start
    for index in range(simulation.size):
        number, key = simulation.first_heat + index, f"{simulation.seed} {index}"
        wear = 1 + 0.05 * math.sin(2 * math.pi * number / CAMPAIGN_HEATS)
        today = replace(constants, cooling_k_per_min=constants.cooling_k_per_min * wear)
        bay = Bay(str(number), key, start, today, simulation.settings, log)
        if simulation.advisor:
            _follow_advice(bay, log)
        else:
            operate(bay, Random(f"{key} operator"))
        bay.depart(simulation.truth)
        start = max(bay.departure + CHANGEOVER_MIN * MINUTE_S, bay.now + MINUTE_S)
        if index % 20 == 0:
            simulation.progress(index / simulation.size, "Simulating heats")
    return log.history()


def _follow_advice(bay: Bay, log: Recorder) -> None:
    """With no advice the ladle just leaves at its time. A lab result ends a wait."""
    bay.measure()
    while bay.left_min > -MOST_DELAY_MIN:
        action = log.ask(bay.name, bay.now).action
        if action is None or action.name == "finish":
            bay.wait(bay.left_min if action is None else 0)
            return
        amount, oxygen, alloys = action.amount or 0.0, *map(action.extras.get, ("oxygen", "materials"))
        if action.name == "measure":
            bay.measure()
        elif action.name == "wait":
            lab_min = (bay.analysis_due - bay.now) / MINUTE_S
            bay.wait(min(amount, lab_min) if lab_min > 0 else amount)
        elif isinstance(oxygen, float):
            bay.reheat(amount, oxygen)
        elif isinstance(alloys, dict):
            bay.add(alloys=alloys)
        else:
            bay.add(amount * (action.name == "aluminium"), amount * (action.name == "scrap"))
