import math
from dataclasses import replace

import pytest
from dense_unit import UNIT

from oss_desktop.engine.messages import AlarmState, Mode, RecentHeat, Snapshot
from oss_desktop.sdk import Action, Advice, Alarm, Curve, Display, Heat, Prediction, Scene, Target
from oss_desktop.shell import summary
from oss_desktop.shell.big_text import ExpectedFigure
from oss_desktop.shell.station.advice_card import AdviceCard
from oss_desktop.shell.station.events import Recent
from oss_desktop.shell.station.pictures import picture_of

COLD = Alarm("cold", "It will arrive cold", "Heat it.", "high")


def snapshot(value=50.0, half=1.0, target=(45.0, 55.0), action=None, **others):
    advice = Advice((Prediction("purity", value, value - half, value + half, "%"),), action)
    scene = Scene(0.0, Heat("7"), advice, Display(targets=(Target("purity", *target),)))
    return Snapshot("one", "One", UNIT.name, Mode.LIVE, scene, **others)


def test_another_heats_alarm_names_its_heat_and_is_never_this_ones_headline():
    own, other = (snapshot(alarms=(AlarmState(COLD, "unacknowledged", 0.0, heat),)) for heat in "76")
    assert summary.headline(own, UNIT)[:2] == ("■ It will arrive cold", "Heat it.")
    assert summary.cautions(own, UNIT) == []
    assert summary.headline(other, UNIT).text == "Purity on target"
    assert summary.cautions(other, UNIT) == ["■ Heat 6: It will arrive cold. Heat it."]


@pytest.mark.parametrize(
    ("value", "said"), [(50, "on"), (54.5, "probably on"), (55.5, "probably above"), (40, "below")]
)
def test_the_headline_is_no_surer_than_the_interval(value, said):
    assert summary.headline(snapshot(value), UNIT).text == f"Purity {said} target"


@pytest.mark.parametrize(
    ("name", "minutes", "said"),
    [("wait", 1.2, "WAIT 72 s"), ("wait", 10.6, "WAIT 11 min"), ("heat", 3.4, "HEAT 3.4 min")],
)
def test_a_wait_is_rounded_but_a_dose_is_not(name, minutes, said):
    assert summary.worded(Action(name, minutes, "min")) == said


def test_a_target_with_one_limit_says_which(qapp):
    figure = ExpectedFigure()
    figure.say(summary.expected(snapshot(target=(45.0, math.inf)), UNIT)[0])
    assert figure.lines[-1] == "target at least 45"


def test_a_unit_that_only_predicts_offers_no_answers(qapp):
    card = AdviceCard(replace(UNIT, doses={}))
    card.show_snapshot(snapshot())
    assert not card.accept.isVisibleTo(card)
    card.show_snapshot(snapshot(action=Action("sample")))
    assert card.accept.isVisibleTo(card)


@pytest.mark.parametrize(
    ("pairs", "shown"),
    [
        ([(0.04638, 0.041), (0.2, 0.238)], ["0.046", "0.041", "0.200", "0.238"]),
        ([(313_451.0, 313_020.0)], ["313,500", "313,000"]),
        ([(1593.4, None)], ["1593", "–"]),
    ],
)
def test_recent_heats_share_their_decimals(qapp, pairs, shown):
    recent = Recent(UNIT)
    recent.show_snapshot(snapshot(recent=tuple(RecentHeat("1", 0.0, *pair, "", None) for pair in pairs)))
    cells = recent.table.model()
    assert [cells.index(row, k).data() for row in range(len(pairs)) for k in (1, 2)] == shown


def test_curves_of_one_kind_differ_in_colour_and_a_forecast_continues_its_estimate():
    kinds = (("Now", "estimate"), ("Other", "estimate"), ("Ahead", "forecast"), ("Probe", "reading"))
    curves = tuple(Curve("purity", label, [0.0], [1.0], role=role) for label, role in kinds)
    traces = picture_of("purity", Scene(0.0, Heat("7"), Advice(), Display(curves=curves))).traces
    now, other, ahead, probe = (trace.colour.name() for trace in traces)
    assert now == ahead
    assert len({now, other, probe}) == 3
