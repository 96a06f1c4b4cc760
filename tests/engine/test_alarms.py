import pytest

from oss_desktop.engine.alarms import Alarms
from oss_desktop.sdk import Alarm, Refusal

HOT = Alarm("hot", "Too hot", "Add scrap.", deadband=2, on_delay_s=10)


def run(alarms, *steps, blind=False):
    for now, margin in steps:
        alarms.update(now, {} if margin is None else {"hot": (margin, "1")}, blind)
    return [state.state for state in alarms.states]


@pytest.fixture
def raised():
    alarms = Alarms("a", [HOT])
    assert run(alarms, (0, 1), (10, 1)) == ["unacknowledged"]
    return alarms


def test_a_short_excursion_raises_nothing():
    assert run(Alarms("a", [HOT]), (0, 1), (5, -1), (6, 1), (15, 1)) == []


def test_it_returns_only_past_the_deadband_and_waits_to_be_acknowledged(raised):
    assert run(raised, (11, -1.9)) == ["unacknowledged"]
    assert run(raised, (12, -2.1)) == ["returned"]
    raised.obey({"alarm": "hot", "seconds": None}, 13, "user", "B")
    assert [(r.body["state"], r.who) for r in raised.changes] == [
        ("unacknowledged", ""),
        ("returned", ""),
        ("normal", "user"),
    ]


def test_it_does_not_return_just_because_the_data_is_lost(raised):
    assert run(raised, (11, None), blind=True) == ["unacknowledged"]


def test_a_shelved_alarm_comes_back_when_its_time_is_up(raised):
    raised.obey({"alarm": "hot", "seconds": 60}, 10, "user", "")
    assert run(raised, (69, 1)) == ["shelved"]
    assert run(raised, (70, 1)) == ["unacknowledged"]
    with pytest.raises(Refusal, match="24 hours"):
        raised.check({"alarm": "hot", "seconds": 1e6})


def test_a_restart_keeps_an_acknowledgement(raised):
    raised.obey({"alarm": "hot", "seconds": None}, 11, "user", "")
    restarted = Alarms("a", [HOT])
    restarted.restore(raised.changes)
    assert run(restarted, (20, 1), (40, 1)) == ["acknowledged"]


def test_after_a_seek_what_holds_shows_at_once_and_what_comes_later_waits(raised):
    raised.jump()
    assert run(raised, (5, 1)) == ["unacknowledged"]
    raised.jump()
    assert run(raised, (5, -1), (6, 1)) == []
