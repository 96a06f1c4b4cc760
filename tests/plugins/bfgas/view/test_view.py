from zoneinfo import ZoneInfo

import numpy as np
import pytest

from oss_bfgas.state import GasState, Schedule
from oss_bfgas.view import GasView
from oss_desktop.sdk import Advice, Display, Heat, Scene, from_iso

NOW = from_iso("2025-03-01T22:10:00+02:00")


def scene(now=NOW):
    schedule = Schedule(
        "schedule.blast", "Nm³/h", NOW + np.array([-600.0, 1800]), np.array([320_000.0, 200_000])
    )
    state = GasState({}, {}, None, None, (schedule,))
    return Scene(now, Heat(""), Advice(), Display(state), zone=ZoneInfo("Europe/Helsinki"))


@pytest.fixture
def view(qtbot):
    view = GasView()
    qtbot.addWidget(view)
    view.show_scene(scene())
    view.edit.click()
    view.issues = []
    view.entered.connect(view.issues.append)
    return view


def test_the_next_planned_change_is_named_in_plant_time(view):
    assert view.coming.text() == "Planned at 22:40: blast 200,000 Nm³/h"
    assert view.editor.table.horizontalHeaderItem(1).text() == "Value (Nm³/h)"


@pytest.mark.parametrize("typed", ["00:30", "0.30", "0030"])
def test_an_edit_reissues_the_whole_plan_from_now_even_past_midnight(view, typed):
    view.editor.table.item(1, 0).setText(typed)
    view.show_scene(scene(NOW + 5))
    view.editor.issue.click()
    assert view.issues == [[("schedule.blast", 320_000, NOW + 5), ("schedule.blast", 200_000, NOW + 8400)]]
    assert view.pages.currentWidget() is view.drawing


@pytest.mark.parametrize(
    ("cell", "typed", "cause"),
    [
        ((1, 0), "25:00", "not a time of day"),
        ((1, 0), "21:00", "has passed"),
        ((1, 0), "now", "twice"),
        ((0, 0), "23:00", "what holds now"),
        ((1, 1), "", "no value"),
        ((1, 1), "nan", "not a number"),
        ((1, 1), "200,000", "ambiguous"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_issued_or_lost(view, cell, typed, cause):
    view.editor.table.item(*cell).setText(typed)
    view.editor.issue.click()
    assert cause in view.editor.problem.text()
    assert view.issues == []
    assert view.editor.table.item(*cell).text() == typed
