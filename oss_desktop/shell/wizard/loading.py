"""Brings the plan's data into the other process, where it stays from one step to the next."""

from collections.abc import Callable
from functools import cache
from typing import Any

from oss_desktop.engine.plugins import Plugins
from oss_desktop.history import importer
from oss_desktop.history.report import Report
from oss_desktop.sdk import (
    DAY_S,
    SIMULATED,
    History,
    Progress,
    Refusal,
    Sample,
    Simulation,
    Unit,
    settings_for,
)
from oss_desktop.shell.wizard.plan import Files, Journal, Plan, Twin
from oss_desktop.store.database import Store
from oss_desktop.training.twins import simulate

MOST_JOURNAL_SAMPLES = 100_000_000


class _Latest[T]:
    """Keeps one result. The old one is let go first, since two might not fit in memory."""

    def __init__(self) -> None:
        self._kept: tuple[Any, T] | None = None

    def get(self, key: Any, make: Callable[[], T]) -> T:
        if self._kept is None or self._kept[0] != key:
            self._kept = None
            self._kept = key, make()
        return self._kept[1]


_reading: _Latest[importer.Reading] = _Latest()
_loaded: _Latest[tuple[History, Report | None]] = _Latest()


@cache
def plugins_without(disabled: tuple[str, ...]) -> Plugins:
    return Plugins.load(disabled)


def unit_of(plan: Plan) -> Unit:
    return plugins_without(plan.disabled).unit(plan.unit)


def reading_of(plan: Plan, files: Files, progress: Progress) -> importer.Reading:
    """Raises `Question` where a file can be read in two ways."""
    how = plan.mapping.model_dump(exclude={"columns", "heats", "keep_others", "unit"})
    reader = plugins_without(plan.disabled).read_file
    return _reading.get(
        (_versions(files), how),
        lambda: importer.read_files(files.paths, plan.mapping, other_reader=reader, progress=progress),
    )


def loaded(plan: Plan, progress: Progress) -> tuple[History, Report | None]:
    """The history; and for files, the report of their import."""
    unit = unit_of(plan)
    match plan.origin:
        case Files() as files:
            return _loaded.get((_versions(files), plan.mapping), lambda: _imported(plan, files, progress))
        case Journal() as journal:
            return _loaded.get(journal, lambda: (_journalled(plan, journal, progress), None))
        case Twin(size, seed, plant_seed) as twin:
            settings = settings_for(unit, plan.settings)
            simulation = Simulation(settings, size, seed, plant_seed, progress=progress)
            progress(0.0, "Simulating")
            return _loaded.get((unit.name, twin, settings), lambda: (simulate(unit, simulation), None))


def _versions(files: Files) -> list[tuple[Any, ...]]:
    return [(path, path.stat().st_mtime_ns, path.stat().st_size) for path in importer.files_in(files.paths)]


def _imported(plan: Plan, files: Files, progress: Progress) -> tuple[History, Report]:
    reading = reading_of(plan, files, progress)
    progress(0.9, "Checking the samples")
    imported = importer.build(reading, plan.mapping, unit_of(plan).signals)
    return imported.history, imported.report


def _journalled(plan: Plan, journal: Journal, progress: Progress) -> History:
    parts, size, span = [], 0, journal.days * DAY_S
    with Store.open(plan.plant.database, plan.home) as store:
        end = store.journal.end(journal.station)
        for part in filter(None, store.journal.stretches(journal.station, end - span, end)):
            parts.append(part)
            progress(1 - (end - part.end) / span, "Reading the journal")
            if (size := size + len(part)) > MOST_JOURNAL_SAMPLES:
                raise Refusal(f"Those days hold over {MOST_JOURNAL_SAMPLES:,} samples. Choose fewer days.")
    if not parts:
        raise Refusal(f"The journal has no samples of {journal.station} yet. Choose files or the twin.")
    if any(source.kind == "twin" for source in plan.plant.station(journal.station).sources):
        parts.append(History.of([Sample.of(parts[0].start, "", SIMULATED, f"{plan.unit} twin")]))
    return History.join(parts)
