"""When the temperature is not known, and how the next probe brings it back."""

from dataclasses import replace

import numpy as np
import pytest

from oss_desktop.sdk import Sample
from oss_ladle.balance import IDLE
from oss_ladle.course import Course
from oss_ladle.ledger import Past
from oss_ladle.methods.balance import fit_balance
from oss_ladle.probes import track
from oss_ladle.settings import LadleSettings


def settled(furnace, model, temperature=1590, **given):
    return furnace(model, **given).tell(1, temperature=temperature + 18).tell(15, temperature=temperature)


def now(advice):
    return advice.prediction("temperature")


@pytest.mark.parametrize("method", ["model", "paper", "baseline"])
@pytest.mark.parametrize("plan", [{"casting": 300}, {"casting": None, "target": None}])
def test_after_idle_hours_it_gives_no_estimate_and_asks_for_a_probe(request, furnace, method, plan):
    heat = settled(furnace, request.getfixturevalue(method), **plan)
    advice = heat.ask(255)
    assert (advice.predictions, advice.action.name) == ((), "measure")
    assert "240 min old" in advice.reasons[0]
    display = heat.station.display("A", heat.time(255), advice)
    assert display.state is None and display.curves[0].time[-1] == heat.time(15)


@pytest.mark.parametrize("idle", [70, 240, 700])
@pytest.mark.parametrize("reading", [1515, 1538, 1620])
def test_the_first_plausible_probe_after_idle_hours_is_believed(furnace, model, idle, reading):
    advice = settled(furnace, model).tell(15 + idle, temperature=reading).ask(15 + idle)
    assert now(advice).value == pytest.approx(reading, abs=2)
    assert not any("rejected" in warning for warning in advice.warnings)


def test_a_false_probe_after_idle_hours_gives_no_estimate(furnace, model):
    heat = settled(furnace, model).tell(255, temperature=1405)
    advice = heat.ask(255)
    assert (advice.predictions, advice.action.name) == ((), "measure")
    assert heat.station.display("A", heat.time(255), advice).curves[-1].label == "Rejected probe"


def test_an_estimate_under_the_liquidus_is_withheld_but_the_alarm_stays(furnace, model):
    heat = settled(furnace, model, 1525)
    assert now(heat.ask(16))
    advice = heat.ask(50)
    assert (advice.predictions, advice.action.name) == ((), "measure")
    assert "1510 °C" in advice.reasons[0] and advice.margins["cold_arrival"] > 0


def test_a_lone_probe_under_the_liquidus_is_repeated_and_two_are_believed(furnace, model):
    heat = furnace(model).tell(1, temperature=1505)
    assert (heat.ask(1).predictions, heat.ask(1).action.name) == ((), "measure")
    advice = heat.tell(2, temperature=1504).ask(2)
    assert now(advice).value == pytest.approx(1504, abs=3)
    assert advice.action.name == "heat"


def test_a_ladle_that_left_hours_ago_has_no_estimate(furnace, model):
    advice = settled(furnace, model).tell(16, departed=1).ask(300)
    assert advice.predictions == () and "284 min ago" in advice.abstained


def test_an_arc_that_never_stops_gives_no_estimate_until_the_next_probe(furnace, model):
    heat = settled(furnace, model).tell(16, arc_on=1)
    assert heat.ask(60).predictions == ()
    assert now(heat.tell(61, temperature=1570).ask(61)).value == pytest.approx(1570, abs=2)


def test_a_probe_is_believed_when_the_end_of_the_arc_went_unreported(furnace, model):
    heat = settled(furnace, model).tell(16, arc_on=1).tell(35, temperature=1585)
    assert now(heat.ask(35)).value == pytest.approx(1585, abs=3)
    assert now(heat.ask(40)).low < 1580


def paused(random):
    """A heat that cools 1 °C/min, and 0.4 once it has been left alone for 12 minutes."""
    gaps = np.append(0, random.choice([4, 8, 11, 30, 80], 4, p=[0.3, 0.3, 0.3, 0.05, 0.05]))
    values = 1640 - np.cumsum(gaps - 0.6 * (gaps - 12).clip(0)) + random.normal(0, 2, 5)
    probes = [Sample.of(60.0 * t, "A", "temperature", v) for t, v in zip(gaps.cumsum(), values, strict=True)]
    return Course(0.0, 0.0, probes, [], [], [], None, None, None, None, Past())


def test_the_slower_cooling_of_an_idle_ladle_and_the_longest_gap_are_learned():
    random = np.random.default_rng(0)
    courses = [paused(random) for _ in range(150)]
    balance = fit_balance(courses, LadleSettings())
    assert balance.weights[IDLE] == pytest.approx(0.6, abs=0.1)
    assert balance.longest_gap_min == 120
    probe = courses[0].probes[0]
    later = track(balance, replace(courses[0], probes=[probe]), [6000.0], 6000.0)
    assert later.value[0] == pytest.approx(probe.value - 12 - 0.4 * 88, abs=4)
