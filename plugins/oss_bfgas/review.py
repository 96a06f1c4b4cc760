"""Judges a shift: its forecasts against what came, and the gas that was flared or short."""

from collections.abc import Iterator

import numpy as np

from oss_bfgas import gaps
from oss_bfgas.frame import Frame, Layout, latest_time, sampling_period_s
from oss_bfgas.limits import AT_LIMIT, Limits
from oss_bfgas.settings import HORIZON_S, SKILL_MINUTES
from oss_bfgas.signals import BY_NAME, FLARE, FLOW, HOLDER, IDLE_SHARE, NCV, QUANTITIES, SHORTFALL
from oss_desktop.sdk import HOUR_S, MINUTE_S, Check, Outcome, Review

CHECK_EVERY_S = 30 * MINUTE_S
SEEN_SHARE = 0.75  # of a shift must have been measured for it to be called balanced


def checks(review: Review) -> Iterator[Check]:
    frame = _frame(review)
    if frame is None:
        return
    step_s = frame.layout.step_s
    for time in np.arange(review.start + CHECK_EVERY_S, review.end + 1, CHECK_EVERY_S).tolist():
        origin = latest_time(review.tags.as_of(time))
        if origin is None or time - origin >= max(step_s, CHECK_EVERY_S):
            continue
        for name in (*QUANTITIES, HOLDER):
            for ahead in sorted({frame.layout.steps(minutes * MINUTE_S) for minutes in SKILL_MINUTES}):
                if not np.isnan(measured := _at(frame, name, origin + ahead * step_s)):
                    yield Check(time, name, measured, origin + ahead * step_s)


def outcome(review: Review) -> Outcome:
    frame = _frame(review)
    if frame is None:
        return Outcome("No data", None)
    shift = (review.start < frame.times) & (frame.times <= review.end)
    kpis, said, lost, met = _skills(review, frame), [], {}, {}
    limits, hours = Limits.of(review.settings), frame.layout.step_s / HOUR_S
    idle = IDLE_SHARE * gaps.typical_size(frame[FLOW], 0.9)
    for name, outward, sentence, at_limit in (
        (FLARE, 1, "{:,.0f} Nm³ was flared.", "The holder was full for {:.0f} min."),
        (SHORTFALL, -1, "Consumers were {:,.0f} Nm³ short.", "The holder was empty for {:.0f} min."),
    ):
        rate, level = frame.latest(name)[shift], frame[HOLDER][shift]
        if np.isfinite(rate).any():
            lost[name], met[name] = float(np.nansum(frame[name][shift].clip(0))) * hours, rate - idle
            said.append(sentence.format(lost[name]))
        elif limits and np.isfinite(level).any():
            met[name] = limits.beyond(level, outward) + AT_LIMIT
            said.append(at_limit.format((met[name] > 0).sum() * hours * 60))
    if FLARE in lost:
        kpis["flared"] = lost[FLARE]
    if SHORTFALL in lost and not np.isnan(ncv := float(gaps.mean(frame[NCV][shift]))):
        kpis["short"] = lost[SHORTFALL] * ncv / 1000
    flared, short = (name in met and (met[name] > 0).any() for name in (FLARE, SHORTFALL))
    if flared or short:
        label = "Flared and short" if flared and short else "Flared" if flared else "Short of gas"
        return Outcome(label, False, sum(lost.values()), " ".join(said), kpis)
    seen = min(np.isfinite(met.get(name, [])).sum() for name in (FLARE, SHORTFALL))
    if seen < SEEN_SHARE * (review.end - review.start) // frame.layout.step_s or not seen:
        why = "The flare, the gas short or the holder was not measured for long enough."
        return Outcome("Not judged", None, why=" ".join([*said, why]), kpis=kpis)
    return Outcome("Balanced", True, sum(lost.values()), " ".join(said), kpis)


def _frame(review: Review) -> Frame | None:
    """The shift with a horizon either side, unscreened: a model is judged on what the plant recorded."""
    tags = review.tags.as_of(review.end + HORIZON_S)
    end, step_s = latest_time(tags), review.settings.sampling_period_s or sampling_period_s(tags)
    if end is None or step_s is None or end <= review.start:
        return None
    return Frame.read(Layout(step_s, tuple(BY_NAME)), tags, end, end - review.start + HORIZON_S)


def _at(frame: Frame, name: str, time: float) -> float:
    ago = round((frame.end - time) / frame.layout.step_s)
    return float(frame[name][-1 - ago]) if 0 <= ago < len(frame) else np.nan


def _skills(review: Review, frame: Frame) -> dict[str, float]:
    """For each horizon, the share of the error of "stays as it is" that the forecasts removed, in %."""
    errors: dict[tuple[str, int], list[tuple[float, float]]] = {}
    for checked in review.checked:
        check, forecast = checked.check, checked.prediction
        if check.name in (FLOW, NCV) and forecast and (first := checked.advice.prediction(check.name)):
            origin = (first.for_time or 0) - frame.layout.step_s
            ahead = round(((forecast.for_time or 0) - origin) / frame.layout.step_s)
            if not np.isnan(start := _at(frame, check.name, origin)):
                pair = abs(forecast.value - check.measured), abs(start - check.measured)
                errors.setdefault((check.name, ahead), []).append(pair)
    skills = {}
    for name in (FLOW, NCV):
        for minutes in SKILL_MINUTES:
            ours, naive = np.sum(
                [(0, 0), *errors.get((name, frame.layout.steps(minutes * MINUTE_S)), [])], axis=0
            )
            if naive:
                skills[f"{name}_skill_{minutes}"] = float(100 * (1 - ours / naive))
    return skills
