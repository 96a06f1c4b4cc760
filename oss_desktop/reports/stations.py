"""A station's journal as the subject of a study, and the model that goes with it."""

import math

from oss_desktop.engine.plant import Plant
from oss_desktop.reports.logbook import Logbook
from oss_desktop.reports.study import Subject
from oss_desktop.sdk import DAY_S, Unit
from oss_desktop.store.database import Store

WARM_UP_S = 3 * DAY_S
PLAYED = ("twin", "replay")


def journal_subject(
    store: Store, plant: Plant, unit: Unit, station: str, since: float, until: float = math.inf
) -> Subject:
    entry = plant.station(station)
    history = store.journal.history(station, since - WARM_UP_S, until)
    played = entry.sources and all(source.kind in PLAYED for source in entry.sources)
    # A simulated history says so only at its start, which may lie before this part.
    first = next(store.journal.stretches(station, with_tags=False), history) if played else history
    name = f"The journal of {entry.title or station}"
    logbook = Logbook.read(store.journal, station, with_alarms=True)
    return Subject(unit, history, name, entry.settings, plant.timezone, since, logbook, first.simulated)


def serving(store: Store, station: str) -> str | None:
    """The id of the model in service; or else of the one that the plant file gave to a twin or a replay."""
    listing = store.models.listing(station)
    given = (change.body["model"] for change in reversed(listing.changes) if change.who == "the plant file")
    return listing.in_service or next(given, None)
