import numpy as np
import pytest

from oss_bfgas.review import outcome
from oss_bfgas.settings import GasSettings
from oss_bfgas.signals import SIGNALS
from oss_desktop.sdk import Heat, Review, Series, Tags

SETTINGS = GasSettings(
    holder_minimum_nm3=20_000, holder_flare_nm3=120_000, most_export_nm3_h=2e5, export_ramp_nm3_h_min=2000
)


def briefly(value, otherwise=0):
    return np.where(np.arange(60) == 30, value, otherwise)


@pytest.mark.parametrize(
    ("signals", "label"),
    [
        ({"flare": 0, "shortfall": 0}, "Balanced"),
        ({"flare": 900, "shortfall": -900}, "Balanced"),
        ({"holder_volume": 70_000}, "Balanced"),
        ({"flare": 0, "shortfall": briefly(20_000)}, "Short of gas"),
        ({"flare": 0, "holder_volume": briefly(20_000, 50_000)}, "Short of gas"),
        ({"holder_volume": briefly(120_000, 90_000)}, "Flared"),
        ({"flare": 9e4, "shortfall": briefly(20_000)}, "Flared and short"),
        ({"flare": 0}, "Not judged"),
        ({"flare": 0, "shortfall": briefly(0, np.nan)}, "Not judged"),
    ],
)
def test_an_hour_is_balanced_only_if_the_holder_is_known_to_have_met_no_limit(signals, label):
    time, signals = 60.0 * np.arange(1, 61), signals | {"bfg_flow": 4e5}
    series = {name: Series.of(time, np.zeros(60) + its) for name, its in signals.items()}
    assert outcome(Review(Heat(""), 0, 3600, Tags(series, SIGNALS), SETTINGS)).label == label
