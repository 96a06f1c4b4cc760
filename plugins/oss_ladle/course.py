"""A heat's samples, folded into what the heat balance needs."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from oss_desktop.sdk import MINUTE_S, Heat, Sample
from oss_ladle.ledger import Ledger, Past

LONGEST_ARC_S = 40 * MINUTE_S  # beyond this, the signal that it stopped has been lost
MIXING_S = 1.5 * MINUTE_S  # a probe sooner than this after the arc or an addition reads an unmixed bath
FILLED_MIN_BEFORE = 10.0  # from tapping to the first work at the furnace


class Arc(NamedTuple):
    """One arc period. `end` is infinite while it burns, and `mwh` NaN until it is reported."""

    start: float
    end: float
    mwh: float


@dataclass(frozen=True, eq=False)
class Course:
    """`began` is the first work at the furnace, `lead_min` after the heat was first heard of.

    `unmeasured` has the additions and arc periods that took place, but whose amount failed.
    """

    began: float
    lead_min: float
    probes: list[Sample]
    arcs: list[Arc]
    additions: list[Sample]
    unmeasured: list[Sample]
    mass_kg: float | None
    grade: str | None
    ladle: str | None
    departed: float | None
    past: Past

    @property
    def arcing(self) -> bool:
        return bool(self.arcs) and self.arcs[-1].end == math.inf

    @property
    def disturbed(self) -> float:
        """When the arc or an addition last changed the temperature."""
        return max([self.added, *(arc.end for arc in self.arcs[-1:]), *(s.time for s in self.unmeasured)])

    @property
    def added(self) -> float:
        return self.additions[-1].time if self.additions else -math.inf

    def age_min(self, time: float) -> float:
        """How long the ladle has been full by then."""
        return (time - self.began) / MINUTE_S + FILLED_MIN_BEFORE

    def unended_arc(self, since: float, until: float) -> Arc | None:
        """An arc that may have stopped at any time between those two, for all that the signals say."""
        for arc in self.arcs:
            unended = math.isnan(arc.mwh) and arc.end - arc.start > LONGEST_ARC_S
            if unended and arc.start < until and since < arc.start + LONGEST_ARC_S:
                return arc
        return None

    def pauses(self, after_s: float) -> list[tuple[float, float]]:
        """The spans in which there had been no probe, arc or addition for that long. The last has no end."""
        work = [sample.time for sample in self.probes + self.additions] + [arc.start for arc in self.arcs]
        pairs = pairwise([*sorted(work), math.inf])
        return [(done + after_s, resumed) for done, resumed in pairs if resumed - done > after_s]

    def before(self, time: float) -> Course:
        """The course without what happened from that time on."""
        started = [arc for arc in self.arcs if arc.start < time]
        return replace(
            self,
            probes=[probe for probe in self.probes if probe.time < time],
            arcs=[arc if arc.end <= time else Arc(arc.start, math.inf, math.nan) for arc in started],
            additions=[addition for addition in self.additions if addition.time < time],
            unmeasured=[sample for sample in self.unmeasured if sample.time < time],
            departed=self.departed if self.departed is not None and self.departed < time else None,
        )


def course_of(heat: Heat, ledger: Ledger | None = None) -> Course:
    """Without a ledger, the ladle's past is not known."""
    probes, arcs, ladle = heat.all("temperature"), _arcs(heat), heat.text("ladle_id")
    additions = [addition for addition in heat.all("addition.") if addition.value]
    firsts = [events[0][0] for events in (probes, additions, arcs) if events]
    began = min(firsts) if firsts else heat.opened
    departed = heat.ended
    if departed is None and (arrivals := heat.all("caster_temperature")):
        departed = max((p.time for p in probes if p.time <= arrivals[0].time), default=began)
    if departed is not None and arcs and arcs[-1].end == math.inf:
        arcs[-1] = arcs[-1]._replace(end=max(departed, arcs[-1].start))
    return Course(
        began=began,
        lead_min=(began - heat.opened) / MINUTE_S,
        probes=probes,
        arcs=arcs,
        additions=additions,
        unmeasured=_unmeasured(heat),
        mass_kg=heat.value("mass"),
        grade=heat.text("grade"),
        ladle=ladle,
        departed=departed,
        past=ledger.past(ladle, began) if ledger else Past(),
    )


def _unmeasured(heat: Heat) -> list[Sample]:
    """Where `arc_on` is reported, the arc's time stands in for an energy that failed."""
    doses = ("addition.",) if heat.all("arc_on") else ("addition.", "arc_energy")
    failed = (sample for sample in heat.samples if not sample.usable and sample.signal.startswith(doses))
    return [sample for sample in failed if not heat.retracted(sample)]


def _arcs(heat: Heat) -> list[Arc]:
    """Energy with no `arc_on` before it becomes a period without length."""
    arcs: list[Arc] = []
    for sample in sorted(heat.all("arc_energy") + heat.all("arc_on"), key=lambda s: s.time):
        burning = bool(arcs) and arcs[-1].end == math.inf
        if sample.signal == "arc_on":
            if sample.value and not burning:
                arcs.append(Arc(sample.time, math.inf, math.nan))
            elif not sample.value and burning:
                arcs[-1] = Arc(arcs[-1].start, sample.time, math.nan)
        elif arcs and math.isnan(arcs[-1].mwh):
            arcs[-1] = Arc(arcs[-1].start, min(arcs[-1].end, sample.time), sample.value)
        elif sample.value:
            arcs.append(Arc(sample.time, sample.time, sample.value))
    return arcs
