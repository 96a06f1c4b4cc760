"""The EAF unit: the agent's twin heats side by side against one at a time, and the speed of advice."""

from collections.abc import Iterator

import numpy as np

from benchmarks.measure import Result, cpu_seconds
from oss_desktop.learning.qlearning import QTable
from oss_desktop.sdk import Simulation, Station, heats_of
from oss_desktop.training.train import Recipe, train
from oss_desktop.training.twins import simulate
from oss_eaf import oss_unit
from oss_eaf.methods import mdp
from oss_eaf.methods.practice import School
from oss_eaf.settings import Grade, PaperOptions
from oss_eaf.twin.furnace import Furnace

SCHOOL = School(Furnace(), Grade(), mdp.MEDIUM, 8.0)
ALONE = "one heat at a time"


def practised(heats: int, at_once: int, seed: int = 0) -> tuple[float, float]:
    """The CPU seconds of learning, and the greedy policy's mean return on 5,000 fresh heats."""
    options = PaperOptions(twin_heats=heats, heats_at_once=at_once)
    tables = [QTable.empty(len(mdp.STATES), 12, options.visit_floor, mdp.WORST_RETURN)]
    rng = np.random.default_rng(seed)
    seconds = cpu_seconds(lambda: tables.append(SCHOOL.practise(tables[0], options, rng)[0]))
    played = SCHOOL.play(tables[-1], np.zeros(5000), np.random.default_rng(99))[1]
    steps = np.maximum(played.blows - 1, 0)
    discount = options.gamma**steps
    on_the_way = mdp.NOT_THERE * (1 - discount) / (1 - options.gamma)
    return seconds, float(np.mean(on_the_way + discount * mdp.reward_of(played.state)))


def run() -> Iterator[Result]:
    seconds, quality = practised(30_000, 200)
    yield Result("Learn from 30,000 twin heats", seconds, "s", goal="10 s")
    yield Result("Its policy's cost a heat (minus the return)", -quality, "")
    (seconds, quality), (peer_seconds, peer_quality) = practised(3000, 20), practised(3000, 1)
    yield Result("Learn from 3,000 twin heats, 20 side by side", seconds, "s", peer_seconds, ALONE)
    yield Result("Its policy's cost a heat", -quality, "", -peer_quality, ALONE, "the same")

    unit = oss_unit()
    history = simulate(unit, Simulation(unit.settings(), 173))
    yield Result("Train default on 173 heats", cpu_seconds(lambda: train(unit, history, Recipe())), "s")
    model, later = (
        train(unit, history, Recipe()).model,
        simulate(unit, Simulation(unit.settings(), 500, seed=1)),
    )
    heats = heats_of(later, unit.signals)
    questions = [(heat.id, sample.known_at) for heat in heats for sample in heat.all("analysis.C")]

    def replay() -> None:
        station = Station(unit, model)
        for name, time in questions:
            station.update(later.between(station.latest, time))
            station.advise(name, time)

    yield Result(
        "Replay a heat, asking at each analysis", 1000 * cpu_seconds(replay) / len(heats), "ms", goal="5 ms"
    )
