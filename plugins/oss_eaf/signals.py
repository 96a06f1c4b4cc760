"""What an arc furnace reports about a heat."""

from oss_desktop.sdk import Kind, Signal, Signals

CARBON = "analysis.C"


def _element(symbol: str, title: str, high: float, unit: str = "%") -> Signal:
    return Signal(f"analysis.{symbol}", title, Kind.READING, unit, 0, high, aliases=(symbol, title))


SIGNALS = Signals(
    Signal("grade", "Grade", Kind.STATE, form="text", essential=True, aliases=("Steel Grade", "Quality")),
    Signal(
        "mass", "Mass", Kind.STATE, "kg", 100, 500_000, essential=True,
        aliases=("Total Weight", "Charge Weight", "Heat Weight", "Weight"),
    ),
    Signal("temperature", "Temperature", Kind.READING, "°C", 1300, 1950, aliases=("Temp", "Bath_T")),
    Signal(CARBON, "Carbon", Kind.READING, "%", 0.001, 5, essential=True, aliases=("C", "Carbon")),
    _element("Si", "Silicon", 5),
    _element("Mn", "Manganese", 25),
    _element("P", "Phosphorus", 1),
    _element("S", "Sulphur", 1),
    _element("Al", "Aluminium", 3),
    _element("Cr", "Chromium", 35),
    _element("H", "Hydrogen", 40, "ppm"),
    _element("O", "Oxygen content", 1),
    Signal("analysis.", "Analysis", Kind.READING, "%", 0, 100),
    Signal("sample_number", "Sample number", Kind.STATE, "", 0, aliases=("Sample Number", "Sample No")),
    Signal(
        "oxygen", "Oxygen blown", Kind.EVENT, "Nm³", 0, 20_000, essential=True,
        aliases=("Blowing O2", "Blown Oxygen", "O2", "O2 Volume"),
    ),
    Signal("oxygen_on", "Lance on", Kind.STATE, "", 0, 1, aliases=("O2 On", "Lance On", "Blowing")),
    Signal("tapped", "Tapped", Kind.EVENT, "", 0, 1, ends_heat=True, aliases=("Tap", "Tapping")),
)  # fmt: skip
