"""CAS-OB: the paper's training on as many heats as the paper had, and the time for a new plan."""

from collections.abc import Iterator

from benchmarks.measure import Result, cpu_seconds
from oss_casob import oss_unit
from oss_casob.methods import paper
from oss_casob.settings import PaperOptions
from oss_desktop.sdk import MINUTE_S, Simulation, Station, Training, heats_of
from oss_desktop.training.train import Recipe, train
from oss_desktop.training.twins import simulate

PAPERS_HEATS = 13_800
PLANS = 200


def run() -> Iterator[Result]:
    unit = oss_unit()
    settings = unit.settings()
    raw = simulate(unit, Simulation(settings, PAPERS_HEATS))
    seconds = cpu_seconds(lambda: paper.train(Training(raw, unit.signals, settings, PaperOptions())))
    yield Result("paper: 13,800 raw heats to a converged Q-table", seconds, "s", goal="10 s")

    station = Station(unit, train(unit, simulate(unit, Simulation(settings, unit.twin_size)), Recipe()).model)
    later = simulate(unit, Simulation(settings, PLANS + 1, seed=1))
    times = []
    for heat in heats_of(later, unit.signals):
        now = heat.opened + 7 * MINUTE_S  # the analysis is back, and most of the plan lies ahead
        station.update(later.between(station.latest, now))
        times.append(cpu_seconds(lambda name=heat.id, now=now: station.advise(name, now)))  # type: ignore[misc]
    yield Result("default: a new plan with its alloy mix", 1000 * sum(times[1:]) / PLANS, "ms", goal="10 ms")
