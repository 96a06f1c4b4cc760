import math

import dense_unit
from hypothesis import given
from hypothesis import strategies as st

from oss_desktop.sdk import DAY_S, Heat, History, Quality, Sample, heats_of


def flux(value, known_at=10, quality=Quality.GOOD):
    return Sample.of(10, "1", "flux", value, known_at, quality)


def doses(*log):
    return [sample.value for sample in Heat("1", log).all("flux")]


def test_exact_repeats_count_once():
    assert doses(flux(5), flux(5), flux(5, 20)) == [5]


def test_different_values_known_at_once_are_separate_doses():
    assert doses(flux(7), flux(5)) == [5, 7]


def test_a_later_repeat_of_one_dose_keeps_the_other():
    assert doses(flux(7), flux(5), flux(5, 20)) == [5, 7]


def test_a_later_value_corrects():
    heat = Heat("1", (flux(5), flux(6, 20)))
    assert (heat.total("flux"), heat.as_of(19).total("flux")) == (6, 5)


def test_a_later_bad_sample_retracts_and_can_be_taken_back():
    assert doses(flux(5), flux(7), flux(5, 20, Quality.BAD)) == [7]
    assert doses(flux(5), flux(7), flux(math.nan, 20, Quality.BAD)) == []
    assert doses(flux(5), flux(5, 20, Quality.BAD), flux(5, 30)) == [5]


def test_a_failed_or_implausible_value_is_bad_and_never_zero():
    (heat,) = heats_of(History.of([flux(math.nan), flux(9999)]), dense_unit.UNIT.signals)
    assert heat.value("flux") is None
    assert len(heat.samples) == 2


def test_a_late_result_does_not_reopen_a_heat():
    heat = Heat("1", (flux(5), Sample.of(20, "1", "purity", 50, known_at=DAY_S)))
    assert not heat.is_open(DAY_S)


def test_an_id_that_comes_round_again_is_another_heat():
    history = History.of([flux(5), Sample.of(400 * DAY_S, "1", "flux", 6)])
    assert [heat.total("flux") for heat in heats_of(history, dense_unit.UNIT.signals)] == [5, 6]


@given(
    st.lists(st.builds(flux, st.integers(1, 3), st.integers(10, 12), st.sampled_from(Quality))), st.randoms()
)
def test_the_order_within_an_instant_does_not_matter(log, random):
    shuffled = random.sample(log, len(log))
    first, second = (sorted(samples, key=lambda sample: sample.known_at) for samples in (log, shuffled))
    assert Heat("1", tuple(first)).samples == Heat("1", tuple(second)).samples


def test_a_result_that_is_a_week_late_still_attaches():
    history = History.of([flux(5), Sample.of(20, "1", "purity", 50, known_at=7 * DAY_S)])
    assert [heat.value("purity") for heat in heats_of(history, dense_unit.UNIT.signals)] == [50]


def test_a_correction_is_no_news():
    heat = Heat("1", (flux(5), flux(6, 20)))
    assert heat.first_known(heat.latest("flux")) == 10


def test_a_bad_sample_retracts_only_what_was_reported():
    bad = flux(5, 20, Quality.BAD)
    assert Heat("1", (flux(5), bad)).retracted(bad)
    assert not Heat("1", (bad,)).retracted(bad)
