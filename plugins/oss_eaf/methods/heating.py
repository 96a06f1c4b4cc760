"""The energy balance that predicts the temperature after a dose."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oss_desktop.sdk import Floats
from oss_eaf.records import Record
from oss_eaf.stages import Melt

# Kelvin for each unit of a term, before any heat is seen, and how far a furnace may differ from that.
PRIOR = np.array(
    [
        (0.0, 10.0),  # any blow
        (0.0, 30.0),  # a first blow
        (18.0, 10.0),  # Nm³/t blown
        (-70.0, 80.0),  # % carbon burnt: CO carries off heat that iron would have left
        (180.0, 120.0),  # % silicon
        (0.0, 100.0),  # % aluminium
        (0.0, 20.0),  # % manganese
        (0.0, 0.2),  # K above the usual start
        (12.0, 6.0),  # Nm³/t blown since the probe
    ]
)
PROBE_K = 8.0


@dataclass(frozen=True, eq=False)
class Heating:
    """`usual` has the silicon, aluminium and manganese of a first sample, for when they are missing."""

    coefficients: Floats
    usual: Floats

    def terms(self, melt: Melt, nm3: float, carbon_after: float) -> list[float]:
        silicon, aluminium, manganese = self.usual.tolist()
        analysis, first, dose = melt.analysis, float(melt.first), nm3 / melt.tonnes
        burnt_out = min(dose / 2, 1.0)
        return [
            1.0,
            first,
            dose,
            melt.carbon - carbon_after,
            analysis.get("Si", silicon * first) * burnt_out,
            (analysis.get("Al", aluminium) - aluminium) * first * burnt_out,
            (analysis.get("Mn", manganese) - manganese) * first * burnt_out,
            melt.temperature - (1560 if melt.first else 1680),
            melt.unprobed_nm3 / melt.tonnes,
        ]

    def after(self, melt: Melt, nm3: float, carbon_after: float) -> float:
        """NaN without a temperature to start from."""
        return melt.temperature + float(self.coefficients @ self.terms(melt, nm3, carbon_after))

    def rise_since_probe(self, melt: Melt) -> float:
        return float(self.coefficients[-1]) * melt.unprobed_nm3 / melt.tonnes


def spread(melt: Melt, nm3: float) -> float:
    """A guess at the error in K, which calibration then scales."""
    unknown_silicon = 10.0 * (melt.first and "Si" not in melt.analysis)
    return math.hypot(PROBE_K, nm3 / melt.tonnes, 4 * melt.unprobed_nm3 / melt.tonnes, unknown_silicon)


def fitted(records: Sequence[Record], usual: Floats) -> Heating:
    """A ridge regression towards the prior, reweighted so that a failed probe counts for little."""
    prior = Heating(PRIOR[:, 0], usual)
    table = np.array(
        [
            [r.probe.value - r.melt.temperature, spread(r.melt, r.nm3), *prior.terms(r.melt, r.nm3, r.carbon)]
            for r in records
            if r.probe
        ]
    ).reshape(-1, len(PRIOR) + 2)
    table = table[np.isfinite(table).all(axis=1)]
    rise, scale, rows = table[:, 0], table[:, 1], table[:, 2:]
    coefficients, precision = prior.coefficients, PRIOR[:, 1] ** -2
    for _ in range(8 if len(table) else 0):
        error = (rise - rows @ coefficients) / scale
        size = max(1.5 * float(np.median(np.abs(error))), 0.3)
        weight = 1.25 / (scale**2 * (size**2 + error**2 / 4))
        curvature = rows.T @ (weight[:, None] * rows) + np.diag(precision)
        coefficients = np.linalg.solve(curvature, rows.T @ (weight * rise) + precision * prior.coefficients)
    return Heating(coefficients, usual)
