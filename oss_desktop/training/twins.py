"""Runs a unit's twin, under its own operator or under a model's advice."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from oss_desktop.sdk import SIMULATED, History, Model, Refusal, Review, Sample, Simulation, Station, Unit
from oss_desktop.sdk.plain import to_plain
from oss_desktop.training.scoring import replayed, reviews


def simulate(unit: Unit, simulation: Simulation) -> History:
    """The twin's history, marked as simulated."""
    if unit.twin is None:
        raise Refusal(f"The unit {unit.name} has no twin. Use a history from the plant.")
    history = unit.twin(simulation)
    return History.join([History.of([Sample.of(history.start, "", SIMULATED, f"{unit.name} twin")]), history])


def closed_loop(
    unit: Unit, model: Model | None, simulation: Simulation, given: Mapping[str, Any] | None = None
) -> list[Review]:
    """The twin's heats when the model's advice is followed; with no model, under the twin's operator.

    The model keeps its own settings but for those `given`. Without that, it takes all of the twin's.
    """
    settings = to_plain(simulation.settings) if given is None else given
    advisor = Station(unit, model, settings) if model else None
    history = simulate(unit, replace(simulation, advisor=advisor, truth=True))
    heats = reviews(unit, simulation.settings, history)
    return replayed(Station(unit, model, settings), history, heats) if model else heats
