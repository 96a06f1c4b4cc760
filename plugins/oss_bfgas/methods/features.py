"""The inputs of the default method. All are changes, so that a drifting level cannot mislead it."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from oss_bfgas import gaps
from oss_bfgas.frame import Frame, Layout
from oss_bfgas.settings import LOOK_BACK_S
from oss_bfgas.signals import BLAST, EXPORT, FLARE, HOLDER, SHORTFALL, TAG
from oss_desktop.sdk import HOUR_S, MINUTE_S, Floats

OWN_LAGS = 3
OWN_MEDIANS_MIN = (5, 15, 30, 60, 120, 240, 480, 1440, 2880)
OWN_MEANS_MIN = (10, 40, 130)
OTHER_MEANS_MIN = (4, 20, 40, 120)
OTHER_MEDIANS_MIN = (480,)  # what other signals did over a day or more soon goes stale
BLAST_STEPS, BLAST_STEP_S = 24, 10 * MINUTE_S
PLAN_LAGS_MIN = (8, 3, 0, -2, -5, -10, -20, -40)
MEDIAN_POINTS = 48
RHYTHM_SPAN_S = 24 * HOUR_S
RHYTHM_CYCLES_FROM_S = 25 * MINUTE_S
RIPPLE_POINTS = 5
RIPPLE_SPAN_S = 50 * MINUTE_S
DOWNSTREAM = (HOLDER, EXPORT, FLARE, SHORTFALL)  # these follow the gas, and change with how it is dispatched


@dataclass(frozen=True, eq=False)
class Features:
    """`timed` is by origin, horizon and input, and the rest by origin and input.

    `gas` are the moves of the network's other signals. `others` has the tags, which may be wild.
    """

    own: Floats
    gas: Floats
    others: Floats
    timed: np.ndarray


def features(frame: Frame, origins: np.ndarray, horizons: np.ndarray) -> dict[str, Features]:
    layout = frame.layout
    upstream = [row for row, name in enumerate(layout.names) if name not in DOWNSTREAM]
    rows = [layout.names.index(name) for name in layout.targets]
    recent = gaps.around(
        frame.bridged, origins, -np.arange(_spans(layout, OWN_MEANS_MIN + OTHER_MEANS_MIN)[-1] + OWN_LAGS)
    )
    usual = [
        _means(recent, _spans(layout, OTHER_MEANS_MIN)),
        _medians(frame.values, origins, _spans(layout, OTHER_MEDIANS_MIN)),
    ]
    moves = gaps.or_else(np.concatenate(usual, axis=-1) - recent[..., :1])
    starts = np.array([frame.start_of_forecast(name, origins) for name in layout.targets])
    levels = [
        recent[rows, :, 1 : OWN_LAGS + 1],
        _medians(frame.values[rows], origins, _spans(layout, OWN_MEDIANS_MIN)),
        _means(recent[rows], _spans(layout, OWN_MEANS_MIN)),
    ]
    own = gaps.or_else(np.concatenate(levels, axis=-1) - starts[..., None])
    rhythms = _rhythms(frame, rows, origins, horizons)
    plans = [_plan(frame, name, origins, horizons) for name in layout.schedules]
    tags = [row for row in upstream if layout.names[row].startswith(TAG)]
    others = np.hstack([*moves[tags], _blast_steps(frame, origins)])
    inputs = {}
    for target, name in enumerate(layout.targets):
        gas = moves[[row for row in upstream if row not in (rows[target], *tags)]].swapaxes(0, 1)
        timed = np.concatenate([rhythms[target], *plans], axis=-1, dtype=np.float32)
        inputs[name] = Features(own[target], gas.reshape(len(origins), -1), others, timed)
    return inputs


def _spans(layout: Layout, minutes: tuple[int, ...]) -> np.ndarray:
    return np.array(sorted({max(layout.steps(span * MINUTE_S), 2) for span in minutes}))


def _means(newest_first: Floats, spans: np.ndarray) -> Floats:
    counts = (~np.isnan(newest_first)).cumsum(axis=-1)[..., spans - 1]
    return gaps.or_else(newest_first).cumsum(axis=-1)[..., spans - 1] / np.where(counts, counts, np.nan)


def _medians(values: Floats, origins: np.ndarray, spans: np.ndarray) -> Floats:
    """The levels that a quantity may go back to."""
    spans = spans[:, None]
    offsets = np.arange(MEDIAN_POINTS) * -(-spans // MEDIAN_POINTS)
    points = gaps.around(values, origins, -offsets.ravel()).reshape(-1, len(origins), *offsets.shape)
    return gaps.median(np.where(offsets < spans, points, np.nan))


def _blast_steps(frame: Frame, origins: np.ndarray) -> Floats:
    """Each changeover dents the blast, which so tells the stoves' phase better than the gas itself does."""
    layout = frame.layout
    count = BLAST_STEPS if BLAST in layout.names else 0
    offsets = np.arange(-count, 1) * layout.steps(BLAST_STEP_S)
    return gaps.or_else(np.diff(gaps.around(frame.latest(BLAST), origins, offsets)))


def _rhythms(frame: Frame, rows: list[int], origins: np.ndarray, horizons: np.ndarray) -> Floats:
    """The last day's cycle, such as the stoves' changeovers, carried on: now and at each horizon.

    Each step is the mean of earlier ripple, weighted by the autocorrelation at its distance. So the
    period is read afresh at every origin, and follows the plant when its practice changes.
    """
    span = frame.layout.steps(RHYTHM_SPAN_S)
    size = fft.next_fast_len(2 * span + int(horizons[-1]), real=True)
    ripple = _ripple(frame, rows, int(origins.min()) - span + 1, int(origins.max()) + 1)
    ripple = np.lib.stride_tricks.sliding_window_view(ripple, span, axis=-1)[:, origins - origins.min()]
    sizes = np.abs(ripple)
    usual = sizes.mean(axis=-1, keepdims=True)
    ripple = ripple.clip(-4 * usual, 4 * usual) * (sizes < 12 * usual)  # upsets do not recur
    spectrum = fft.rfft(ripple - ripple.mean(axis=-1, keepdims=True), size)
    correlation = fft.irfft(spectrum * spectrum.conj(), size)[..., :span]
    weights = (correlation / (correlation[..., :1] + 1e-20)).clip(0) ** 2
    weights[..., : frame.layout.steps(RHYTHM_CYCLES_FROM_S) + 1] = 0
    steps = np.append(0, horizons)
    sums = fft.irfft(fft.rfft(weights, size) * spectrum, size)[..., span - 1 + steps]
    too_near = weights[..., : steps[-1] + 1].cumsum(axis=-1)[..., (steps - 1).clip(0)]
    cycle = sums / (weights.sum(axis=-1, keepdims=True) - too_near + 0.1)
    return np.stack(np.broadcast_arrays(cycle[..., :1], cycle[..., 1:]), axis=-1)


def _ripple(frame: Frame, rows: list[int], start: int, stop: int) -> np.ndarray:
    """What is left of each quantity once its recent median is taken off; zero where it is missing."""
    stride = frame.layout.steps(RIPPLE_SPAN_S / RIPPLE_POINTS)
    reach = stride * (RIPPLE_POINTS - 1)
    offsets, origin = np.arange(start - reach, stop), np.zeros(1, int)
    bridged = gaps.around(frame.bridged[rows], origin, offsets)[:, 0].astype(np.float32)
    earlier = [bridged[:, lag : lag + stop - start] for lag in range(0, reach + 1, stride)]
    for done in range(RIPPLE_POINTS // 2 + 1):  # half a bubble sort: far quicker than sorting each window
        for k in range(RIPPLE_POINTS - 1 - done):
            earlier[k : k + 2] = np.minimum(*earlier[k : k + 2]), np.maximum(*earlier[k : k + 2])
    values = gaps.around(frame.values[rows], origin, offsets[reach:])[:, 0].astype(np.float32)
    return np.nan_to_num(values - earlier[RIPPLE_POINTS // 2])


def _plan(frame: Frame, name: str, origins: np.ndarray, horizons: np.ndarray) -> Floats:
    """A schedule's level and switching around each horizon and around now: plants act early or late."""
    lags = np.array(sorted({round(minutes * MINUTE_S / frame.layout.step_s) for minutes in PLAN_LAGS_MIN}))
    past = -np.arange(1, MEDIAN_POINTS + 1) * frame.layout.steps(LOOK_BACK_S / (MEDIAN_POINTS + 5))
    plan = frame.planned(name, origins, np.append(past, np.arange(lags[0], horizons[-1] + lags[-1] + 1)))
    usual, plan = gaps.median(plan[:, :MEDIAN_POINTS]), plan[:, MEDIAN_POINTS:]
    present = plan[:, -lags[0]]
    plan, unusual = gaps.or_else(plan - present[:, None]), gaps.or_else(present - usual)
    steps = np.append(0, horizons)[:, None] + lags - lags[0]
    levels = plan[:, steps]
    switches = np.diff(np.abs(np.diff(plan, prepend=0)).cumsum(axis=1)[:, steps[:, -6:]])
    now = np.column_stack([levels[:, 0], unusual])[:, None].repeat(len(horizons), axis=1)
    return np.concatenate([levels[:, 1:], now, switches[:, 1:] - switches[:, :1]], axis=-1)
