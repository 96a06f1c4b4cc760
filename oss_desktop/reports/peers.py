"""Holds a heat against the good heats around it."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from oss_desktop.reports.document import titled
from oss_desktop.reports.findings import Finding
from oss_desktop.reports.study import Study
from oss_desktop.sdk import MINUTE_S, Floats, Kind, Review, Table, counted

REACH = 400  # heats either side, so that the cost does not grow with the history
MOST_PEERS = 100
FEWEST_PEERS = 5
MOST_DIFFERENCES = 6
MOST_FURTHER_TAGS = 3  # a long analysis must not crowd out the process that led to it
MEAN = ", mean"
ENVELOPE = (10, 50, 90)


class Peers(NamedTuple):
    findings: list[Finding]
    description: str


def peers_of(study: Study, finding: Finding) -> Peers:
    """Good heats of its grade if there are enough; else good heats; else any others."""
    around = study.findings[max(0, finding.place - REACH) : finding.place + REACH + 1]
    others = sorted((f for f in around if f is not finding), key=lambda f: abs(f.place - finding.place))
    good, word = [f for f in others if f.outcome.good], study.unit.heat_word
    same = [f for f in good if f.grade == finding.grade][:MOST_PEERS]
    if finding.grade and len(same) >= 2 * FEWEST_PEERS:
        return Peers(same, f"the nearest {counted(len(same), f'good {word}')} of grade {finding.grade}")
    kind = "good" if len(good) >= FEWEST_PEERS else "other"
    chosen = (good if kind == "good" else others)[:MOST_PEERS]
    shortage = " (too few are known to be good)" * (kind == "other")
    return Peers(chosen, f"the nearest {counted(len(chosen), f'{kind} {word}')}{shortage}")


def differences(study: Study, finding: Finding) -> Table | str:
    """The figures in which the heat lies furthest outside the range of its peers."""
    if study.is_unfinished(finding):
        return f"The {study.unit.heat_word} was still under way where the data ends."
    peers = peers_of(study, finding)
    reviews = [study.run.reviews[one.place] for one in (finding, *peers.findings)]
    ranked = []
    for name, values in _figures(study, reviews):
        theirs = values[1:][np.isfinite(values[1:])]
        if len(theirs) >= FEWEST_PEERS and math.isfinite(ours := float(values[0])):
            low, middle, high = np.percentile(theirs, ENVELOPE).tolist()
            if (outside := max(low - ours, ours - high)) > 0:
                spread = high - low or float(np.ptp(theirs)) or outside
                ranked.append((outside / spread, (name, ours, low, middle, high)))
    if len(peers.findings) < FEWEST_PEERS:
        return f"There are too few others to compare this {study.unit.heat_word} with."
    if not ranked:
        return f"Nothing that was recorded sets it apart from {peers.description}."
    furthest = [row for _, row in sorted(ranked, reverse=True)]
    process = [row for row in furthest[MOST_DIFFERENCES:] if row[0].endswith(MEAN)]
    rows = (*furthest[:MOST_DIFFERENCES], *process[:MOST_FURTHER_TAGS])
    columns = ("Figure", f"This {study.unit.heat_word}", "Usual: from", "median", "to")
    note = f"Usual is the middle 80% of {peers.description}. A difference is a lead, not a proven cause."
    return Table("What set it apart", columns, rows, note)


def _figures(study: Study, reviews: list[Review]) -> Iterator[tuple[str, Floats]]:
    """Each figure's name, and its value for each review."""
    signals = study.unit.signals
    if study.unit.has_heats:
        yield "Duration (min)", np.array([((r.heat.ended or r.end) - r.start) / MINUTE_S for r in reviews])
    present = Counter(name for r in reviews for name in {s.signal for s in r.heat.samples})
    for name in sorted(present):
        signal = signals.find(name)
        if signal is None or signal.form != "number" or signal.ends_heat:
            continue
        label, samples = titled(signal.label(name), signal.unit), [r.heat.all(name) for r in reviews]
        if signal.kind is Kind.EVENT:
            yield f"{label}, total", np.array([sum(s.value for s in its) for its in samples], float)
            continue
        first, last = (np.array([its[i].value if its else math.nan for its in samples]) for i in (0, -1))
        if signal.kind is Kind.READING and len(samples[0]) > 1:
            yield from ((f"{label}, first", first), (f"{label}, last", last))
        else:
            yield label, first if signal.kind is Kind.READING else last
    tags = {name: signal for name in study.history.tags if (signal := signals.find(name))}
    if tags:
        starts = [lead_up(study, review) for review in reviews]
        means = reviews[0].tags.window(list(tags), starts, [review.end for review in reviews]).mean
        for (name, signal), column in zip(tags.items(), means.T, strict=True):
            yield f"{titled(signal.label(name), signal.unit)}{MEAN}", column


def lead_up(study: Study, review: Review) -> float:
    """From when plantwide signals bear on it: a batch is shaped by what the unit remembers before it."""
    return review.start - study.unit.memory_s / 2 * study.unit.has_heats
