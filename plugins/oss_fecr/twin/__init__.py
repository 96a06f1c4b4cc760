"""A simulated submerged-arc furnace, as wide and as hard to predict as the paper's."""

import numpy as np
from numpy.random import Generator

from oss_desktop.learning.noise import wander
from oss_desktop.sdk import DAY_S, HOUR_S, MINUTE_S, Floats, History, Rows, Series, Simulation
from oss_fecr.physics import mixed_percent, reduction_factor
from oss_fecr.signals import TAP_START, TEMPERATURE
from oss_fecr.twin import instruments
from oss_fecr.twin.instruments import Electrics, drift

TAP_PERIOD_S = 3.2 * HOUR_S
TAG_PERIOD_S = 2 * MINUTE_S
LOST_RESULTS = 0.01
DELAYED_RESULTS = 0.03
FEEDBACK_CARBON_PERCENT = 1.2  # less reductant tomorrow for each 1% of Si too many today


def simulate(simulation: Simulation, tag_period_s: float = TAG_PERIOD_S) -> History:
    """The unit advises no action, so an advisor changes nothing here."""
    plant = np.random.default_rng([simulation.plant, 0])
    random = np.random.default_rng([simulation.plant, simulation.seed, 1])
    starts = simulation.start + (random.gamma(30, TAP_PERIOD_S / 30, simulation.size).cumsum()).round()
    time = np.arange(simulation.start, starts[-1] + 3 * HOUR_S, tag_period_s)
    electrics = _electrics(random, time)
    days = np.arange(simulation.start // DAY_S, time[-1] // DAY_S + 1) * DAY_S
    flux = wander(random, len(days), 6)
    day = days.searchsorted(starts, "right") - 1
    basicity = 0.4 * flux[day] + 0.9 * wander(random, len(starts), 12)
    heat = _zone_heat(plant, random, electrics, starts)
    silicon, reductant = _smelted(plant, random, starts, day, len(days), heat, basicity)

    tags: dict[str, Series] = {}
    for name, value in instruments.tags(plant, random, electrics):
        simulation.progress(len(tags) / 140, "Simulating tags")
        tags[name] = Series.of(time, value)
    ore, quartz = (1 + 0.03 * wander(random, len(days), 3) for _ in range(2))
    totals = {"ore": ore, "reductant": ore * reductant, "quartz": quartz, "limestone": 1 + 0.1 * flux}
    items = dict(instruments.recipe(plant, days, totals))
    daily = np.bincount(day, silicon, len(days)) / np.maximum(np.bincount(day, minlength=len(days)), 1)
    items["recipe.specific_energy"] = (3400 + 45 * daily + random.normal(0, 60, len(days))).round()
    over = days + DAY_S <= time[-1]  # a day's recipe is known only once the day is over
    if over.any():
        tags |= {name: Series.of(days[over], x[over], days[over] + DAY_S) for name, x in items.items()}
    results = dict(instruments.results(plant, random, silicon, heat, basicity))
    return History(_tap_rows(random, starts, simulation.first_heat, results), tags)


def _electrics(random: Generator, time: Floats) -> Electrics:
    def varying(hours: float) -> Floats:
        return wander(random, len(time), hours * HOUR_S / (time[1] - time[0]))

    burden, consumption = varying(7), varying(5)
    resistance = np.array([0.6 * burden + 0.8 * varying(5) for _ in range(3)])
    slip = np.array([0.6 * consumption + 0.8 * varying(4) for _ in range(3)])
    return Electrics(time, resistance, slip, varying(6))


def _zone_heat(plant: Generator, random: Generator, electrics: Electrics, starts: Floats) -> Floats:
    """How hot the reaction zone ran before each tap, in deviations.

    A high resistance lifts the electrodes and heats a small volume; slipping puts them back down.
    """
    edges = electrics.time.searchsorted(np.append(electrics.time[0], starts))

    def between_taps(state: Floats) -> Floats:
        return np.diff(np.append(0, state.cumsum())[edges]) / np.maximum(np.diff(edges), 1)

    resistance = between_taps(electrics.resistance.mean(axis=0)) / 0.7
    slip, power = between_taps(electrics.slip.mean(axis=0)) / 0.7, between_taps(electrics.power)
    gains = plant.uniform(0.8, 1.2, 3)
    lifted = gains[0] * (0.55 + 0.12 * drift(plant, starts)) * resistance
    lifted += np.maximum(resistance - 0.5, 0) * (0.3 + 0.25 * power) - 0.06
    return lifted - 0.35 * gains[1] * slip + 0.6 * gains[2] * wander(random, len(starts), 1)


def _smelted(
    plant: Generator,
    random: Generator,
    starts: Floats,
    day: np.ndarray,
    days: int,
    heat: Floats,
    basicity: Floats,
) -> tuple[Floats, Floats]:
    """Each tap's true Si, and each day's reductant as a share of the usual."""
    usual, hearth_taps = plant.uniform(4.3, 4.6), plant.uniform(2, 4)
    unseen_carbon = 1.4 * wander(random, len(starts), 10) + 0.7 * drift(plant, starts)
    dosed_carbon = random.normal(0, 0.5, days)
    hearth, silicon = usual * float(np.exp(random.normal(0, 0.08))), np.empty(len(starts))
    for tap in range(len(starts)):
        if tap and day[tap] > day[tap - 1]:
            dosed_carbon[day[tap]] -= FEEDBACK_CARBON_PERCENT * (
                silicon[max(tap - 8, 0) : tap].mean() - usual
            )
        carbon = unseen_carbon[tap] + dosed_carbon[day[tap]]
        made = usual * reduction_factor(6.5 * heat[tap], carbon, 0.06 * basicity[tap])
        silicon[tap] = hearth = mixed_percent(hearth, made, hearth_taps)
    # A tap is not a fair sample of the hearth, least of all after a fall of the burden.
    return silicon + 0.13 * random.standard_t(5, len(starts)), 1 + dosed_carbon / 100


def _tap_rows(random: Generator, starts: Floats, first: int, results: dict[str, Floats]) -> Rows:
    count = len(starts)
    ids = np.array([str(first + index) for index in range(count)], object)
    sampled = starts + 20 * MINUTE_S
    delay_h = random.uniform(1, 3, count) + (random.random(count) < DELAYED_RESULTS) * random.uniform(
        2, 8, count
    )
    reported, analysed = sampled + (delay_h * HOUR_S).round(), random.random(count) >= LOST_RESULTS
    parts = [
        Rows.of(starts, ids, TAP_START, 1.0),
        Rows.of(sampled, ids, TEMPERATURE, results.pop(TEMPERATURE).round()),
    ]
    for name, value in results.items():
        parts.append(
            Rows.of(sampled[analysed], ids[analysed], name, value[analysed].round(4), reported[analysed])
        )
    return Rows.of(*map(np.concatenate, zip(*parts, strict=True)))
