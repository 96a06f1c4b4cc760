"""The signals of a CAS-OB station."""

from oss_desktop.sdk import Kind, Signal, Signals

ALUMINIUM = "addition.Al"
SCRAP = "addition.scrap"
REHEAT = "reheat_aluminium"

SIGNALS = Signals(
    Signal("grade", "Grade", Kind.STATE, form="text", aliases=("steel grade", "quality", "steel code")),
    Signal(
        "mass", "Steel mass", Kind.STATE, "kg", 5_000, 450_000,
        essential=True, aliases=("steel amount", "steel weight", "weight"),
    ),
    Signal(
        "temperature", "Temperature", Kind.READING, "°C", 1450, 1800,
        essential=True, aliases=("temp", "steel temperature", "probe temperature"),
    ),
    Signal(
        "dissolved_oxygen", "Dissolved oxygen", Kind.READING, "ppm", 0.1, 2000,
        aliases=("DO", "oxygen activity", "aO", "O ppm"),
    ),
    Signal("analysis.", "Analysis", Kind.READING, "%", 0, 40, aliases=("lab", "sample", "composition")),
    Signal("min.", "Minimum", Kind.STATE, "%", 0, 40, aliases=("minimum", "lower limit")),
    Signal("aim.", "Aim", Kind.STATE, "%", 0, 40, aliases=("target",)),
    Signal("max.", "Maximum", Kind.STATE, "%", 0, 40, aliases=("maximum", "upper limit")),
    Signal(
        "target_temperature", "Target temperature", Kind.STATE, "°C", 1480, 1750,
        essential=True, aliases=("aim temperature", "target temp"),
    ),
    Signal(
        "departure", "Planned departure", Kind.STATE, form="time",
        essential=True, aliases=("ready time", "planned end", "due"),
    ),
    Signal(
        "departed", "Departed", Kind.EVENT, low=0, high=1,
        ends_heat=True, aliases=("end of treatment", "treatment end"),
    ),
    Signal(REHEAT, "Reheating aluminium", Kind.EVENT, "kg", 0, 2000, aliases=("reheat Al", "heating Al")),
    Signal("oxygen", "Oxygen blown", Kind.EVENT, "Nm³", 0, 1500, aliases=("O2", "oxygen volume")),
    Signal(ALUMINIUM, "Aluminium", Kind.EVENT, "kg", 0, 2000, aliases=("Al added", "Al wire", "aluminum")),
    Signal(SCRAP, "Cooling scrap", Kind.EVENT, "kg", 0, 20_000, aliases=("scrap", "coolant")),
    Signal("addition.", "Addition", Kind.EVENT, "kg", 0, 20_000, aliases=("alloy", "material")),
)  # fmt: skip
