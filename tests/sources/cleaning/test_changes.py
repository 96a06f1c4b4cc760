from oss_desktop.sdk import DAY_S
from oss_desktop.sources.cleaning.changes import KEPT, Change, Trace
from oss_desktop.sources.cleaning.timeline import Timeline


def trimmed(times):
    trace = Trace(together_s=0.25)
    for number, time in enumerate(times):
        trace.add(Change(time, "s=tag", number))
        trace.trim()
    return trace


def test_a_tag_that_seldom_changes_is_remembered_for_three_days():
    trace = trimmed(2 * DAY_S * n for n in range(46))
    assert [change.time / DAY_S for change in trace.changes] == [86, 88, 90]
    assert trace.at(87 * DAY_S).value == 43


def test_a_busy_tag_keeps_only_its_latest_changes():
    assert [change.value for change in trimmed(range(1000)).changes] == list(range(1000 - KEPT, 1000))


def test_a_result_from_before_the_remembered_heats_goes_to_none_of_them():
    timeline = Timeline({f"H{day}": day * DAY_S for day in range(10)}, together_s=0.25)
    timeline.trace.trim()
    assert [timeline.heat(Change(day * DAY_S, "s=lab", 0.1)) for day in (2.5, 6.5)] == ["", "H6"]
