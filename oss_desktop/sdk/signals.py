"""The named quantities that a unit takes in."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from oss_desktop.sdk.samples import Quality, Sample
from oss_desktop.sdk.times import from_iso


class Kind(StrEnum):
    STATE = "state"  # holds until it changes
    READING = "reading"  # ages
    EVENT = "event"  # adds up


@dataclass(frozen=True)
class Signal:
    """A name that ends in a dot, such as `analysis.`, stands for every name that starts with it.

    A `plantwide` signal belongs to no heat and is kept in arrays. `low` to `high` is what is
    physically plausible; anything else counts as a failed measurement.
    """

    name: str
    title: str
    kind: Kind
    unit: str = ""
    low: float = -math.inf
    high: float = math.inf
    form: Literal["number", "text", "time"] = "number"
    plantwide: bool = False
    essential: bool = False
    ends_heat: bool = False
    aliases: tuple[str, ...] = ()

    @property
    def is_family(self) -> bool:
        return self.name.endswith(".")

    def label(self, name: str) -> str:
        """The plain name of this signal, or of one member of its family."""
        return f"{self.title} {name.removeprefix(self.name)}".strip()

    def vet(self, sample: Sample) -> Sample:
        """The sample in this signal's form, marked bad unless it is plausible."""
        if self.form == "number":
            plausible = math.isfinite(sample.value) and self.low <= sample.value <= self.high
        elif self.form == "text":
            spelled = "" if math.isnan(sample.value) else f"{sample.value:.15g}"
            sample = sample._replace(text=sample.text.strip() or spelled)
            plausible = bool(sample.text)
        else:
            try:
                return sample._replace(value=from_iso(sample.text))
            except ValueError:
                plausible = False
        return sample if plausible else sample._replace(quality=Quality.BAD)


class Signals:
    """A unit's signals, found by exact name or else by the longest family that fits."""

    def __init__(self, *signals: Signal) -> None:
        self.declared = signals
        self._exact = {signal.name: signal for signal in signals if not signal.is_family}
        self._families = sorted((s for s in signals if s.is_family), key=lambda s: -len(s.name))

    def find(self, name: str) -> Signal | None:
        if signal := self._exact.get(name):
            return signal
        for family in self._families:
            if name.startswith(family.name):
                return family
        return None

    def label(self, name: str) -> str:
        """The plain name of a signal; the name itself for one that is not declared."""
        signal = self.find(name)
        return signal.label(name) if signal else name

    def is_plantwide(self, name: str) -> bool:
        signal = self.find(name)
        return signal is not None and signal.plantwide
