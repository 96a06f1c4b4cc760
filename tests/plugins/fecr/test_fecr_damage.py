"""Shuffled, repeated, late, bad and missing samples: no crash, and no prediction past what is plausible."""

from dataclasses import replace

import numpy as np
import pytest

from oss_desktop.sdk import Station
from oss_desktop.sdk.guards import IMPOSSIBLE
from oss_desktop.testing import damage
from oss_desktop.training.replay import Question, answers


def damaged(history, random):
    """Beside the usual damage, some results are wrong but plausible, and one family may be absent."""
    rows = history.rows
    wrong = (rows.signal == "analysis.Si") & (random.random(len(rows.time)) < 0.15)
    value = np.where(wrong, random.choice([0.0, 0.45, 4.0, 15.0], len(wrong)), rows.value)
    absent = random.choice(["tap_start", "analysis.", "tag.", "recipe.", "tag.electrode", *["nothing"] * 3])
    history = damage.without(replace(history, rows=rows._replace(value=value)), absent)
    return damage.shuffled_and_repeated(damage.spoiled(history, random, random.uniform(0, 0.3)), random)


@pytest.mark.parametrize("seed", range(3))
def test_damaged_taps_get_a_plausible_prediction_and_chances_or_a_reason(furnace, seed):
    random = np.random.default_rng(seed)
    taps = np.arange(10) + random.integers(600, 740)
    history = damaged(furnace.history.between(*furnace.starts[taps[[0, -1]]]), random)
    station = Station(furnace.unit, furnace.model(("default", "paper", "baseline")[seed % 3]))
    asked = [
        Question(furnace.starts[tap] + random.uniform(0, 9000), random.choice(["", str(tap + 1)]))
        for tap in taps
    ]
    for position, advice in answers(station, history, asked):
        assert advice.action is None
        assert not (advice.abstained or "").startswith(IMPOSSIBLE)
        assert all(0 <= one.low < one.high <= 15 for one in advice.predictions)
        if not advice.abstained:
            assert advice.predictions and advice.figures["excess_kwh_per_t"] >= 0
            assert 0 < advice.figures["chance_above"] + advice.figures["chance_below"] <= 1
        station.display(asked[position].heat, asked[position].time, advice)
