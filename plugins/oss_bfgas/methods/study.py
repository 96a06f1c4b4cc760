"""What every method shares in training: the split in time, the holder's model, the bands and the pages."""

from dataclasses import dataclass

import numpy as np

from oss_bfgas import gaps
from oss_bfgas.bands import Band
from oss_bfgas.frame import Frame
from oss_bfgas.habit import Habit
from oss_bfgas.holder import Balance, expected_level, level_terms, unmetered_draw
from oss_bfgas.limits import Limits
from oss_bfgas.methods.cascade import Cascade
from oss_bfgas.methods.ensemble import Ensemble
from oss_bfgas.methods.pages import error_pages, limits_page
from oss_bfgas.methods.regression import least_absolute
from oss_bfgas.methods.survey import completed_settings, whole_frame
from oss_bfgas.parameters import Parameters, possible
from oss_bfgas.settings import GasSettings
from oss_bfgas.signals import EXPORT, HOLDER, title
from oss_desktop.sdk import Figure, Fit, Floats, Refusal, Training

CHECKED_VALUES = 60_000  # origins times horizons


@dataclass(frozen=True, eq=False)
class Study:
    """Origins before `fitted_until` are to learn from. Those from `checked_from`, a horizon later, judge."""

    frame: Frame
    given: GasSettings
    origins: np.ndarray
    fitted_until: int
    checked_from: int

    @classmethod
    def of(cls, training: Training, fitted_share: float) -> Study:
        training.progress(0.0, "Screening the history")
        frame = whole_frame(training.tags, training.settings)
        present = np.isfinite(np.array([frame[name] for name in frame.layout.targets]))
        origins = np.flatnonzero(present[:, :-1].any(axis=0))
        checked_from = int(origins[int(fitted_share * len(origins))])
        fitted_until = checked_from - len(frame.layout.horizons)
        for name, there in zip(frame.layout.targets, present, strict=True):
            if min(there[:fitted_until].sum(), there[checked_from:].sum()) < 10:
                raise Refusal(
                    f"{title(name)} ({name}) is in only one end of the history, so its forecast cannot be "
                    "checked. Train on a period that has it throughout, or leave it out."
                )
        return cls(frame, training.settings, origins, fitted_until, checked_from)

    @property
    def checked(self) -> np.ndarray:
        late = self.origins[self.origins >= self.checked_from]
        return spread_out(late, CHECKED_VALUES // len(self.frame.layout.horizons))

    def finish(
        self,
        forecasts: dict[str, Floats],
        pages: tuple[Figure, ...] = (),
        ensemble: Ensemble | None = None,
        cascade: Cascade | None = None,
    ) -> Fit:
        """The model, given what it forecast from the checked origins before it was fitted on them too."""
        frame, origins = self.frame, self.checked
        highest = {name: float(np.nanquantile(frame[name], 0.999)) for name in frame.layout.targets}
        forecasts = possible(frame, origins, forecasts, highest)
        settings = completed_settings(frame, self.given)
        level_weights, habit = None, None
        if HOLDER in frame.layout.names and (limits := Limits.of(settings)):
            if ensemble:
                export = frame[EXPORT] if EXPORT in frame.layout.names else unmetered_draw(frame, limits)
                habit = Habit.fit(frame, export, limits)
            forecasts[HOLDER], level_weights = self._holder(
                forecasts, limits, habit, bool(ensemble or cascade)
            )
            pages = (*pages, limits_page(self.given, settings))
        bands = {name: Band.fit(frame, name, origins, forecast) for name, forecast in forecasts.items()}
        parameters = Parameters(frame.layout, bands, highest, level_weights, ensemble, cascade, habit)
        pages = (*error_pages(frame, origins, forecasts), *pages)
        return Fit(parameters, pages, settings.model_dump(mode="json", exclude_none=True))

    def _holder(
        self, forecasts: dict[str, Floats], limits: Limits, habit: Habit | None, learns: bool
    ) -> tuple[Floats, Floats]:
        """The level as forecast for each half of the origins by the other, and the weights from all."""
        frame, origins = self.frame, self.checked
        balance = Balance.of(frame, origins, forecasts, limits)
        terms = level_terms(frame, origins, balance, limits, habit)
        change = frame.ahead(HOLDER, origins) - balance.level_nm3[:, None]

        def fitted(rows: np.ndarray) -> Floats:
            weights = np.zeros(terms.shape[1:])
            for step in range(len(weights) if learns else 0):
                scale = gaps.typical_size(change[:, step])
                inputs, target = terms[rows, step] / scale, change[rows, step] / scale
                weights[step] = least_absolute(inputs, target, np.full(terms.shape[-1], 3.0), 0.4)
            return weights

        first = np.arange(len(origins)) < len(origins) // 2
        crossed = np.where(first[:, None, None], fitted(~first), fitted(first))
        return expected_level(balance.level_nm3, terms, crossed, limits), fitted(first | ~first)


def spread_out(rows: np.ndarray, most: int) -> np.ndarray:
    """At most so many of the rows, in order. An even stride could fall in step with the stoves."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])
