"""The twin's furnace, stoves and consumers, minute by minute. None of this depends on the dispatcher."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from oss_bfgas import physics
from oss_desktop.learning.noise import wander
from oss_desktop.sdk import Floats

DAY = 1440  # minutes, as are all times here
NOTICE = 240  # how far ahead a schedule reaches

Issue = tuple[int, np.ndarray, Floats]  # when it was issued, and its points' times and values


@dataclass(frozen=True)
class Plant:
    """One installation. The gas figures are shares of the usual gas make."""

    blast_nm3_h: float = 320_000
    stoves: int = 3
    on_blast: int = 45
    changeover: int = 9
    charging: float = 7.0
    co: float = 23.0
    stove_share: float = 0.35
    consumer_share: float = 0.27
    holder_hours: float = 0.32
    mixture_mj_nm3: float = 3.9

    @classmethod
    def of(cls, seed: int) -> Plant:
        if not seed:
            return cls()
        rng = np.random.default_rng([seed, 8])
        lows, highs = (1.2e5, 5, 21, 0.3, 0.2, 0.2, 3.7), (4.5e5, 10, 25, 0.4, 0.33, 0.6, 4.4)
        blast, *rest = rng.uniform(lows, highs).tolist()
        return cls(round(blast, -3), *rng.integers((3, 30, 6), (5, 61, 13)).tolist(), *rest)

    @property
    def gas_nm3_h(self) -> float:
        return 1.47 * self.blast_nm3_h


@dataclass(frozen=True, eq=False)
class Works:
    """True values by signal name, the consumers' draw, and the schedules as they were issued."""

    values: dict[str, Floats]
    consumers_nm3_h: Floats
    schedules: dict[str, list[Issue]]


def run_works(plant: Plant, size: int, rng: np.random.Generator) -> Works:
    planned_wind, wind = _pauses(rng, size, per_day=1.0, depths=(0.15, 0.5), lengths=(40, 180))
    planned_stop, stop = _pauses(rng, size, per_day=0.1, depths=(0.98, 0.98), lengths=(120, 300))
    surge = np.zeros(size)
    wind = np.minimum(np.minimum(wind, stop), _pauses(rng, size, 0.4, (0.1, 0.4), (30, 120))[1])
    for slip in rng.integers(0, size, rng.poisson(1.5 * size / DAY)):  # the burden drops; the wind is eased
        surge[slip : slip + 3] = rng.uniform(0.04, 0.12)
        eased = slice(slip + 4, slip + rng.integers(20, 50))
        wind[eased] = np.minimum(wind[eased], rng.uniform(0.75, 0.9))
    wind = np.minimum(_lagged(wind, 4), _lagged(wind, 12))  # wind comes off faster than it goes back on
    since_change, stove_issues = _stoves(plant, size, rng)
    changing = since_change < plant.changeover
    filling = _lagged(since_change < 4, 1.5)  # some blast goes to pressurise the fresh stove
    blast = plant.blast_nm3_h * wind * (1 + 0.015 * wander(rng, size, 400) - 0.04 * filling)
    coal = (1 + 0.1 * wander(rng, size, 240)) * ((wind - 0.6) / 0.35).clip(0, 1)
    oxygen = 21 + 3 * _lagged(coal, 10)
    heat = wander(rng, size, 90)  # the thermal state shows in the top temperature before it does in the gas
    ripple = np.sin(2 * np.pi * np.cumsum(1 + 0.12 * wander(rng, size, 20)) / plant.charging)
    poorly_used = (
        0.3 * _lagged(heat, 25) + 0.35 * wander(rng, size, 600) + 0.15 * ripple + 12 * _lagged(surge, 6)
    )
    co = plant.co + poorly_used + 1.5 * (1 - _lagged(wind, 20))
    co2 = 44 - plant.co - 0.8 * poorly_used + 0.15 * wander(rng, size, 60)
    h2 = 1.8 + 2.2 * _lagged(coal, 15) + 0.08 * wander(rng, size, 60)
    flow = physics.gas_flow_nm3_h(blast, oxygen, co, co2, h2) * (1 + surge + 0.008 * ripple)
    ncv = physics.calorific_value_mj_nm3(co, h2)
    firing = _lagged(1 - changing / (plant.stoves - 1), 1.5) * (
        1.12 - 0.1 * (since_change / plant.on_blast).clip(0, 1.5)
    )
    stove_bfg = (
        plant.stove_share
        * plant.gas_nm3_h
        * firing
        * _lagged(wind, 15)
        * (1 + 0.025 * wander(rng, size, 120))
    )
    planned_mills, mills = _pauses(rng, size, per_day=2.0, depths=(0.3, 0.8), lengths=(30, 150))
    mills = np.minimum(mills, _pauses(rng, size, 0.7, (0.2, 0.6), (15, 60))[1])  # cobbles and trips
    usual_draw = plant.consumer_share * plant.gas_nm3_h
    values = {
        "bfg_flow": flow,
        "bfg_ncv": ncv,
        "co": co,
        "co2": co2,
        "h2": h2,
        "blast_flow": blast,
        "blast_oxygen": oxygen,
        "hot_blast_pressure": 3.1 * (blast / plant.blast_nm3_h) ** 1.4 * (1 + 0.01 * heat - surge),
        "stove_bfg": stove_bfg,
        "stove_cog": physics.enrichment_nm3_h(stove_bfg, _lagged(ncv, 5), plant.mixture_mj_nm3),
        "tag.coal_injection": 38 * coal,
        "tag.top_temperature": 125 + 15 * heat + 8 * ripple,
    }
    schedules = {
        "schedule.blast": _hourly(plant.blast_nm3_h * np.minimum(planned_wind, planned_stop), size),
        "schedule.consumers": _hourly(usual_draw * planned_mills, size),
        "schedule.stoves_on_gas": stove_issues,
    }
    return Works(values, usual_draw * _lagged(mills, 3) * (1 + 0.04 * wander(rng, size, 90)), schedules)


def _lagged(values: np.ndarray, minutes: float) -> Floats:
    keep = np.exp(-1 / minutes)
    return lfilter([1 - keep], [1, -keep], values.astype(float), zi=[keep * values[0]])[0]


def _pauses(
    rng: np.random.Generator, size: int, per_day: float, depths: tuple[float, float], lengths: tuple[int, int]
) -> tuple[Floats, Floats]:
    """A rate as a share of the usual: as planned, and as run. Pauses slip, overrun or are called off."""
    planned, actual = np.ones(size + NOTICE + 1), np.ones(size)
    for start in rng.integers(6, (size + NOTICE) // 5, rng.poisson(per_day * (size + NOTICE) / DAY)) * 5:
        length, share = int(rng.uniform(*lengths) // 5 * 5), 1 - round(rng.uniform(*depths), 2)
        planned[start : start + length] = np.minimum(planned[start : start + length], share)
        begin = max(int(start) + round(rng.normal(3, 5)), 1)
        run = slice(begin, begin + round(length * rng.lognormal(0.03, 0.12)))
        if rng.random() > 0.1:
            actual[run] = np.minimum(actual[run], share)
    return planned, actual


def _stoves(plant: Plant, size: int, rng: np.random.Generator) -> tuple[np.ndarray, list[Issue]]:
    """Minutes since the last changeover began. Each is a little late, and the plan is then issued anew."""
    since, issues = np.zeros(size, int), []
    begin = -plant.changeover
    while begin < size:
        late = rng.uniform(5, 15) if rng.random() < 0.08 else abs(rng.normal(0, 1.5))
        following = begin + plant.on_blast + round(late)
        minutes = np.arange(max(begin, 0), min(following, size))
        since[minutes] = minutes - begin
        starts = np.arange(begin, begin + NOTICE, plant.on_blast)
        points = np.column_stack([starts, starts + plant.changeover]).ravel()
        on_gas = np.tile([plant.stoves - 2.0, plant.stoves - 1.0], len(starts))
        issues.append((max(begin, 0), points[points >= 0], on_gas[points >= 0]))
        begin = following
    return since, issues


def _hourly(plan: Floats, size: int) -> list[Issue]:
    changes = np.flatnonzero(np.diff(plan)) + 1
    points = (
        np.append(now, changes[(now < changes) & (changes <= now + NOTICE)]) for now in range(0, size, 60)
    )
    return [(int(times[0]), times, plan[times].round()) for times in points]
