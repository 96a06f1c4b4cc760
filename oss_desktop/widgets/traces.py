"""What a trend shows: its curves, ready to draw, with their target and marks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPen

from oss_desktop.sdk import Curve
from oss_desktop.widgets import theme
from oss_desktop.widgets.envelope import Envelope, Points

Span = tuple[float, float]
_DOTS = ("reading", "pending")
_SOLID = Qt.PenStyle.SolidLine
_DASHES = {"forecast": Qt.PenStyle.DashLine, "earlier": Qt.PenStyle.DotLine}


class Trace:
    """A curve, ready to draw. `index` picks its colour among those of its kind."""

    def __init__(self, curve: Curve, index: int = 0) -> None:
        columns = {name: getattr(curve, name) for name in ("time", "value", "low", "high")}
        arrays = {name: np.asarray(column, float) for name, column in columns.items() if column is not None}
        time = arrays["time"]
        if not (time[1:] >= time[:-1]).all():
            order = np.argsort(time, kind="stable")[: np.count_nonzero(~np.isnan(time))]
            arrays = {name: array[order] for name, array in arrays.items()}
        self.curve, self.index = replace(curve, **arrays), index  # type: ignore[arg-type]
        self.envelope = Envelope(self.curve.time, self.curve.value)
        self.dotted = curve.role in _DOTS

    @property
    def colour(self) -> QColor:
        colours = theme.colours()
        if self.curve.role in ("measured", "reading"):
            return colours.series[self.index % len(colours.series)]
        if self.curve.role in ("estimate", "forecast"):
            ours = (colours.accent, *(colours.series[index] for index in (2, 5, 6)))
            return ours[self.index % len(ours)]
        return colours.equipment

    @property
    def fill(self) -> QColor:
        return theme.colours().panel if self.curve.role == "pending" else self.colour

    def pen(self, width: float) -> QPen:
        return QPen(self.colour, width, _DASHES.get(self.curve.role, _SOLID))

    def band(self, start: float, end: float) -> tuple[Points, Points] | None:
        curve = self.curve
        if curve.low is None or curve.high is None:
            return None
        low, high = Points(curve.time, curve.low), Points(curve.time, curve.high)
        return low.within(start, end), high.within(start, end)

    def value_at(self, time: float, reach_s: float) -> float:
        """NaN in a gap, and further than `reach_s` from any point or line."""
        times, values = self.envelope.points
        if not len(times):
            return math.nan
        if not self.dotted and times[0] <= time <= times[-1]:
            near = self.envelope.points.within(time, time)
            return float(np.interp(time, *near))
        nearest = np.abs(times - time).argmin()
        return float(values[nearest]) if abs(times[nearest] - time) <= reach_s else math.nan


@dataclass(frozen=True)
class Picture:
    """All that a trend shows. `marks` are times with their labels."""

    traces: Sequence[Trace] = ()
    target: Span | None = None
    marks: Sequence[tuple[float, str]] = ()
    now: float | None = None

    def value_range(self, start: float, end: float, pixels: float) -> Span:
        """What is visible and the target, with a margin."""
        extremes = list(self.target or ())
        for trace in self.traces:
            for points in (trace.envelope.visible(start, end, pixels), *(trace.band(start, end) or ())):
                if len(points.time) and points.time[0] <= end and points.time[-1] >= start:
                    extremes += points.extremes()
        finite = [extreme for extreme in extremes if math.isfinite(extreme)] or [0.0, 1.0]
        low, high = min(finite), max(finite)
        margin = (high - low) * 0.12 or abs(high) * 0.01 or 1.0
        return low - margin, high + margin
