"""The twin's instruments: 130 tags, 70 results a tap and 156 recipe items, with their faults."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from oss_desktop.learning.noise import wander
from oss_desktop.sdk import DAY_S, HOUR_S, Floats

TRACE_ELEMENTS = "S P Mn V Ni Co Al Cu N O Mo W Nb Zr Sn Sb As Pb Zn Bi B Mg Ca Ta Se Te Cd Ce La Ga"
MINOR_OXIDES = (
    "TiO2 MnO V2O5 Na2O K2O P2O5 SO3 NiO CoO ZnO BaO SrO ZrO2 CuO PbO Nb2O5 MoO3 WO3 SnO2 Ga2O3 Y2O3 La2O3 "
    "CeO2 B2O3 Li2O Rb2O Sc2O3"
)
# The number of sensors of each kind, with their usual value and its deviation.
SENSORS = {
    "hearth_temperature": (30, 620, 25),
    "shell_temperature": (36, 140, 12),
    "cooling_water_temperature": (18, 38, 3),
    "cooling_water_flow": (12, 55, 2),
    "off_gas_temperature": (6, 480, 60),
    "feed_rate": (9, 5.5, 0.6),
}
# The number of sources of each material, with the daily total in tonnes.
MATERIALS = {"ore": (60, 700), "reductant": (48, 170), "quartz": (24, 70), "limestone": (23, 40)}


@dataclass(frozen=True, eq=False)
class Electrics:
    """At each of `time`, in deviations from the usual. Each but `power` has a row for each electrode."""

    time: Floats
    resistance: Floats
    slip: Floats
    power: Floats


def drift(plant: Generator, time: Floats) -> Floats:
    """A slow change of deviation one that depends on the date alone, so that runs join up."""
    periods, phases = plant.uniform(40, 500, 2) * DAY_S, plant.uniform(0, 2 * np.pi, 2)
    days = np.arange(time[0] // DAY_S, time[-1] // DAY_S + 2) * DAY_S
    return np.interp(time, days, np.sin(2 * np.pi * days[:, None] / periods + phases).sum(axis=1))


def tags(plant: Generator, random: Generator, electrics: Electrics) -> Iterator[tuple[str, Floats]]:
    time = electrics.time
    count, step_s = len(time), time[1] - time[0]

    def measured(usual: float, deviation: float, state: Floats, drifts: float = 0.15) -> Floats:
        noise = 0.3 * random.standard_normal(count, np.float32)
        value = usual + deviation * (state + drifts * drift(plant, time) + noise)
        return _with_faults(random, value.round(3), step_s)

    power = electrics.power
    yield "tag.furnace_power", measured(42, 2, power)
    for number, (resistance, slip) in enumerate(zip(electrics.resistance, electrics.slip, strict=True), 1):
        own = [wander(random, count, 5 * HOUR_S / step_s) for _ in range(4)]
        name = f"tag.electrode_{number}_"
        yield name + "resistance", measured(1.9, 0.12, resistance)
        yield name + "slip", measured(16, 3, slip)
        yield name + "holder", measured(900, 130, 0.6 * resistance - 0.2 * slip + 0.8 * own[0])
        yield name + "current", measured(86, 3.5, 0.6 * power - 0.6 * resistance + 0.5 * own[1])
        yield name + "voltage", measured(165, 7, 0.6 * power + 0.6 * resistance + 0.5 * own[2])
        yield name + "power", measured(14, 0.8, 0.9 * power + 0.4 * own[3])
    for kind, (sensors, usual, deviation) in SENSORS.items():
        zones = [wander(random, count, hours * HOUR_S / step_s) for hours in (4, 15, 60)]
        for number in range(sensors):
            state = 0.9 * zones[number % 3] + plant.uniform(0, 0.5) * power
            value = measured(usual * plant.uniform(0.8, 1.2), deviation, state, 0.5)
            if plant.random() < 0.08:  # out of service for months at a time
                value[drift(plant, time) > 0.3] = np.nan
            yield f"tag.{kind}_{number + 1}", value


def results(
    plant: Generator, random: Generator, silicon: Floats, heat: Floats, basicity: Floats
) -> Iterator[tuple[str, Floats]]:
    """What is measured on each tap, from its true Si and the deviations of its heat and basicity."""

    def noise(deviation: float) -> Floats:
        return random.normal(0, deviation, len(silicon))

    excess = silicon - 4.5
    carbon, chromium = 7.0 - 0.4 * excess + noise(0.12), 51.5 - 0.45 * excess + noise(0.4)
    lime, silica = 6 + 0.7 * basicity + noise(0.2), 29 - 0.7 * basicity - 0.3 * excess + noise(0.7)
    magnesia = 21 + 0.3 * basicity + noise(0.6)
    yield "temperature", 1620 + 12 * heat + noise(15)
    yield "analysis.Si", silicon + noise(0.19)
    yield "analysis.C", carbon
    yield "analysis.Cr", chromium
    yield "analysis.Fe", 99 - silicon - carbon - chromium + noise(0.5)
    yield "analysis.Ti", 0.4 + 0.05 * excess + 0.025 * heat + noise(0.02)
    yield "slag.CaO", lime
    yield "slag.SiO2", silica
    yield "slag.MgO", magnesia
    yield "slag.Al2O3", 27 + noise(0.9)
    yield "slag.Cr2O3", 10 - 0.5 * excess + noise(1.2)
    yield "slag.FeO", 4.5 - 0.2 * excess + noise(0.7)
    yield "slag.basicity", (lime + magnesia) / silica
    ores = [wander(random, len(silicon), memory) for memory in (5, 15, 40, 100)]
    minor = [f"analysis.{x}" for x in TRACE_ELEMENTS.split()] + [f"slag.{x}" for x in MINOR_OXIDES.split()]
    for index, name in enumerate(minor):
        yield name, 10 ** plant.uniform(-2, -1.2) * np.exp(0.15 * ores[index % 4] + noise(0.08))


def recipe(plant: Generator, days: Floats, totals: dict[str, Floats]) -> Iterator[tuple[str, Floats]]:
    """Each material's daily total, as a share of the usual, spread over the sources in use that day."""
    for material, (sources, tonnes) in MATERIALS.items():
        periods, phases = plant.uniform(15, 120, sources) * DAY_S, plant.uniform(0, 2 * np.pi, sources)
        shares = np.maximum(np.sin(2 * np.pi * days[:, None] / periods + phases) - 0.24, 0)
        shares[:, 0] += 0.3
        amounts = shares / shares.sum(axis=1, keepdims=True) * tonnes * totals[material][:, None]
        for number, amount in enumerate(amounts.T, 1):
            yield f"recipe.{material}_{number}", amount.round(2)


def _with_faults(random: Generator, value: Floats, step_s: float) -> Floats:
    """Gaps, a stuck transmitter and spikes, each now and then."""
    days = len(value) * step_s / DAY_S
    for fault, every_days, hours in (("gap", 25, 4), ("stuck", 300, 20), ("spike", 300, 0)):
        for start in random.integers(len(value), size=random.poisson(days / every_days)):
            stop = start + 1 + int(random.exponential(hours * HOUR_S) / step_s)
            value[start:stop] = {"gap": np.nan, "stuck": value[start], "spike": 9999.0}[fault]
    return value
