from typing import Literal

import pytest
from pydantic import Field
from PySide6.QtWidgets import QLineEdit, QWidget

from oss_desktop.sdk import Prediction, Refusal, Settings
from oss_desktop.widgets import Button, SettingsForm, read_number, with_interval


class Grade(Settings):
    aim: float
    limits: dict[str, tuple[float, float]] = Field(default_factory=dict)


class Furnace(Settings):
    size: float = Field(5.0, gt=0)
    shell: Literal["acid", "basic"] = "basic"
    lid: bool = True
    spare: int | None = None
    grades: dict[str, Grade] = Field(default_factory=lambda: {"G1": Grade(aim=0.2, limits={"C": (0.1, 0.3)})})
    steps: tuple[Grade, ...] = ()


@pytest.fixture
def form(qtbot):
    form = SettingsForm(Furnace)
    qtbot.addWidget(form)
    return form


def test_an_untouched_form_gives_the_defaults_and_no_changes(form):
    assert Furnace(**form.values()) == Furnace()
    assert form.changes() == {}


def test_typed_values_and_added_entries_come_back(form):
    form.findChild(QLineEdit, "size").setText("7,5")
    steps = form.findChild(QWidget, "steps")
    steps.findChild(Button).click()
    steps.findChild(QLineEdit, "aim").setText("0.4")
    assert form.changes() == {"size": 7.5, "steps": [{"aim": 0.4, "limits": {}}]}


@pytest.mark.parametrize("typed", ["-1", "five", "1,600"])
def test_a_wrong_value_is_named_while_typing_and_refused(form, typed):
    form.findChild(QLineEdit, "size").setText(typed)
    assert "size" in form.problem.text()
    with pytest.raises(Refusal):
        form.values()


@pytest.mark.parametrize(("typed", "value"), [(" 1 612,5", 1612.5), ("0,215", 0.215), ("−3", -3)])
def test_numbers_are_read_as_people_type_them(typed, value):
    assert read_number(typed) == value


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
