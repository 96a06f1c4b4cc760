"""Shuffled, repeated, late, bad and missing samples: no crash, and no advice past a hard limit."""

from dataclasses import replace

import numpy as np
import pytest

from oss_desktop.sdk import Simulation, Station
from oss_desktop.sdk.guards import IMPOSSIBLE
from oss_desktop.testing import damage
from oss_desktop.training.replay import answers, moments

LIMITS = {"highest_temperature_c": 1610, "largest_dose_mwh": 0.8}


@pytest.fixture(scope="module")
def clean(unit):
    return unit.twin(Simulation(unit.settings(), 12, seed=4))


def damaged(history, random):
    """Beside the usual damage, some values are wrong but plausible, and one signal may be absent."""
    rows = history.rows
    wrong = random.random(len(rows.time)) < 0.05
    value = rows.value * np.where(rows.value > 1400, *random.normal(1, [[0.04], [0.6]], (2, len(wrong))))
    history = replace(history, rows=rows._replace(value=np.where(wrong, value, rows.value)))
    history = damage.without(history, random.choice([*sorted(history.signals), *["nothing"] * 12]))
    return damage.shuffled_and_repeated(damage.spoiled(history, random, random.uniform(0, 0.15)), random)


@pytest.mark.parametrize("seed", range(6))
def test_damaged_heats_get_advice_within_the_limits_or_a_reason(unit, model, paper, baseline, clean, seed):
    random = np.random.default_rng(seed)
    history, station = damaged(clean, random), Station(unit, (model, paper, baseline)[seed % 3], LIMITS)
    asked = [q._replace(time=q.time + random.choice([0, 100, 4000])) for q in moments(unit, history)]
    for position, advice in answers(station, history, asked):
        time, heat, _ = asked[position]
        assert advice.action or advice.abstained
        assert not (advice.abstained or "").startswith(IMPOSSIBLE)
        assert np.isfinite([*advice.figures.values(), *advice.margins.values()]).all()
        if now := advice.prediction("temperature", time):
            assert 1390 < now.value < 1900
        if advice.action and advice.action.name == "heat":
            heated = (
                station.advise(heat, time, advice.action).predictions[1].value - advice.predictions[1].value
            )
            assert advice.action.amount <= LIMITS["largest_dose_mwh"]
            assert now.value + heated <= LIMITS["highest_temperature_c"] + 1e-6
            assert station.heat(heat).ended is None
        if position % 5 == 0:
            assert all(np.isfinite(curve.value).all() for curve in station.display(heat, time, advice).curves)
