"""Asks a station what it would have said."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from oss_desktop.sdk import MINUTE_S, Action, Advice, History, Kind, Progress, Station, Unit, quietly

ANSWER_EVERY_S = 15 * MINUTE_S


class Question(NamedTuple):
    time: float
    heat: str
    trying: Action | None = None


def answers(
    station: Station, history: History, questions: Sequence[Question], progress: Progress = quietly
) -> Iterator[tuple[int, Advice]]:
    """Each question's position and its answer, in time order."""
    fed = station.latest
    order = sorted(range(len(questions)), key=lambda position: questions[position].time)
    for done, position in enumerate(order):
        time, heat, trying = questions[position]
        if time > fed:
            station.update(history.between(fed, time))
            fed = time
        if done % 50 == 0:
            progress(done / len(order), "Replaying")
        yield position, station.advise(heat, time, trying)


def moments(unit: Unit, history: History) -> list[Question]:
    """Each instant that brings a heat a reading or an event; every quarter hour for a unit without heats."""
    if not unit.has_heats:
        ends = (history.periods(ANSWER_EVERY_S) // ANSWER_EVERY_S).astype(int)
        return [Question(n * ANSWER_EVERY_S, "") for n in range(ends[0], ends[-1] + 1)] if history else []
    rows = history.rows
    found = ((name, unit.signals.find(name)) for name in set(rows.signal.tolist()))
    newsworthy = {name for name, signal in found if signal and signal.kind is not Kind.STATE}
    columns = zip(rows.known_at.tolist(), rows.heat.tolist(), rows.signal.tolist(), strict=True)
    return list(
        dict.fromkeys(Question(t, heat) for t, heat, signal in columns if heat and signal in newsworthy)
    )
