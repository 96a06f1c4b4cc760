"""What a trained model holds, whichever method made it."""

from dataclasses import dataclass, field

import numpy as np

from oss_bfgas.bands import Band
from oss_bfgas.frame import Frame, Layout
from oss_bfgas.habit import Habit
from oss_bfgas.methods.cascade import Carried, Cascade
from oss_bfgas.methods.ensemble import Ensemble
from oss_desktop.sdk import Floats

FULL_SAY_MIN = 15
HEADROOM = 1.1  # above the present value, for a plant that now makes more than it did in training


@dataclass(frozen=True, eq=False)
class Forecast:
    """For an ensemble, `inputs` are what its drift is learnt on, and `disagreement` is how far above its
    values the reservoir's are. `carried` is a cascade's state.
    """

    values: dict[str, Floats]
    inputs: dict[str, np.ndarray] = field(default_factory=dict)
    disagreement: dict[str, Floats] = field(default_factory=dict)
    carried: Carried | None = None


@dataclass(frozen=True, eq=False)
class Parameters:
    """With neither an `ensemble` nor a `cascade`, everything stays as it is.

    `highest` is each quantity's largest value in training. `level_weights` turn the holder's balance
    and the dispatchers' `habit` into its expected level.
    """

    layout: Layout
    bands: dict[str, Band]
    highest: dict[str, float]
    level_weights: Floats | None = None
    ensemble: Ensemble | None = None
    cascade: Cascade | None = None
    habit: Habit | None = None

    def forecast(self, frame: Frame, carried: Carried | None) -> Forecast:
        """From the frame's last step."""
        levels, carried = self.cascade.resumed(frame, carried) if self.cascade else ({}, None)
        if self.ensemble is None:
            still = {name: rows[0] for name, rows in as_it_is(frame, frame.last).items()}
            return Forecast(levels or still, carried=carried)
        values, inputs = self.ensemble.latest(frame)
        fed = self.cascade.fully_fed(frame) if self.cascade else ()
        apart = {
            name: disagreement(frame.layout, value, levels[name] if name in fed else value)
            for name, value in values.items()
        }
        return Forecast(values, inputs, apart, carried)


def disagreement(layout: Layout, values: Floats, levels: Floats) -> Floats:
    """How far the reservoirs would move an ensemble's forecast. They lag, so their say is phased in."""
    return (levels - values) * np.minimum(layout.minutes / FULL_SAY_MIN, 1)


def as_it_is(frame: Frame, origins: np.ndarray) -> dict[str, Floats]:
    steps = np.ones(len(frame.layout.horizons))
    return {name: np.outer(frame.start_of_forecast(name, origins), steps) for name in frame.layout.targets}


def possible(
    frame: Frame, origins: np.ndarray, forecasts: dict[str, Floats], highest: dict[str, float]
) -> dict[str, Floats]:
    """The forecasts, within what the plant can make, and NaN where the quantity has been lost."""
    starts = {name: frame.start_of_forecast(name, origins)[:, None] for name in forecasts}
    return {
        name: rows.clip(0, np.maximum(highest[name], HEADROOM * starts[name]))
        for name, rows in forecasts.items()
    }
