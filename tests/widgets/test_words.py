import pytest

from oss_desktop.sdk import Prediction, Refusal
from oss_desktop.widgets import read_number, with_interval


@pytest.mark.parametrize(
    ("text", "value"), [("1 600", 1600), ("1\N{NO-BREAK SPACE}600,5", 1600.5), (" −0,215 ", -0.215)]
)
def test_a_typed_number_may_have_spaces_between_its_thousands(text, value):
    assert read_number(text) == value


@pytest.mark.parametrize("text", ["16 5", "1 6000", "nan", "inf", "1e999", "1,600"])
def test_a_slip_of_the_finger_is_not_taken_for_a_number(text):
    with pytest.raises(Refusal):
        read_number(text)


@pytest.mark.parametrize(
    ("numbers", "shown"),
    [
        ((1612.34, 1604.3, 1620.4), ("1612", "±8")),
        ((0.2134, 0.183, 0.244), ("0.21", "±0.03")),
        ((465_833, 460_537, 471_129), ("465,800", "±5300")),
        ((480_211, 268_000, 692_400), ("480,000", "±210,000")),
        ((0.05, 0.04, 0.12), ("0.05", "0.04 to 0.12")),
    ],
)
def test_a_prediction_has_the_digits_that_its_interval_justifies(numbers, shown):
    assert with_interval(Prediction("x", *numbers, "")) == shown
