"""What the gas network reports, and which of it is forecast."""

from oss_desktop.sdk import Kind, Signal, Signals

FLOW = "bfg_flow"
NCV = "bfg_ncv"
STOVE_BFG = "stove_bfg"
STOVE_COG = "stove_cog"
HOLDER = "holder_volume"
BLAST = "blast_flow"
OXYGEN = "blast_oxygen"
PRESSURE = "hot_blast_pressure"
EXPORT = "export"
FLARE = "flare"
SHORTFALL = "shortfall"
SCHEDULE = "schedule."
CONSUMERS = "schedule.consumers"  # the planned draw of all users but the stoves and the export, in Nm³/h
WIND = "schedule.blast"
TAG = "tag."

QUANTITIES = (FLOW, NCV, STOVE_BFG, STOVE_COG)
ANALYSER = ("co", "co2", "h2", NCV)

PER_HOUR = "Nm³/h"
MOST_FLOW = 3e6
METER_ZERO = -2e4  # an idle flow meter reads a little either side of zero
IDLE_SHARE = 0.005  # of the gas flow: a flare or shortfall below this is such a reading
SCHEDULE_UNITS = {"blast": PER_HOUR, "consumers": PER_HOUR, "stoves_on_gas": "stoves"}


def _reading(name: str, title: str, unit: str, low: float, high: float, *aliases: str) -> Signal:
    essential = name in (FLOW, HOLDER)
    return Signal(
        name, title, Kind.READING, unit, low, high, plantwide=True, essential=essential, aliases=aliases
    )


def _meter(name: str, title: str, *aliases: str) -> Signal:
    return _reading(name, title, PER_HOUR, METER_ZERO, MOST_FLOW, *aliases)


MEASURED = (
    _meter(FLOW, "Gas flow", "bfg", "top gas flow", "bf gas flow", "gas make"),
    _reading(NCV, "Calorific value", "MJ/Nm³", 0.5, 10, "ncv", "lhv", "cv", "heating value"),
    _meter(STOVE_BFG, "Stove gas", "cowper bfg", "bfg to stoves"),
    _meter(STOVE_COG, "Stove coke oven gas", "cowper cog", "cog", "cog to stoves"),
    _reading(HOLDER, "Holder", "Nm³", 0, 1e6, "holder", "gasholder", "holder level"),
    _reading("co", "Top gas CO", "%", 1, 50, "top co"),
    _reading("co2", "Top gas CO₂", "%", 0.5, 35, "top co2"),
    _reading("h2", "Top gas H₂", "%", 0, 25, "top h2"),
    _meter(BLAST, "Blast", "cb flow", "cold blast flow", "wind", "wind rate"),
    _reading(OXYGEN, "Oxygen in the blast", "%", 18, 60, "o2 per", "blast o2"),
    _reading(PRESSURE, "Hot blast pressure", "bar", -0.2, 8, "hb press", "blast pressure"),
    _meter(EXPORT, "Export", "power plant gas", "bfg export"),
    _meter(FLARE, "Flare", "torch", "flare flow"),
    _meter(SHORTFALL, "Gas short", "curtailed"),
)

SIGNALS = Signals(
    *MEASURED,
    Signal(SCHEDULE, "Schedule of", Kind.STATE, low=-MOST_FLOW, high=MOST_FLOW, plantwide=True),
    Signal(TAG, "Tag", Kind.READING, low=-1e12, high=1e12, plantwide=True),
)
BY_NAME = {signal.name: signal for signal in MEASURED}
title = SIGNALS.label
