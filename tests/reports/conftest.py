from dataclasses import replace

import dense_unit
import pytest
from plants import dense_history, dense_model

from oss_desktop.reports.study import Study, Subject
from oss_desktop.sdk import History, Outcome, Sample


def judged(review):
    purity = review.heat.value("purity")
    miss = max(purity - 55, 0)
    return Outcome("High" if miss else "Pure", not miss, miss, f"Purity {purity:.1f}.", {"purity": purity})


@pytest.fixture(scope="session")
def base():
    return dense_history(60, seed=3)


@pytest.fixture
def study_with(base):
    """Heats 1 to 60, with further samples as (minutes after the start of a heat, heat, signal, value)."""
    starts = {s.heat: s.time for s in base.rows.samples() if s.signal == "start"}

    def make(*more):
        samples = [
            Sample.of(starts[heat] + 60 * minutes, heat * (signal not in ("link", "gap")), signal, value)
            for minutes, heat, signal, value in more
        ]
        unit, history = replace(dense_unit.UNIT, outcome=judged), History.join([base, History.of(samples)])
        return Study(Subject(unit, history, "heats.csv"), dense_model())

    return make
