"""A station's models: candidates, the shadow, and the one in service. Every change is journalled."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from oss_desktop.sdk import Model, Refusal
from oss_desktop.store import records, schema
from oss_desktop.store.connection import insert, transaction
from oss_desktop.store.journal import Journal
from oss_desktop.store.records import MODEL, Record


@dataclass(frozen=True)
class Listing:
    """Model ids. `approved` are those that a rollback goes back through, with the one in service last.

    `replaced` was in service until `since`. `changes` are the records behind all this.
    """

    added: tuple[str, ...] = ()
    approved: tuple[str, ...] = ()
    shadow: str | None = None
    replaced: str | None = None
    since: float = 0.0
    changes: tuple[Record, ...] = field(default=(), compare=False)

    @property
    def in_service(self) -> str | None:
        return self.approved[-1] if self.approved else None

    @classmethod
    def of(cls, changes: Iterable[Record]) -> Listing:
        listing = cls()
        for record in changes:
            listing = replace(listing._after(record), changes=(*listing.changes, record))
        return listing

    def _after(self, record: Record) -> Listing:
        model = record.body["model"]
        switched = replace(self, replaced=self.in_service, since=record.time)
        match record.body["change"]:
            case "added" if model not in self.added:
                return replace(self, added=(*self.added, model))
            case "shadow":
                return replace(self, shadow=model)
            case "approved" if model != self.in_service:
                shadow = None if self.shadow == model else self.shadow
                return replace(switched, approved=(*self.approved, model), shadow=shadow)
            case "rolled back":
                return replace(switched, approved=self.approved[:-1])
        return self


class Registry:
    """Callers check first that the model suits the station, with `Station(unit, model, settings)`."""

    def __init__(self, engine: sa.Engine, journal: Journal) -> None:
        self._engine = engine
        self._journal = journal

    def listing(self, station: str) -> Listing:
        changes = self._journal.records(station, MODEL)
        return Listing.of(sorted(changes, key=lambda record: record.sequence))  # PCs' clocks may differ

    def get(self, model_id: str) -> Model:
        with transaction(self._engine) as connection:
            content = connection.scalar(
                sa.select(schema.models.c.content).where(schema.models.c.id == model_id)
            )
        if content is None:
            raise Refusal(f"The model {model_id} is not in this plant's registry. Import its file.")
        return Model.from_content(content, f"The model {model_id}")

    def add(self, station: str, model: Model, by: str) -> None:
        """Keep a model as one of the station's candidates."""
        if model.id not in self.listing(station).added:
            with transaction(self._engine) as connection:
                new = insert(connection, schema.models).values(id=model.id, content=model.content)
                connection.execute(new.on_conflict_do_nothing())
                records.write(connection, [_change(station, "added", model.id, by)])

    def approve(self, station: str, model: Model, by: str) -> None:
        change = _change(station, "approved", model.id, by)
        self.add(station, model, by)
        self._journal.append([change])

    def shadow(self, station: str, model: Model | None, by: str) -> None:
        """Run a model beside the one in service, unseen by the operator; None stops that."""
        if model:
            self.add(station, model, by)
        self._journal.append([_change(station, "shadow", model.id if model else None, by)])

    def rollback(self, station: str, by: str) -> None:
        approved = self.listing(station).approved
        if len(approved) < 2:
            raise Refusal(f"{station} has no earlier model to go back to. Approve another one instead.")
        self._journal.append([_change(station, "rolled back", approved[-2], by)])


def _change(station: str, change: str, model_id: str | None, by: str) -> Record:
    if not by.strip():
        raise Refusal("A change of model needs the name of the person who makes it. Give one.")
    return Record(station, MODEL, time.time(), {"change": change, "model": model_id}, who=by.strip())
