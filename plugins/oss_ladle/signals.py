"""What the ladle unit takes in."""

from oss_desktop.sdk import Kind, Signal, Signals

SIGNALS = Signals(
    Signal("grade", "Grade", Kind.STATE, form="text", aliases=("steel grade", "grade id", "quality")),
    Signal("mass", "Steel mass", Kind.STATE, "kg", 1_000, 500_000, aliases=("weight", "steel weight")),
    Signal("ladle_id", "Ladle", Kind.STATE, form="text", aliases=("ladle", "ladle no", "ladle number")),
    Signal(
        "temperature",
        "Temperature",
        Kind.READING,
        "°C",
        1400,
        1780,
        essential=True,
        aliases=("temp", "probe", "steel temperature", "bath temperature", "start temp"),
    ),
    Signal("arc_on", "Arc on", Kind.STATE, "", 0, 1, aliases=("arc", "power on", "heating")),
    Signal("arc_energy", "Arc energy", Kind.EVENT, "MWh", 0, 30, aliases=("energy", "active energy", "mwh")),
    Signal("addition.", "Addition", Kind.EVENT, "kg", 0, 20_000, aliases=("bulk", "wire", "alloy")),
    Signal(
        "casting_time",
        "Planned casting time",
        Kind.STATE,
        form="time",
        aliases=("cast start", "planned cast"),
    ),
    Signal(
        "target_temperature",
        "Target at the caster",
        Kind.STATE,
        "°C",
        1400,
        1700,
        aliases=("target", "aim temperature", "target temp"),
    ),
    Signal("departed", "Departed", Kind.EVENT, "", 0, 1, ends_heat=True, aliases=("departure", "ladle out")),
    Signal(
        "caster_temperature",
        "Temperature at the caster",
        Kind.READING,
        "°C",
        1400,
        1750,
        aliases=("tundish temperature", "cc temperature", "arrival temperature"),
    ),
)
