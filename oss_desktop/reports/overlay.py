"""Heats on one axis, aligned on an event, against the envelope of good heats."""

from collections.abc import Sequence

import numpy as np

from oss_desktop.reports.document import Chart, Style, Trace, titled
from oss_desktop.reports.findings import Anchor, Finding
from oss_desktop.reports.peers import ENVELOPE, FEWEST_PEERS, Peers, lead_up, peers_of
from oss_desktop.reports.study import Study
from oss_desktop.sdk import MINUTE_S, Floats, Kind, Review, Signal

GRID_POINTS = 240
START = Anchor()


def signal_choices(study: Study) -> dict[str, str]:
    """The titles of the numbers that can be overlaid, by name, with those of the unit's trends first."""
    trended = [name for trend in study.unit.trends for name in (*trend.signals, trend.name)]
    names = dict.fromkeys([*trended, *sorted(study.history.signals, key=str.casefold)])
    return {
        name: titled(signal.label(name), signal.unit)
        for name in names
        if name in study.history.signals
        and (signal := study.unit.signals.find(name))
        and signal.form == "number"
    }


def anchor_choices(study: Study) -> dict[Anchor, str]:
    choices = {START: "Start", Anchor(last=True): "End"}
    for name in sorted(study.history.signals - study.history.tags.keys(), key=str.casefold):
        if (signal := study.unit.signals.find(name)) and signal.kind is not Kind.STATE:
            label = signal.label(name)
            choices |= {Anchor(name): f"First: {label}", Anchor(name, True): f"Last: {label}"}
    return choices


def overlay(study: Study, findings: Sequence[Finding], name: str, anchor: Anchor = START) -> Chart:
    """The envelope is of the first finding's peers. Doses are shown as running totals."""
    signal = study.unit.signals.find(name) or Signal(name, name, Kind.READING)
    peers, word = peers_of(study, findings[0]), study.unit.heat_word
    counts = [len(study.run.reviews[f.place].heat.all(name)) for f in (*findings, *peers.findings)]
    if signal.kind is Kind.READING and any(counts) and sum(count > 1 for count in counts) < len(counts) / 5:
        return _heat_by_heat(study, findings, peers, name, signal)
    courses = {f.place: _course(study, f, name, signal, anchor) for f in (*findings, *peers.findings)}
    own = [(f"{word.capitalize()} {f.name}", course) for f in findings if (course := courses[f.place])]
    theirs = [course for finding in peers.findings if (course := courses[finding.place])]
    sparse = signal.kind is Kind.READING and not signal.plantwide
    traces = [Trace(label, *course, style="joined" if sparse else "line") for label, course in own]
    if envelope := _envelope(theirs):
        traces.insert(0, envelope)
        note = f"The band is the middle 80% of {peers.description}, and the dashed line their median."
    else:
        note = f"There is no band: it needs {FEWEST_PEERS} others with a course of this signal."
    if missing := [finding.name for finding in findings if not courses[finding.place]]:
        note += f" The signal or the event is missing from {word} {', '.join(missing)}."
    event = anchor_choices(study).get(anchor, anchor.signal).replace(":", "")
    label = signal.label(name) + ", running total" * (signal.kind is Kind.EVENT)
    x_label = f"Minutes from the {event[0].lower()}{event[1:]}"
    return Chart(
        f"{label} against the usual course", x_label, titled(label, signal.unit), tuple(traces), note
    )


def _heat_by_heat(
    study: Study, findings: Sequence[Finding], peers: Peers, name: str, signal: Signal
) -> Chart:
    """A signal that is read once a heat has no course, so it is drawn at each heat's own time."""

    def points(label: str, heats: Sequence[Finding], style: Style = "points") -> Trace:
        samples = [sample for f in heats for sample in study.run.reviews[f.place].heat.all(name)]
        time, value = np.array([(s.time, s.value) for s in samples]).reshape(-1, 2).T
        return Trace(label, time, value, style=style)

    word, label = study.unit.heat_word, signal.label(name)
    traces = [points("Usual", peers.findings, "background")]
    traces += [points(f"{word.capitalize()} {finding.name}", [finding]) for finding in findings]
    note = f"It is read once a {word}. The grey points are {peers.description}."
    drawn = tuple(trace for trace in traces if len(trace.x))
    return Chart(f"{label}, {word} by {word}", "", titled(label, signal.unit), drawn, note, study.zone)


def _course(
    study: Study, finding: Finding, name: str, signal: Signal, anchor: Anchor
) -> tuple[Floats, Floats] | None:
    review = study.run.reviews[finding.place]
    if (zero := _anchored(review, anchor)) is None:
        return None
    if samples := review.heat.all(name):
        time, value = np.array([(sample.time, sample.value) for sample in samples]).T
        if signal.kind is Kind.EVENT:
            time, value = np.append(review.start, time), np.append(0, value.cumsum())
        if signal.kind is not Kind.READING:
            time, value = np.append(time.repeat(2)[1:], max(review.end, time[-1])), value.repeat(2)
    else:
        start = lead_up(study, review)
        tags = review.tags.as_of(review.end + study.unit.memory_s)
        time, value = tags.between(name, start, review.end)
    return ((time - zero) / MINUTE_S, value) if len(time) else None


def _anchored(review: Review, anchor: Anchor) -> float | None:
    if not anchor.signal:
        return (review.heat.ended or review.end) if anchor.last else review.start
    samples = review.heat.all(anchor.signal)
    return samples[-anchor.last].time if samples else None


def _envelope(courses: Sequence[tuple[Floats, Floats]]) -> Trace | None:
    """Only where enough of the courses have a value."""
    if len(courses) < FEWEST_PEERS:
        return None
    enough = max(FEWEST_PEERS, len(courses) // 5)
    first = sorted(x[0] for x, _ in courses)[enough - 1]
    last = sorted(x[-1] for x, _ in courses)[-enough]
    grid = np.linspace(first, max(first, last), GRID_POINTS)
    values = np.array([np.interp(grid, x, y, np.nan, np.nan) for x, y in courses])
    kept = np.isfinite(values).sum(axis=0) >= enough
    if last <= first or not kept.any():
        return None
    low, middle, high = np.nanpercentile(values[:, kept], ENVELOPE, axis=0)
    return Trace("Usual", grid[kept], middle, low, high, "envelope")
