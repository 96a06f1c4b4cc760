"""The wizard page that two methods share."""

from collections.abc import Sequence

import numpy as np

from oss_desktop.sdk import Bars, Figure
from oss_ladle.methods.records import Arrival, grades_of

MOST_GRADES = 20


def rate_by_grade(arrivals: Sequence[Arrival]) -> tuple[Figure, ...]:
    """The commonest grades; nothing if the history has none."""
    rates: dict[str, list[float]] = {}
    for grade, arrival in zip(grades_of(arrivals), arrivals, strict=True):
        if grade:
            rates.setdefault(grade, []).append(arrival.drop / arrival.minutes)
    grades = sorted(rates, key=lambda grade: (-len(rates[grade]), grade))[:MOST_GRADES]
    labels = tuple(f"{grade} ({len(rates[grade])})" for grade in grades)
    medians = np.array([np.median(rates[grade]) for grade in grades])
    note = "The number of heats is in brackets. The rate includes the drop into the tundish."
    return (Bars("Cooling rate by grade", "Median rate (°C/min)", labels, medians, note),) if grades else ()
