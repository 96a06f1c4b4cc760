"""The inputs of the default method. All are changes, so that a drifting level cannot mislead it."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from oss_bfgas import gaps
from oss_bfgas.frame import Frame, Layout
from oss_bfgas.signals import EXPORT, FLARE, HOLDER, SHORTFALL
from oss_desktop.sdk import HOUR_S, MINUTE_S, Floats

OWN_LAGS = np.array([-1, -2, -3])
OWN_MEDIANS_MIN = (5, 15, 30, 60, 120, 240, 480, 1440, 2880)
OWN_MEANS_MIN = (10, 40, 130)
OTHER_MEANS_MIN = (4, 20, 40, 120)  # longer spans of other signals went stale within weeks on real data
PLAN_LAGS_MIN = (8, 3, 0, -2, -5, -10, -20, -40)
MEDIAN_POINTS = 48
RHYTHM_SPAN_S = 24 * HOUR_S
RHYTHM_LEVEL_S = 50 * MINUTE_S
DOWNSTREAM = (HOLDER, EXPORT, FLARE, SHORTFALL)  # these follow the gas, and change with how it is dispatched


@dataclass(frozen=True, eq=False)
class Features:
    """`own` and `others` are by origin and input; `timed` is by origin, horizon and input."""

    own: Floats
    others: Floats
    timed: Floats


def features(frame: Frame, origins: np.ndarray, horizons: np.ndarray) -> dict[str, Features]:
    layout = frame.layout
    names = upstream(layout)
    spans = _spans(layout, OTHER_MEANS_MIN)
    recent = np.stack(
        [gaps.around(frame.latest(name), origins, np.arange(1 - spans[-1], 1)) for name in names], 1
    )
    moves = gaps.or_else(np.stack([gaps.mean(recent[..., -span:]) for span in spans], -1) - recent[..., -1:])
    plans = [_plan(frame, name, origins, horizons) for name in layout.schedules]
    return {
        name: Features(
            _own(frame, name, origins),
            np.delete(moves, names.index(name), axis=1).reshape(len(origins), -1),
            np.concatenate([_rhythm(frame, name, origins, horizons), *plans], axis=-1),
        )
        for name in layout.targets
    }


def upstream(layout: Layout) -> list[str]:
    return [name for name in layout.names if name not in DOWNSTREAM]


def _spans(layout: Layout, minutes: tuple[int, ...]) -> list[int]:
    return sorted({max(layout.steps(span * MINUTE_S), 2) for span in minutes})


def _own(frame: Frame, name: str, origins: np.ndarray) -> Floats:
    """The levels that the quantity may go back to, less its present value."""
    latest = frame.latest(name)
    spans = np.array(_spans(frame.layout, OWN_MEDIANS_MIN))[:, None]
    offsets = np.arange(MEDIAN_POINTS) * -(-spans // MEDIAN_POINTS)
    points = gaps.around(frame[name], origins, -offsets.ravel()).reshape(len(origins), *offsets.shape)
    medians = gaps.median(np.where(offsets < spans, points, np.nan))
    means = _spans(frame.layout, OWN_MEANS_MIN)
    recent = gaps.around(latest, origins, -np.arange(means[-1]))
    levels = [
        gaps.around(latest, origins, OWN_LAGS),
        medians,
        *(gaps.mean(recent[:, :span]) for span in means),
    ]
    return gaps.or_else(np.column_stack(levels) - frame.start_of_forecast(name, origins)[:, None])


def _rhythm(frame: Frame, name: str, origins: np.ndarray, horizons: np.ndarray) -> Floats:
    """The last day's cycle, such as the stoves' changeovers, carried on: now and at each horizon.

    Each step is the mean of earlier ripple, weighted by the autocorrelation at its distance. So the
    period is read afresh at every origin, and follows the plant when its practice changes.
    """
    span, ahead = frame.layout.steps(RHYTHM_SPAN_S), int(horizons[-1])
    size = fft.next_fast_len(2 * span + ahead, real=True)
    ripple = gaps.around(_ripple(frame, name), origins, np.arange(1 - span, 1)).astype(np.float32)
    sizes = np.abs(ripple)
    usual = gaps.or_else(gaps.mean(sizes))[:, None]
    ripple = np.where(sizes < 12 * usual, ripple.clip(-4 * usual, 4 * usual), np.nan)  # upsets do not recur
    spectrum = fft.rfft(gaps.or_else(ripple - gaps.mean(ripple)[:, None]).astype(np.float32), size)
    correlation = fft.irfft(np.abs(spectrum) ** 2, size)[:, :span]
    weights = (correlation / (correlation[:, :1] + 1e-20)).clip(0) ** 2
    weights[:, : frame.layout.steps(RHYTHM_LEVEL_S / 2) + 1] = 0
    steps = np.append(0, horizons)
    sums = fft.irfft(fft.rfft(weights, size) * spectrum, size)[:, span - 1 + steps]
    cycle = sums / (weights[:, ::-1].cumsum(axis=1)[:, ::-1][:, steps] + 0.1)
    return np.stack(np.broadcast_arrays(cycle[:, :1], cycle[:, 1:]), axis=-1)


def _ripple(frame: Frame, name: str) -> Floats:
    """What is left of the quantity once its recent median is taken off."""
    span = max(frame.layout.steps(RHYTHM_LEVEL_S), 3)
    stride = max(span // 5, 1)
    latest = np.concatenate([np.full(span, np.nan), frame.latest(name)])
    earlier = [latest[span - lag : len(latest) - lag] for lag in range(0, span, stride)][:5]
    for done in range(len(earlier) // 2 + 1):  # half a bubble sort: far quicker than sorting each window
        for k in range(len(earlier) - 1 - done):
            earlier[k : k + 2] = np.minimum(*earlier[k : k + 2]), np.maximum(*earlier[k : k + 2])
    return frame[name] - earlier[(len(earlier) - 1) // 2]


def _plan(frame: Frame, name: str, origins: np.ndarray, horizons: np.ndarray) -> Floats:
    """A schedule's level and switching around each horizon and around now: plants act early or late."""
    lags = np.unique(np.round(np.array(PLAN_LAGS_MIN) * MINUTE_S / frame.layout.step_s).astype(int))
    plan = frame.planned(name, origins, np.arange(lags[0], horizons[-1] + lags[-1] + 1))
    plan = gaps.or_else(plan - plan[:, -lags[0], None])
    steps = np.append(0, horizons)[:, None] + lags - lags[0]
    levels = plan[:, steps]
    switches = np.diff(np.abs(np.diff(plan, prepend=0)).cumsum(axis=1)[:, steps[:, -6:]])
    now = np.broadcast_to(levels[:, :1], levels[:, 1:].shape)
    return np.concatenate([levels[:, 1:], now, switches[:, 1:] - switches[:, :1]], axis=-1)
