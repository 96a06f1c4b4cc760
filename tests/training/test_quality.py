from dataclasses import replace

import numpy as np
from dense_unit import UNIT
from hypothesis import given
from hypothesis import strategies as st

from oss_desktop.sdk import History, Kind, Quality, Sample, Series, Signal, Signals
from oss_desktop.training.quality import MOST_POINTS, survey


def test_bad_and_implausible_samples_are_counted_and_kept_out_of_the_figures():
    samples = [Sample.of(600 * n, str(n), "purity", value) for n, value in enumerate([40, 50, 999, 60])]
    samples += [Sample.of(2400, "4", "purity", 90, quality=Quality.BAD), Sample.of(0, "0", "grade", "A")]
    found = survey(UNIT, History.of(samples))
    purity, grade = found.profiles
    assert (found.heats, purity.samples, purity.bad_share, purity.longest_gap_s) == (5, 5, 0.4, 1200)
    assert (purity.low, purity.median, purity.high, purity.bad[1].tolist()) == (40, 50, 60, [999, 90])
    assert (grade.bad_share, grade.heat_share, grade.median) == (0, 0.2, None)
    assert "too few to judge" in found.warnings[0]
    assert "purity (40%)" in found.warnings[1]


def test_a_missing_essential_signal_and_missing_heats_are_warned_of():
    found = survey(UNIT, History(tags={"tag.a": Series.of([1, 2], [0, 0])}))
    assert "no usable sample: Purity" in found.warnings[0]
    assert "No sample belongs to a heat" in found.warnings[1]


def test_a_family_is_not_missed_when_its_members_are_declared_apart():
    members = (Signal(name, name, Kind.READING) for name in ("analysis.C", "analysis.", "slag."))
    history = History.of([Sample.of(0, "1", "analysis.C", 0.2)])
    assert survey(replace(UNIT, signals=Signals(*members)), history).absent == ("slag.",)


@given(st.integers(2, 20_000), st.integers(0, 99))
def test_thinning_keeps_the_extremes(size, seed):
    values = np.random.default_rng(seed).normal(size=size)
    (profile,) = survey(UNIT, History(tags={"tag.a": Series.of(np.arange(size), values)})).profiles
    time, shown = profile.good
    assert len(shown) <= MOST_POINTS
    assert (shown.min(), shown.max()) == (values.min(), values.max())
    assert np.array_equal(values[time.astype(int)], shown)
