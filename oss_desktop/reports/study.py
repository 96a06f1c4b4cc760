"""A history indexed by heat: what the workbench browses and what every report is made from."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from typing import Any

from oss_desktop.reports.document import moment
from oss_desktop.reports.findings import Finding, Selection
from oss_desktop.reports.logbook import Logbook
from oss_desktop.reports.runs import Run
from oss_desktop.sdk import (
    ACCEPTED,
    OVERRIDDEN,
    Checked,
    Heat,
    History,
    Model,
    Progress,
    Refusal,
    Review,
    Sample,
    Unit,
    quietly,
    settings_for,
)
from oss_desktop.training.scoring import reviews

EVERYTHING = Selection()


@dataclass(frozen=True, eq=False)
class Subject:
    """What is studied. Samples from before `since` only warm the model up.

    It is `simulated` if the history says so, too.
    """

    unit: Unit
    history: History
    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    zone: tzinfo = UTC
    since: float = -math.inf
    logbook: Logbook = field(default_factory=Logbook)
    simulated: bool = False


class Study:
    """Making one is the indexing pass. The model predicts only for the `period`, or for that one `heat`."""

    def __init__(
        self,
        subject: Subject,
        model: Model | None,
        progress: Progress = quietly,
        period: Selection = EVERYTHING,
        heat: str = "",
    ) -> None:
        self.subject, self.unit, self.history = subject, subject.unit, subject.history
        self.zone, self.logbook, self._period, self._heat = subject.zone, subject.logbook, period, heat
        self.settings = settings_for(self.unit, subject.settings, model)
        self.simulated = subject.simulated or self.history.simulated
        progress(0.0, f"Finding each {self.unit.heat_word}")
        found = reviews(self.unit, self.settings, self.history, self.zone)
        self._reviews = [review for review in found if review.start >= subject.since]
        rows = self.history.rows
        self.plant = Heat("", tuple(rows.take(rows.heat == "").samples()))
        self.run = self.replay(model, progress)
        self.findings = [self._finding(place) for place in range(len(self._reviews))]

    @property
    def main(self) -> str:
        """The name of the prediction that is the unit's main figure."""
        return self.unit.trends[0].name if self.unit.trends else ""

    def replay(self, model: Model | None, progress: Progress = quietly) -> Run:
        """Any model over the same heats and checks."""
        settings = self.subject.settings
        return Run(self.unit, model, settings, self.history, self._reviews, self._wanted, progress)

    def selected(self, selection: Selection) -> list[Finding]:
        def notes(finding: Finding) -> Iterable[str]:
            return (note.text for note in self.logbook.notes_on(self.heat_key(finding), finding.start))

        return [finding for finding in self.findings if selection.holds(finding, notes)]

    def named(self, name: str, selection: Selection) -> Finding:
        """Of heats that share an id, the latest in the selection."""
        for finding in reversed(self.selected(selection)):
            if finding.name == name.strip():
                return finding
        word = self.unit.heat_word
        example = f", such as {self.findings[-1].name!r}" if self.findings else ""
        raise Refusal(f"{self.subject.name} has no {word} {name!r} in that period. Give one it has{example}.")

    def heat_key(self, finding: Finding) -> str:
        """The heat's id. Unlike its name, a shift's is the same in every time zone."""
        return self._reviews[finding.place].heat.id

    def is_unfinished(self, finding: Finding) -> bool:
        heat = self._reviews[finding.place].heat
        unjudged = heat.ended is None and finding.outcome.good is None
        return self.unit.has_heats and unjudged and self.unit.on_screen(heat, self.history.end)

    def samples_of(self, review: Review) -> tuple[Sample, ...]:
        """A heat's samples; or what operators did during a shift."""
        if self.unit.has_heats:
            return review.heat.samples
        return tuple(sample for sample in self.plant.samples if review.start < sample.time <= review.end)

    def largest_error(self, review: Review) -> Checked | None:
        errors = [
            (abs(prediction.value - one.check.measured), one)
            for one in review.checked
            if one.check.name == self.main and (prediction := one.prediction)
        ]
        return max(errors, key=lambda pair: pair[0])[1] if errors else None

    def _name(self, review: Review) -> str:
        return review.heat.id if self.unit.has_heats else moment(review.start, self.zone)

    def _wanted(self, review: Review) -> bool:
        return self._period.start <= review.start < self._period.end and self._heat in (
            "",
            self._name(review),
        )

    def _finding(self, place: int) -> Finding:
        review = self.run.reviews[place]
        responses = [s for s in self.samples_of(review) if s.signal in (ACCEPTED, OVERRIDDEN) and s.usable]
        worst = self.largest_error(review)
        return Finding(
            place,
            self._name(review),
            review.start,
            review.end,
            review.heat.text("grade") or "",
            self.run.outcomes[place],
            sum(sample.signal == ACCEPTED for sample in responses),
            tuple(sample.text for sample in responses if sample.signal == OVERRIDDEN),
            *((worst.check.measured, worst.prediction.value) if worst and worst.prediction else ()),
        )
