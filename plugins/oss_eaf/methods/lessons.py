"""What every method first takes from a history: clean records, the furnace's size, a calibrated forecast."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from oss_desktop.learning.intervals import Calibrator
from oss_desktop.learning.splits import forward_folds
from oss_desktop.sdk import MINUTE_S, Bars, Figure, Heat, Refusal, Table, Training
from oss_eaf.methods import heating
from oss_eaf.methods.drift import Drift
from oss_eaf.methods.forecast import Forecaster, Learned, Outlook
from oss_eaf.parameters import Parameters, Scope
from oss_eaf.records import Record, defect, records_of
from oss_eaf.review import ENDINGS, ending
from oss_eaf.settings import EafSettings
from oss_eaf.stages import Stage, stages_of

FEWEST_RECORDS = 10
MOST_RECORDS = 2000  # older doses tell of another lining and lance
MOST_LISTED = 500
UNPROVEN = Calibrator.cautious((), 1.7)

Fitter = Callable[[Sequence[Record]], tuple[Forecaster, list[Drift]]]


class Logged(NamedTuple):
    heat: Heat
    stages: list[Stage]
    records: list[Record]
    defect: str | None


@dataclass(frozen=True, eq=False)
class Lessons:
    """`records` are the sound doses in time order. `settings` has the inferred ones filled in."""

    heats: list[Logged]
    records: list[Record]
    settings: EafSettings
    inferred: dict[str, Any]

    @classmethod
    def of(cls, training: Training) -> Lessons:
        heats = []
        for heat in training.heats:
            stages = stages_of(heat, training.settings.oxygen_flow_nm3_min)
            records = records_of(heat, stages)
            heats.append(Logged(heat, stages, records, defect(heat, stages, records)))
        sound = (
            r for h in heats if h.defect != "Sample numbers out of order" for r in h.records if not r.fault
        )
        records = sorted(sound, key=lambda record: record.time)[-MOST_RECORDS:]
        inferred = _inferred(training, heats, records)
        return cls(heats, records, training.settings_with(inferred), inferred)

    def parameters(self, fit: Fitter) -> tuple[Parameters, list[Drift]]:
        """The forecast, with intervals from later doses than its fit, and the lance's drift at each dose."""
        if len(self.records) < FEWEST_RECORDS:
            defects = Counter(logged.defect for logged in self.heats if logged.defect).most_common(1)
            raise Refusal(
                f"Training needs at least {FEWEST_RECORDS} blows with the heat's mass and a carbon analysis "
                f"before and after; this history has {len(self.records)}. "
                + "".join(f"The commonest defect ({count} heats): {cause}. " for cause, count in defects)
                + "Add heats, or check that mass, oxygen and analysis.C are mapped."
            )
        carbon, temperature = [], []
        for earlier, later in forward_folds(len(self.records), first=0.4):
            forecaster, path = fit(self.records[earlier])
            learned = Learned(path[-1], UNPROVEN, UNPROVEN, UNPROVEN)
            for record in self.records[later]:
                outlook = Outlook(forecaster, learned, record.melt, record.time)
                carbon.append(outlook.error(record) / outlook.spread(record.nm3))
                temperature.append(
                    outlook.temperature_error(record) / heating.spread(record.melt, record.nm3)
                )
                learned = forecaster.after_carbon(learned, record)
        forecaster, path = fit(self.records)
        widths = (Calibrator.cautious(errors, rate=0.02) for errors in (carbon, carbon, temperature))
        masses, carbons = np.array([(r.melt.mass_kg, r.melt.carbon) for r in self.records]).T
        lightest, heaviest = np.quantile(masses, [0.01, 0.99]).tolist()
        scope = Scope(lightest, heaviest, float(np.quantile(carbons, 0.99)))
        return Parameters(forecaster, Learned(path[-1], *widths), scope), path

    def figures(self) -> tuple[Figure, ...]:
        ends = Counter(
            ending(logged.records[-1].carbon, grade)
            for logged in self.heats
            if not logged.defect and (grade := self.settings.grade(logged.heat.text("grade")))
        )
        shares = np.array([100 * ends[name] / max(ends.total(), 1) for name in ENDINGS])
        rejected = [(logged.heat.id, logged.defect) for logged in self.heats if logged.defect]
        note = f"{len(rejected)} of {len(self.heats)} heats have a defective record."
        return (
            *self._unknown_grades(),
            Bars(
                "Outcomes in the history", "% of heats", ENDINGS, shares, "By the sample after the last blow."
            ),
            Table("Defective heats", ("Heat", "Reason"), tuple(rejected[:MOST_LISTED]), note),
        )

    def _unknown_grades(self) -> Iterator[Table]:
        names = (logged.heat.text("grade") for logged in self.heats)
        if counts := Counter(name or "(none)" for name in names if self.settings.grade(name) is None):
            note = "Their blows were learned from. To get doses for them, add them to the setting grades."
            yield Table("Grades that get no dose", ("Grade", "Heats"), tuple(counts.most_common(50)), note)


def _inferred(training: Training, heats: Sequence[Logged], records: Sequence[Record]) -> dict[str, Any]:
    inferred: dict[str, Any] = {}
    if records:
        mass_kg = min(max(round(np.median([record.melt.mass_kg for record in records]), -1), 200), 400_000)
        blows = (blow for logged in heats for stage in logged.stages for blow in stage.blows)
        flows = [b.nm3 / (b.end - b.start) * MINUTE_S for b in blows if b.timed and b.nm3 and b.end > b.start]
        flows = [flow for flow in flows if 0.1 <= flow <= 1000]
        inferred["heat_mass_kg"] = float(mass_kg)
        if flows:
            inferred["oxygen_flow_nm3_min"] = round(float(np.median(flows)), 1)
    if "grade" not in training.history.signals and len(training.settings.grades) == 1:
        (inferred["assumed_grade"],) = training.settings.grades
    return inferred
