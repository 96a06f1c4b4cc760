"""Inverse analysis: the finite-element ladle's unknowns, from a plant's own temperatures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from oss_desktop.sdk import MINUTE_S, Floats
from oss_ladle.physics import STEEL_EMISSIVITY, radiation_w_m2
from oss_ladle.state import Section
from oss_ladle.thermal.conduction import Stepper
from oss_ladle.thermal.ladle import Ladle

STEP_MIN, LONGEST_MIN = 3.0, 150.0
PROBE_ERROR_C = 4.0
SECTION_AGES_MIN = (0.0, 5.0, 15.0, 30.0, 60.0, 120.0, 240.0)
SECTION_EMPTY_MIN = (20.0, 120.0, 360.0)


class Spell(NamedTuple):
    """A measured fall between two ages of the fill, with the arc and the additions taken out."""

    from_min: float
    to_min: float
    drop_c: float
    to_caster: bool


@dataclass(frozen=True)
class Identified:
    """`stirred_m2` is the further steel that stirring bares at the furnace. `error_c` is a mean miss."""

    preheat_c: float
    open_steel_m2: float
    stirred_m2: float
    tundish_c: float
    error_c: float


def cooling_curve(
    ladle: Ladle, preheat_c: float, open_steel_m2: float, steel_c: float
) -> tuple[Floats, Floats]:
    """Ages in minutes, and the bath's temperature at each."""
    ladle.field[:] = ladle.settings.ambient_c
    ladle.preheat(preheat_c, step_s=7200.0)
    ladle.fill(steel_c)
    stepper, ages = (
        Stepper(ladle.full(open_steel_m2), STEP_MIN * MINUTE_S),
        np.arange(0, LONGEST_MIN + 1, STEP_MIN),
    )
    bath = [ladle.bath_c]
    for _ in ages[1:]:
        ladle.field = stepper.run(ladle.field, 1)
        bath.append(ladle.bath_c)
    return ages, np.array(bath)


def identify(ladle: Ladle, spells: Sequence[Spell], steel_c: float) -> Identified:
    """Robust least squares. What the spells cannot tell stays near the settings."""
    settings = ladle.settings
    start, end, drop, to_caster = np.array([s for s in spells if s.to_min <= LONGEST_MIN]).reshape(-1, 4).T
    watts = STEEL_EMISSIVITY * radiation_w_m2(steel_c, settings.ambient_c)
    per_m2_min = watts * MINUTE_S / (settings.steel_mass_kg * settings.steel_heat_capacity)
    prior = np.array([settings.preheat_c, settings.open_steel_m2 + 0.2, 1.0, 10.0 * to_caster.any() + 0.1])
    spread = np.array([150.0, 2.0, 3.0, 20.0])
    curves: dict[tuple[float, float], tuple[Floats, Floats]] = {}

    def misses(unknowns: Floats) -> Floats:
        preheat_c, open_m2, stirred_m2, tundish_c = unknowns
        if (preheat_c, open_m2) not in curves:
            curves[preheat_c, open_m2] = cooling_curve(ladle, preheat_c, open_m2, steel_c)
        fall = np.interp(start, *curves[preheat_c, open_m2]) - np.interp(end, *curves[preheat_c, open_m2])
        fall += np.where(to_caster, tundish_c, stirred_m2 * per_m2_min * (end - start))
        return np.append((fall - drop) / PROBE_ERROR_C, (unknowns - prior) / spread)

    def slopes(unknowns: Floats) -> Floats:
        return np.column_stack(
            [(misses(unknowns + s) - misses(unknowns)) / s.sum() for s in np.diag(spread / 20)]
        )

    bounds = [0.0, 0.0, 0.0, 0.0], [1550.0, settings.bath_area_m2 + 0.3, 100.0, 150.0]
    found = least_squares(
        misses, prior, slopes, bounds, x_scale=spread, loss="soft_l1", ftol=1e-5, max_nfev=12
    )
    error = float(np.abs(found.fun[:-4]).mean()) * PROBE_ERROR_C if len(drop) else 0.0
    preheat_c, open_m2, stirred_m2, tundish_c = found.x.tolist()
    return Identified(preheat_c, open_m2, stirred_m2, tundish_c, error)


def section(ladle: Ladle, preheat_c: float, steel_c: float) -> Section:
    """The fields of a ladle that was preheated, carried one heat, stood empty and is refilled."""
    settings = ladle.settings
    ladle.field[:] = settings.ambient_c
    ladle.preheat(preheat_c, step_s=7200.0)
    ladle.fill(steel_c)
    ladle.hold(120.0, 600.0)
    emptied, fields = ladle.field, []
    for empty_min in SECTION_EMPTY_MIN:
        ladle.field = emptied
        ladle.stand_empty(empty_min, 1200.0)
        ladle.fill(steel_c)
        fields.append([ladle.grid()])
        for minutes in np.diff(SECTION_AGES_MIN):
            ladle.hold(minutes, minutes * MINUTE_S / 3)
            fields[-1].append(ladle.grid())
    ages, empties = np.array(SECTION_AGES_MIN), np.array(SECTION_EMPTY_MIN)
    temperatures = np.array(fields).round().astype(np.float32)
    return Section(
        ladle.radii, ladle.heights, ages, empties, temperatures, settings.bore_m / 2, settings.bath_depth_m
    )
