"""The naive method: everything stays as it is."""

from oss_bfgas.methods.study import Study
from oss_bfgas.parameters import as_it_is
from oss_desktop.sdk import Fit, Training


def train(training: Training) -> Fit:
    study = Study.of(training, fitted_share=0.5)
    return study.finish(as_it_is(study.frame, study.checked))
