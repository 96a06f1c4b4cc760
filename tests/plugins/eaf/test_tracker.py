import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oss_desktop.sdk import ACCEPTED, Action, History, Quality, Sample

METHODS = ("default", "paper", "baseline")


def test_a_dose_comes_with_its_result_and_the_chance_of_each_ending(heat):
    advice = heat().melted().advice()
    carbon, temperature = advice.predictions
    assert (advice.action.name, advice.action.unit) == ("blow", "Nm3")
    assert 35 < advice.action.amount < 43
    assert carbon.low < 0.215 < carbon.high
    assert 1610 < temperature.low < temperature.high < 1700
    assert sum(v for k, v in advice.figures.items() if k.startswith("chance")) == pytest.approx(1)


@given(st.sampled_from(METHODS), st.floats(0.01, 0.235), st.booleans())
def test_no_oxygen_once_carbon_is_at_aim(heat, method, carbon, blown):
    melt = heat(method).melted(C=0.85 if blown else carbon, P=0.04, H=12)
    if blown:
        melt.at(8, oxygen=40).at(10, C=carbon).at(14, C=carbon)
    assert melt.advice().action == Action("finish")
    assert melt.advice(trying=Action("blow", 2)).action is None


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"grade": "X5CrNi"}, "X5CrNi is not in the settings, which have G22Mn7"),
        ({"grade": None}, "no grade"),
        ({"mass": 20_000}, "Correct the mass"),
        ({"mass": 5.0}, "Enter it in kg"),
        ({"mass": None}, "Enter it in kg"),
        ({"C": 3.5}, "far above"),
    ],
)
def test_a_heat_that_the_model_cannot_speak_for_gets_a_remedy_and_no_dose(heat, method, changes, words):
    advice = heat(method).melted(**changes).advice()
    assert advice.action is None
    assert words in advice.abstained


@pytest.mark.parametrize(
    ("story", "words"),
    [
        (lambda h: h.melted(C=None), "no carbon analysis"),
        (lambda h: h.melted(C=math.nan), "no carbon analysis"),
        (lambda h: h.melted().at(8, oxygen=30), "blown after"),
        (lambda h: h.melted().at(8, oxygen=math.nan), "blown after"),
        (lambda h: h.melted().at(2, oxygen_on=1).at(7, oxygen_on=0), "blown after"),
        (lambda h: h.melted().at(8, oxygen=30).at(1, known=9, C=0.86), "blown after"),
        (lambda h: h.melted().at(2, oxygen_on=1).at(4, C=0.6).at(7, oxygen_on=0, oxygen=40), "blown after"),
        (lambda h: h.melted(oxygen=30), "blown after"),
        (lambda h: h.melted().at(8, oxygen=40).at(10, C=0.85), "did not fall"),
        (lambda h: h.melted().at(0, C=0.85).at(130, temperature=1550), "minutes old"),
        (lambda h: h.melted(C=None).at(1, quality=Quality.UNCERTAIN, C=0.85), "uncertain"),
    ],
)
def test_without_a_sound_sample_since_the_last_blow_it_asks_for_one(heat, story, words):
    advice = story(heat()).advice()
    assert advice.action == Action("sample")
    assert words in advice.reasons[0]


def test_a_retracted_blow_did_not_happen(heat):
    melt = heat().melted().at(8, oxygen=30).at(8, known=9, quality=Quality.BAD, oxygen=30)
    assert melt.advice().action == heat().melted().advice().action


def test_a_heat_just_above_aim_gets_a_trim(heat):
    advice = heat().melted().at(8, oxygen=37).at(10, C=0.24, Si=0.0).advice()
    assert 1 <= advice.action.amount < 2.2
    assert advice.figures["chance_on_aim"] > 0.85


def test_a_result_at_the_very_top_of_the_aim_is_checked_once(heat):
    def blown(method="default", **settings):
        return heat(method, **settings).melted().at(8, oxygen=37).at(10, C=0.234)

    assert blown().advice().action == Action("sample")
    assert blown().at(14, C=0.234).advice().action == Action("finish")
    assert 1 <= blown().at(14, C=0.239).advice().action.amount < 2.2
    assert blown(resample_chance=1).advice().action == blown("paper").advice().action == Action("finish")


def test_carbon_added_in_refining_is_not_blown_out_again(heat):
    advice = heat().melted().at(8, oxygen=42).at(10, C=0.17).at(30, C=0.25).advice()
    assert advice.action is None
    assert "If carbon was added" in advice.abstained


def test_the_number_of_blows_is_limited(heat):
    melt = heat(most_blows=2).melted().at(5, oxygen=10).at(7, C=0.75).at(12, oxygen=10)
    assert "2 blows, the limit" in melt.at(14, C=0.55).advice().abstained


def test_a_fixed_dose_is_held_at_the_limit(heat):
    advice = heat("baseline").melted(C=0.3, Si=0.0).advice()
    assert advice.action.amount == pytest.approx(2 * 0.2 * 9.33 * 5, abs=0.1)
    assert "held at the limit" in advice.warnings[-1]


def test_a_blow_counts_down_the_dose_that_was_accepted(heat):
    melt = heat().melted()
    melt.station.update(History.of([Sample(melt.now + 60, "1", ACCEPTED, 24.0, melt.now + 60, text="blow")]))
    assert melt.at(2, oxygen_on=1).advice(3).action == Action("wait", 2.0, "min")


def test_a_blow_counts_down_the_advised_dose_if_none_was_accepted(heat):
    melt = heat().melted()
    advised = melt.advice().action.amount
    assert melt.at(2, oxygen_on=1).advice(3).action.amount == pytest.approx(advised / 8 - 1, abs=0.06)
    assert melt.advice(9).reasons == ("The dose is in. Stop the oxygen.",)
    assert "Check it" in melt.advice(60).abstained


@pytest.mark.parametrize("more", [{"C": 1.0}, {"Si": 0.3}, {"mass": 5500}])
def test_more_to_burn_takes_more_oxygen(heat, more):
    assert heat().melted(**more).advice().action.amount > heat().melted().advice().action.amount + 2


def test_the_costs_move_the_dose(heat):
    def dose(**settings):
        return heat(**settings).melted(Si=None).advice().action.amount

    assert dose(overblow_cost=100) < dose() < dose(extra_blow_cost=3)


def test_missing_silicon_widens_the_interval_and_is_named(heat):
    full, without = (heat().melted(Si=silicon).advice() for silicon in (0.12, None))
    assert without.predictions[0].high > full.predictions[0].high + 0.03
    assert any("Silicon was not analysed" in warning for warning in without.warnings)


def test_another_grade_is_blown_to_its_own_aim_however_it_is_spelled(heat):
    grades = {"GS 60": {"carbon_overblown": 0.3, "carbon_low": 0.4, "carbon_high": 0.45}}
    assert 0.4 < heat(grades=grades).melted(grade="gs60").advice().predictions[0].value < 0.47


def test_overheating_and_impurities_are_warned_of(heat):
    advice = heat().melted(temperature=1660, P=0.03, S=0.015, H=8).advice()
    assert [w.split()[0] for w in advice.warnings[:4]] == [
        "Overheating:",
        "Phosphorus",
        "Sulphur",
        "Hydrogen",
    ]
    assert advice.margins["overheating"] > 0


@pytest.mark.parametrize("story", [lambda h: h.melted(C=None), lambda h: h.melted().at(8, oxygen=30)])
def test_a_hot_probe_raises_the_alarm_before_the_analysis_is_back(heat, story):
    advice = story(heat()).at(9, temperature=1760).advice()
    assert advice.action == Action("sample")
    assert advice.margins["overheating"] == 1760 - 1734


def test_a_result_is_learned_from_once(heat):
    melt = heat().melted()
    before = melt.station.checkpoint().learned.drift.level
    once = melt.at(8, oxygen=37).at(10, C=0.32).at(11, P=0.01).station.checkpoint().learned
    again = melt.at(10, known=12, C=0.32).at(20, C=0.33).at(21, P=0.01).station.checkpoint().learned
    assert once.drift.level < before
    assert again.drift == once.drift


@pytest.mark.parametrize(
    ("story", "minute"),
    [
        (lambda h: h, 21),
        (lambda h: h.at(10, known=15, C=0.234), 21),
        (lambda h: h.at(14, C=float("nan")), 14),
    ],
    ids=["lost", "sent again", "failed"],
)
def test_a_second_sample_that_brings_nothing_ends_in_finish(heat, story, minute):
    advice = story(heat().melted().at(8, oxygen=37).at(10, C=0.234)).advice(minute)
    assert advice.action == Action("finish")
    assert "laboratory's error" in advice.warnings[-1]
