"""Turns a running total into doses."""

from dataclasses import dataclass

from oss_desktop.sdk import Sample

JITTER = 0.01  # a smaller fall is a scale that settles, not a reset


@dataclass
class Totaliser:
    """A dose is what was counted since the total last stood still, stamped at its latest rise."""

    name: str
    ends_s: float
    total: float | None = None
    _dose: Sample | None = None
    _rose: float = 0.0

    def count(self, time: float, heat: str, total: float, quality: int, now: float) -> list[Sample]:
        """Take in a new total, and return the dose that it shows to be complete."""
        previous = total if self.total is None else self.total
        was_reset = total < previous - abs(previous) * JITTER
        dose = self._dose
        done = []
        if dose and (was_reset or heat != dose.heat or time - dose.time > self.ends_s):
            done = self._finish()
        rise = total if was_reset else total - previous
        self.total = total if was_reset else max(total, previous)
        if rise > 0:
            if self._dose:
                rise, quality = rise + self._dose.value, max(quality, self._dose.quality)
            self._dose, self._rose = Sample.of(time, heat, self.name, round(rise, 9), quality=quality), now
        return done

    def due(self, now: float) -> list[Sample]:
        return self._finish() if now - self._rose > self.ends_s else []

    def _finish(self) -> list[Sample]:
        dose, self._dose = self._dose, None
        return [dose] if dose else []
