"""Numbers, times and units come back from every way of writing them."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oss_desktop.history.cells.numbers import read_number
from oss_desktop.history.samples.totalisers import doses_of
from oss_desktop.history.units import MEASURES, alternatives, convert
from oss_desktop.sdk import Refusal

quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)
HELSINKI = ZoneInfo("Europe/Helsinki")


@quick
@given(st.integers(-(10**10), 10**10), st.sampled_from(["", ",", " ", "'", "\u202f"]), st.booleans())
def test_a_number_is_read_with_any_marks(hundredths, group, comma):
    text = f"{hundredths / 100:,.2f}".replace(",", group)
    text = text.translate({44: 46, 46: 44}) if comma else text
    assert read_number(text, "comma" if comma else "point")[0] == hundredths / 100


@quick
@given(st.text("0123456789.,-+() eE'%k", max_size=8))
def test_no_cell_breaks_the_number_reader(text):
    value, kind, _ = read_number(text)
    assert np.isnan(value) == bool(kind)


@pytest.mark.parametrize("step_minutes", [10, 60])
@pytest.mark.parametrize("shape", ["wide", "newest first", "by tag", "by time", "by clock"])
@pytest.mark.parametrize(
    "day", [datetime(2024, 10, 26, 21, tzinfo=UTC), datetime(2024, 3, 30, 21, tzinfo=UTC)]
)
def test_no_row_is_lost_or_moved_when_the_clocks_change(exports, day, shape, step_minutes):
    moments = [day + timedelta(minutes=m) for m in range(0, 480, step_minutes)]
    rows = [f"{moment.astimezone(HELSINKI):%Y-%m-%d %H:%M},{n}" for n, moment in enumerate(moments)]
    lines = {
        "wide": ["time,x", *rows],
        "newest first": ["time,x", *reversed(rows)],
        "by tag": ["tag,time,value", *(f"{tag},{row}" for tag in "yx" for row in rows)],
        "by time": ["tag,time,value", *(f"{tag},{row}" for row in rows for tag in "yx")],
        "by clock": ["time,x", *sorted(rows, key=lambda row: row[:16])],
    }[shape]
    series = exports.read("\n".join(lines), timezone="Europe/Helsinki").history.tags["x"]
    assert series.time.tolist() == [moment.timestamp() for moment in moments]
    assert series.value.tolist() == list(range(len(moments)))


def test_a_time_in_the_skipped_hour_is_kept_and_counted(exports):
    imported = exports.read("time,x\n2024-03-31 03:30,1", timezone="Europe/Helsinki")
    assert exports.usable(imported, "x") == [("01:30:00", "", 1)]
    assert exports.lines(imported, "skips") == [2]


@pytest.mark.parametrize(
    ("value", "source", "target", "expected"),
    [
        (2912.0, "deg F", "°C", 1600),
        (1873.15, "K", "degC", 1600),
        (5.3, "t", "kg", 5300),
        (60.0, "Nm3/min", "Nm³/h", 3600),
        (0.41, "MPa", "bar", 4.1),
        (1.01325, "bara", "bar", 0),
        (750.0, "kWh", "MWh", 0.75),
        (800.0, "kcal/Nm3", "MJ/Nm³", 3.34944),
        (340.0, "ppm", "%", 0.034),
        (7.0, "rpm", "RPM", 7),
    ],
)
def test_units_convert(value, source, target, expected):
    assert convert(value, source, target) == pytest.approx(expected)


def test_every_conversion_can_be_undone():
    for measure in MEASURES:
        for other in alternatives(measure.name):
            assert convert(convert(3.0, measure.name, other), other, measure.name) == pytest.approx(3)


def test_units_of_different_quantities_are_refused():
    with pytest.raises(Refusal, match="MWh, kWh"):
        convert(1.0, "MW", "MWh")


@pytest.mark.parametrize(
    ("totals", "at", "amounts"),
    [
        ([100, 130, 170, 20, 45], [1, 2, 3, 4], [30, 40, 20, 25]),
        ([100, 100, 110, 120, 120, 120, 0, 0, 5, 5], [3, 8], [20, 5]),
        ([1000, 1010, 0, 1020, 1030], [1, 3, 4], [10, 10, 10]),
        ([1000, 1000, 999, 1000, 1000, 1010], [5], [10]),
        ([], [], []),
    ],
)
def test_a_totaliser_becomes_doses(totals, at, amounts):
    doses = doses_of(np.array(totals, float))
    assert (doses.at.tolist(), doses.amount.tolist()) == (at, amounts)
