from dataclasses import replace

import numpy as np
import pytest

from oss_bfgas.drift import Drift
from oss_bfgas.parameters import Parameters
from oss_desktop.sdk import DAY_S, History, Refusal, Series


def skills(model):
    return {row[0]: row[1] for row in model.figures[0].rows}


def test_it_beats_stays_as_it_is_on_later_data(model):
    assert min(skills(model).values()) > 0.05
    assert skills(model)["Stove gas"] > 0.4


def test_a_random_walk_shows_no_skill(gas):
    walk = 400_000 + np.random.default_rng(0).normal(0, 1000, 4000).cumsum()
    model = gas.fit(History(tags={"bfg_flow": Series.of(600.0 * np.arange(4000), walk)}))
    assert abs(skills(model)["Gas flow"]) < 0.06


def test_a_tag_that_arrives_late_cannot_leak_the_future(gas):
    time, walk = 600.0 * np.arange(3000), 400_000 + np.random.default_rng(0).normal(0, 1000, 3000).cumsum()
    tags = {"bfg_flow": Series.of(time, walk), "tag.laboratory": Series.of(time - 3600, walk, known_at=time)}
    assert skills(gas.fit(History(tags=tags)))["Gas flow"] < 0.06


def test_the_blast_tells_the_stoves_phase_when_the_gas_is_too_noisy_to(gas):
    rng, time = np.random.default_rng(0), 600.0 * np.arange(3000)
    changing = np.isin(np.arange(3000), rng.choice([6, 7], 500, p=[0.8, 0.2]).cumsum())
    tags = {"bfg_ncv": Series.of(time, 3.3 - 0.04 * changing + rng.normal(0, 0.01, 3000))}
    blast = {"blast_flow": Series.of(time, 300_000 - 10_000 * changing + rng.normal(0, 500, 3000))}
    alone, helped = (skills(gas.fit(History(tags=its)))["Calorific value"] for its in (tags, tags | blast))
    assert helped > alone + 0.01


def test_the_same_data_gives_the_same_model(gas, later):
    history = gas.only(later, "bfg_flow", "blast_flow", every=2)
    assert gas.fit(history).content == gas.fit(history).content


@pytest.mark.parametrize("every", [10, 60])
def test_a_plant_with_only_blast_and_analysis_gets_flow_and_calorific_value(gas, earlier, every):
    history = gas.only(earlier, "blast_flow", "co", "co2", "h2", every=every)
    advice = gas.fed(gas.fit(history), history, history.end).advise("", history.end)
    assert [p.name for p in advice.predictions] == ["bfg_flow"] * (120 // every) + ["bfg_ncv"] * (
        120 // every
    )
    assert advice.abstained.startswith("Forecasts only")
    assert advice.warnings == ()


def test_without_an_export_meter_the_set_point_is_for_the_whole_draw(gas):
    history = gas.only(gas.twin(3, plant=2), "bfg_flow", "stove_bfg", "holder_volume", every=5)
    advice = gas.fed(gas.fit(history), history, history.end).advise("", history.end)
    left = np.median(history.tags["bfg_flow"].value - history.tags["stove_bfg"].value)
    assert advice.action.amount == pytest.approx(left, rel=0.3)


def test_limits_are_read_off_the_history_unless_they_are_given(gas, model, later):
    assert model.settings["holder_flare_nm3"] == pytest.approx(135_475, rel=0.01)
    assert model.settings["export_ramp_nm3_h_min"] == pytest.approx(1882, rel=0.01)
    assert model.settings["least_export_nm3_h"] == pytest.approx(67_000, rel=0.02)
    assert gas.fit(later, "baseline", {"holder_flare_nm3": 200_000}).settings["holder_flare_nm3"] == 200_000


def test_a_persistent_error_is_learnt_away_within_bounds(model):
    member = model.load(Parameters).ensemble.members["bfg_flow"]
    drift, inputs, agreed = Drift.none(member), np.full(member.scaling.fixed, 2, np.float32), np.zeros(120)
    for _ in range(100):
        drift = drift.after(member, inputs, agreed, agreed + member.scale)
    assert drift.correction(member, inputs, agreed) == pytest.approx(member.scale, rel=0.1)
    assert drift.correction(member, 1000 * inputs, agreed).max() <= 3.001 * member.scale


def test_a_reservoir_that_has_gone_stale_loses_its_share(model):
    member = replace(model.load(Parameters).ensemble.members["bfg_flow"], echo_share=0.5)
    drift, inputs = Drift.none(member), np.zeros(member.scaling.fixed, np.float32)
    apart = np.full(120, 3 * member.scale)
    assert drift.correction(member, inputs, apart) == pytest.approx(apart / 2)
    for _ in range(48):
        drift = drift.after(member, inputs, apart, np.zeros(120))
    assert drift.correction(member, inputs, apart).max() < 0.05 * apart[0]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda gas, history: gas.only(history, "tag.top_temperature"), "nothing to forecast"),
        (lambda gas, history: gas.only(history, "blast_flow", "holder_volume"), "no plausible values"),
        (lambda gas, history: history.between(until=history.start + DAY_S / 4), "Only 6 hours"),
        (
            lambda gas, history: gas.altered(
                history, "stove_cog", history.start + DAY_S / 3, np.inf, lambda v: np.nan
            ),
            "one end",
        ),
        (lambda gas, history: gas.altered(history, "holder_volume", 0, np.inf, lambda v: 50_000), "no room"),
    ],
)
def test_a_history_that_cannot_feed_it_is_refused_with_the_cause(gas, later, spoil, cause):
    with pytest.raises(Refusal, match=cause):
        gas.fit(spoil(gas, later), "baseline")
