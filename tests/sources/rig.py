"""A small unit's signals, and a source opened as the engine opens one."""

import time

from oss_desktop.sdk import LINK, Connection, History, Kind, Sample, Signal, Signals
from oss_desktop.sources.kinds import BUILT_IN
from tests.sources.servers import wait_for

SIGNALS = Signals(
    Signal("grade", "Grade", Kind.STATE, form="text"),
    Signal("mass", "Mass", Kind.STATE, "kg"),
    Signal("departure", "Departure", Kind.STATE, form="time"),
    Signal("temperature", "Temperature", Kind.READING, "°C", essential=True),
    Signal("analysis.", "Analysis", Kind.READING, "%"),
    Signal("oxygen", "Oxygen", Kind.EVENT, "Nm³"),
    Signal("addition.", "Addition", Kind.EVENT, "kg"),
    Signal("tapped", "Tapped", Kind.EVENT, ends_heat=True),
    Signal("tag.", "Tag", Kind.READING, plantwide=True),
    Signal("pressure", "Pressure", Kind.READING, "bar", plantwide=True),
    Signal("schedule.", "Schedule", Kind.STATE, plantwide=True),
)


def connection(kind, folder, journal=(), signals=SIGNALS, **options):
    options = BUILT_IN[kind].options(**options)
    return Connection("test", options, signals, folder / "home", folder, recent=History.of(journal))


class Opened:
    """`journal` has every sample so far, those of earlier runs included."""

    def __init__(self, kind, folder, journal=(), **options):
        self.journal = list(journal)
        self.source = BUILT_IN[kind].open(connection(kind, folder, journal, **options))
        self.health = self.source.health()

    def pump(self):
        now, health = time.time(), self.source.health()
        self.journal += [sample._replace(known_at=now) for sample in self.source.drain().samples()]
        if health.up != self.health.up:
            self.journal.append(Sample.of(now, "", LINK, "up" if health.up else "down"))
        self.health = health

    def wait(self, condition):
        return wait_for(lambda: self.pump() or condition(), lambda: (self.health, self.journal[-20:]))

    def wait_up(self):
        self.wait(lambda: self.health.up)
        return self

    def wait_problem(self, words):
        self.wait(lambda: words in self.health.problem)
        return self.health

    def wait_value(self, signal, value):
        self.wait(lambda: value in [found for _, found in self.values(signal)])

    def samples(self, signal):
        return [sample for sample in self.journal if sample.signal == signal]

    def values(self, signal):
        return [(s.heat, s.text or s.value) for s in self.samples(signal) if s.usable]
