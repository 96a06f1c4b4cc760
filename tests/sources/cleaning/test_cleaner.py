import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oss_desktop.sdk import GAP, Quality, Sample
from oss_desktop.sources.cleaning.changes import Change, Origin
from oss_desktop.sources.cleaning.cleaner import Cleaner
from tests.sources.rig import connection

PLAIN = {name: f"s={name}" for name in ("heat", "grade", "temperature", "addition.Al", "tapped")}
TOTAL = {"oxygen": {"node": "s=total", "totaliser": True}}


class Plant:
    """Feeds a cleaner on a clock of its own."""

    def __init__(self, tags=(), journal=(), now=1_000_000.0):
        tags = PLAIN | dict(tags)
        self.cleaner = Cleaner(connection("opcua", Path(), journal, url="opc.tcp://unused", tags=tags))
        self.journal, self.now = list(journal), now

    def send(self, values, origin=Origin.LIVE, at=None, then=1.0, quality=Quality.GOOD):
        changes = [Change(at or self.now, f"s={name}", v, quality, origin) for name, v in values.items()]
        self.cleaner.add(changes, self.now)
        return self.wait(then)

    def begin(self, **values):
        """Connect between two heats, then begin H1."""
        idle = {"heat": "", "temperature": 0.0, "addition.Al": 0.0, "tapped": 0}
        return self.send(idle | values, Origin.RESUMED, at=self.now - 100).send({"heat": "H1"})

    def wait(self, seconds):
        end = self.now + seconds
        while self.now < end:
            self.now = min(self.now + 0.5, end)
            self.journal += self.cleaner.advance(self.now).samples()
        return self

    def outage(self, seconds):
        self.journal += self.cleaner.flush(self.now).samples()
        self.now += seconds
        return self

    def values(self, signal):
        return [(s.heat, s.text or s.value) for s in self.journal if s.signal == signal and s.usable]


@pytest.mark.parametrize("order", [("heat", "temperature"), ("temperature", "heat")])
def test_a_reading_that_changes_with_the_heat_belongs_to_the_new_heat(order):
    plant, values = Plant().begin(), {"heat": "H2", "temperature": 1600.0}
    plant.send({order[0]: values[order[0]]}, then=0.1).send({order[1]: values[order[1]]})
    assert plant.values("temperature") == [("H2", 1600)]


def test_the_last_reading_and_the_end_signal_stay_with_the_heat_that_ends():
    plant = Plant().begin().send({"heat": 0, "temperature": 1650.0}).send({"heat": 4712.0})
    plant.send({"heat": 4713, "tapped": 1})
    assert plant.values("temperature") == [("H1", 1650)]
    assert plant.values("tapped") == [("4712", 1)]


def test_a_new_heat_takes_over_the_states_but_no_reading_or_dose():
    plant = Plant().begin(grade="S355").send({"temperature": 1600.0, "addition.Al": 40.0})
    plant.send({"heat": "H2"}).send({"heat": "H3", "grade": "S235"})
    assert plant.values("grade") == [("H1", "S355"), ("H2", "S355"), ("H3", "S235")]
    assert plant.values("temperature") + plant.values("addition.Al") == [("H1", 1600), ("H1", 40)]


def test_a_result_stamped_at_its_sampling_time_goes_to_the_heat_of_that_time():
    plant = Plant({"analysis.C": "s=C"}).begin().wait(5)
    sampled = plant.now
    plant.wait(60).send({"heat": "H2"}).send({"C": 0.21}, at=sampled)
    assert plant.values("analysis.C") == [("H1", 0.21)]


def test_tags_that_are_stamped_before_their_last_change_still_hold_from_now_on():
    tags = {"analysis.C": {"node": "s=C", "trigger": "s=go"}}
    plant = Plant(tags).begin(grade="S355", C=0.0, go=0)
    plant.send({"heat": "H2", "C": 0.3}, at=plant.now - 3600).send({"temperature": 1600.0, "go": 1})
    assert plant.values("temperature") + plant.values("analysis.C") == [("H2", 1600), ("H2", 0.3)]
    assert plant.values("grade")[-1] == ("H2", "S355")


def test_a_signal_can_have_a_heat_tag_of_its_own():
    tags = {"analysis.C": {"node": "s=C", "heat": "s=own"}, "tapped": {"node": "s=tapped", "heat": "s=own"}}
    plant = Plant(tags).begin(own="H8").send({"C": 0.21, "tapped": 1, "own": "H9"})
    assert plant.values("analysis.C") + plant.values("tapped") == [("H9", 0.21), ("H9", 1)]


def test_an_aborted_heat_is_marked():
    plant = Plant({"aborted": "s=abort"}).begin(abort=0).send({"abort": 1, "heat": ""})
    assert plant.values("aborted") == [("H1", 1)]


def test_units_and_forms_are_converted():
    tags = {"mass": {"node": "s=mass", "unit": "t"}, "departure": "s=due"}
    tags |= {"pressure": {"node": "s=p", "unit": "kPa"}}
    plant = Plant(tags).begin().send({"mass": 120, "grade": 815, "due": "2025-03-01 10:00", "p": 250.0})
    assert [plant.values(name)[0][1] for name in ("mass", "grade", "departure", "pressure")] == [
        120_000,
        "815",
        "2025-03-01T10:00:00+00:00",
        2.5,
    ]


def test_an_impossible_unit_stops_the_advice():
    health = Plant({"mass": {"node": "s=mass", "unit": "bar"}}).cleaner.health({})
    assert not health.up
    assert "mass: 'bar' cannot be converted to kg" in health.problem


@pytest.mark.parametrize("pulses", [(1, 2, 3), (1, 0, 1, 0, 1), ("10:00", "10:05", "10:09")])
def test_a_trigger_gives_one_reading_each_time_even_of_an_equal_value(pulses):
    plant = Plant({"temperature": {"node": "s=temperature", "trigger": "s=go"}}).begin(go=0)
    plant.send({"temperature": 900.0}).send({"temperature": 1600.0})
    for pulse in pulses:
        plant.send({"go": pulse})
    assert plant.values("temperature") == [("H1", 1600)] * 3


def test_a_value_that_comes_just_after_its_trigger_is_the_one_that_counts():
    plant = Plant({"temperature": {"node": "s=temperature", "trigger": "s=go"}}).begin(go=0)
    plant.send({"go": 1}, then=0.1).send({"temperature": 1600.0})
    assert plant.values("temperature") == [("H1", 1600)]


def test_an_equal_dose_that_is_written_again_counts_again():
    plant = Plant().begin().send({"addition.Al": 40.0}, then=120).send({"addition.Al": 40.0})
    assert plant.values("addition.Al") == [("H1", 40)] * 2


@given(st.floats(0.1, 50), st.integers(0, 3))
def test_a_server_that_stamps_every_poll_repeats_nothing(period, idle_polls):
    plant = (
        Plant().send({"heat": "H1"}, Origin.RESUMED).send({"addition.Al": 0.0}, Origin.RESUMED, then=period)
    )
    for value in [0.0] * idle_polls + [40.0] * 6:
        plant.send({"addition.Al": value}, then=period)
    assert plant.wait(1).values("addition.Al") == [("H1", 40)]


def test_a_server_that_stamps_all_its_tags_anew_repeats_nothing():
    plant = Plant().begin().send({"addition.Al": 40.0}, then=900).send({"addition.Al": 40.0, "heat": "H1"})
    assert plant.values("addition.Al") == [("H1", 40)]


def test_a_total_gives_one_dose_for_each_blow_across_resets_and_jitter():
    plant = Plant(TOTAL).begin(total=500.0)
    for total, pause in [(510, 1), (530, 10), (529.9, 1), (530, 10), (0, 10), (25, 1), (5, 1), (8, 10)]:
        plant.send({"total": float(total)}, then=pause)
    assert plant.values("oxygen") == [("H1", 30), ("H1", 25), ("H1", 8)]


@given(
    st.lists(st.tuples(st.integers(1, 50), st.sampled_from(["", "pause", "reset", "outage"])), max_size=12)
)
def test_the_doses_add_up_to_what_was_counted(steps):
    plant, total = Plant(TOTAL).begin(total=0.0), 0.0
    for rise, then in steps:
        total += rise
        plant.send({"total": total}, then=8 if then == "pause" else 1)
        if then == "reset":
            plant.send({"total": (total := 0.0)})
        elif then == "outage":
            plant.outage(20).send({"heat": "H1", "total": total}, Origin.RESUMED)
    assert sum(dose for _, dose in plant.wait(10).values("oxygen")) == sum(rise for rise, _ in steps)


def test_a_total_is_not_put_on_a_heat_that_began_in_an_outage():
    plant = Plant(TOTAL).begin(total=500.0).outage(60)
    assert plant.send({"heat": "H2", "total": 900.0}, Origin.RESUMED, then=10).values("oxygen") == []


@given(st.lists(st.sampled_from(["dose", "reconnect", "server", "zeros", "program", "bad"]), max_size=10))
def test_no_kind_of_break_repeats_or_loses_what_was_seen(events):
    tags = TOTAL | {"analysis.C": {"node": "s=C", "trigger": "s=count"}}
    held = {"heat": "H1", "grade": "S355", "addition.Al": 0.0, "total": 0.0, "C": 0.0, "count": 0}
    plant, doses = Plant(tags).begin(grade="S355", total=0.0, C=0.0, count=0), 0
    for event in ["dose", *events]:
        if event == "dose":
            doses += 1
            news = {"addition.Al": 10.0 + doses, "total": 7.0 * doses, "C": 0.2, "count": doses}
            held |= news
            plant.send(news, then=12)
        elif event == "bad":
            plant.send(dict.fromkeys(held, math.nan), quality=Quality.BAD).send(held, then=12)
        elif event == "zeros":
            blank = {name: type(value)() for name, value in held.items()}
            plant.outage(30).send(blank, Origin.RESTARTED).send(held, then=12)
        elif event == "program":
            plant = Plant(tags, plant.journal, plant.now + 30).send(held, Origin.RESUMED, then=12)
        else:
            plant.outage(30).send(held, Origin.RESTARTED if event == "server" else Origin.RESUMED, then=12)
    assert plant.values("addition.Al") == [("H1", 11 + number) for number in range(doses)]
    assert plant.values("oxygen") == [("H1", 7)] * doses
    assert plant.values("analysis.C") == [("H1", 0.2)] * doses
    assert set(plant.values("grade")) == {("H1", "S355")}


def test_a_value_entered_by_hand_does_not_make_the_tag_new_again_at_a_restart():
    plant = Plant().begin().send({"temperature": 1600.0})
    journal = [*plant.journal, Sample.of(plant.now, "H1", "temperature", 1590.0)]
    plant = Plant((), journal, plant.now + 60).send({"heat": "H1", "temperature": 1600.0}, Origin.RESUMED)
    assert plant.values("temperature") == [("H1", 1600), ("H1", 1590)]


def test_at_first_contact_what_is_left_from_an_earlier_heat_is_not_taken():
    plant = Plant()
    plant.send({"temperature": 1600.0, "addition.Al": 40.0}, Origin.RESUMED, at=plant.now - 900, then=0)
    plant.send({"heat": "H2"}, Origin.RESUMED, at=plant.now - 60)
    assert plant.journal == []


def test_a_bad_status_retracts_nothing_and_a_dose_tag_that_was_bad_leaves_a_gap():
    plant = Plant().begin()
    stamp = plant.now
    plant.send({"addition.Al": 40.0}).send({"addition.Al": math.nan}, at=stamp, quality=Quality.BAD)
    plant.send({"addition.Al": 40.0}, at=stamp)
    good, bad = (s for s in plant.journal if s.signal == "addition.Al")
    assert (good.usable, bad.usable, bad.time > good.time) == (True, False, True)
    assert len(plant.values(GAP)) == 1


def test_a_constant_plantwide_tag_stays_fresh_only_while_it_is_good_and_heard():
    plant = Plant({"pressure": "s=p"}).begin(p=2.5).wait(60)
    times = [s.time for s in plant.journal if s.signal == "pressure"]
    assert plant.now - times[-1] < 13
    assert set(plant.values("pressure")) == {("", 2.5)}

    said = len(plant.values("pressure"))
    plant.send({"p": math.nan}, quality=Quality.BAD, then=60)
    assert len(plant.values("pressure")) == said
    plant.send({"p": 2.6}).outage(5).wait(60)
    assert len(plant.values("pressure")) == said + 1


def test_a_change_that_arrives_after_a_repeat_of_the_old_value_has_the_last_word():
    plant = Plant({"pressure": "s=p"}).begin(p=2.5).wait(30)
    plant.send({"p": 3.0}, at=plant.now - 20, then=2)
    assert max((s for s in plant.journal if s.signal == "pressure"), key=lambda s: s.time).value == 3.0


@pytest.mark.parametrize(
    ("node", "up"), [("heat", False), ("temperature", False), ("addition.Al", False), ("grade", True)]
)
def test_only_the_tags_that_advice_depends_on_take_the_link_down(node, up):
    health = Plant().cleaner.health({f"s={node}": "is broken"})
    assert health == (up, f"The tag of {node} (s={node}) is broken.")
