"""What every method reads off a history: its treatments, the station's habits, and interval widths."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from oss_casob import physics
from oss_casob.balances import REFERENCE_C, USUAL_AL_PERCENT, Balances, OxygenProbe
from oss_casob.methods.durations import durations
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


class Survey(NamedTuple):
    """`settings` are the given ones with `inferred` filled in."""

    treatments: list[Treatment]
    settings: CasobSettings
    inferred: dict[str, Any]


def survey(training: Training) -> Survey:
    inferred = _oxygen_ratio(training.heats)
    settings: CasobSettings = training.settings_with(inferred)
    every = [read_treatment(heat, settings) for heat in training.heats]
    treatments = [one for one in every if one.mass_kg and len(one.probes) > 1 and not one.unweighed]
    if len(treatments) < LEAST_HEATS:
        raise Refusal(
            f"Training needs at least {LEAST_HEATS} heats with a `mass` in kg and two `temperature` probes "
            f"in °C; this history has {len(treatments)}. Check the mapping, or use a longer history."
        )
    used = {dose.material for treatment in every for dose in treatment.doses}
    if training.previous is None:  # a few new heats must not take materials away
        inferred["materials"] = {
            name: one.model_dump() for name, one in settings.materials.items() if name in used
        }
    inferred |= durations(training.heats[-2000:], every[-2000:])
    return Survey(treatments, training.settings_with(inferred), inferred)


def calibrated(plant: Plant, unseen: Sequence[Treatment]) -> Widths:
    """From the errors on heats that the plant's gains were not fitted to."""
    errors: tuple[list[float], list[float]] = ([], [])
    for treatment in unseen[-CALIBRATION_HEATS:]:
        _, *quantities = estimates(treatment, plant)
        for seen, quantity in zip(errors, quantities, strict=True):
            seen += [surprise.sigmas for surprise in quantity.surprises] if quantity else []
    return Widths(*map(Calibrator.cautious, errors))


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


def _oxygen_ratio(heats: Sequence[Heat]) -> dict[str, Any]:
    ratios = [
        heat.total("oxygen") / kg for heat in heats if (kg := heat.total(REHEAT)) and heat.all("oxygen")
    ]
    usual = round(float(np.median(ratios)), 3) if len(ratios) >= LEAST_HEATS else 0.0
    return {"oxygen_nm3_per_kg": usual} if 0.3 <= usual <= 1.5 else {}
