import pytest

from oss_desktop.sdk import Refusal
from oss_desktop.widgets import read_number


@pytest.mark.parametrize(
    ("text", "value"), [("1 600", 1600), ("1\N{NO-BREAK SPACE}600,5", 1600.5), (" −0,215 ", -0.215)]
)
def test_a_typed_number_may_have_spaces_between_its_thousands(text, value):
    assert read_number(text) == value


@pytest.mark.parametrize("text", ["16 5", "1 6000", "nan", "inf", "1e999", "1,600"])
def test_a_slip_of_the_finger_is_not_taken_for_a_number(text):
    with pytest.raises(Refusal):
        read_number(text)
