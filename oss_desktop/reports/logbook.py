"""What the journal adds to a history: the alarms that operators saw, and engineers' notes."""

import getpass
import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from oss_desktop.sdk import Refusal
from oss_desktop.sdk.heats import FORGOTTEN_AFTER_S
from oss_desktop.store.journal import Journal
from oss_desktop.store.records import ALARM, NOTE, Record

LONGEST_NOTE = 2000


class Note(NamedTuple):
    """`began` tells apart heats that share an id."""

    began: float
    written: float
    who: str
    text: str


@dataclass(frozen=True)
class Episode:
    """An alarm from when it was raised. `ended` is infinite while it stands."""

    title: str
    heat: str
    start: float
    ended: float = math.inf
    handling: str = "Not acknowledged"


@dataclass
class Logbook:
    """`owner` is a station, or the name under which a file's notes are kept. A file has no `alarms`."""

    owner: str = ""
    notes: dict[str, list[Note]] = field(default_factory=dict)
    alarms: list[Episode] | None = None

    @classmethod
    def read(cls, journal: Journal, owner: str, with_alarms: bool) -> Logbook:
        logbook = cls(owner, alarms=episodes(journal.records(owner, ALARM)) if with_alarms else None)
        for record in journal.records(owner, NOTE):
            logbook._take(record)
        return logbook

    def notes_on(self, heat: str, began: float) -> list[Note]:
        return [note for note in self.notes.get(heat, ()) if abs(note.began - began) < FORGOTTEN_AFTER_S]

    def write_note(self, journal: Journal, heat: str, began: float, text: str) -> None:
        if not 0 < len(text := text.strip()) <= LONGEST_NOTE:
            raise Refusal(f"A note has 1 to {LONGEST_NOTE:,} characters. Write it again.")
        record = Record(
            self.owner, NOTE, began, {"text": text, "written": time.time()}, heat, getpass.getuser()
        )
        journal.append([record])
        self._take(record)

    def _take(self, record: Record) -> None:
        note = Note(record.time, record.body["written"], record.who, record.body["text"])
        self.notes.setdefault(record.heat, []).append(note)


def episodes(changes: Iterable[Record]) -> list[Episode]:
    found: dict[tuple[str, float], Episode] = {}
    current: dict[str, tuple[str, float]] = {}
    for change in changes:
        name, since, state = change.body["name"], change.body["since"], change.body["state"]
        earlier, key = current.get(name), (name, since)
        if earlier and earlier != key:
            found[earlier] = replace(found[earlier], ended=min(found[earlier].ended, since))
        current[name] = key
        episode = found.get(key) or Episode(change.body["title"], change.heat, since)
        if state in ("returned", "normal"):
            episode = replace(episode, ended=min(episode.ended, change.time))
        if change.who:
            deed = "Shelved" if state == "shelved" else "Acknowledged"
            episode = replace(episode, handling=f"{deed} by {change.who}")
        found[key] = episode
    return list(found.values())
