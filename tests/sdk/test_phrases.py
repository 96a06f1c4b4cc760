import pytest

from oss_desktop.sdk import Action, chance, counted, listed, named


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (listed("ab"), "a, b"),
        (listed("abcde"), "a, b, c and 2 more"),
        (counted(1, "blow"), "1 blow"),
        (counted(1_200_000, "heat"), "1,200,000 heats"),
        (counted(2.0, "batch"), "2 batches"),
        (chance(0.0), "under 1%"),
        (chance(0.456), "46%"),
        (chance(1.0), "over 99%"),
        (str(Action("blow", 42.0, "Nm3")), "BLOW 42 Nm³"),
        (str(Action.wait(1)), "WAIT 0.10 min"),
    ],
)
def test_wording(said, expected):
    assert said == expected


def test_a_name_is_found_in_any_case_and_spacing_but_the_exact_one_wins():
    grades = {"LC 04": 1, "lc04": 2}
    assert [named(grades, name) for name in ("lc04", " Lc04", "LC05")] == [2, 1, None]
