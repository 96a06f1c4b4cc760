"""Suggests which column is which signal of a unit, by name, alias, unit of measure and range."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from oss_desktop.history.cells import names
from oss_desktop.history.channels import Channel
from oss_desktop.history.mapping import ColumnRule, HeatRule
from oss_desktop.history.samples.totalisers import looks_like_total
from oss_desktop.history.units import alternatives, canonical, convert, convertible
from oss_desktop.sdk import LINK, TRUTH, Kind, Signal, Signals

CHEMISTRY = tuple(names.FORMULAS.items())
FORMULAS = {key: formula for _, formulas in CHEMISTRY for key, formula in formulas.items()}
OTHER_TAGS = "tag."
QUALIFYING_WORDS = (  # with such a word, a column is about something else than the rest of its name
    "flow rate press pressure temp temperature target aim sp setpoint set min max limit planned requested "
    "reactive alarm valve status count duration specific"
)
QUALIFIERS = frozenset(QUALIFYING_WORDS.split())
GLOSSARY = (
    ("temperature", "temperatur|température|lämpötila|температура|温度|온도"),
    ("weight", "gewicht|poids|paino|масса|重量|중량"),
    ("energy", "energie|energia|énergie|энергия|电量"),
)
EXACT, MEMBER, PARTIAL, UNIT_ONLY = 4, 3, 2, 1


@dataclass(frozen=True)
class Suggestion:
    """One that is not `sure` deserves a look. `heats` is there for a tag that holds the heat's id."""

    rule: ColumnRule
    reason: str
    sure: bool = True
    heats: HeatRule | None = None


@dataclass(frozen=True)
class _Match:
    rank: int
    channel: Channel
    name: str
    suggestion: Suggestion


def suggestions(
    channels: Sequence[Channel], signals: Signals, mapped: Container[str] = ()
) -> dict[str, Suggestion]:
    """The best matches are settled first, and no two columns of a table get the same signal."""
    longest = {channel.name: channel for channel in sorted(channels, key=len)}
    columns = [longest[name] for name in dict.fromkeys(channel.name for channel in channels)]
    matches = [match for channel in columns for match in _matches(channel, columns, signals)]
    matches = [match for match in matches if match.name not in mapped or match.rank > EXACT]
    chosen: dict[str, _Match] = {}
    for match in sorted(matches, key=lambda match: -match.rank):
        same = [m for m in chosen.values() if m.name == match.name]
        taken = any(match.rank <= PARTIAL or m.channel.file == match.channel.file for m in same)
        rivals = [m for m in matches if m.rank == match.rank and m.channel.name not in chosen]
        rivals = [m for m in rivals if m.name == match.name or m.channel is match.channel]
        if match.channel.name not in chosen and not taken and (match.rank > PARTIAL or len(rivals) == 1):
            others = [m.channel for m in rivals if m.channel is not match.channel]
            if twin := next((c.name for c in others if c.file == match.channel.file), None):
                reason = f"{match.suggestion.reason}, though {twin!r} fits as well"
                match = replace(match, suggestion=replace(match.suggestion, reason=reason, sure=False))
            chosen[match.channel.name] = match
    for period in [match for match in chosen.values() if match.channel.form == "period"]:
        chosen |= _amount_of(period, columns, chosen, signals)
    chosen |= _heat_opener(list(chosen.values()), signals)
    return {c.name: chosen[c.name].suggestion if c.name in chosen else _leftover(c, signals) for c in columns}


def _matches(channel: Channel, columns: Sequence[Channel], signals: Signals) -> Iterator[_Match]:
    def fitting(rank: int, name: str, reason: str, sure: bool = True) -> Iterator[_Match]:
        signal = signals.find(name)
        if signal and (found := _fit(channel, signal, name, Suggestion(ColumnRule(), reason, sure), rank)):
            yield _Match(rank, channel, name, found)

    proper = names.split_unit(channel.name)[0]
    if signals.find(channel.name) and not channel.name.endswith("."):
        yield from fitting(EXACT + 1, channel.name, "it has the signal's name")
        return
    if channel.verbatim and channel.name.startswith((TRUTH, LINK)):
        return
    leaf = re.split(r"[/\\]", proper)[-1]
    spellings = {names.folded(leaf), names.folded(leaf.partition(".")[2])} - {""}
    if channel.form == "time":
        spellings.add(names.stem(leaf, names.TIME_WORDS))
    said = set(names.words(proper)) | {
        word for word, foreign in GLOSSARY if re.search(foreign, proper.lower())
    }
    for signal in signals.declared:
        phrases = [phrase for phrase in (signal.name, signal.title, *signal.aliases) if names.folded(phrase)]
        within = [phrase for phrase in phrases if said > set(names.words(phrase))]
        if signal.is_family:
            if within and not QUALIFIERS & (said - set(names.words(within[0]))):
                rest = names.trimmed(leaf.replace(".", " "), frozenset(names.words(within[0])))
                own = within[0] in (signal.name, signal.title)
                member = FORMULAS.get(rest.lower()) or (rest if own else leaf)
                if signal.name not in names.FORMULAS or member.lower() in FORMULAS:
                    yield from fitting(MEMBER, signal.name + member, f"its name has {within[0].strip('.')!r}")
        elif same := [phrase for phrase in phrases if names.folded(phrase) in spellings]:
            yield from fitting(EXACT, signal.name, f"its name is {same[0]!r}")
        elif within and not QUALIFIERS & said.difference(*map(names.words, within)):
            if len(names.folded(max(within, key=len))) > 2:
                yield from fitting(PARTIAL, signal.name, f"its name has {max(within, key=len)!r}", False)
        elif channel.unit == canonical(signal.unit) and _known_by_unit(signal):
            yield from fitting(UNIT_ONLY, signal.name, f"it is the only column in {channel.unit}", False)
    for family, formulas in CHEMISTRY:
        formula = formulas.get(names.folded(leaf))
        beside = {names.folded(c.name) for c in columns if c.file == channel.file} if formula else set()
        if formula and (
            leaf.strip("% ") == formula or (len(beside & formulas.keys()) > 1 and "co2" not in beside)
        ):
            yield from fitting(MEMBER, family + formula, "its name is a chemical formula")
    doses = [s for s in signals.declared if s.is_family and s.kind == Kind.EVENT]
    if len(doses) == 1 and channel.timed_by == "own time" and channel.heat is not None:
        yield from fitting(UNIT_ONLY, doses[0].name + proper, "it is an amount with a time of its own", False)


def _known_by_unit(signal: Signal) -> bool:
    """Whether a plant has so few columns in this signal's unit that the unit is a clue."""
    chemistry = signal.name.startswith(tuple(names.FORMULAS))
    return not (chemistry or signal.plantwide or signal.unit in ("%", "°C", "kg"))


def _fit(channel: Channel, signal: Signal, name: str, why: Suggestion, rank: int) -> Suggestion | None:
    """The suggestion with its rule, if the column's form, unit and values suit the signal."""
    early = signal.kind == Kind.STATE and channel.start is not None and not _is_switch(signal)
    rule = ColumnRule(signal=name, at="start" if early else "end")
    forms = {"text": ("text", "number"), "time": ("time", "text" if channel.verbatim else "")}
    number = ("number", "period" if _is_switch(signal) else "", "time" if _is_moment(signal) else "")
    if channel.form not in forms.get(signal.form, number) and rank <= EXACT:
        return None
    values = channel.good_values[:100_000]
    if signal.form != "number" or channel.form != "number" or channel.verbatim:
        return replace(why, rule=rule)
    declared = canonical(channel.unit) if signal.unit else None
    if declared and not convertible(declared, signal.unit):
        return None
    if signal.kind == Kind.EVENT and signal.unit and looks_like_total(values):
        rule, steps = rule.model_copy(update={"totaliser": True}), np.diff(values)
        why, values = (
            Suggestion(rule, f"{why.reason}; it counts up like a totaliser", False),
            steps[steps > 0],
        )

    def share(unit: str) -> float:
        given = convert(values[values != 0] if values.any() else values, unit, signal.unit)
        return float(((signal.low <= given) & (given <= signal.high)).mean()) if len(given) else 1.0

    if share(declared or "") >= 0.6:
        converted = f"; converted from {declared}" if declared and declared != canonical(signal.unit) else ""
        return replace(why, rule=rule, reason=why.reason + converted)
    others = [unit for unit in alternatives(signal.unit) if not declared and share(unit) >= 0.9]
    if others and rank >= MEMBER:
        reason = f"{why.reason}; its values are plausible only in {' or '.join(others)}"
        return Suggestion(rule.model_copy(update={"measured_in": others[0]}), reason, False)
    doubt = f"{why.reason}, but many values are not plausible"
    return Suggestion(rule, doubt, False) if rank > EXACT else None


def _is_switch(signal: Signal) -> bool:
    return signal.kind == Kind.STATE and (signal.low, signal.high) == (0, 1)


def _is_moment(signal: Signal) -> bool:
    return signal.kind == Kind.EVENT and signal.high == 1


def _amount_of(
    period: _Match, columns: Sequence[Channel], chosen: dict[str, _Match], signals: Signals
) -> dict[str, _Match]:
    """A table of the periods of x_on usually has the amount of each, for the event that is named like it."""
    about, taken = names.words(period.name)[0], {match.name for match in chosen.values()}
    doses = [s for s in signals.declared if s.kind == Kind.EVENT and names.words(s.name)[0] == about]
    beside = [c for c in columns if c.file == period.channel.file and c.name not in chosen]
    why = Suggestion(ColumnRule(), f"it is the first amount beside each period of {period.name}", False)
    for signal in (s for s in doses if s.name not in taken and not s.is_family):
        for channel in (c for c in beside if not QUALIFIERS & set(names.words(c.name))):
            if found := _fit(channel, signal, signal.name, why, UNIT_ONLY):
                return {channel.name: _Match(UNIT_ONLY, channel, signal.name, found)}
    return {}


def _heat_opener(chosen: list[_Match], signals: Signals) -> dict[str, _Match]:
    """In a log of operations that names no heats, each heat begins with its weighing."""
    for match in chosen:
        signal, channel = signals.find(match.name), match.channel
        weighing = signal and signal.kind == Kind.STATE and signal.unit == "kg" and not signal.plantwide
        if weighing and channel.heat is None and channel.start is not None:
            reason = f"{match.suggestion.reason}; each of its rows starts a heat"
            opener = Suggestion(
                match.suggestion.rule, reason, False, HeatRule(column=channel.name, by="sample")
            )
            return {channel.name: replace(match, suggestion=opener)}
    return {}


def _leftover(channel: Channel, signals: Signals) -> Suggestion:
    said = names.words(channel.name)
    if channel.heat is None and any(names.is_heat(" ".join(said[-n:])) for n in (1, 2)):
        whole = not (channel.good_values % 1).any()
        if whole and not all(signal.plantwide for signal in signals.declared):
            return Suggestion(ColumnRule(), "it holds the heat's id", True, HeatRule(column=channel.name))
    if channel.verbatim:
        return Suggestion(ColumnRule(signal=channel.name), "it comes from a history")
    if channel.form == "number" and channel.heat is None and signals.is_plantwide(OTHER_TAGS + channel.name):
        return Suggestion(ColumnRule(signal=OTHER_TAGS + channel.name), "it is another tag of the plant")
    return Suggestion(ColumnRule(), "no signal fits it", False)
