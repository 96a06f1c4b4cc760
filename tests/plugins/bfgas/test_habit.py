import numpy as np
import pytest

from oss_bfgas.frame import Layout
from oss_bfgas.habit import Habit
from oss_bfgas.limits import Limits
from oss_bfgas.parameters import Parameters
from oss_bfgas.twin import level_only_rule
from oss_bfgas.twin.works import Plant

LIMITS = Limits(0, 100_000, 0, 400_000, 2000)


def ahead(habit, surplus_nm3_h, step_s=60):
    layout = Layout(step_s, ())
    path = 50_000 + surplus_nm3_h * layout.minutes[None] / 60
    return habit.path_nm3(layout, np.array([50_000.0]), np.array([200_000.0]), path, LIMITS)[0]


def test_the_twins_dispatcher_is_read_off_its_history(model):
    rule_per_h = level_only_rule(1, Plant()) - level_only_rule(0, Plant())
    assert model.load(Parameters).habit.gain_per_h == pytest.approx(rule_per_h, rel=0.25)


@pytest.mark.parametrize("step_s", [60, 420, 600])
def test_the_level_settles_where_the_export_takes_the_surplus(step_s):
    assert ahead(Habit(200_000, 1.5), 15_000, step_s)[-1] == pytest.approx(60_000, abs=700)


def test_with_no_answer_from_the_dispatcher_the_level_rises_to_the_flare():
    assert ahead(Habit(200_000, 0), 60_000)[[9, 49, 119]] == pytest.approx([60_000, 100_000, 100_000])
