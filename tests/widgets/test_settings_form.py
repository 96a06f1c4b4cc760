from typing import Literal

import pytest
from pydantic import Field
from PySide6.QtWidgets import QLineEdit, QWidget

from oss_desktop.sdk import Refusal, Settings
from oss_desktop.widgets import Button, SettingsForm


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


def unfold(form, title):
    next(button for button in form.findChildren(Button) if button.text() == f"▸ {title}").click()


def test_an_untouched_form_gives_the_defaults_and_no_changes(form):
    assert Furnace(**form.values()) == Furnace()
    assert form.changes() == {}


def test_typed_values_and_added_entries_come_back(form):
    form.findChild(QLineEdit, "size").setText("7,5")
    unfold(form, "Steps")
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


def test_a_folded_section_has_no_editors_and_unfolding_it_changes_nothing(form):
    assert form.findChild(QLineEdit, "aim") is None
    unfold(form, "Grades")
    assert form.findChild(QLineEdit, "aim").text() == "0.2"
    assert form.changes() == {}
