"""The plant's fixed dose, with the textbook's balance for its expected result."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from oss_desktop.sdk import Fit, Training
from oss_eaf.methods import fitting, heating
from oss_eaf.methods.drift import Drift
from oss_eaf.methods.forecast import Forecaster
from oss_eaf.methods.lessons import Lessons
from oss_eaf.records import Record

TRIM_SHARE = 0.1  # of the first blow, for a history without second blows


def train(training: Training) -> Fit:
    lessons = Lessons.of(training)
    parameters, _ = lessons.parameters(_unfitted)
    firsts = [record.nm3 for record in lessons.records if record.melt.first]
    laters = [record.nm3 for record in lessons.records if not record.melt.first]
    first = training.options.first_blow_nm3 or median(firsts or laters)
    later = training.options.later_blow_nm3 or median(laters or [TRIM_SHARE * first])
    return Fit(replace(parameters, fixed_nm3=(first, later)), lessons.figures(), lessons.inferred)


def _unfitted(records: Sequence[Record]) -> tuple[Forecaster, list[Drift]]:
    balance = fitting.textbook(records)
    forecaster = Forecaster(balance, heating.fitted([], balance.usual.mean[1, :3]), follows=False)
    return forecaster, [Drift(size=0.0, memory=1.0, heat_s=1.0, time=0.0, variance=0.0)]
