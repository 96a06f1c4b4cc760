"""One heat told in full: how it ended, its trends, and the advice at each step."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from oss_desktop.engine import curves
from oss_desktop.reports.document import (
    Chart,
    Style,
    Trace,
    moment,
    spelled_prediction,
    titled,
    without_blanks,
)
from oss_desktop.reports.findings import Finding
from oss_desktop.reports.study import Study
from oss_desktop.sdk import (
    HOUR_S,
    TRUTH,
    Advice,
    Checked,
    Curve,
    Display,
    Known,
    Review,
    Sample,
    Table,
    Tags,
    Trend,
    counted,
)
from oss_desktop.sdk.digits import number

MOST_STEPS = 60
NO_BREAK = "\N{NO-BREAK SPACE}"
MOST_MARKS = 40
MOST_SAMPLES_A_STEP = 8
DRAWN: dict[str, Style] = {"measured": "line", "reading": "points", "estimate": "estimate"}


@dataclass(frozen=True)
class _Step:
    time: float
    samples: list[Sample]
    advice: Advice


def verdict_on(study: Study, finding: Finding) -> str:
    """How it ended, how far the model was out, and what the operator did with the advice."""
    outcome = finding.outcome
    said = [f"{outcome.label}." * (outcome.good is not None or not outcome.why), outcome.why]
    review = study.run.reviews[finding.place]
    if (worst := study.largest_error(review)) and (prediction := worst.prediction):
        inside = "inside" if prediction.low <= worst.check.measured <= prediction.high else "outside"
        when = moment(prediction.for_time or worst.check.time, study.zone, "%H:%M")
        what = study.unit.trends[0].title.lower()
        several = sum(one.check.name == study.main for one in review.checked) > 1
        lead = f"The model's largest error in {what} was at {when}: it" if several else f"At {when} the model"
        given = spelled_prediction(prediction).replace(" ", NO_BREAK) + f" for {what}" * (not several)
        measured = number(worst.check.measured)
        said.append(f"{lead} gave {given}, and {measured} was measured, {inside} its 90% interval.")
    if finding.accepted:
        said.append(f"The operator accepted advice {counted(finding.accepted, 'time')}.")
    if finding.overrides:
        said.append(f"The operator overrode the advice: {'; '.join(dict.fromkeys(finding.overrides))}.")
    return " ".join(filter(None, said))


def course_of(study: Study, finding: Finding) -> tuple[list[Chart], Table, Table]:
    """A chart for each of the unit's trends that has data, the doses, and the steps."""
    review = study.run.reviews[finding.place]
    steps, display = _replayed(study, review)
    recent = study.history.between(review.start - HOUR_S, review.end)
    known = Known(review.end, {}, Tags(recent.tags, study.unit.signals, review.end))
    charts = (_chart(study, review, trend, known, display) for trend in study.unit.trends)
    return (
        [chart for chart in charts if sum(len(trace.x) for trace in chart.traces) > 1],
        _doses(study, steps),
        _timeline(study, steps),
    )


def _replayed(study: Study, review: Review) -> tuple[list[_Step], Display]:
    """The advice as each sample became known, and the last picture that the operator had."""
    end = min(review.end, study.history.end)
    hours = () if study.unit.has_heats else [*np.arange(review.start, end, HOUR_S).tolist(), end]
    news: dict[float, list[Sample]] = {time: [] for time in hours}
    for sample in study.samples_of(review):
        if not sample.signal.startswith(TRUTH):
            news.setdefault(sample.known_at, []).append(sample)
    times, heat = sorted(news), review.heat.id if study.unit.has_heats else ""
    if not (times and study.run.model):
        return [_Step(time, news[time], Advice()) for time in times], Display()
    station, steps, display = study.run.station_at(times[0]), [], Display()
    for time in times:
        station.update(study.history.between(station.latest, time))
        steps.append(_Step(time, news[time], station.advise(heat, time)))
        if time in times[-5:] and (
            (shown := station.display(heat, time, steps[-1].advice)).curves or shown.targets
        ):
            display = Display(curves=shown.curves or display.curves, targets=shown.targets or display.targets)
    return steps, display


def _chart(study: Study, review: Review, trend: Trend, known: Known, display: Display) -> Chart:
    signals = study.unit.signals
    if not trend.signals and not display.curves:
        trend = replace(trend, signals=(trend.name,))
    own = (curve for curve in display.curves if curve.trend == trend.name and curve.role in DRAWN)
    since, until = (-math.inf, math.inf) if study.unit.has_heats else (review.start, review.end)
    traces = [
        _trace(curve, since, until)
        for curve in (*curves.measured([trend], signals, known, review.heat), *own)
    ]
    checked = [one for one in review.checked if one.check.name == trend.name]
    traces += _predictions(checked, until, with_measured=not trend.signals and study.unit.has_heats)
    marks: dict[float, list[str]] = {}
    for mark in sorted(curves.marks([trend], signals, review.heat))[:MOST_MARKS]:
        marks.setdefault(mark.time, []).append(mark.label)
    return Chart(
        trend.title,
        "",
        titled(trend.title, trend.unit),
        tuple(trace for trace in traces if np.isfinite(trace.y).sum() > (trace.style == "estimate")),
        note=";  ".join(f"{count}: {', '.join(labels)}" for count, labels in enumerate(marks.values(), 1)),
        zone=study.zone,
        target=next(((t.low, t.high) for t in display.targets if t.name == trend.name), None),
        marks=tuple(marks),
    )


def _trace(curve: Curve, since: float, until: float) -> Trace:
    kept = (np.asarray(curve.time) >= since) & (np.asarray(curve.time) <= until)
    time, value = np.asarray(curve.time)[kept], np.asarray(curve.value)[kept]
    low, high = (None if edge is None else np.asarray(edge)[kept] for edge in (curve.low, curve.high))
    return Trace(curve.label, time, value, low, high, DRAWN[curve.role])


def _predictions(checked: Sequence[Checked], until: float, with_measured: bool) -> Iterator[Trace]:
    """Of several predictions made at one time, the one that looks furthest ahead."""
    furthest = {one.check.time: one for one in sorted(checked, key=lambda one: one.check.for_time or 0)}
    rows = [
        (one.check.for_time or time, p.value, p.low, p.high, one.check.measured, time)
        for time, one in furthest.items()
        if (p := one.prediction) and (one.check.for_time or time) <= until
    ]
    if rows:
        time, value, low, high, measured, asked = np.array(rows).T
        ahead = f" {np.median(time - asked) / 60:.0f} min before" if (time > asked).any() else ""
        ahead = ahead or " for after the dose" * all(one.check.action for one in checked)
        yield Trace(f"Predicted{ahead}, 90%", time, value, low, high, "predicted")
        if with_measured:
            yield Trace("Result", time, measured, style="points")


def _doses(study: Study, steps: list[_Step]) -> Table:
    """Each dose beside the last one of its kind that was advised or planned since the dose before."""
    rows = []
    for action, (signal, *_) in study.unit.doses.items():
        advised, before = "", Advice()
        for step in steps if study.run.model else ():
            if given := [s for s in step.samples if s.signal == signal and s.usable and s.value]:
                nothing = "It gave no advice" if before.abstained else "No such dose"
                rows.append(
                    (step.time, "; ".join(_spelled(study, sample) for sample in given), advised or nothing)
                )
                advised = ""
            planned = (one for one in (step.advice.action, *step.advice.plan) if one and one.name == action)
            advised, before = str(next(planned, advised)), step.advice
    listed = tuple((moment(time, study.zone, "%H:%M:%S"), *rest) for time, *rest in sorted(rows))
    return Table("Doses against the advice", ("Time", "Given", "This model advised"), listed[:MOST_STEPS])


def _timeline(study: Study, steps: list[_Step]) -> Table:
    rows, before = [], ""
    for step in steps[:MOST_STEPS]:
        news = [
            _spelled(study, s) for s in sorted(step.samples, key=lambda s: not s.signal.endswith(study.main))
        ]
        if len(news) > MOST_SAMPLES_A_STEP:
            news[MOST_SAMPLES_A_STEP:] = [f"and {len(news) - MOST_SAMPLES_A_STEP} more"]
        advised, main = _advised(study, step.advice), step.advice.prediction(study.main)
        time = moment(step.time, study.zone, "%H:%M:%S")
        shown = "(the same)" if advised and advised == before else advised
        rows.append((time, "; ".join(news), shown, spelled_prediction(main) if main else ""))
        before = advised
    note = "The advice is this model's, from what was known at each time." * bool(study.run.model)
    note += f" The first {MOST_STEPS} of {len(steps):,} steps." * (len(steps) > MOST_STEPS)
    columns = ("Time", "What became known", "Advice", "Predicted")
    return without_blanks(Table("Step by step", columns, tuple(rows), note))


def _advised(study: Study, advice: Advice) -> str:
    alarms = [f"Alarm: {a.title}." for a in study.unit.alarms if advice.margins.get(a.name, 0) > 0]
    action = f"{advice.action}." if advice.action else advice.abstained
    return " ".join(filter(None, (action, *advice.reasons[:1], *alarms)))


def _spelled(study: Study, sample: Sample) -> str:
    signal = study.unit.signals.find(sample.signal)
    label = study.unit.signals.label(sample.signal)
    label = label[:1].upper() + label[1:]
    if signal and signal.form == "time" and sample.usable and 0 < sample.value < 32e9:
        value = moment(sample.value, study.zone, "%H:%M")
    elif not sample.text and math.isnan(sample.value):
        return f"{label} failed"
    elif signal and signal.kind == "event" and not signal.unit and sample.value == 1:
        value = ""
    else:
        value = sample.text or f"{number(sample.value)} {signal.unit if signal else ''}"
    return f"{label} {value}".strip() + " (bad)" * (not sample.usable)
