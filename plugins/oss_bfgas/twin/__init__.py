"""The simulated gas network: the works' instruments, the holder, and whoever sets the export."""

import math

import numpy as np

from oss_bfgas.limits import Limits
from oss_bfgas.settings import DISPATCH_S
from oss_bfgas.signals import ANALYSER, BLAST, EXPORT, FLARE, FLOW, HOLDER, SHORTFALL, STOVE_BFG
from oss_bfgas.twin.works import DAY, Issue, Plant, run_works
from oss_desktop.sdk import MINUTE_S, Floats, History, Series, Simulation

BLOCK = round(DISPATCH_S / MINUTE_S)
LEVEL_GAIN = 1.25  # the level-only rule moves the export by this many of its usual value across the holder
NOISE = 0.003  # of a signal's usual value
ANALYSER_DELAY = 2  # minutes


def limits_of(plant: Plant) -> Limits:
    holder, gas = plant.holder_hours * plant.gas_nm3_h, plant.gas_nm3_h
    return Limits(0.15 * holder, 0.9 * holder, 0, _usual_export_nm3_h(plant) + 0.2 * gas, 0.004 * gas)


def level_only_rule(level_nm3: float, plant: Plant, gain: float = LEVEL_GAIN) -> float:
    """The twin's own dispatcher: the fuller the holder, the more export."""
    limits = limits_of(plant)
    return _usual_export_nm3_h(plant) * (1 + gain * (level_nm3 - limits.middle_nm3) / limits.room_nm3)


def simulate(simulation: Simulation) -> History:
    plant, size = Plant.of(simulation.plant), simulation.size * DAY
    rng = np.random.default_rng([simulation.seed, simulation.plant])
    works, limits = run_works(plant, size, rng), limits_of(plant)
    times = simulation.start + MINUTE_S * np.arange(1, size + 1)
    heard = _heard(size, rng)
    readings = _measured(works.values, rng) | {
        name: np.zeros(size) for name in (HOLDER, EXPORT, FLARE, SHORTFALL)
    }
    schedules = {name: _series(issues, times[0]) for name, issues in works.schedules.items()}
    surplus = (works.values[FLOW] - works.values[STOVE_BFG] - works.consumers_nm3_h).tolist()
    level_noise = rng.normal(0, 0.001 * limits.flare_nm3, size)

    def reported(steps: slice) -> History:
        kept = np.arange(size)[steps][heard[steps]]
        time = times[kept]
        tags = {name: Series.of(time, values[kept]) for name, values in readings.items()}
        span = times[steps][0] - 1, times[steps][-1]
        return History(
            tags=tags | {name: series.between(*span) for name, series in schedules.items()}
        ).between()

    level = limits.middle_nm3
    export = wanted = _usual_export_nm3_h(plant)
    for start in range(0, size, BLOCK):
        for step in range(start, start + BLOCK):
            export += min(max(wanted - export, -limits.ramp_nm3_h_min), limits.ramp_nm3_h_min)
            unbounded = level + (surplus[step] - export) / 60
            level = min(max(unbounded, limits.minimum_nm3), limits.flare_nm3)
            readings[HOLDER][step], readings[EXPORT][step] = round(level + level_noise[step]), round(export)
            readings[FLARE if unbounded > level else SHORTFALL][step] = round(abs(unbounded - level) * 60)
        wanted = level_only_rule(level, plant)
        if simulation.advisor:
            simulation.advisor.update(reported(slice(start, start + BLOCK)))
            action = simulation.advisor.advise("", float(times[start + BLOCK - 1])).action
            wanted = wanted if action is None or action.amount is None else action.amount
        wanted = min(max(wanted, limits.least_export_nm3_h), limits.most_export_nm3_h)
        if start % DAY == 0:
            simulation.progress(start / size, "Simulating")
    return reported(slice(size))


def _usual_export_nm3_h(plant: Plant) -> float:
    return (1 - plant.stove_share - plant.consumer_share) * plant.gas_nm3_h


def _measured(values: dict[str, Floats], rng: np.random.Generator) -> dict[str, Floats]:
    """With noise and spikes, and an analyser that lags and holds its last result while it is calibrated."""
    size = len(values[FLOW])
    sampled = (np.arange(size) - ANALYSER_DELAY).clip(0)
    for start in rng.integers(0, size, rng.poisson(0.7 * size / DAY)):
        sampled[start : start + rng.integers(15, 40)] = sampled[start]
    readings = {}
    for name, true in values.items():
        usual = float(np.median(true))
        noisy = (true + rng.normal(0, NOISE * usual, size)).clip(0)
        if name in (FLOW, BLAST, *ANALYSER):
            spikes = rng.integers(0, size, rng.poisson(0.5 * size / DAY))
            noisy[spikes] *= rng.choice([0.4, 1.4], len(spikes))
        readings[name] = (noisy[sampled] if name in ANALYSER else noisy).round(4 - int(math.log10(usual + 1)))
    return readings


def _heard(size: int, rng: np.random.Generator) -> np.ndarray:
    heard = np.ones(size, bool)
    for start in rng.integers(1, size - 60, rng.poisson(0.3 * size / DAY)):
        heard[start : start + rng.integers(3, 40)] = False
    return heard


def _series(issues: list[Issue], first_time: float) -> Series:
    known = np.concatenate([np.full(len(points), issued) for issued, points, _ in issues])
    minutes, values = (np.concatenate([issue[column] for issue in issues]) for column in (1, 2))
    return Series.of(first_time + MINUTE_S * minutes, values, first_time + MINUTE_S * known)
