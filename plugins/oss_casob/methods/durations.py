"""How long the station's probes, doses and analyses take, read off the gaps between its records."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from oss_casob.treatment import Treatment
from oss_desktop.sdk import MINUTE_S, Floats, Heat

LEAST_GAPS = 15
PROMPT = 0.2  # the share of steps that are taken to have followed the one before with no pause
TOGETHER_S = 5.0
LONGEST_RETRY_MIN = 3.0


def durations(heats: Sequence[Heat], treatments: Sequence[Treatment]) -> dict[str, float]:
    """Settings, for those that the history shows often enough."""
    gaps = np.array([gap for pair in zip(heats, treatments, strict=True) for gap in _dose_gaps(*pair)])
    is_reheat, *columns = gaps.reshape(-1, 4).T
    table = np.array(columns)
    found = {}
    if (additions := _clearest(table[:, is_reheat == 0])).size:
        found["addition_min"] = np.clip(np.quantile(additions[1], PROMPT), 0.5, 3.0)
    if (reheats := _clearest(table[:, is_reheat == 1])).size:
        setup_min, min_per_kg = _prompt_line(*reheats)
        found["reheat_setup_min"] = np.clip(setup_min, 0.5, 4.0)
        found["reheat_kg_per_min"] = 1 / np.clip(min_per_kg, 0.01, 0.15)
    if len(retries := [gap for one in treatments for gap in _retry_gaps(one)]) >= LEAST_GAPS:
        found["probe_min"] = np.clip(np.median(retries), 0.5, 2.0)
    delays = [delay for pair in zip(heats, treatments, strict=True) for delay in _lab_delay(*pair)]
    found["lab_min"] = np.clip(np.quantile(delays, 0.9), 0, 30) if len(delays) > len(heats) / 10 else 0.0
    return {name: round(float(value), 1) for name, value in found.items()}


def _dose_gaps(heat: Heat, treatment: Treatment) -> Iterator[tuple[float, float, float, float]]:
    """For each dose: whether it is a reheat, its kg, and the minutes since the last step and news."""
    steps = {*treatment.attempts, *(dose.time for dose in treatment.doses)}
    news = steps | {sample.known_at for sample in heat.log}
    for dose in treatment.doses:
        if dose.kind != "unburnt" and min(steps) < (until := dose.time - TOGETHER_S):
            step, heard = (max(time for time in times if time < until) for times in (steps, news))
            yield (
                dose.kind == "reheat",
                dose.kg,
                (dose.time - step) / MINUTE_S,
                (dose.time - heard) / MINUTE_S,
            )


def _clearest(gaps: Floats) -> Floats:
    """Kilograms and minutes. A result that came in a gap may have started the dose, or come during it."""
    kg, since_step, since_news = gaps
    clear = since_step == since_news
    if clear.sum() >= LEAST_GAPS:
        return np.array([kg[clear], since_step[clear]])
    return np.array([kg, since_news] if len(kg) >= LEAST_GAPS else [])


def _prompt_line(kg: Floats, minutes: Floats) -> Floats:
    """The line under the prompt share of the points, by reweighted least squares."""
    design, weights = np.column_stack([np.ones(len(kg)), kg]), np.ones(len(kg))
    for _ in range(30):
        line = np.linalg.lstsq(design * weights[:, None], minutes * weights)[0]
        above = minutes - design @ line
        weights = np.sqrt(np.where(above > 0, PROMPT, 1 - PROMPT) / np.maximum(np.abs(above), 0.02))
    return line


def _retry_gaps(treatment: Treatment) -> Iterator[float]:
    """A failed probe is taken again at once, so the gap is the time of one probe."""
    usable = {probe.time for probe in treatment.probes}
    for time, following in pairwise(treatment.attempts):
        if time not in usable and 0 < (minutes := (following - time) / MINUTE_S) <= LONGEST_RETRY_MIN:
            yield minutes


def _lab_delay(heat: Heat, treatment: Treatment) -> Iterator[float]:
    """From the first probe to the first analysis, if the heat has both."""
    if treatment.attempts and (results := heat.all("analysis.")):
        yield (heat.first_known(results[0]) - treatment.attempts[0]) / MINUTE_S
