"""Scores a station's models on its journal's recent heats. This runs in another process."""

import math
from collections.abc import Mapping

from oss_desktop.engine.plant import Plant
from oss_desktop.engine.plugins import Plugins
from oss_desktop.engine.site import Site
from oss_desktop.sdk import DAY_S, History, Model, Progress, Refusal, Unit, quietly
from oss_desktop.shell.models.shelf import Place
from oss_desktop.store.journal import Journal
from oss_desktop.training.drift import RECENT_HEATS, RECENT_SHIFTS, Running, running
from oss_desktop.training.process import part_of
from oss_desktop.training.scoring import SHIFT_S

IN_SERVICE = "in service"
WHAT_NOW = "Tell an engineer; the Models page shows more."
MOST_DAYS = 90
MOST_SAMPLES = 20_000_000


def scored(
    place: Place, disabled: tuple[str, ...], models: Mapping[str, Model], progress: Progress
) -> Running:
    return _scored(place, Plugins.load(disabled).unit(place.entry.unit), models, progress)


def drifted(plant: Plant, site: Site, disabled: tuple[str, ...], progress: Progress) -> dict[str, str]:
    """A notice for each approved model that has drifted or cannot be checked, by its station and id."""
    notices, units = {}, Plugins.load(disabled).units
    for station, entry in plant.stations.items():
        place = Place(plant, site, station)
        with place.open_store() as store:
            if entry.unit not in units or not (model_id := store.models.listing(station).in_service):
                continue
            try:
                signs = _scored(
                    place, units[entry.unit], {IN_SERVICE: store.models.get(model_id)}, quietly
                ).notices
            except Refusal as refusal:
                signs = (f"Its model could not be checked for drift. {refusal}",)
        if signs:
            notices[f"{station} {model_id}"] = f"{place.title}: {signs[0]} {WHAT_NOW}"
    return notices


def _scored(place: Place, unit: Unit, models: Mapping[str, Model], progress: Progress) -> Running:
    progress(0.0, "Reading the journal")
    with place.open_store() as store:
        history = _recent(store.journal, place.station, unit)
    return running(unit, models, place.entry.settings, history, part_of(progress, 0.1, 1))


def _recent(journal: Journal, station: str, unit: Unit) -> History:
    """Whole days back from the end, until there are heats to spare for warming up."""
    end, days = journal.end(station), list[History]()
    heats: set[str] = set()
    most_days = MOST_DAYS if unit.has_heats else math.ceil((RECENT_SHIFTS * SHIFT_S + unit.memory_s) / DAY_S)
    while math.isfinite(end) and len(days) < most_days:
        days.append(journal.history(station, end - DAY_S, end))
        heats.update(days[-1].rows.heat.tolist())
        end -= DAY_S
        if len(heats) > 1.1 * RECENT_HEATS or sum(map(len, days)) > MOST_SAMPLES:
            break
    return History.join(days[::-1])
