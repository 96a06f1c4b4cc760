import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oss_desktop.sdk import Action, Scene

METHODS = ("default", "paper", "baseline")
LOW_MANGANESE = {"min.Mn": 1.2, "max.Mn": 1.4, "analysis.Mn": 1.0}
every_method = pytest.mark.parametrize("method", METHODS)


@every_method
def test_a_probe_of_zero_asks_for_another(arrive, method):
    assert arrive({"temperature": 0}, method).advice().action.name == "measure"
    assert arrive({"temperature": 1600}, method).at(5, {"temperature": 0}).advice().action.name == "measure"


@every_method
@pytest.mark.parametrize("reading", [0, math.nan, 1500])
def test_an_unusable_last_probe_yields_no_dose_even_with_the_probes_used_up(arrive, method, reading):
    heat = arrive({"temperature": 1660}, method).at(10, {"temperature": 1645})
    assert heat.kg("scrap") > 0
    assert heat.at(18, {"temperature": reading}).advice().action.name == "measure"


def test_a_heat_that_arrives_on_course_keeps_a_probe_for_a_failure(arrive):
    def probes(celsius):
        return [step.name for step in arrive({"temperature": celsius}).steps()].count("measure")

    on_course = 1640 - arrive().advice().figures["excess_if_left_alone"]
    assert (probes(on_course), probes(on_course + 20)) == (1, 2)


@every_method
@pytest.mark.parametrize("missing", ["mass", "target_temperature", "departure"])
def test_a_missing_input_blocks_the_action_but_not_the_estimate(arrive, method, missing):
    advice = arrive({missing: None, "temperature": 1590}, method).advice()
    assert advice.action is None
    assert "missing" in advice.abstained
    assert advice.prediction("temperature").value == pytest.approx(1590, abs=1)


def test_the_last_probe_leaves_slack_for_a_slow_trim(arrive):
    heat = arrive().at(15, {"temperature": 1613})
    wait, probe, *_ = heat.steps()
    settings = heat.station.settings
    assert (wait.name, probe.name) == ("wait", "measure")
    assert 15 - wait.amount >= settings.probe_min + settings.addition_min + settings.mixing_min + 1.5


def test_an_unknown_grade_without_limits_gets_a_reason(arrive):
    assert "Grade own" in arrive({"min.Al": None, "max.Al": None}).advice().abstained


def test_grades_and_materials_are_found_however_they_are_spelled(arrive):
    def steps(grade, material, aluminium):
        heat = arrive({"grade": grade, "temperature": 1670, "analysis.Mn": 1.0, "analysis.Si": 0.35})
        return heat.at(2, {f"addition.{material}": 480, f"addition.{aluminium}": 5}).advice()

    assert steps("st 355", "femnlc", "AL") == steps("ST355", "FeMnLC", "Al")


def test_oxygen_with_no_record_of_its_aluminium_is_still_a_reheat(arrive):
    def steps(**recorded):
        return arrive({"temperature": 1600}).at(4, {"oxygen": 93.45} | recorded).steps()

    assert [step.name for step in steps()] == [step.name for step in steps(reheat_aluminium=150)]
    assert "reheat" not in [step.name for step in steps()]


def test_a_wait_ends_when_the_first_analysis_is_due(arrive):
    heat = arrive({"analysis.Al": None})
    assert heat.steps()[0].amount == pytest.approx(heat.station.settings.lab_min, abs=0.11)
    assert "analysis is still to come" in heat.advice().reasons[0]
    assert arrive().steps()[0].amount > 10


def test_a_what_if_past_a_limit_is_predicted_but_not_advised(arrive):
    heat = arrive({"temperature": 1660})
    little, much = (heat.station.advise("1", heat.now, Action("scrap", kg, "kg")) for kg in (500, 3500))
    assert (little.action.amount, much.action) == (500, None)
    assert much.predictions[1].value < 1585


def test_a_cold_heat_is_reheated_with_its_oxygen_and_leaves_on_target(arrive):
    advice = arrive({"temperature": 1600}).advice()
    assert advice.action.name == "reheat"
    assert advice.action.extras["oxygen"] == pytest.approx(0.623 * advice.action.amount, rel=0.01)
    leaving = [p for p in advice.predictions if p.name == "temperature"][-1]
    assert leaving.value == pytest.approx(1590, abs=2.5)
    assert advice.plan[-1].name == "finish"


@every_method
def test_it_waits_while_a_dose_mixes_in(arrive, method):
    assert (
        arrive({"temperature": 1600}, method).at(3, {"reheat_aluminium": 20}).advice().action.name == "wait"
    )


@every_method
def test_no_reheat_after_alloying_but_plain_aluminium_is_not_alloying(arrive, method):
    alloyed = arrive({"temperature": 1600}, method).at(2, {"addition.FeSi": 100})
    assert alloyed.kg("reheat") == 0
    assert "cannot be met" in " ".join(alloyed.advice().warnings)
    assert arrive({"temperature": 1600}, method).at(2, {"addition.Al": 5}).kg("reheat") > 0


def test_it_says_when_time_is_too_short_or_an_element_too_high(arrive):
    assert "in time" in arrive().at(29, {"temperature": 1578}).advice().warnings[0]
    assert "C is too high" in arrive({"max.C": 0.1, "analysis.C": 0.13}).advice().warnings[0]


def test_a_dose_of_unknown_weight_needs_a_new_probe(arrive):
    heat = arrive({"temperature": 1680}).at(2, {"addition.scrap": math.nan})
    assert [heat.advice(minute).action.name for minute in (3, 9)] == ["wait", "measure"]


def test_a_wild_probe_is_not_dosed_on_until_a_second_agrees(arrive):
    heat = arrive().at(3, {"temperature": 1595})
    assert heat.advice().action.name == "measure"
    assert heat.at(4, {"temperature": 1594}).advice().action.name == "reheat"


def test_the_mix_is_the_cheapest_that_carbon_allows(arrive):
    def materials(carbon):
        steps = arrive(
            LOW_MANGANESE | {"max.C": 0.2, "max.Si": 0.02, "analysis.Si": 0.02, "analysis.C": carbon}
        ).steps()
        return next(step for step in steps if step.name == "alloy").extras["materials"]

    assert materials(0.1) == {"FeMnHC": pytest.approx(0.3 / 76 / 0.93 * 125_000, rel=0.06)}
    tight = materials(0.193)
    assert tight["FeMnLC"] > 5 * tight.get("FeMnHC", 0)


def test_alloys_are_assumed_until_a_sample_confirms_them(arrive):
    def manganese(heat):
        state = heat.station.display("1", heat.now, heat.advice()).state
        return next(element for element in state.elements if element.name == "Mn")

    heat = arrive(LOW_MANGANESE).at(2, {"addition.FeMnLC": 480})
    assert not manganese(heat).confirmed
    assert manganese(heat).percent == pytest.approx(1.3, abs=0.03)
    assert heat.kg("alloy") == 0
    assert manganese(heat.at(9, {"analysis.Mn": 1.15})).confirmed
    assert heat.kg("alloy") > 0


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(METHODS), st.integers(1570, 1700), st.floats(0.003, 0.06), st.booleans())
def test_every_plan_keeps_the_hard_limits(arrive, method, celsius, aluminium, short):
    heat = arrive(
        {"temperature": celsius, "analysis.Al": aluminium} | (LOW_MANGANESE if short else {}), method
    )
    steps = heat.steps()
    names = [step.name for step in steps]
    assert names[-1] == "finish"
    assert names.count("measure") <= 2
    assert "alloy" not in names or "reheat" not in names[names.index("alloy") :]
    if "scrap" in names:
        assert [p for p in heat.advice().predictions if p.name == "temperature"][-1].value >= 1585
    if names[0] == "aluminium":
        assert aluminium + steps[0].amount / 1250 <= 0.0505


def test_the_view_shows_the_clock_and_names_a_fault(qtbot, unit, arrive):
    heat, view = arrive(LOW_MANGANESE), unit.view()
    qtbot.addWidget(view)
    advice = heat.advice()
    view.show_scene(
        Scene(heat.now, heat.station.heat("1"), advice, heat.station.display("1", heat.now, advice))
    )
    assert view.clock.text() == "30 min left"
    assert view.present.text() == "1640 °C"
    assert view.elements.accessibleName() == "Composition: Mn low"


@pytest.mark.parametrize("first", [{}, {"reheat_aluminium": 100}])
def test_each_blow_with_no_record_of_its_aluminium_heats_at_its_own_time(arrive, first):
    def celsius(first, second):
        heat = arrive({"temperature": 1580})
        ratio = heat.station.settings.oxygen_nm3_per_kg
        heat.at(4, {"oxygen": 100 * ratio} | first).at(9, {"temperature": 1592})
        return heat.at(12, {"oxygen": 60 * ratio} | second).advice(16).prediction("temperature").value

    recorded = celsius({"reheat_aluminium": 100}, {"reheat_aluminium": 60})
    assert celsius(first, {}) == pytest.approx(recorded, abs=0.01)
