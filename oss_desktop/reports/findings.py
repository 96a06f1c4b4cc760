"""One line for each heat, and how engineers search, filter and sort those lines."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any, Literal, NamedTuple

from oss_desktop.sdk import Outcome, Refusal

GOOD, MISSED = "All good", "All missed"
OVERRIDDEN, FOLLOWED, UNANSWERED = "Overridden", "Followed", "No response"
RESPONSES = (FOLLOWED, OVERRIDDEN, UNANSWERED)

Order = Literal["worst", "name", "start", "grade", "outcome", "measured", "predicted", "error", "response"]


class Finding(NamedTuple):
    """`place` is its position in the study. The numbers are those of the main figure's largest error."""

    place: int
    name: str
    start: float
    end: float
    grade: str
    outcome: Outcome
    accepted: int
    overrides: tuple[str, ...]
    measured: float = math.nan
    predicted: float = math.nan

    @property
    def error(self) -> float:
        return self.predicted - self.measured

    @property
    def rough_error(self) -> float:
        return float(f"{self.error:.2g}")

    @property
    def response(self) -> str:
        return OVERRIDDEN if self.overrides else FOLLOWED if self.accepted else UNANSWERED

    @property
    def badness(self) -> tuple[bool, float, float]:
        """Heats that missed their aim come first; after them, those that the model got most wrong."""
        missed = self.outcome.good is False
        return missed, self.outcome.miss * missed, 0.0 if math.isnan(self.error) else abs(self.error)


class Anchor(NamedTuple):
    """The first or last sample of a signal. With no signal, the heat's start or end."""

    signal: str = ""
    last: bool = False


@dataclass(frozen=True)
class Selection:
    """The heats that began from `start` and before `end`. An empty text matches all."""

    words: str = ""
    start: float = -math.inf
    end: float = math.inf
    grade: str = ""
    outcome: str = ""
    response: str = ""

    def holds(self, finding: Finding, notes: Callable[[Finding], Iterable[str]]) -> bool:
        outcome = finding.outcome
        verdict = {True: GOOD, False: MISSED, None: ""}[outcome.good]
        if not (
            self.start <= finding.start < self.end
            and self.grade in ("", finding.grade)
            and self.outcome in ("", outcome.label, verdict)
            and self.response in ("", finding.response)
        ):
            return False
        if not self.words:
            return True
        parts = (finding.name, finding.grade, outcome.label, outcome.why, *finding.overrides, *notes(finding))
        text = " ".join(parts).casefold()
        return all(word in text for word in self.words.casefold().split())


_KEYS: dict[Order, Callable[[Finding], Any]] = {
    "worst": lambda finding: finding.badness,
    "name": lambda finding: (len(finding.name), finding.name),  # so that 9 comes before 10
    "outcome": lambda finding: finding.outcome.label,
    "error": lambda finding: abs(finding.error),
}


def ordered(findings: Iterable[Finding], order: Order, descending: bool = True) -> list[Finding]:
    """Those without a value come last either way."""
    key = _KEYS.get(order) or (lambda finding: getattr(finding, order))
    valued: list[Finding] = []
    blank: list[Finding] = []
    for finding in findings:
        (blank if isinstance(value := key(finding), float) and math.isnan(value) else valued).append(finding)
    return sorted(valued, key=key, reverse=descending) + blank


def read_period(start: str, end: str, zone: tzinfo) -> tuple[float, float]:
    """Typed ISO dates or times, in plant time unless they have an offset. An end date includes its day."""
    first = _typed(start, zone).timestamp() if start.strip() else -math.inf
    whole_day = timedelta(days=len(end.strip()) <= len("2025-03-01"))
    last = (_typed(end, zone) + whole_day).timestamp() if end.strip() else math.inf
    if last <= first:
        raise Refusal(f"The period from {start} to {end} ends before it begins. Swap the two.")
    return first, last


def read_shift(start: str, hours: float, zone: tzinfo, now: float) -> tuple[float, float]:
    """By the clock on the wall. A time of day alone means the latest such shift that is over."""
    length = timedelta(hours=hours)
    if re.fullmatch(r"\s*([01]?\d|2[0-3]):[0-5]\d\s*", start):
        first = _typed(f"{datetime.fromtimestamp(now, UTC).date() + timedelta(1)} {start.strip()}", zone)
        while (first + length).timestamp() > now:
            first -= timedelta(1)
    else:
        first = _typed(start, zone)
    return first.timestamp(), (first + length).timestamp()


def _typed(text: str, zone: tzinfo) -> datetime:
    try:
        typed = datetime.fromisoformat(re.sub(r"\s+(\d:)", r" 0\1", text.strip()))
    except ValueError:
        typed = None
    if typed is None or not 1970 <= typed.year < 3000:
        raise Refusal(f"“{text.strip()}” is not a time. Type it like 2025-03-01 or 2025-03-01 06:00.")
    return typed if typed.tzinfo else typed.replace(tzinfo=zone)
