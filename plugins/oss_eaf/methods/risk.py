"""Chooses the dose whose expected cost is least, the blows that may have to follow included."""

import numpy as np

from oss_desktop.sdk import Floats
from oss_eaf.methods.forecast import Forecaster, Learned, Outlook
from oss_eaf.settings import EafSettings, Grade
from oss_eaf.stages import Melt

ABOVE_AIM = np.array([0.01, 0.025, 0.05, 0.08, 0.12, 0.17, 0.25, 0.4, 0.7])  # % C, the edges of the bins
TRIED = np.linspace(-2.0, 1.0, 61)  # half-widths from the dose that hits the aim on average
LEFT_HIGH_COST = 4.0  # of a heat that is finished on a sample that read just too low


class Planner:
    """Holds, for one grade, the cost still to come for each bin of the next sample's carbon.

    Ending on aim costs 0 and under it 1. Above it, the cost is another blow's and that of its own best dose.
    """

    def __init__(self, forecaster: Forecaster, learned: Learned, settings: EafSettings, grade: Grade) -> None:
        self._settings, self._grade = settings, grade
        aim = np.linspace(grade.carbon_low, grade.carbon_high, 9)
        self._edges = np.concatenate([[grade.carbon_overblown], aim, grade.carbon_high + ABOVE_AIM])
        centres = (self._edges[1:] + self._edges[:-1]) / 2
        on_aim = LEFT_HIGH_COST * forecaster.chance_above(grade.carbon_high, centres[1 : len(aim)])
        again = np.full(len(ABOVE_AIM) + 1, settings.extra_blow_cost)
        self._costs = np.concatenate([[settings.overblow_cost, 1.0], on_aim, again])

        above = [*centres[len(aim) :], self._edges[-1]]
        melts = [Melt(settings.heat_mass_kg, float(carbon), first=False) for carbon in above]
        outlooks = [Outlook(forecaster, learned, melt, learned.drift.time) for melt in melts]
        for _ in range(2):
            for place, outlook in enumerate(outlooks, len(self._costs) - len(outlooks)):
                self._costs[place] = settings.extra_blow_cost + self._options(outlook)[1].min()

    def dose(self, outlook: Outlook) -> float:
        doses, costs = self._options(outlook)
        return float(doses[costs.argmin()])

    def _options(self, outlook: Outlook) -> tuple[Floats, Floats]:
        plain = outlook.dose_to(self._grade.aim)
        half_width = outlook.half_width(plain)
        reach = half_width / (outlook.potential(0) - outlook.potential(1))
        doses = np.maximum(plain + reach * TRIED, self._settings.smallest_blow_nm3)
        below = outlook.chances_below(self._edges, doses[:, None], half_width)
        # At a flat price, a furnace that scatters widely would blow nearly every heat twice.
        again = 1 - below[:, -len(ABOVE_AIM) - 1]
        delay = self._settings.extra_blow_cost * np.maximum(again - self._settings.scheduled_extra_blows, 0)
        return doses, self._costs[-1] - below @ np.diff(self._costs) + delay
