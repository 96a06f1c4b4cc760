"""An elastic net that keeps only fading sums of its rows, so that it can be refitted after every tap."""

from dataclasses import dataclass, replace

import numpy as np

from oss_desktop.sdk import Floats

SMALLEST_WEIGHT = 0.003  # lets a weight that the penalty has squeezed out come back
LARGEST_SURPRISE = 2.8  # in deviations of the target: one wrong result can teach only so much


@dataclass(frozen=True, eq=False)
class Readout:
    """For standardised rows and targets. The last of the `weights` is the constant.

    `gram` and `moment` are the means of the rows' products with themselves and with the target, in which
    a row's share halves every `half_life` rows. `lasso` and `ridge` hold each weight's penalties.
    """

    weights: Floats
    gram: np.ndarray
    moment: Floats
    count: float
    half_life: float
    lasso: Floats
    ridge: Floats

    @classmethod
    def of(cls, rows: Floats, target: Floats, half_life: float, lasso: Floats, ridge: Floats) -> Readout:
        size = rows.shape[1] + 1
        penalties = np.append(lasso, 0), np.append(ridge, 0)
        empty = cls(np.full(size, 0.05), np.zeros((size, size)), np.zeros(size), 0.0, half_life, *penalties)
        return empty._with(rows, target, rounds=8)

    def after(self, rows: Floats, target: Floats) -> Readout:
        """The readout once it has seen these further rows, oldest first."""
        expected = rows @ self.weights[:-1] + self.weights[-1]
        return self._with(rows, target.clip(expected - LARGEST_SURPRISE, expected + LARGEST_SURPRISE), 1)

    def _with(self, rows: Floats, target: Floats, rounds: int) -> Readout:
        rows = np.column_stack([rows, np.ones(len(rows))])
        shares = 0.5 ** (np.arange(len(rows))[::-1] / self.half_life)
        kept = self.count * 0.5 ** (len(rows) / self.half_life)
        count = kept + float(shares.sum())
        weighted = rows.T * (shares / count)
        gram = self.gram * (kept / count) + np.dot(weighted, rows)
        moment = self.moment * (kept / count) + weighted @ target
        weights = self.weights
        for _ in range(rounds):  # a ridge that is reweighted in this way converges on the lasso
            penalty = self.ridge + self.lasso / (np.abs(weights) + SMALLEST_WEIGHT)
            weights = np.linalg.solve(gram + np.diag(penalty), moment)
        return replace(self, weights=weights, gram=gram.astype(np.float32), moment=moment, count=count)
