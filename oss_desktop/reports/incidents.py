"""A period's alarms and outages."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from oss_desktop.reports.document import Block, moment
from oss_desktop.reports.findings import Finding
from oss_desktop.reports.study import Study
from oss_desktop.sdk import GAP, LINK, MINUTE_S, Table, from_iso

MOST_LISTED = 40
SILENT_PERIODS = 10
SHORTEST_SILENCE_S = 10 * MINUTE_S


class Outage(NamedTuple):
    start: float
    end: float
    what: str


def alarm_blocks(study: Study, findings: Sequence[Finding], start: float, end: float) -> list[Block]:
    if study.logbook.alarms is None:
        return _replayed_alarms(study, findings)
    raised = [one for one in study.logbook.alarms if one.start <= end and one.ended >= start]
    if not raised:
        return ["The journal has no alarm in this period."]
    rows = tuple(
        (moment(one.start, study.zone), one.title, one.heat, _minutes(one.start, one.ended), one.handling)
        for one in raised
    )
    listed = _latest(
        "Alarms", ("Raised", "Alarm", study.unit.heat_word.capitalize(), "Minutes", "Handling"), rows
    )
    counts = Table(
        "Alarms by kind", ("Alarm", "Times"), tuple(Counter(a.title for a in raised).most_common())
    )
    return [counts, listed] if len(rows) > 5 else [listed]


def outage_blocks(study: Study, start: float, end: float) -> list[Block]:
    found = [one for one in outages(study) if one.start <= end and one.end >= start]
    if not found:
        return ["No outage is recorded in this period."]
    rows = tuple((moment(one.start, study.zone), _minutes(one.start, one.end), one.what) for one in found)
    return [_latest("Outages", ("From", "Minutes", "What"), rows)]


def outages(study: Study) -> list[Outage]:
    """Lost links and lost data; and times when every tag fell silent, unless one of those explains it."""
    recorded = list(_links_down(study))
    for gap in study.plant.all(GAP):
        with suppress(ValueError):
            recorded.append(Outage(from_iso(gap.text), gap.time, "Data was lost"))
    silences = (s for s in _silences(study) if not any(r.start < s.end and s.start < r.end for r in recorded))
    return sorted([*recorded, *silences])


def _links_down(study: Study) -> Iterator[Outage]:
    down: float | None = None
    for sample in study.plant.all(LINK):
        if sample.text == "down":
            down = sample.time if down is None else down
        elif down is not None:
            yield Outage(down, sample.time, "The link to the plant was down")
            down = None
    if down is not None:
        yield Outage(down, math.inf, "The link to the plant was down")


def _silences(study: Study) -> Iterator[Outage]:
    if not study.history.tags:
        return
    arrivals = study.history.periods(MINUTE_S)
    steps = np.diff(arrivals)
    if len(steps) and np.median(steps) <= SHORTEST_SILENCE_S:
        longest = max(SHORTEST_SILENCE_S, SILENT_PERIODS * float(np.median(steps)))
        for index in np.flatnonzero(steps > longest):
            yield Outage(float(arrivals[index]), float(arrivals[index + 1]), "No signal arrived")


def _replayed_alarms(study: Study, findings: Sequence[Finding]) -> list[Block]:
    if not (study.run.model and study.unit.alarms and findings):
        return ["Alarms are kept in the journal, and a history file has none."]
    passed = Counter(
        (name, finding.outcome.good is False)
        for finding in findings
        for name in {
            name
            for checked in study.run.reviews[finding.place].checked
            for name, margin in checked.advice.margins.items()
            if margin > 0
        }
    )
    rows = tuple(
        (
            alarm.title,
            alarm.priority,
            passed[alarm.name, False] + passed[alarm.name, True],
            passed[alarm.name, True],
        )
        for alarm in study.unit.alarms
    )
    columns = ("Alarm", "Priority", f"{study.unit.heat_word.capitalize()} count", "Of those, missed")
    note = "A file holds no alarms. These limits were passed in the replay, when a prediction was checked."
    return [Table("Alarm limits passed", columns, rows, note)]


def _minutes(start: float, end: float) -> float | str:
    return round((end - start) / MINUTE_S, 1) if math.isfinite(end) else "not over"


def _latest(title: str, columns: tuple[str, ...], rows: tuple[tuple[str | float, ...], ...]) -> Table:
    note = f"The latest {MOST_LISTED} of {len(rows):,}." * (len(rows) > MOST_LISTED)
    return Table(title, columns, rows[-MOST_LISTED:], note)
