import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oss_desktop.sdk import Action, History, Quality, Sample


def now(advice):
    return advice.prediction("temperature")


def caster(advice):
    return advice.prediction("caster_temperature")


def width(prediction):
    return prediction.high - prediction.low


def settled(furnace, model, temperature=1590, **given):
    return furnace(model, **given).tell(1, temperature=temperature + 18).tell(15, temperature=temperature)


def test_a_heat_without_a_probe_is_measured_first(furnace, model):
    advice = furnace(model).ask(1)
    assert (advice.action.name, advice.predictions) == ("measure", ())


def test_the_estimate_falls_with_time_and_its_interval_widens(furnace, model):
    heat = settled(furnace, model)
    early, late = now(heat.ask(16)), now(heat.ask(26))
    assert 5 < early.value - late.value < 20
    assert width(late) > width(early)


def test_the_arc_warms_the_estimate_before_its_energy_is_reported(furnace, model):
    heat = settled(furnace, model).tell(16, arc_on=1)
    advice = heat.ask(20)
    assert now(advice).value > 1590 + 5
    assert advice.action.name == "wait"


def test_energy_counts_the_same_with_and_without_the_arc_signal(furnace, model):
    both = settled(furnace, model).tell(16, arc_on=1).tell(19, arc_on=0, arc_energy=1.0)
    alone = settled(furnace, model).tell(19, arc_energy=1.0)
    assert now(alone.ask(23)).value == pytest.approx(now(both.ask(23)).value, abs=1)


def test_an_addition_chills_and_a_new_material_widens_the_interval(furnace, model):
    plain = settled(furnace, model).ask(20)
    lime, new = (
        settled(furnace, model).tell(16, **{name: 600}).ask(20) for name in ("addition__lime", "addition__铌")
    )
    assert now(lime).value < now(plain).value - 5
    assert width(now(new)) > 1.5 * width(now(lime))
    assert "铌" in new.warnings[0]


@pytest.mark.parametrize("dose", ["addition__lime", "arc_energy"])
def test_a_dose_of_unknown_size_widens_the_interval_until_the_next_probe(furnace, model, baseline, dose):
    plain = settled(furnace, model, 1570).ask(20)
    heat, naive = (settled(furnace, m, 1570).tell(16, **{dose: math.nan}) for m in (model, baseline))
    advice = heat.ask(20)
    assert plain.action.name == "heat"
    assert advice.action.name == naive.ask(20).action.name == "measure"
    assert width(now(advice)) > 3 * width(now(plain))
    assert "no amount" in advice.warnings[0]
    probed = heat.tell(21, temperature=1530).ask(21)
    assert now(probed).value == pytest.approx(1530, abs=2)
    assert probed.action.name == "heat"


def test_a_withdrawn_or_empty_dose_is_no_dose(furnace, model):
    heat = settled(furnace, model).tell(16, addition__lime=600).tell(17, addition__Nb=0, arc_energy=0)
    withdrawn = Sample.of(heat.time(16), "A", "addition.lime", 600, heat.time(18), Quality.BAD)
    heat.station.update(History.of([withdrawn]))
    assert heat.ask(18) == settled(furnace, model).tell(16, mass=140_000).ask(18)


def test_grades_ladles_and_materials_are_known_however_they_are_typed(furnace, model, paper):
    for chosen in (model, paper):
        usual, typed = (
            settled(furnace, chosen, grade=grade).tell(16, ladle_id=ladle, **{lime: 600}).ask(20)
            for grade, ladle, lime in (
                ("B500SP", "L1", "addition__lime"),
                ("b500 sp", "l1", "addition__Lime"),
            )
        )
        assert typed == usual


@pytest.mark.parametrize("false", [1191, 1480, 1550, 1660, 9999, math.nan])
def test_a_false_probe_is_rejected_and_the_operator_is_told(furnace, model, false):
    expected = now(settled(furnace, model).ask(18)).value
    advice = settled(furnace, model).tell(17, temperature=false).ask(18)
    assert now(advice).value == pytest.approx(expected, abs=0.5)
    assert "rejected" in advice.warnings[0]


def test_a_second_probe_that_agrees_overturns_the_rejection(furnace, model):
    heat = settled(furnace, model).tell(17, temperature=1545)
    assert heat.ask(17).action.name == "measure"
    assert now(heat.tell(18, temperature=1544).ask(18)).value == pytest.approx(1544, abs=4)


def test_a_false_first_probe_gives_way_to_a_true_one(furnace, model):
    heat = furnace(model).tell(1, temperature=1490).tell(3, temperature=1595)
    assert now(heat.ask(3)).value == pytest.approx(1595, abs=4)


@pytest.mark.parametrize("first", [1525, 1660])
def test_a_heat_that_is_merely_cold_or_hot_is_believed(furnace, model, first):
    assert now(furnace(model).tell(1, temperature=first).ask(1)).value == pytest.approx(first, abs=2)


def test_the_advised_energy_brings_the_ladle_to_its_target(furnace, model):
    heat = settled(furnace, model, 1570)
    advice = heat.ask(15)
    assert advice.action.name == "heat"
    assert advice.action.amount == pytest.approx(advice.figures["energy_needed_mwh"], abs=0.01)
    assert caster(heat.ask(15, advice.action)).value == pytest.approx(1540, abs=1)


def test_heat_that_has_been_given_is_not_advised_again(furnace, model):
    heat = settled(furnace, model, 1570)
    mwh = heat.ask(15).action.amount
    heat.tell(15.1, arc_on=1).tell(15 + 3 * mwh, arc_on=0, arc_energy=mwh)
    assert heat.ask(15 + 3 * mwh).action.name == "wait"
    assert heat.ask(17 + 3 * mwh).action.name in ("wait", "measure")


def test_a_ladle_on_target_leaves_when_it_is_time(furnace, model):
    miss = caster(settled(furnace, model, casting=42).ask(15, Action("depart"))).value - 1540
    advice = settled(furnace, model, casting=42, target=1540 + miss).ask(15)
    assert advice.action == Action("depart")
    assert advice.figures["departure_temperature"] == pytest.approx(now(advice).value, abs=1)


def test_a_small_shortfall_is_left_until_just_before_leaving(furnace, model):
    target = caster(settled(furnace, model, casting=60).ask(15, Action("heat", 0.0))).value + 3
    heat = settled(furnace, model, casting=60, target=target)
    assert [heat.ask(minute).action.name for minute in (15, 28)] == ["wait", "heat"]


def test_a_later_caster_changes_the_advice_at_once(furnace, model):
    heat = settled(furnace, model, 1570)
    before, after = heat.ask(15), heat.plan(15, 70).ask(15)
    assert after.figures["latest_departure_min"] == pytest.approx(before.figures["latest_departure_min"] + 15)
    assert after.figures["energy_needed_mwh"] > before.figures["energy_needed_mwh"] + 0.3


def test_a_ladle_on_the_way_raises_the_alarm_once_the_caster_is_late(furnace, model):
    target = caster(settled(furnace, model, casting=42).ask(15)).value
    heat = settled(furnace, model, casting=42, target=target).tell(15.5, departed=1)
    assert heat.ask(20).action is None
    assert heat.ask(20).margins["cold_arrival"] < 0
    assert heat.ask(65).margins["cold_arrival"] > 0  # late without a word
    assert heat.plan(21, 65).ask(21).margins["cold_arrival"] > 0


@pytest.mark.parametrize(("missing", "word"), [("target", "target"), ("casting", "casting time")])
def test_a_missing_plan_blocks_only_the_action(furnace, model, missing, word):
    advice = settled(furnace, model, **{missing: None}).ask(16)
    assert advice.action is None and word in advice.abstained
    assert now(advice) and caster(advice)


def test_an_unseen_grade_is_advised_with_a_wider_interval(furnace, model):
    usual, new = (settled(furnace, model, 1570, grade=grade).ask(15) for grade in ("B500SP", "X99"))
    assert new.action.name == "heat" and "X99" in new.warnings[0]
    assert width(caster(new)) > width(caster(usual))


def test_a_ladle_that_stood_empty_for_long_arrives_colder(furnace, model):
    arrivals = []
    for start in (90, 400):
        heat = furnace(model).tell(1, "B", ladle_id="L1", temperature=1590).tell(2, "B", departed=1)
        heat.tell(start, ladle_id="L1", temperature=1600).plan(start, start + 50)
        arrivals.append(caster(heat.ask(start)).value)
    assert arrivals[1] < arrivals[0] - 3


def test_an_old_probe_is_repeated_before_anything_is_done(furnace, model):
    assert settled(furnace, model, 1570, casting=80).ask(40).action.name == "measure"


def test_an_arc_that_never_stops_withholds_the_action(furnace, model):
    assert "arc" in settled(furnace, model).tell(16, arc_on=1).ask(60).abstained


@given(st.floats(1520, 1700), st.floats(1480, 1690), st.floats(-30, 300), st.integers(0, 2))
def test_no_method_heats_past_the_limits(
    furnace, model, paper, baseline, temperature, target, casting, method
):
    chosen = (model, paper, baseline)[method]
    advice = settled(
        furnace, chosen, temperature, target=target, casting=casting, highest_temperature_c=1620
    ).ask(15)
    if advice.action and advice.action.name in ("heat", "wait"):
        assert advice.action.amount > 0
    if advice.action and advice.action.name == "heat":
        assert advice.action.amount <= 3
        assert now(advice).value + 10 * advice.action.amount <= 1620


def test_the_baseline_is_the_last_reading_and_measures_after_the_arc(furnace, baseline):
    advice = settled(furnace, baseline, 1560).tell(18, arc_energy=0.3).ask(21)
    assert (now(advice).value, advice.action.name) == (1560, "measure")


def test_a_probe_before_a_dose_of_unknown_size_has_mixed_does_not_settle_it(furnace, model):
    plain = now(settled(furnace, model, 1570).ask(16.2))
    heat = settled(furnace, model, 1570).tell(16, addition__lime=math.nan)
    heat.tell(16.2, temperature=round(plain.value))
    assert [heat.ask(minute).action.name for minute in (16.5, 18)] == ["wait", "measure"]
    assert width(now(heat.ask(18))) > 3 * width(plain)
