"""What the screen shows beside the advice: the view's state, the trends' curves and the header's facts."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from oss_desktop.sdk import MINUTE_S, Advice, Curve, Display, Heat, Target, counted
from oss_eaf import limits
from oss_eaf.settings import EafSettings, Grade
from oss_eaf.stages import Melt, Stage, melt_at, probe_after, stages_of
from oss_eaf.state import Countdown, EafState, Element


def display_of(heat: Heat, advice: Advice, now: float, settings: EafSettings) -> Display:
    flow, grade = settings.oxygen_flow_nm3_min, settings.grade(heat.text("grade"))
    stages = stages_of(heat, flow)
    melts = [melt_at(heat, stages, index) for index in range(len(stages))]
    melt, figures, countdown = melts[-1], advice.figures, None
    if "blown_nm3" in figures:
        left_nm3 = figures.get("planned_nm3", 0.0) - figures["blown_nm3"]
        countdown = Countdown(
            figures["blown_nm3"], figures.get("planned_nm3"), max(left_nm3 / flow * MINUTE_S, 0)
        )
    dose = advice.action.amount if advice.action and advice.action.name == "blow" else None
    state = EafState(
        tuple(_elements(heat, stages, grade)),
        tuple((m.carbon, m.temperature) for m in melts if math.isfinite(m.carbon + m.temperature)),
        grade.carbon_overblown if grade else None,
        grade.temperature_max if grade else None,
        countdown,
        min(limits.largest_dose(melt, grade, settings), 2 * dose + 2) if grade and dose else 0.0,
        settings.dose_step_nm3,
    )
    if blows := stages[-1].blows:
        span = blows[0].start, now + countdown.left_s if countdown else blows[-1].end
    else:
        span = now, now + (dose or 0.0) / flow * MINUTE_S
    curves = (*_trails(heat, stages, melts, span[0]), *_forecasts(melt, advice, span))
    targets = (Target("C", grade.carbon_low, grade.carbon_high),) if grade else ()
    return Display(state, curves, targets, tuple(_facts(heat, stages, melt, settings)))


def _elements(heat: Heat, stages: Sequence[Stage], grade: Grade | None) -> Iterator[Element]:
    blown_until = max((blow.end for stage in stages for blow in stage.blows), default=-math.inf)
    highs = {"C": grade.carbon_high, **grade.maxima} if grade else {}
    for symbol in ("C", "Si", "P", "S", "H", "O"):
        sample = heat.latest(f"analysis.{symbol}")
        yield Element(
            symbol,
            sample.value if sample else None,
            grade.carbon_low if grade and symbol == "C" else None,
            highs.get(symbol),
            sample is not None and sample.time < blown_until,
        )


def _trails(heat: Heat, stages: Sequence[Stage], melts: Sequence[Melt], until: float) -> Iterator[Curve]:
    """Carbon and temperature hold between blows, and move during them."""
    carbon: list[tuple[float, float]] = []
    temperature: list[tuple[float, float]] = []
    for index, (stage, melt) in enumerate(zip(stages, melts, strict=True)):
        start = stage.blows[0].start if stage.blows else until
        carbon += [*((sample.time, sample.value) for sample in stage.samples), (start, melt.carbon)]
        temperature.append((start, math.nan if melt.unprobed_nm3 else melt.temperature))
        if index + 1 < len(stages):
            probe = probe_after(heat, stages, index)
            carbon.append((stage.blows[-1].end, stages[index + 1].carbon(0)))
            temperature.append((stage.blows[-1].end, probe.value if probe else math.nan))
    for trend, points in (("C", carbon), ("temperature", temperature)):
        if len(known := [point for point in points if not math.isnan(point[1])]) > 1:
            time, value = np.array(known).T
            yield Curve(trend, "Path", time, value)


def _forecasts(melt: Melt, advice: Advice, span: tuple[float, float]) -> Iterator[Curve]:
    for name, start in (("C", melt.carbon), ("temperature", melt.temperature)):
        if (end := advice.prediction(name)) and span[0] < span[1] < math.inf:
            value, low, high = (np.array([start, last]) for last in (end.value, end.low, end.high))
            yield Curve(name, "Expected", np.array(span), value, low, high, "forecast")


def _facts(heat: Heat, stages: Sequence[Stage], melt: Melt, settings: EafSettings) -> Iterator[str]:
    if name := heat.text("grade") or settings.assumed_grade:
        yield name
    if not math.isnan(melt.mass_kg):
        yield f"{melt.tonnes:.1f} t"
    if nm3 := heat.total("oxygen"):
        count = sum(bool(stage.blows) for stage in stages)
        yield f"{nm3:g} Nm³ in {counted(count, 'blow')}"
