import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from oss_bfgas.schedules import Issues
from oss_bfgas.signals import SIGNALS
from oss_desktop.sdk import Quality, Series, Tags

points = st.tuples(st.integers(0, 30), st.integers(0, 9), st.integers(0, 6))


@given(st.lists(points, min_size=1, max_size=25, unique_by=lambda point: (point[0], point[2])))
def test_many_moments_at_once_agree_with_the_schedule_of_each(issued):
    tags = Tags({"schedule.x": Series.of(*zip(*issued, strict=True))}, SIGNALS)
    moments, wanted = np.arange(8.0), np.arange(32.0)
    planned = Issues.of(tags, "schedule.x").planned(moments, np.tile(wanted, (8, 1)))
    plan = np.full(32, np.nan)
    for moment, row in zip(moments, planned, strict=True):
        for time, value, _ in sorted(point for point in issued if point[2] == moment):
            plan[time:] = value
        np.testing.assert_array_equal(row, plan)


def test_undoing_an_edit_brings_the_plant_s_plan_back():
    series = Series.of([0, 20, 20, 20], [1, 2, 9, 9], known_at=[0, 0, 5, 6], quality=[0, 0, 0, Quality.BAD])
    issues = Issues.of(Tags({"schedule.x": series}, SIGNALS), "schedule.x")
    planned = issues.planned(np.array([4.0, 5, 6]), np.full((3, 1), 25.0))
    assert planned.ravel().tolist() == [2, 9, 2]
