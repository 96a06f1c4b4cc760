"""The inputs from which boosted trees learn what the heat balance misses."""

import math
import statistics

import numpy as np

from oss_desktop.sdk import MINUTE_S, Floats
from oss_ladle.balance import ARC_TIME, ENERGY, TERMS, UNMIXED_ENERGY, Balance
from oss_ladle.course import Course
from oss_ladle.probes import Track

INPUTS = (
    "Estimate",
    "Last probe less the estimate",
    "Change since the last probe",
    "Last probe, carried on, less the estimate",
    "Surprise of the last probe",
    "Surprise of the probe before",
    "Probes so far",
    "Time since the last probe",
    "Time between the last two probes",
    "Time since the arc",
    "Time since an addition",
    "First probe",
    "This heat's cooling rate",
    "Uncertainty",
    "Energy of the last arc period",
    "Mean arc power",
    "Furnace idle time",
    "Ladle empty time",
    "Last probe of the heat before",
    "Last probe of the heat before, less the estimate",
    "Probe before the last, carried on, less the estimate",
    "First probe, carried on, less the estimate",
    "Median probe, carried on, less the estimate",
    "Doubt about the probes",
    "Last probe",
    "This heat's arc gain",
    "Unmixed energy at the last probe, 0.7 min",
    "Unmixed energy at the last probe, 3 min",
)


def input_names(balance: Balance) -> list[str]:
    terms = [*TERMS, *(name.removeprefix("addition.") for name in balance.materials)]
    return [*INPUTS, *(f"{term}, {span}" for span in ("since the last probe", "in all") for term in terms)]


def inputs(course: Course, tracked: Track, now: float) -> Floats:
    """The first time of the track must be `now`, and it must have accepted a probe."""
    accepted, reading, value = tracked.accepted, tracked.reading, tracked.value[0]
    last, row = accepted[-1], len(course.probes)
    then, total = tracked.terms[reading.true[-1]], tracked.terms[row]
    change = tracked.modelled[row] - tracked.modelled[reading.true[-1]]
    level = tracked.modelled[row] - value
    carried = [course.probes[index].value - tracked.modelled[index] + level for index in reading.true]
    surprises = (0.0, 0.0, *reading.surprises[1:])
    arc = course.arcs[-1] if course.arcs else None
    own = (
        value,
        last.value - value,
        change,
        carried[-1],
        surprises[-1],
        surprises[-2],
        len(accepted),
        (now - last.time) / MINUTE_S,
        (last.time - accepted[-2].time) / MINUTE_S if len(accepted) > 1 else math.nan,
        max(now - arc.end, 0.0) / MINUTE_S if arc else math.nan,
        (now - course.added) / MINUTE_S if course.additions else math.nan,
        accepted[0].value,
        reading.belief.rate,
        tracked.variance[0],
        arc.mwh if arc else math.nan,
        total[ENERGY] / total[ARC_TIME] if total[ARC_TIME] else math.nan,
        course.past.idle_min,
        course.past.empty_min,
        course.past.previous_c,
        course.past.previous_c - value,
        carried[-2] if len(carried) > 1 else math.nan,
        carried[0],
        statistics.median(carried),
        tracked.doubt,
        last.value,
        reading.belief.gain,
    )
    return np.concatenate([own, then[UNMIXED_ENERGY], total - then, total])
