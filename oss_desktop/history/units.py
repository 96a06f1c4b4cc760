"""Converts between units of measure, as plants spell them."""

import re
import unicodedata
from typing import NamedTuple

from oss_desktop.sdk import Floats, Refusal

ATMOSPHERE_BAR = 1.01325
NM3_PER_SCF = 0.028316846592 * 273.15 / 288.7055556  # a standard cubic foot is at 60 °F


class Measure(NamedTuple):
    """A value times `scale`, plus `offset`, is in the first unit of its quantity."""

    name: str
    quantity: str
    scale: float
    spellings: str = ""
    offset: float = 0.0


MEASURES = (
    Measure("°C", "temperature", 1, "C degC Celsius oC"),
    Measure("°F", "temperature", 5 / 9, "F degF Fahrenheit", -160 / 9),
    Measure("K", "temperature", 1, "Kelvin °K degK", -273.15),
    Measure("kg", "mass", 1, "kgs кг"),
    Measure("t", "mass", 1000, "tonne tonnes т"),
    Measure("g", "mass", 0.001),
    Measure("lb", "mass", 0.45359237, "lbs"),
    Measure("kg/h", "mass flow", 1),
    Measure("t/h", "mass flow", 1000, "tph"),
    Measure("kg/min", "mass flow", 60),
    Measure("kg/s", "mass flow", 3600),
    Measure("Nm³", "gas", 1, "m3 m3n m3(n)"),
    Measure("kNm³", "gas", 1000),
    Measure("scf", "gas", NM3_PER_SCF),
    Measure("Nm³/h", "gas flow", 1, "m3/h Nm3/hr m3/hr m3n/h"),
    Measure("kNm³/h", "gas flow", 1000, "km3/h"),
    Measure("Nm³/min", "gas flow", 60, "m3/min"),
    Measure("Nm³/s", "gas flow", 3600, "m3/s"),
    Measure("Nl/min", "gas flow", 0.06, "l/min"),
    Measure("scfm", "gas flow", 60 * NM3_PER_SCF),
    Measure("scfh", "gas flow", NM3_PER_SCF),
    Measure("bar", "pressure", 1, "barg bar(g) bargauge"),
    Measure("mbar", "pressure", 0.001),
    Measure("Pa", "pressure", 1e-5),
    Measure("kPa", "pressure", 0.01, "kPag"),
    Measure("MPa", "pressure", 10, "MPag"),
    Measure("psi", "pressure", 0.0689475729, "psig"),
    Measure("kgf/cm²", "pressure", 0.980665, "kg/cm2"),
    Measure("bar(a)", "pressure", 1, "bara", -ATMOSPHERE_BAR),
    Measure("psia", "pressure", 0.0689475729, "", -ATMOSPHERE_BAR),
    Measure("MWh", "energy", 1),
    Measure("kWh", "energy", 0.001),
    Measure("GJ", "energy", 1 / 3.6),
    Measure("MJ", "energy", 1 / 3600),
    Measure("MW", "power", 1),
    Measure("kW", "power", 0.001),
    Measure("MJ/Nm³", "calorific value", 1, "MJ/m3"),
    Measure("kJ/Nm³", "calorific value", 0.001, "kJ/m3"),
    Measure("kcal/Nm³", "calorific value", 0.0041868, "kcal/m3"),
    Measure("kWh/Nm³", "calorific value", 3.6, "kWh/m3"),
    Measure("%", "content", 1, "wt% wt.% weight% mass% vol% vol.% volume% %wt %vol pct percent"),
    Measure("ppm", "content", 1e-4),
    Measure("fraction", "content", 100),
    Measure("min", "duration", 1, "minutes"),
    Measure("s", "duration", 1 / 60, "sec seconds"),
    Measure("h", "duration", 60, "hr hours"),
    Measure("m", "length", 1),
    Measure("mm", "length", 0.001),
)


def _folded(spelling: str) -> str:
    return re.sub(r"[\s^_]", "", unicodedata.normalize("NFKC", spelling.replace("º", "°")).casefold())


_SPELLED = {_folded(word): m for m in MEASURES for word in (m.name, *m.spellings.split())}


def canonical(unit: str) -> str | None:
    """The usual spelling of a unit, such as "°C" for "deg C"; None if it is not known."""
    measure = _SPELLED.get(_folded(unit))
    return measure.name if measure else None


def alternatives(unit: str) -> tuple[str, ...]:
    """Every known unit that converts to this one, itself included."""
    measure = _SPELLED.get(_folded(unit))
    return tuple(m.name for m in MEASURES if measure and m.quantity == measure.quantity)


def convertible(source: str, target: str) -> bool:
    return _folded(source) == _folded(target) or canonical(source) in alternatives(target)


def convert[Amount: (float, Floats)](value: Amount, source: str, target: str) -> Amount:
    """A number or an array in `target` units. An empty `source` means that it is in them already.

    Pressures are gauge unless marked absolute, and m³ of gas are taken as Nm³.
    """
    if not source or _folded(source) == _folded(target):
        return value
    if not convertible(source, target):
        known = ", ".join(alternatives(target))
        remedy = f"Use one of: {known}." if known else "Leave the unit out."
        raise Refusal(f"{source!r} cannot be converted to {target or 'a plain number'}. {remedy}")
    old, new = _SPELLED[_folded(source)], _SPELLED[_folded(target)]
    return value if old is new else (value * old.scale + old.offset - new.offset) / new.scale
