from datetime import time
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from oss_desktop.sdk import HOUR_S, History, Refusal, Series, ShiftSettings, from_iso, validated


def history(first, hours):
    times = from_iso(first) + HOUR_S * np.array(hours)
    return History(tags={"flow": Series.of(times, np.ones(len(times)))})


@pytest.mark.parametrize(
    "typed", ["06:00, 14:00, 22:00", "22; 6; 14", "6.00 1400 22.00", [6, "14:00", time(22)]]
)
def test_shift_times_are_read_as_people_type_them(typed):
    assert ShiftSettings(shift_starts=typed).shift_starts == "06:00, 14:00, 22:00"


@pytest.mark.parametrize("wrong", [{"shift_starts": "6am"}, {"shift_starts": ""}, {"shift_timezone": "CEST"}])
def test_what_is_no_time_or_zone_is_refused_by_name(wrong):
    with pytest.raises(Refusal, match=next(iter(wrong))):
        validated(ShiftSettings, wrong, "The settings")


def test_shifts_keep_the_wall_clock_when_it_changes():
    days, helsinki = history("2025-03-29T07:00+02:00", range(30)), ZoneInfo("Europe/Helsinki")
    shifts = ShiftSettings(shift_starts="6, 18").shifts(days, helsinki)
    assert shifts[0][0] == from_iso("2025-03-29T06:00+02:00")
    assert [(end - start) / HOUR_S for start, end in shifts] == [12, 11, 12]
    assert ShiftSettings(shift_starts="6, 18", shift_timezone="Europe/Helsinki").shifts(days) == shifts


def test_a_shift_owns_its_last_instant_and_one_without_data_is_left_out():
    ends = [end for _, end in ShiftSettings().shifts(history("2025-01-01T00:00", [0, 8, 100]))]
    assert ends == [from_iso(f"2025-01-{when}:00") for when in ("01T00", "01T08", "05T08")]
    assert ShiftSettings().shifts(History()) == []
