from dataclasses import replace
from functools import cache

import dense_unit
import pytest

from oss_desktop.testing import UnitConformance
from oss_desktop.testing.bench import Bench, Nonconformance
from oss_desktop.testing.checks import CHECKS


class TestDense(UnitConformance):
    @classmethod
    @cache
    def bench(cls):
        return Bench(dense_unit.UNIT)


class TestEaf(UnitConformance):
    unit = "eaf"


class TestCasob(UnitConformance):
    unit = "casob"


class TestLadle(UnitConformance):
    unit = "ladle"


class TestBfgas(UnitConformance):
    unit = "bfgas"


class TestFecr(UnitConformance):
    unit = "fecr"


class CountsQuestions(dense_unit.Tracker):
    asked = 0

    def advise(self, known, heat, trying):
        self.asked += 1
        self.learned = self.learned.after(self.asked)
        return super().advise(known, heat, trying)


class HidesState(dense_unit.Tracker):
    drift = 0.0

    def learn(self, known, changed):
        self.drift += 0.01

    def predict(self, known, heat):
        return super().predict(known, heat) + self.drift


class ReadsTheLog(dense_unit.Tracker):
    def predict(self, known, heat):
        return super().predict(known, heat) + len(heat.log)


class Hoards(dense_unit.Tracker):
    kept = ()

    def learn(self, known, changed):
        self.kept += tuple(changed)


class TrustsItsInput(dense_unit.Tracker):
    def predict(self, known, heat):
        return float(known.tags.at(["tag.T0"], heat.opened, 60)[0, 0])


@pytest.mark.parametrize(
    ("tracker", "check"),
    [
        (CountsQuestions, "is_causal"),
        (HidesState, "seeks_as_it_plays"),
        (Hoards, "keeps_memory_bounded"),
        (ReadsTheLog, "ignores_order_and_repeats"),
        (TrustsItsInput, "copes_with_missing_signals"),
    ],
)
def test_a_faulty_tracker_fails_its_check(tracker, check):
    bench = Bench(replace(dense_unit.UNIT, tracker=tracker), given_model=TestDense.bench().model)
    with pytest.raises(Nonconformance):
        CHECKS[check](bench)
