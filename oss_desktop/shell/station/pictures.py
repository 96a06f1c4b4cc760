"""What a scene puts on one trend."""

from collections.abc import Iterable, Sequence

import numpy as np

from oss_desktop.engine.messages import Mark
from oss_desktop.sdk import MINUTE_S, Curve, Scene
from oss_desktop.widgets.traces import Picture, Span, Trace

LEAST_SPAN_S = 20 * MINUTE_S
_MEASURED = ("measured", "reading")


def picture_of(trend: str, scene: Scene, marks: Iterable[Mark] = ()) -> Picture:
    """Timed predictions make the forecast band, unless the unit has drawn its own."""
    curves = [curve for curve in scene.display.curves if curve.trend == trend and len(curve.time)]
    timed = [p for p in scene.advice.predictions if p.name == trend and p.for_time is not None]
    if timed and not any(curve.role == "forecast" for curve in curves):
        columns = np.array([(p.for_time, p.value, p.low, p.high) for p in timed], float).T
        curves.append(Curve(trend, "Forecast", columns[0], columns[1], columns[2], columns[3], "forecast"))
    return Picture(
        [Trace(curve, _place(curve, curves)) for curve in curves],
        next(((target.low, target.high) for target in scene.display.targets if target.name == trend), None),
        [(mark.time, mark.label) for mark in marks if mark.trend == trend],
        scene.now,
    )


def _place(curve: Curve, curves: Sequence[Curve]) -> int:
    """Among the labels that would otherwise look alike."""
    roles = _MEASURED if curve.role in _MEASURED else (curve.role,)
    return list(dict.fromkeys(other.label for other in curves if other.role in roles)).index(curve.label)


def time_range(pictures: Iterable[Picture], scene: Scene) -> Span:
    """From the start of the heat or of the curves to the end of the forecast."""
    curves = (trace.curve for picture in pictures for trace in picture.traces)
    drawn = (curve.time[np.isfinite(curve.value)] for curve in curves)
    times = [scene.now, *(float(end) for time in drawn for end in (*time[:1], *time[-1:]))]
    start = min([*times, scene.heat.opened] if scene.heat.id else times)
    span = max(max(times) - start, LEAST_SPAN_S)
    return start - 0.02 * span, start + 1.03 * span
