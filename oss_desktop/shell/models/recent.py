"""Scores a station's models on its journal's recent heats. This runs in another process."""

import math
from collections.abc import Mapping

from oss_desktop.sdk import DAY_S, History, Model, Progress, Unit
from oss_desktop.shell.models.shelf import Place
from oss_desktop.shell.wizard.loading import plugins_without
from oss_desktop.store.journal import Journal
from oss_desktop.training.drift import RECENT_HEATS, RECENT_SHIFTS, Running, running
from oss_desktop.training.process import part_of
from oss_desktop.training.scoring import SHIFT_S

MOST_DAYS = 90
MOST_SAMPLES = 20_000_000


def scored(
    place: Place, disabled: tuple[str, ...], models: Mapping[str, Model], progress: Progress
) -> Running:
    unit = plugins_without(disabled).unit(place.entry.unit)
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
