"""A few days of each twin, thinned, and repeated for ever with new times and heat numbers."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from oss_desktop.history.saving import write_history
from oss_desktop.sdk import (
    DAY_S,
    HOUR_S,
    MINUTE_S,
    History,
    Sample,
    Signals,
    Simulation,
    Unit,
    from_iso,
    settings_for,
    to_iso,
)
from oss_desktop.sdk.simulation import FIRST_DAY
from oss_desktop.training.twins import simulate

REPLAYED_HEATS = 4
LOOP_S = 4 * DAY_S
SIZES = {"eaf": 70, "casob": 110, "ladle": 110, "fecr": 28, "bfgas": 4}
ONE_HEAT_IN = {"eaf": 2, "casob": 3, "ladle": 3}
TAG_PERIOD_S = {"fecr": 3 * HOUR_S, "bfgas": 5 * MINUTE_S}
FILED = ("eaf", "analysis.")  # these go through the watched folder, and other results through tags


def write_replay(unit: Unit, path: Path) -> None:
    size = REPLAYED_HEATS if unit.has_heats else 1
    write_history(simulate(unit, Simulation(settings_for(unit, {}), size, seed=1)), path)


def thinned(unit: Unit) -> list[Sample]:
    history = simulate(unit, Simulation(settings_for(unit, {}), SIZES[unit.name]))
    kept, slots = [], {}
    for sample in history.between(-math.inf, FIRST_DAY + LOOP_S).samples():
        if sample.time > sample.known_at:  # a schedule
            continue
        if sample.heat and _number(sample.heat) % ONE_HEAT_IN.get(unit.name, 1):
            continue
        if sample.signal in history.tags:
            slot = sample.time // TAG_PERIOD_S[unit.name]
            if slots.get(sample.signal) == slot:
                continue
            slots[sample.signal] = slot
        filed = unit.name == FILED[0] and sample.signal.startswith(FILED[1]) and _number(sample.heat) % 8 == 0
        kept.append(sample if filed else sample._replace(known_at=sample.time))
    return kept


def repeated(samples: Sequence[Sample], signals: Signals, start: float) -> Iterator[History]:
    """A loop's length at a time, and the same at a given time wherever it starts."""
    while True:
        lap = int((start - FIRST_DAY) // LOOP_S)
        both = [_in_lap(sample, signals, n) for n in (lap, lap + 1) for sample in samples]
        yield History.of(both).between(start, start + LOOP_S)
        start += LOOP_S


def _in_lap(sample: Sample, signals: Signals, lap: int) -> Sample:
    heat, shift = sample.heat and str(1000 * lap + _number(sample.heat)), lap * LOOP_S
    if (signal := signals.find(sample.signal)) and signal.form == "time":
        sample = sample._replace(text=to_iso(from_iso(sample.text) + shift))
    return sample._replace(time=sample.time + shift, known_at=sample.known_at + shift, heat=heat)


def _number(heat: str) -> int:
    return int("".join(filter(str.isdigit, heat)))
