"""A heat as stages: carbon samples, then the blows that followed them. Advice and training share this."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from oss_desktop.sdk import MINUTE_S, Heat, Sample
from oss_eaf.signals import CARBON

ELEMENTS = ("Si", "Mn", "Al", "Cr", "P", "S", "H", "O")
BURNT_OUT = ("Si", "Al")  # an analysis from before a blow says nothing of these after it
PROBE_WITHIN_S = 15 * MINUTE_S


@dataclass(frozen=True)
class Blow:
    """`end` is infinite while it runs, `nm3` NaN until recorded, and `start` a guess unless `timed`."""

    start: float
    end: float
    nm3: float
    timed: bool

    def nm3_after(self, time: float) -> float:
        if time >= self.end:
            return 0.0
        return self.nm3 * (1.0 if time <= self.start else (self.end - time) / (self.end - self.start))


@dataclass
class Stage:
    """Blows with no carbon sample between them act as one dose."""

    samples: list[Sample] = field(default_factory=list)
    blows: list[Blow] = field(default_factory=list)

    @property
    def nm3(self) -> float:
        return sum(blow.nm3 for blow in self.blows)

    def carbon(self, index: int) -> float:
        """The mean of the analyses that share their time with that sample."""
        return fmean(s.value for s in self.samples if s.time == self.samples[index].time)


@dataclass(frozen=True)
class Melt:
    """The bath before a stage's blows. What was not measured is NaN, or absent from `analysis`."""

    mass_kg: float
    carbon: float
    first: bool
    analysis: Mapping[str, float] = field(default_factory=dict)
    temperature: float = math.nan
    unprobed_nm3: float = 0.0  # blown since the temperature was read

    @property
    def tonnes(self) -> float:
        return self.mass_kg / 1000


def stages_of(heat: Heat, flow_nm3_min: float) -> list[Stage]:
    """Never empty. Only the first stage can lack samples, and only the last can lack blows."""
    stages, waiting = [Stage()], list(heat.all(CARBON))

    def take(sample: Sample) -> None:
        if stages[-1].blows:
            stages.append(Stage())
        stages[-1].samples.append(sample)

    for blow in _blows(heat):
        while waiting and waiting[0].time < blow.end:
            sample = waiting.pop(0)
            if sample.time <= blow.start:  # one from the middle of a blow belongs to neither side
                take(sample)
        stage = stages[-1]
        if not blow.timed and not (stage.samples and not stage.blows):
            while waiting and waiting[0].time == blow.end:  # logged on one row with the blow it led to
                take(waiting.pop(0))
        stages[-1].blows.append(blow if blow.timed else _with_start(blow, stages[-1], flow_nm3_min))
    for sample in waiting:
        take(sample)
    return stages


def melt_at(heat: Heat, stages: Sequence[Stage], index: int) -> Melt:
    stage = stages[index]
    earlier = [blow for before in stages[:index] for blow in before.blows]
    since = earlier[-1].end if earlier else -math.inf
    until = stage.blows[0].start if stage.blows else math.inf
    analysis = {}
    for element in ELEMENTS:
        found = _latest(heat, f"analysis.{element}", until)
        if found and (found.time >= since or element not in BURNT_OUT):
            analysis[element] = found.value
    mass, probe = _latest(heat, "mass", until) or heat.latest("mass"), _latest(heat, "temperature", until)
    return Melt(
        mass.value if mass else math.nan,
        stage.carbon(-1) if stage.samples else math.nan,
        not earlier,
        analysis,
        probe.value if probe else math.nan,
        sum(blow.nm3_after(probe.time) for blow in earlier) if probe else 0.0,
    )


def probe_after(heat: Heat, stages: Sequence[Stage], index: int) -> Sample | None:
    """The temperature that a stage's blows led to: read soon after them, or else as they ended."""
    last, following = stages[index].blows[-1], [blow for s in stages[index + 1 :] for blow in s.blows]
    until = min(last.end + PROBE_WITHIN_S, following[0].start if following else math.inf)
    late = last.end - (last.end - last.start) / 4
    probes = [probe for probe in heat.all("temperature") if late <= probe.time <= until]
    return next((probe for probe in probes if probe.time >= last.end), probes[-1] if probes else None)


def _latest(heat: Heat, signal: str, until: float) -> Sample | None:
    for sample in reversed(heat.all(signal)):
        if sample.time <= until:
            return sample
    return None


def _blows(heat: Heat) -> list[Blow]:
    """Pairs the lance's periods with the oxygen records. Either alone still shows that a blow took place."""
    blows: list[Blow] = []
    lance_on = awaits_amount = False
    for sample in heat.samples:
        if sample.signal == "oxygen_on" and sample.usable:
            if sample.value and not (blows and blows[-1].end == math.inf):
                blows.append(Blow(sample.time, math.inf, math.nan, timed=True))
                lance_on = awaits_amount = True
            elif lance_on and not sample.value:
                blows[-1], lance_on = replace(blows[-1], end=sample.time), False
        elif sample.signal == "oxygen" and sample.value != 0 and not heat.retracted(sample):
            nm3 = sample.value if sample.usable else math.nan
            if awaits_amount:
                blows[-1] = replace(blows[-1], end=min(blows[-1].end, sample.time), nm3=nm3)
                if not lance_on:
                    blows[-1] = replace(blows[-1], end=sample.time)
            else:
                blows.append(Blow(sample.time, sample.time, nm3, timed=False))
            awaits_amount = False
        elif sample.signal == CARBON and not lance_on:
            awaits_amount = awaits_amount and sample.time == blows[-1].end
    return blows


def _with_start(blow: Blow, stage: Stage, flow_nm3_min: float) -> Blow:
    """By the lance's flow, but within the later half of the time since the sample."""
    duration = 0.0 if math.isnan(blow.nm3) else blow.nm3 / flow_nm3_min * MINUTE_S
    if stage.samples:
        duration = min(duration, (blow.end - stage.samples[-1].time) / 2)
    return replace(blow, start=blow.end - duration)
