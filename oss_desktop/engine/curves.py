"""The measured signals of a station's trends."""

from collections.abc import Iterable, Sequence

import numpy as np

from oss_desktop.engine.messages import Mark
from oss_desktop.sdk import Curve, Floats, Heat, Kind, Known, Sample, Signals, Trend
from oss_desktop.sdk.digits import number

MOST_CURVES = 16
GAP_PERIODS = 4.5


def measured(trends: Iterable[Trend], signals: Signals, known: Known, heat: Heat) -> tuple[Curve, ...]:
    curves = []
    for trend in trends:
        names = [name for pattern in trend.signals for name in _members(pattern, known, heat)]
        curves += [_curve(trend.name, name, signals, known, heat) for name in names[:MOST_CURVES]]
    return tuple(curve for curve in curves if len(curve.time))


def marks(trends: Iterable[Trend], signals: Signals, heat: Heat) -> tuple[Mark, ...]:
    return tuple(
        Mark(trend.name, sample.time, _mark_label(sample, signals))
        for trend in trends
        for pattern in trend.marks
        for sample in heat.all(pattern)
    )


def trendable(known: Known, heat: Heat) -> tuple[str, ...]:
    return (*sorted({s.signal for s in heat.samples if s.usable and not s.text}), *sorted(known.tags.series))


def latest(known: Known) -> tuple[Sample, ...]:
    return tuple(
        Sample(float(time[-1]), "", name, float(value[-1]), float(known_at[-1]), int(quality[-1]))
        for name, (time, value, known_at, quality) in known.tags.series.items()
        if len(time)
    )


def _members(pattern: str, known: Known, heat: Heat) -> Sequence[str]:
    if not pattern.endswith("."):
        return [pattern]
    return [*sorted({sample.signal for sample in heat.all(pattern)}), *known.tags.names(pattern)]


def _curve(trend: str, name: str, signals: Signals, known: Known, heat: Heat) -> Curve:
    signal = signals.find(name)
    label = signals.label(name)
    if not (samples := heat.all(name)):
        return Curve(
            trend, label, *_with_gaps(*known.tags.between(name, -np.inf, known.now)), role="measured"
        )
    time, value = np.array([(sample.time, sample.value) for sample in samples]).T
    if signal is None or signal.kind is not Kind.STATE:
        return Curve(trend, label, time, value, role="reading")
    steps = np.append(np.repeat(time, 2)[1:], max(known.now, time[-1]))
    return Curve(trend, label, steps, np.repeat(value, 2), role="measured")


def _with_gaps(time: Floats, value: Floats) -> tuple[Floats, Floats]:
    """A NaN wherever the signal was silent for several of its usual periods."""
    if len(time) < 3:
        return time, value
    steps = np.diff(time)
    gaps = np.flatnonzero(steps > GAP_PERIODS * np.quantile(steps, 0.9, method="lower")) + 1
    return np.insert(time, gaps, time[gaps - 1]), np.insert(value, gaps, np.nan)


def _mark_label(sample: Sample, signals: Signals) -> str:
    signal = signals.find(sample.signal)
    if signal is None:
        return sample.signal
    name = sample.signal.removeprefix(signal.name) or signal.title
    return f"{name} {number(sample.value)} {signal.unit}" if signal.unit and not sample.text else name
