import math
from dataclasses import replace

import numpy as np
import pytest

from oss_desktop.learning.search import Range, Search, best, study_name
from oss_desktop.sdk import Refusal

SEARCH = Search(
    "bowl", {"x": Range(-1.0, 1.0), "n": Range(1, 5), "r": Range(0.01, 100.0, log=True)}, trials=6
)


@pytest.fixture
def kept(database, tmp_path):
    return replace(SEARCH, storage=database or f"sqlite:///{tmp_path}/search.db")


def bowl(values):
    return values["x"] ** 2 + values["n"]


def test_it_draws_within_the_ranges_and_finds_the_bottom():
    trials = replace(SEARCH, trials=60).run(bowl)
    assert {trial.values["n"] for trial in trials} == {1, 2, 3, 4, 5}
    assert 15 < sum(trial.values["r"] < 1 for trial in trials) < 45
    assert best(trials).error < 1.05


def test_a_resumed_search_runs_only_the_rest_and_ends_as_an_unbroken_one(kept):
    calls = []
    replace(kept, trials=4).run(bowl)
    resumed = kept.run(lambda values: calls.append(values) or bowl(values))
    assert len(calls) == 2
    assert resumed == SEARCH.run(bowl)


def test_two_workers_share_the_trials_and_repeat_none(kept):
    mine = []

    def while_another_works(values):
        mine.append(values)
        replace(kept, trials=4).run(bowl)
        return bowl(values)

    trials = kept.run(while_another_works)
    assert len(mine) == 2
    assert len({trial.values["x"] for trial in trials}) == 6


def test_a_spent_time_budget_still_gives_one_trial():
    assert len(replace(SEARCH, seconds=0).run(bowl)) == 1


def test_a_trial_that_diverges_is_never_the_best():
    errors = iter([math.nan, 2.0])
    assert best(replace(SEARCH, trials=2).run(lambda values: next(errors))).error == 2


def test_the_name_changes_with_any_part_of_the_data_or_options():
    data = np.arange(5000.0)
    other = np.where(data == 2500, 0, data)
    assert study_name("a", data, 1) == study_name("a", data.copy(), 1)
    assert len({study_name("a", data, 1), study_name("a", other, 1), study_name("a", data, 2)}) == 3


@pytest.mark.parametrize("url", ["mysql://me:secret@nowhere/x", "sqlite:///{folder}/secret/search.db"])
def test_an_unusable_database_is_refused_without_its_url(url, tmp_path):
    with pytest.raises(Refusal, match="search's database") as refusal:
        replace(SEARCH, storage=url.format(folder=tmp_path)).run(bowl)
    assert "secret" not in str(refusal.value)
