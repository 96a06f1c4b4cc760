"""Ties each entry of `tags` to one of the unit's signals, with its unit of measure and form."""

import math
from dataclasses import dataclass
from datetime import datetime, tzinfo
from difflib import get_close_matches

from oss_desktop.history.units import convert
from oss_desktop.sdk import ABORTED, SIMULATED, Kind, Quality, Refusal, Sample, Signal, Signals
from oss_desktop.sources.cleaning.changes import Change
from oss_desktop.sources.opcua.options import HEAT, Tag

SHARED = Signals(
    Signal(ABORTED, "Heat aborted", Kind.EVENT, ends_heat=True),
    Signal(SIMULATED, "Name of the simulator", Kind.STATE, form="text", plantwide=True),
)
FORMS = {"number": "a number", "text": "text", "time": "a date and time"}


@dataclass(frozen=True, eq=False)
class Binding:
    """`heat` is the node that holds this signal's heat; `converts` says that the units differ."""

    name: str
    signal: Signal
    tag: Tag
    heat: str | None
    converts: bool
    zone: tzinfo

    @property
    def nodes(self) -> list[str]:
        return [node for node in (self.tag.node, self.tag.trigger, self.heat) if node]

    @property
    def counted_node(self) -> str | None:
        """The node whose every change announces a sample: a trigger, or an event that is not a total."""
        is_event = self.signal.kind is Kind.EVENT and not self.tag.totaliser
        return self.tag.trigger or (self.tag.node if is_event else None)

    @property
    def is_dense(self) -> bool:
        """A plantwide number that holds until it changes."""
        signal = self.signal
        return (
            signal.plantwide
            and signal.kind is not Kind.EVENT
            and signal.form == "number"
            and (not self.tag.trigger)
        )

    @property
    def is_dose(self) -> bool:
        return self.signal.kind is Kind.EVENT and not self.signal.ends_heat

    @property
    def is_vital(self) -> bool:
        """Advice that cannot see a dose would ask for it again."""
        return self.signal.essential or self.is_dose

    def value(self, raw: float | str) -> float | str:
        """The raw value in the signal's form. Raises ValueError if it is of another type."""
        if self.signal.form == "text":
            return spelled(raw)
        if self.signal.form == "time":
            moment = datetime.fromisoformat(raw if isinstance(raw, str) else "")
            return (moment if moment.tzinfo else moment.replace(tzinfo=self.zone)).isoformat()
        return convert(float(raw), self.tag.unit, self.signal.unit)

    def sample(self, time: float, heat: str, change: Change | None) -> Sample:
        """A bad sample, unless the change holds a value of the right type."""
        if change and not change.bad and not self.mismatch(change):
            return Sample.of(time, heat, self.name, self.value(change.value), quality=change.quality)
        return Sample.of(time, heat, self.name, math.nan, quality=Quality.BAD)

    def mismatch(self, change: Change) -> str:
        """Why the value cannot be this signal's, or nothing."""
        try:
            self.value(change.value)
        except ValueError:
            held = repr(spelled(change.value)[:40])
            return f"holds {held}, which is not {FORMS[self.signal.form]}. Map another node"
        return ""


def spelled(raw: float | str) -> str:
    return f"{raw:.15g}" if isinstance(raw, float) else str(raw)


def find_signal(name: str, signals: Signals) -> Signal | None:
    return signals.find(name) or SHARED.find(name)


def bind(name: str, tags: dict[str, Tag], signals: Signals, zone: tzinfo) -> Binding:
    tag, signal = tags[name], find_signal(name, signals)
    if signal is None or name.endswith("."):
        names = [f"{s.name}<name>" if s.is_family else s.name for s in signals.declared]
        choice = get_close_matches(name, names, 1) or names
        raise Refusal(f"This unit has no signal {name!r}. Use one of: {', '.join(choice)}.")
    if tag.totaliser and (signal.kind is not Kind.EVENT or tag.trigger):
        raise Refusal(f"{name} cannot be a totaliser: that suits only a dose without a trigger. Remove it.")
    try:
        converts = any(convert(value, tag.unit, signal.unit) != value for value in (0.0, 1.0))
    except Refusal as refusal:
        raise Refusal(f"{name}: {refusal}") from None
    heat = tag.heat or (tags[HEAT].node if HEAT in tags else None)
    return Binding(name, signal, tag, None if signal.plantwide else heat, converts, zone)
