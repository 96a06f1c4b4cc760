import numpy as np
import pandas as pd

from oss_bfgas import gaps


def test_the_latest_value_and_its_age_agree_with_filling_forward():
    random = np.random.default_rng(0)
    for share in (0, 0.1, 0.5, 0.9, 1):
        values = np.where(random.random((30, 9)) < share, np.nan, random.random((30, 9)))
        latest, age = gaps.held(values)
        np.testing.assert_array_equal(latest, pd.DataFrame(values).ffill(axis=1))
        steps = pd.DataFrame(values * 0 + np.arange(9)).ffill(axis=1).fillna(0)
        np.testing.assert_array_equal(age, np.arange(9) - steps)
