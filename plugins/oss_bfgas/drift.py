"""Follows a drifting furnace, by learning from the default forecaster's own recent errors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import spotrf, spotrs

from oss_bfgas import gaps
from oss_bfgas.methods.ensemble import Member
from oss_desktop.sdk import Floats

PENALTY = 1000.0
KEPT = 0.5 ** (1 / 480)  # at a forecast every half hour, half is forgotten in ten days
SMALL_ERROR = 0.6
LARGEST_CORRECTION = 3.0
TRAINED_SHARE_WEIGHT = 20.0  # about a day's worth of disagreement
LARGEST_SHARE = 0.75


@dataclass(frozen=True, eq=False)
class Drift:
    """Two running regressions of the errors, in units of the quantity's usual change.

    One is on the model's inputs. The other is on the reservoir's disagreement with the rest, and gives
    the reservoir's share: it works in levels, and so is the first to go stale.
    """

    gram: np.ndarray
    moments: np.ndarray
    agreed: float = 0.0
    disagreed: float = 0.0

    @classmethod
    def none(cls, member: Member) -> Drift:
        inputs = member.scaling.fixed
        return cls(np.zeros((inputs, inputs), np.float32), np.zeros((inputs, member.knots[-1]), np.float32))

    def correction(self, member: Member, inputs: np.ndarray, disagreement: Floats) -> Floats:
        blend, _ = spotrs(self._factor, inputs, lower=True)
        drift = (blend @ self.moments).clip(-LARGEST_CORRECTION, LARGEST_CORRECTION)
        return drift * member.scale + self._share(member) * disagreement

    def after(self, member: Member, inputs: np.ndarray, disagreement: Floats, errors: Floats) -> Drift:
        """Weighted so that an upset counts for no more than an ordinary forecast."""
        if np.isnan(errors).mean() > 0.5:
            return self
        errors, apart = errors / member.scale, disagreement / member.scale
        left = errors - self._share(member) * apart
        weight = 1 / max(float(gaps.mean(np.abs(left))), SMALL_ERROR)
        return Drift(
            KEPT * self.gram + np.outer(weight * inputs, inputs),
            KEPT * self.moments + np.outer(weight * inputs, gaps.or_else(left).astype(np.float32)),
            KEPT * self.agreed + weight * float(gaps.mean(apart * errors)),
            KEPT * self.disagreed + weight * float(np.mean(apart**2)),
        )

    @cached_property
    def _factor(self) -> np.ndarray:
        """Cholesky's. The penalty keeps it well within single precision."""
        penalised = self.gram + PENALTY * np.eye(len(self.gram), dtype=np.float32)
        return spotrf(penalised.T, lower=True, overwrite_a=True)[0]

    def _share(self, member: Member) -> float:
        share = (TRAINED_SHARE_WEIGHT * member.echo_share + self.agreed) / (
            TRAINED_SHARE_WEIGHT + self.disagreed
        )
        return min(max(share, 0.0), LARGEST_SHARE)
