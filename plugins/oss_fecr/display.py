"""Gathers what the screen shows beside a prediction."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from oss_desktop.sdk import DAY_S, MINUTE_S, Curve, Display, Known, Target
from oss_fecr.features import Moment
from oss_fecr.forecast import Forecast
from oss_fecr.settings import FurnaceSettings
from oss_fecr.state import Electrode, FurnaceState, RunTap

TAPS_SHOWN = 12
DRIVERS_SHOWN = 5
ELECTRODES_FRESH_S = 65 * MINUTE_S  # some plants log them by the hour


def display_of(
    settings: FurnaceSettings,
    known: Known,
    moment: Moment,
    forecast: Forecast,
    predicted: Mapping[str, tuple[float, float, float]],
) -> Display:
    taps = moment.earlier[::-1]
    run = [RunTap(tap.id, predicted.get(tap.id), tap.silicon) for tap in taps]
    limits = settings.lower_limit_percent, settings.upper_limit_percent
    state = FurnaceState(
        moment.own.id if moment.own else "",
        *limits,
        tuple(run[-TAPS_SHOWN:]),
        forecast.drivers(DRIVERS_SHOWN),
        tuple(_electrodes(settings, known)),
    )
    due = moment.time
    if taps and not moment.own:
        due = max(due, taps[-1].start + forecast.predictor.layout.period_s)
    past = [(tap.start, *predicted[tap.id]) for tap in taps if tap.id in predicted]
    time, value, low, high = np.array([*past, (due, *forecast.prediction[1:4])], float).T
    curves = [Curve("Si", "Predicted", time, value, low, high)]
    if measured := [(tap.start, tap.silicon) for tap in taps if tap.silicon is not None]:
        time, value = np.array(measured).T
        curves.append(Curve("Si", "Measured", time, value, role="reading"))
    if pending := [(t.start, predicted[t.id][0]) for t in taps if t.silicon is None and t.id in predicted]:
        time, value = np.array(pending).T
        curves.append(Curve("Si", "Result pending", time, value, role="pending"))
    facts: tuple[str, ...] = ()
    if moment.pending is not None:
        last = moment.earlier[moment.pending]
        facts = (f"Last result {last.silicon:.2f}% Si, tap {last.id}",)
    return Display(state, tuple(curves), (Target("Si", *limits),), facts)


def _electrodes(settings: FurnaceSettings, known: Known) -> Iterator[Electrode]:
    patterns = (settings.resistance_tag, settings.holder_tag, settings.current_tag)
    names = [pattern.replace("#", str(n + 1)) for n in range(settings.electrodes) for pattern in patterns]
    window = known.tags.window(
        names, [known.now - ELECTRODES_FRESH_S, known.now - 2 * DAY_S], [known.now] * 2
    )
    recent, usual = window.mean.reshape(2, -1, 3)
    for now, before, deviation in zip(recent, usual, window.deviation[1].reshape(-1, 3), strict=True):
        resistance, holder, current = (None if math.isnan(value) else value for value in now.tolist())
        raised = float((holder - before[1]) / deviation[1]) if holder is not None and deviation[1] else 0.0
        yield Electrode(resistance, holder, current, raised)
