"""What a trained model holds, whichever method made it."""

from dataclasses import dataclass

import numpy as np

from oss_bfgas.bands import Band
from oss_bfgas.frame import Frame, Layout
from oss_bfgas.methods.cascade import Carried, Cascade
from oss_bfgas.methods.ensemble import Ensemble
from oss_desktop.sdk import Floats


@dataclass(frozen=True, eq=False)
class Forecast:
    """`inputs` are what an ensemble's drift is learnt on; `carried` is a cascade's state."""

    values: dict[str, Floats]
    inputs: dict[str, np.ndarray]
    carried: Carried | None = None


@dataclass(frozen=True, eq=False)
class Parameters:
    """With neither an `ensemble` nor a `cascade`, everything stays as it is.

    `highest` is each quantity's largest value in training. `level_weights` turn the holder's balance
    into its expected level.
    """

    layout: Layout
    bands: dict[str, Band]
    highest: dict[str, float]
    level_weights: Floats | None = None
    ensemble: Ensemble | None = None
    cascade: Cascade | None = None

    def forecast(self, frame: Frame, carried: Carried | None) -> Forecast:
        """From the frame's last step."""
        if self.cascade:
            values, carried = self.cascade.resumed(frame, carried)
            return Forecast(values, {}, carried)
        if self.ensemble:
            return Forecast(*self.ensemble.latest(frame))
        return Forecast({name: rows[0] for name, rows in as_it_is(frame, frame.last).items()}, {})


def as_it_is(frame: Frame, origins: np.ndarray) -> dict[str, Floats]:
    steps = np.ones(len(frame.layout.horizons))
    return {name: np.outer(frame.start_of_forecast(name, origins), steps) for name in frame.layout.targets}


def possible(frame: Frame, origins: np.ndarray, forecasts: dict[str, Floats]) -> dict[str, Floats]:
    """The forecasts, never negative, and NaN where the quantity has been lost."""
    return {
        name: np.where(np.isnan(frame.start_of_forecast(name, origins))[:, None], np.nan, forecast.clip(0))
        for name, forecast in forecasts.items()
    }
