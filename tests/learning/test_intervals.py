import numpy as np
import pytest
from scipy import stats

from oss_desktop.learning.intervals import Calibrator
from oss_desktop.learning.metrics import mean_with_interval, r2
from oss_desktop.learning.splits import forward_folds


@pytest.mark.parametrize("growth", [0.5, 1, 3])
def test_coverage_stays_near_ninety_when_the_noise_changes(growth):
    random = np.random.default_rng(0)
    calibrator, inside = Calibrator.of(random.normal(size=300)), []
    for error in growth * random.normal(size=600):
        inside.append(abs(error) <= calibrator.half_width())
        calibrator = calibrator.after(error)
    assert np.mean(inside) == pytest.approx(0.9, abs=0.03)
    assert len(calibrator.errors) == 300


def test_the_chance_of_passing_a_limit_follows_the_errors():
    calibrator = Calibrator.of(np.random.default_rng(0).normal(size=5000), window=5000)
    assert calibrator.chance_above(2, spread=2) == pytest.approx(0.159, abs=0.02)


def test_a_confidence_interval_holds_the_mean_of_correlated_heats():
    random = np.random.default_rng(0)
    intervals = [mean_with_interval(np.repeat(random.normal(size=200), 5)) for _ in range(300)]
    assert np.mean([low <= 0 <= high for _, low, high in intervals]) == pytest.approx(0.95, abs=0.04)


def test_r2_gives_the_mean_no_credit():
    assert r2([2, 2, 2], [1, 2, 3]) == 0


def test_folds_never_train_on_the_future():
    assert list(forward_folds(10, 2, 0.6, gap=1)) == [(slice(0, 5), slice(6, 8)), (slice(0, 7), slice(8, 10))]


@pytest.mark.parametrize("count", [0, 1, 3, 8, 19])
def test_a_few_errors_give_an_interval_that_is_not_too_narrow(count):
    random = np.random.default_rng(count)
    widths = [Calibrator.cautious(3 * random.normal(size=count), 3).half_width() for _ in range(200)]
    assert np.mean(np.abs(3 * random.normal(size=(50, 200))) <= widths) >= 0.89


def test_enough_errors_speak_for_themselves():
    errors = np.linspace(-0.1, 0.1, 20)
    assert Calibrator.cautious(errors).half_width() == Calibrator.of(errors).half_width()


@pytest.mark.parametrize("count", range(2, 21))
def test_a_few_values_get_students_interval(count):
    values = np.random.default_rng(count).normal(size=count)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_with_interval(values)[1:] == pytest.approx(expected, abs=1e-3)
