"""The naive method: the last reading, and a drop of a + b × time to the caster."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from oss_desktop.sdk import Fit, Training
from oss_ladle.methods.furnace import fit_furnace
from oss_ladle.methods.records import FEWEST_ARRIVALS, Arrival, arrivals_of, calibrator, records_of, timing_of
from oss_ladle.parameters import Transport
from oss_ladle.transport import Line


def train(training: Training) -> Fit:
    records = records_of(training)
    model, figures = fit_furnace(training, records)
    arrivals = arrivals_of(records, model)
    if len(arrivals) >= FEWEST_ARRIVALS:
        split = int(0.7 * len(arrivals))
        earlier = _fit_line(arrivals[:split])
        errors = calibrator([arrival.error(earlier) for arrival in arrivals[split:]])
        model = replace(model, transport=replace(_fit_line(arrivals), errors=errors))
    return Fit(model, figures)


def _fit_line(arrivals: Sequence[Arrival]) -> Transport:
    rows = np.array([(1.0, arrival.minutes) for arrival in arrivals])
    fixed_c, c_per_min = np.linalg.lstsq(rows, [arrival.drop for arrival in arrivals])[0].tolist()
    return Transport(timing_of(arrivals), Line(fixed_c, c_per_min), calibrator([]))
