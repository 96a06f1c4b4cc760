"""What all three methods fit at the furnace: the heat balance and the finite-element section."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from oss_desktop.sdk import Figure, Table, Training
from oss_ladle.balance import ADDED, ENERGY, TERMS, Balance
from oss_ladle.methods.balance import fit_balance
from oss_ladle.methods.records import Record, calibrator, estimates_of
from oss_ladle.parameters import Parameters
from oss_ladle.probes import track
from oss_ladle.thermal.inverse import Identified, Spell, identify, section
from oss_ladle.thermal.ladle import Ladle

RECENT_HEATS = 400
TAPPING_ABOVE_FIRST_PROBE_C = 30.0


def fit_furnace(training: Training, records: Sequence[Record]) -> tuple[Parameters, tuple[Figure, ...]]:
    """A model that takes the last reading for the temperature, and knows nothing of the caster."""
    training.progress(0.05, "Fitting the heat balance")
    balance = fit_balance([record.course for record in records], training.settings)
    training.progress(0.2, "Identifying the finite-element model")
    ladle, steel_c = Ladle(training.settings), balance.first_c + TAPPING_ABOVE_FIRST_PROBE_C
    spells = [spell for record in records[-RECENT_HEATS:] for spell in _spells(record, balance)]
    found = identify(ladle, spells, steel_c)
    model = Parameters(balance, False, None, calibrator([]), None, section(ladle, found.preheat_c, steel_c))
    recent = estimates_of(records[-RECENT_HEATS // 3 :], model)
    errors = [(measured - one.value(one.now)) / one.spread(one.now) for one, measured in recent]
    figures = _balance_table(balance), _inverse_table(found, len(spells))
    return replace(model, errors=calibrator(errors, 4.0)), figures


def _spells(record: Record, balance: Balance) -> Iterator[Spell]:
    course, arrivals = record.course, record.heat.all("caster_temperature")
    tracked = track(balance, course, (), course.probes[-1].time)
    if not tracked.accepted:
        return
    first, last = tracked.accepted[0], tracked.accepted[-1]
    change = tracked.terms[tracked.reading.true[-1]] - tracked.terms[tracked.reading.true[0]]
    drop = first.value - last.value + float(change[ENERGY:] @ balance.weights[ENERGY:])
    age = course.age_min
    if last.time > first.time:
        yield Spell(age(first.time), age(last.time), drop, False)
    if arrivals and course.disturbed <= last.time < arrivals[0].time:
        yield Spell(age(last.time), age(arrivals[0].time), last.value - arrivals[0].value, True)


def _balance_table(balance: Balance) -> Table:
    weights = np.round(balance.weights, 2).tolist()
    rows = list(zip(TERMS, weights, strict=False))
    for name, column in balance.materials.items():
        rows.append((f"{name.removeprefix('addition.')} (t)", round(weights[ADDED] + weights[column], 2)))
    note = f"A probe errs by {balance.noise.probe**0.5:.1f} °C. The arc gives {balance.power_mw:.1f} MW."
    return Table("Heat balance", ("Term", "°C for one"), tuple(rows), note)


def _inverse_table(found: Identified, spells: int) -> Table:
    rows = (
        ("Lining face at filling (°C)", round(found.preheat_c)),
        ("Open steel (m²)", round(found.open_steel_m2, 2)),
        ("Further steel bared by stirring (m²)", round(found.stirred_m2, 2)),
        ("Drop into the tundish (°C)", round(found.tundish_c, 1)),
    )
    note = (
        f"From {spells} measured falls, which the model misses by {found.error_c:.1f} °C on "
        "average. These are effective values: they also absorb errors in the geometry and materials."
    )
    return Table("Finite-element model", ("Parameter", "Identified"), rows, note)
