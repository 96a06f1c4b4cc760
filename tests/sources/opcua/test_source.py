import itertools
import time

import pytest

from oss_desktop.sdk import GAP, Quality
from oss_desktop.sources.kinds import Connecting
from oss_desktop.sources.opcua import feed
from tests.sources.servers import free_port

IDLE = {"heat": "", "grade": "", "temperature": 0.0, "addition.Al": 0.0}


def test_plain_tags_become_samples_with_their_timestamps_status_and_heat(tags, open_source):
    tags.write(IDLE | {"tapped": False, "tag.flow": 7.5})
    live = open_source("opcua", url=tags.server.url, security="none", tags=tags.mapping, hold_s=1).wait_up()
    start = time.time()
    tags.write({"temperature": 1600.0, "grade": "S355", "heat": "H1"}, at=start)
    tags.write({"addition.Al": 40.0}, at=start + 1)
    tags.write({"addition.Al": 0.0}, at=start + 2)
    tags.write({"addition.Al": 40.0}, at=start + 3)
    doubted = tags.write({"temperature": 1590.0}, at=start + 4, status="UncertainSensorNotAccurate")
    tags.write({"heat": "H2", "tapped": True, "temperature": 1620.0}, at=start + 5)
    live.wait_value("temperature", 1620)
    live.wait(lambda: len(live.values("grade")) == 2 and len(live.values("tag.flow")) > 1)

    assert live.values("temperature") == [("H1", 1600), ("H1", 1590), ("H2", 1620)]
    assert live.values("addition.Al") == [("H1", 40), ("H1", 40)]
    assert live.values("grade") == [("H1", "S355"), ("H2", "S355")]
    assert live.values("tapped") == [("H1", 1)]
    assert set(live.values("tag.flow")) == {("", 7.5)}
    second = live.samples("temperature")[1]
    assert (second.time, second.quality) == (pytest.approx(doubted, abs=1e-4), Quality.UNCERTAIN)
    assert not live.samples(GAP)


@pytest.mark.parametrize("history", [True, False], ids=["with history", "without"])
def test_an_outage_and_a_restart_are_filled_or_marked_and_repeat_nothing(tags, cable, open_source, history):
    tags.write(IDLE | {"oxygen": 900.0}, history=history)
    tags.mapping["oxygen"] = {"node": tags.node("oxygen"), "totaliser": True}
    options = {
        "url": cable.url,
        "security": "none",
        "tags": tags.mapping,
        "together_s": 0,
        "dose_ends_s": 0.5,
    }

    def add(*doses):
        for dose in doses:
            time.sleep(0.01)
            tags.write({"addition.Al": dose})

    live = open_source("opcua", **options).wait_up()
    tags.write({"heat": "H1", "grade": "S355"})
    time.sleep(0.01)
    tags.write({"temperature": 1600.0, "addition.Al": 10.0})
    live.wait_value("addition.Al", 10)

    cable.pull()
    assert not live.wait_problem("no connection").up
    add(11.0, 12.0, 13.0, 14.0, 15.0)
    tags.write({"oxygen": 930.0})
    cable.plugged = True
    live.wait_up().wait_value("oxygen", 30)
    assert len(live.samples(GAP)) == (0 if history else 1)

    live.source.close()
    add(16.0, 17.0)
    tags.write({"oxygen": 950.0})
    live = open_source("opcua", live.journal, **options).wait_up()
    tags.write({"oxygen": 955.0}, at=time.time() + 3)
    live.wait_value("oxygen", 5)

    doses = [10, 11, 12, 13, 14, 15, 16, 17] if history else [10, 15, 17]
    assert live.values("addition.Al") == [("H1", dose) for dose in doses]
    assert [blown for _, blown in live.values("oxygen")] == ([30, 20, 5] if history else [30, 5])
    assert live.values("temperature") == [("H1", 1600)]
    assert live.values("grade") == [("H1", "S355")]
    assert len(live.samples(GAP)) == (0 if history else 2)


def test_faulty_secondary_tags_are_named_while_the_rest_runs(tags, open_source):
    tags.write({"heat": "H1", "temperature": 1600.0, "mass": "heavy"})
    mapping = tags.mapping | {"grade": tags.node("nothing"), "temprature": tags.node("temperature")}
    live = open_source("opcua", url=tags.server.url, security="none", tags=mapping).wait_up()
    live.wait_value("temperature", 1600)
    assert f"grade ({tags.node('nothing')}) is not on the server" in live.health.problem
    assert "holds 'heavy', which is not a number" in live.health.problem
    assert "no signal 'temprature'. Use one of: temperature" in live.health.problem


def test_a_wrong_address_is_named(open_source):
    url = f"opc.tcp://127.0.0.1:{free_port()}"
    assert not open_source("opcua", url=url).wait_problem(f"no connection to {url}. Check the address").up


def test_a_server_whose_clock_is_behind_does_not_make_new_data_old(tags, open_source, monkeypatch):
    their_clock = time.time
    tags.write(IDLE)
    monkeypatch.setattr(time, "time", lambda: their_clock() + 900)
    live = open_source("opcua", url=tags.server.url, security="none", tags=tags.mapping).wait_up()
    stamp = tags.write({"heat": "H1", "temperature": 1600.0}, at=their_clock())
    live.wait_value("temperature", 1600)
    assert live.samples("temperature")[0].time == pytest.approx(stamp + 900, abs=10)


@pytest.mark.parametrize(("queue", "history"), [(1, True), (4, False)], ids=["with history", "without"])
def test_doses_that_overflow_the_servers_queue_are_filled_or_marked(
    tags, cable, open_source, monkeypatch, queue, history
):
    monkeypatch.setattr(feed, "QUEUE_SIZE", queue)
    monkeypatch.setattr(feed, "STALL_S", 0.9)
    tags.write(IDLE | {"tag.flow": 1.0}, history=history)
    live = open_source("opcua", url=cable.url, security="none", tags=tags.mapping, silence_s=30).wait_up()
    tags.write({"heat": "H1", "addition.Al": 1.0})
    live.wait_value("addition.Al", 1)
    with cable.stalled:
        tags.write({"tag.flow": 2.0})  # answers the one request that waits at the server
        time.sleep(0.5)
        for dose in range(2, 12):
            tags.write({"addition.Al": float(dose)})
            time.sleep(0.06)
    live.wait_value("addition.Al", 11)

    doses = [1, *range(2 if history else 12 - queue, 12)]
    assert live.values("addition.Al") == [("H1", dose) for dose in doses]
    assert len(live.samples(GAP)) == (0 if history else 1)


def test_a_short_queue_on_a_working_link_is_a_gap_only_for_a_burst_of_doses(tags, open_source, monkeypatch):
    monkeypatch.setattr(feed, "QUEUE_SIZE", 3)
    monkeypatch.setattr(feed, "STALL_S", 60)
    tags.write(IDLE | {"oxygen": 0.0, "addition.lime": 0.0})
    tags.mapping["oxygen"] = {"node": tags.node("oxygen"), "totaliser": True}
    live = open_source("opcua", url=tags.server.url, security="none", tags=tags.mapping).wait_up()
    tags.write({"heat": "H1"})
    for n in range(1, 41):  # a running total, a wandering reading, and a dose that is stamped at each poll
        tags.write({"oxygen": float(n), "temperature": 1600.0 + n, "addition.lime": 50.0 * (n > 20)})
    live.wait_value("temperature", 1640)
    assert not live.samples(GAP)

    doses = itertools.count(1.0)
    live.wait(lambda: [tags.write({"addition.Al": next(doses)}) for _ in range(20)] and live.samples(GAP))


def test_a_source_is_connecting_only_until_its_first_try_has_failed(cable, open_source):
    with cable.stalled:
        live = open_source("opcua", url=cable.url, security="none")
        assert isinstance(live.health, Connecting)
        cable.pull()
    assert not live.wait(lambda: not isinstance(live.health, Connecting) and live.health).up
