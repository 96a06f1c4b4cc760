"""Finished doses with their results, and why a heat's record cannot be learned from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from oss_desktop.sdk import Heat, Sample
from oss_eaf.physics import DEMAND
from oss_eaf.stages import Melt, Stage, melt_at, probe_after

NO_FIRST_CARBON = "No carbon analysis before the first blow"
MOST_NM3_PER_T = 60.0
LARGEST_CARBON_RISE = 0.05


@dataclass(frozen=True)
class Record:
    """One dose between two carbon samples. `known_at` is when the last part of it first arrived."""

    melt: Melt
    nm3: float
    carbon: float
    probe: Sample | None
    time: float
    known_at: float

    @property
    def fault(self) -> str | None:
        melt = self.melt
        if math.isnan(melt.mass_kg):
            return "No mass"
        if math.isnan(self.nm3):
            return "A blow without its amount of oxygen"
        if math.isnan(melt.carbon):
            return NO_FIRST_CARBON
        if self.carbon > melt.carbon + LARGEST_CARBON_RISE:
            return "Carbon rose during a blow"
        given, needed = self.nm3 / melt.tonnes, (melt.carbon - self.carbon) * DEMAND["C"]
        if needed > 1.5 * given + 0.5:
            return "More carbon went than the recorded oxygen can burn"
        if given > MOST_NM3_PER_T or (given > 4 * needed + 5 and self.carbon > 0.08):
            return "Far more oxygen recorded than the heat can have taken"
        return None


def record_at(heat: Heat, stages: Sequence[Stage], index: int) -> Record:
    """Of a stage that has another after it."""
    stage, result = stages[index], stages[index + 1].samples[0]
    ends = {blow.end for blow in stage.blows}
    parts = (result, *(dose for dose in heat.all("oxygen") if dose.time in ends))
    return Record(
        melt_at(heat, stages, index),
        stage.nm3,
        stages[index + 1].carbon(0),
        probe_after(heat, stages, index),
        stage.blows[-1].end,
        max(map(heat.first_known, parts)),
    )


def records_of(heat: Heat, stages: Sequence[Stage]) -> list[Record]:
    return [record_at(heat, stages, index) for index in range(len(stages) - 1)]


def defect(heat: Heat, stages: Sequence[Stage], records: Sequence[Record]) -> str | None:
    """Why the heat as a whole is unfit for training."""
    numbers = [sample.value for sample in heat.all("sample_number")]
    if any(later < earlier for earlier, later in pairwise(numbers)):
        return "Sample numbers out of order"
    if not stages[0].blows:
        return "No oxygen recorded"
    if stages[-1].blows:
        return "No carbon analysis after the last blow"
    faults = [fault for record in records if (fault := record.fault)]
    return min(faults, key=NO_FIRST_CARBON.__eq__, default=None)
