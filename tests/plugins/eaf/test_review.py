import pytest

from oss_desktop.sdk import History
from oss_desktop.training.scoring import reviews


def test_a_heat_is_judged_by_the_sample_after_its_last_blow(unit, table_a1):
    (review,) = reviews(unit, unit.settings(assumed_grade="G22Mn7"), History.of(table_a1))
    outcome = unit.outcome(review)
    assert (outcome.label, outcome.good) == ("Under aim", True)
    assert outcome.kpis == pytest.approx(
        {"success": 100, "on_aim": 0, "overblown": 0, "blows": 2, "oxygen_per_tonne": 56 / 5.3222}
        | {"overheated": 0, "all_in_range": 100}
    )
    assert [(c.measured, c.action.amount) for c in unit.checks(review)] == [
        (0.286, 50),
        (1700, 50),
        (0.184, 6),
        (1707, 6),
    ]


def test_a_heat_that_was_not_sampled_after_blowing_is_not_judged(unit, table_a1):
    blown = History.of(table_a1[: 1 + next(k for k, s in enumerate(table_a1) if s.signal == "oxygen")])
    (review,) = reviews(unit, unit.settings(assumed_grade="G22Mn7"), blown)
    assert unit.outcome(review).good is None
