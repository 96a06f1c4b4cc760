import lightgbm
import numpy as np
import pytest

from oss_desktop.learning.boosting import REPEATABLE, Trees, fit_trees, trees_of
from oss_desktop.sdk.plain import from_plain, pack, to_plain, unpack


def rows(count, missing, seed):
    random = np.random.default_rng(seed)
    inputs = random.normal(size=(count, 4))
    target = np.sin(inputs[:, 0]) + inputs[:, 1] * (inputs[:, 2] > 0)
    inputs[random.random(inputs.shape) < missing] = np.nan
    return inputs, target


@pytest.mark.parametrize("missing_in_training", [0.0, 0.2])
@pytest.mark.parametrize("objective", ["l2", "huber", "l1"])
def test_arrays_predict_what_lightgbm_does(objective, missing_in_training):
    data = lightgbm.Dataset(*rows(400, missing_in_training, 0))
    booster = lightgbm.train({"objective": objective, **REPEATABLE}, data, 20)
    asked, _ = rows(600, 0.2, 1)
    assert trees_of(booster).predict(asked) == pytest.approx(booster.predict(asked), abs=1e-9)


def test_too_few_rows_to_split_give_the_mean():
    assert fit_trees([[1.0], [2.0], [3.0]], [4.0, 5.0, 9.0]).predict([[7.0], [0.0]]) == pytest.approx([6, 6])


def test_equal_data_gives_equal_bytes_that_load_again():
    inputs, target = rows(300, 0.1, 2)
    first, second = (fit_trees(inputs, target, 10, feature_fraction=0.5) for _ in range(2))
    assert pack(to_plain(first)) == pack(to_plain(second))
    loaded = from_plain(Trees, unpack(pack(to_plain(first))))
    assert loaded.predict(inputs[0]) == first.predict(inputs)[0]
