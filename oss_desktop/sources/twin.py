"""A unit's twin as an endless source."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from oss_desktop.sdk import History, Settings, Simulation, Unit
from oss_desktop.training.twins import simulate

HEATS_AT_ONCE = 30
DAYS_AT_ONCE = 2
FIRST_HEAT = 4701


class TwinOptions(Settings):
    speed: float = Field(30.0, gt=0, le=1e6, title="Speed (times real time)")
    seed: int = Field(0, ge=0, title="Seed of the heats")
    plant_seed: int = Field(0, ge=0, title="Seed of the installation")


def endless(
    unit: Unit, settings: Any, options: TwinOptions, start: float, before: History
) -> Iterator[History]:
    """One stretch of the twin's history after another, numbering its heats on from those `before`."""
    size = HEATS_AT_ONCE if unit.has_heats else DAYS_AT_ONCE
    while True:
        numbers = [int(found[-1]) for heat in set(before.rows.heat) if (found := re.findall(r"\d+", heat))]
        first = max(numbers) + 1 if numbers else FIRST_HEAT + 1000 * options.seed
        seed = int(start) + options.seed
        before = simulate(unit, Simulation(settings, size, seed, options.plant_seed, start, first))
        yield before
        start = (before.end // 60 + 1) * 60
