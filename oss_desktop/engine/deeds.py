"""Turns what an operator does into samples, or refuses it."""

import math
from typing import NamedTuple

from oss_desktop.engine.messages import Accept, Enter, Entry, Override, Retract
from oss_desktop.sdk import (
    ABORTED,
    ACCEPTED,
    OVERRIDDEN,
    Action,
    Kind,
    Quality,
    Refusal,
    Sample,
    Station,
    to_iso,
)

LONGEST_TEXT = 500
DRIFT_ALLOWED = 0.1  # a dose may have moved by this share since the operator read it


class Deed(NamedTuple):
    """`text` is for the journal's readers; `advised` is the action that stood at the time."""

    name: str
    heat: str
    text: str
    samples: tuple[Sample, ...]
    advised: str = ""


def deed_of(command: Accept | Override | Enter | Retract, station: Station, now: float) -> Deed:
    if isinstance(command, Retract):
        sample = command.sample._replace(quality=Quality.GOOD if command.reinstate else Quality.BAD)
        text = f"{_spelled(sample)} of {to_iso(sample.time)}"
        return Deed("reinstate" if command.reinstate else "retract", sample.heat, text, (sample,))
    heat = _short(command.heat)
    if isinstance(command, Enter):
        samples = tuple(_entered(entry, heat, station, now) for entry in command.entries)
        return Deed("enter", heat, "; ".join(map(_spelled, samples)), samples)
    advised = station.advise(heat, now).action
    if isinstance(command, Override):
        if not (reason := _short(command.reason)):
            raise Refusal("An override needs a reason. Choose or type one.")
        return Deed("override", heat, reason, (Sample.of(now, heat, OVERRIDDEN, reason),), str(advised or ""))
    seen = command.action
    if not _still_stands(seen, advised, station):
        raise Refusal("The advice has just changed. Read it again before you accept it.")
    accepted = Sample(
        now, heat, ACCEPTED, math.nan if seen.amount is None else seen.amount, now, text=seen.name
    )
    return Deed("accept", heat, str(seen), (accepted,), str(seen))


def _still_stands(seen: Action, advised: Action | None, station: Station) -> bool:
    if advised is None or advised.name != seen.name:
        return False
    is_dose = seen.name in station.unit.doses
    return not is_dose or math.isclose(seen.amount or 0, advised.amount or 0, rel_tol=DRIFT_ALLOWED)


def _entered(entry: Entry, heat: str, station: Station, now: float) -> Sample:
    time = now if entry.time is None else entry.time
    value = _short(entry.value) if isinstance(entry.value, str) else entry.value
    if entry.signal == ABORTED and heat:
        return Sample.of(time, heat, ABORTED, 1)
    signal = station.unit.signals.find(entry.signal)
    if signal is None or entry.signal.endswith("."):
        raise Refusal(f"{station.unit.title} has no input called {entry.signal!r}. Choose one from the list.")
    label = signal.label(entry.signal)
    if not signal.plantwide and not heat:
        raise Refusal(f"{label} belongs to a {station.unit.heat_word}. Give its number.")
    if not math.isfinite(time) or (time > now + 60 and not signal.plantwide):
        raise Refusal(f"The time of {label} is in the future. Correct it.")
    taken = {sample.time for sample in station.heat(heat).log if sample.signal == entry.signal}
    while signal.kind is Kind.EVENT and time in taken:  # a second dose in one minute is no correction
        time = round(time + 0.001, 6)
    sample = Sample.of(time, "" if signal.plantwide else heat, entry.signal, value)
    if not signal.vet(sample).usable:
        number = f"a number from {signal.low:g} to {signal.high:g} {signal.unit}".strip()
        wanted = {"number": number, "text": "a name", "time": "a date and time"}[signal.form]
        raise Refusal(f"{label} cannot be {value!r}. Enter {wanted}.")
    return sample


def _short(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise Refusal(f"That text is longer than {LONGEST_TEXT} characters. Shorten it.")
    return text.strip()


def _spelled(sample: Sample) -> str:
    return f"{sample.signal} = {sample.text or format(sample.value, 'g')}"
