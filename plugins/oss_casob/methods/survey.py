"""What every method reads off a history: its treatments, the station's habits, and interval widths."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from oss_casob import physics
from oss_casob.balances import REFERENCE_C, USUAL_AL_PERCENT, Balances, OxygenProbe
from oss_casob.parameters import Plant, Widths
from oss_casob.settings import CasobSettings
from oss_casob.signals import REHEAT
from oss_casob.situation import estimates
from oss_casob.treatment import Treatment, read_treatment
from oss_desktop.learning.intervals import Calibrator
from oss_desktop.sdk import MINUTE_S, Heat, Refusal, Training

LEAST_HEATS = 5
LEAST_EXAMPLES = 15
CALIBRATION_HEATS = 300
NORMAL_ERRORS = np.linspace(0.0, 1.83, 20)  # a normal error's 90% width, for want of any real error


class Survey(NamedTuple):
    """`settings` are the given ones with `inferred` filled in."""

    treatments: list[Treatment]
    settings: CasobSettings
    inferred: dict[str, Any]


def survey(training: Training) -> Survey:
    given: CasobSettings = training.settings
    inferred = _oxygen_ratio(training.heats)
    settings = _under(given, inferred)
    every = [read_treatment(heat, settings) for heat in training.heats]
    treatments = [one for one in every if one.mass_kg and len(one.probes) > 1 and not one.unweighed]
    if len(treatments) < LEAST_HEATS:
        raise Refusal(
            f"Training needs at least {LEAST_HEATS} heats with a `mass` in kg and two `temperature` probes "
            f"in °C; this history has {len(treatments)}. Check the mapping, or use a longer history."
        )
    used = {dose.material for treatment in every for dose in treatment.doses}
    inferred["materials"] = {name: one.model_dump() for name, one in given.materials.items() if name in used}
    inferred |= _durations(training.heats[-2000:], every[-2000:])
    return Survey(treatments, _under(given, inferred), inferred)


def calibrated(plant: Plant, unseen: Sequence[Treatment]) -> Widths:
    """From the errors on heats that the plant's gains were not fitted to."""
    errors: tuple[list[float], list[float]] = ([], [])
    for treatment in unseen[-CALIBRATION_HEATS:]:
        _, *quantities = estimates(treatment, plant)
        for seen, quantity in zip(errors, quantities, strict=True):
            seen += [surprise.sigmas for surprise in quantity.surprises] if quantity else []
    return Widths(*(Calibrator.of(seen if len(seen) >= 10 else [*NORMAL_ERRORS, *seen]) for seen in errors))


def oxygen_probe(treatments: Sequence[Treatment]) -> OxygenProbe:
    """From the lab samples that were taken together with an oxygen probe."""
    rows = []
    for treatment in treatments[-3000:]:
        for time, percent in treatment.analyses.get("Al", ()):
            probe = min(treatment.oxygen_ppm, key=lambda reading: abs(reading.time - time), default=None)
            if probe is None or percent < 0.004 or abs(probe.time - time) > 3 * MINUTE_S:
                continue
            if not any(min(time, probe.time) <= d.time < max(time, probe.time) for d in treatment.doses):
                celsius = Balances(treatment, 1.0).probed_c(probe.time)
                ideal = physics.equilibrium_aluminium_percent(probe.value, celsius)
                logs = (math.log(al / USUAL_AL_PERCENT) for al in (ideal, percent))
                rows.append((*logs, celsius - REFERENCE_C))
    if len(rows) < LEAST_EXAMPLES:
        return OxygenProbe()
    ideal_log, lab_log, hotter = np.array(rows).T
    design, error = np.column_stack([np.ones(len(rows)), lab_log, hotter]), ideal_log - lab_log
    keep = np.ones(len(rows), bool)
    for _ in range(3):
        shrinkage = np.diag([0.0, 0.5, 300.0])  # towards a probe that follows the equilibrium
        line = np.linalg.solve(design[keep].T @ design[keep] + shrinkage, design[keep].T @ error[keep])
        misses = np.abs(error - design @ line)
        keep = misses <= 5 * np.median(misses)
    return OxygenProbe(float(line[0]), float(np.clip(1 + line[1], 0.3, 2.0)), float(line[2]))


def _under(given: CasobSettings, inferred: dict[str, Any]) -> CasobSettings:
    usual = CasobSettings()
    own = {name: value for name, value in given if value != getattr(usual, name)}
    return CasobSettings.model_validate(inferred | own)


def _oxygen_ratio(heats: Sequence[Heat]) -> dict[str, Any]:
    ratios = [
        heat.total("oxygen") / kg for heat in heats if (kg := heat.total(REHEAT)) and heat.all("oxygen")
    ]
    usual = round(float(np.median(ratios)), 3) if len(ratios) >= LEAST_HEATS else 0.0
    return {"oxygen_nm3_per_kg": usual} if 0.3 <= usual <= 1.5 else {}


def _durations(heats: Sequence[Heat], treatments: Sequence[Treatment]) -> dict[str, Any]:
    """How long doses take, from those that followed the news before them most promptly."""
    reheats, additions = [], []
    for heat, treatment in zip(heats, treatments, strict=True):
        events = {sample.known_at for sample in heat.log}
        for dose in treatment.doses:
            if earlier := [time for time in events if time < dose.time - 5]:
                minutes = (dose.time - max(earlier)) / MINUTE_S
                if dose.kind == "reheat":
                    reheats.append((dose.kg, minutes))
                elif dose.kind != "unburnt":
                    additions.append(minutes)
    found = {}
    if len(additions) >= LEAST_EXAMPLES:
        found["addition_min"] = np.clip(np.quantile(additions, 0.2), 0.5, 2.0)
    if len(reheats) >= LEAST_EXAMPLES:
        kg, taken = np.array(reheats).T
        design, weights = np.column_stack([np.ones(len(kg)), kg]), np.ones(len(kg))
        for _ in range(30):  # the line under a fifth of the points, by reweighted least squares
            line = np.linalg.lstsq(design * weights[:, None], taken * weights)[0]
            above = taken - design @ line
            weights = np.sqrt(np.where(above > 0, 0.2, 0.8) / np.maximum(np.abs(above), 0.02))
        found["reheat_setup_min"] = np.clip(line[0], 0.5, 4.0)
        found["reheat_kg_per_min"] = 1 / np.clip(line[1], 0.005, 0.15)
    return {name: round(float(value), 1) for name, value in found.items()}
