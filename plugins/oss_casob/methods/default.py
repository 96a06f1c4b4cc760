"""The default method: fits the plant's gains and variances for the two filters, and its alloy yields."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from oss_casob import physics
from oss_casob.balances import ALUMINIUM_CAUSES, TEMPERATURE_CAUSES, Balances, Cause
from oss_casob.composition import change_between
from oss_casob.filtering import Evidence, Law
from oss_casob.methods.likelihood import Fitted, first_guess, fit_law
from oss_casob.methods.survey import CALIBRATION_HEATS, LEAST_EXAMPLES, calibrated, oxygen_probe, survey
from oss_casob.parameters import Parameters, Plant
from oss_casob.settings import CasobSettings
from oss_casob.treatment import Treatment
from oss_desktop.sdk import Bars, Figure, Fit, Table, Training

MOST_HEATS = 4000  # the latest; older ones say less about the plant as it is
MIXING_TAUS_MIN = (1.0, 0.3, 0.6, 1.5, 2.2, 3.0)
TEMPERATURE_GUESS = first_guess(TEMPERATURE_CAUSES, wander=(0.05, 0.04**2), noise=(2.0**2, 1.0))
ALUMINIUM_GUESS = first_guess(ALUMINIUM_CAUSES, wander=(0.0002**2, 0.05**2), noise=(0.001**2, 0.15**2))


def train(training: Training) -> Fit:
    training.progress(0.05, "Reading the heats")
    found = survey(training)
    treatments = found.treatments[-MOST_HEATS:]
    earlier = len(treatments) - min(len(treatments) // 4, CALIBRATION_HEATS)
    training.progress(0.3, "Fitting the mixing time")
    tau = _mixing_tau(treatments[:earlier])
    training.progress(0.6, "Calibrating the intervals")
    widths = calibrated(_fit(treatments[:earlier], tau)[0], treatments[earlier:])
    training.progress(0.8, "Fitting the gains")
    plant, temperature, aluminium = _fit(treatments, tau)
    recovery, burnt = _yields(treatments, found.settings)
    figures: list[Figure] = [
        _gains_table("Heat balance", TEMPERATURE_CAUSES, temperature, f"Mixing time constant {tau:g} min."),
        _gains_table("Aluminium balance", ALUMINIUM_CAUSES, aluminium, ""),
    ]
    if recovery:
        figures.append(Bars("Alloy recovery", "%", tuple(recovery), 100 * np.array([*recovery.values()])))
    mixing_min = max(found.settings.mixing_min, 2 * tau)
    plant = replace(plant, recovery=recovery, burnt=burnt)
    return Fit(Parameters(plant, widths), tuple(figures), found.inferred | {"mixing_min": mixing_min})


def _fit(treatments: Sequence[Treatment], tau: float) -> tuple[Plant, Fitted, Fitted]:
    balances = [Balances(treatment, tau) for treatment in treatments]
    probe = oxygen_probe(treatments)
    temperature = _robust([b.temperature_evidence() for b in balances], TEMPERATURE_CAUSES, TEMPERATURE_GUESS)
    aluminium = _robust([b.aluminium_evidence(probe) for b in balances], ALUMINIUM_CAUSES, ALUMINIUM_GUESS)
    laws = (
        _for_service(temperature, TEMPERATURE_GUESS, (3, 4)),
        _for_service(aluminium, ALUMINIUM_GUESS, (2,)),
    )
    return Plant(*laws, tau, probe), temperature, aluminium


def _robust(heats: Sequence[Sequence[Evidence]], causes: Sequence[Cause], guess: Law) -> Fitted:
    """Heats with a wild reading are left out, and judged again as the fit tightens."""
    fitted = fit_law(heats, causes, guess, guess, rounds=1)
    for rounds in (5, 8):
        wild = fit_law(heats, causes, guess, fitted.law, rounds=0).wild
        tame = [readings for readings, is_wild in zip(heats, wild, strict=True) if not is_wild]
        fitted = fit_law(tame, causes, guess, fitted.law, rounds)
    return fitted


def _for_service(fitted: Fitted, guess: Law, dose_gains: Sequence[int]) -> Law:
    """A gain that the history hardly shows stays uncertain, and no dose may be thought to do nothing."""
    gains, spreads = fitted.law.gains.copy(), fitted.law.spreads + fitted.gain_errors**2
    for index in dose_gains:
        gains[index] = max(gains[index], guess.gains[index] / 2)
    spreads[0] = 4 * max(spreads[0], guess.spreads[0])  # an unusual arrival must be believed
    return replace(fitted.law, gains=gains, spreads=spreads)


def _mixing_tau(treatments: Sequence[Treatment]) -> float:
    """The usual time constant, unless the probes soon after doses clearly speak for another."""

    def evidence(tau: float, heats: Sequence[Treatment]) -> list[list[Evidence]]:
        return [Balances(treatment, tau).temperature_evidence() for treatment in heats]

    usual = evidence(MIXING_TAUS_MIN[0], treatments)
    law = _robust(usual, TEMPERATURE_CAUSES, TEMPERATURE_GUESS).law
    wild = fit_law(usual, TEMPERATURE_CAUSES, TEMPERATURE_GUESS, law, rounds=0).wild
    tame = [treatment for treatment, is_wild in zip(treatments, wild, strict=True) if not is_wild]
    misfits = {
        tau: fit_law(evidence(tau, tame), TEMPERATURE_CAUSES, TEMPERATURE_GUESS, law, rounds=1).misfit
        + 2.0 * (tau != MIXING_TAUS_MIN[0])
        for tau in MIXING_TAUS_MIN
    }
    return min(misfits, key=misfits.__getitem__)


def _yields(
    treatments: Sequence[Treatment], settings: CasobSettings
) -> tuple[dict[str, float], dict[str, float]]:
    """Each element's recovery, and its loss to reheating, from the heats that were analysed twice."""
    rows: dict[str, list[tuple[float, float, float]]] = {}
    for treatment in treatments:
        for element, readings in treatment.analyses.items():
            if element == "Al" or element not in treatment.limits or not treatment.limits[element].low:
                continue
            for first, second in pairwise(readings):
                change = change_between(
                    first.time, second.time, treatment.doses, treatment.mass_t, settings.materials
                )
                gained = second.value * change.dilution - first.value
                row = change.added.get(element, 0.0), -first.value * change.reheat_kg_t, gained
                rows.setdefault(element, []).append(row)
    recovery, burnt = {}, {}
    for element, examples in sorted(rows.items()):
        table = np.array(examples)
        enough = np.count_nonzero(table[:, :2], axis=0) >= LEAST_EXAMPLES
        share, loss = np.linalg.lstsq(table[:, :2], table[:, 2])[0]
        usual = physics.RECOVERY.get(element, physics.USUAL_RECOVERY)
        if enough[0]:
            recovery[element] = float(np.clip(share, 0.6 * usual, min(1.4 * usual, 1.05)))
        if enough[1] and element in physics.BURNT_PER_KG_T:
            burnt[element] = float(np.clip(loss, 0.0, 0.3))
    return recovery, burnt


def _gains_table(title: str, causes: Sequence[Cause], fitted: Fitted, note: str) -> Table:
    columns = (fitted.law.gains, fitted.gain_errors, np.sqrt(fitted.law.spreads))
    rows: tuple[tuple[str | float, ...], ...] = tuple(
        (cause.title, float(f"{cause.gain:.4g}"), *(float(f"{number:.4g}") for number in numbers))
        for cause, *numbers in zip(causes, *columns, strict=True)
    )
    noise = f"A reading's own error is {math.sqrt(fitted.law.noise[0]):.2g}."
    headings = ("Cause", "Textbook", "This plant", "Standard error", "Heat to heat")
    return Table(title, headings, rows, f"{noise} {note}".strip())
