from dataclasses import replace

import pytest

from oss_desktop.sdk import Action, Scene


@pytest.fixture
def view(unit, qtbot):
    qtbot.addWidget(view := unit.view())
    return view


def scene(melt, minutes=0):
    now, station = melt.now + 60 * minutes, melt.station
    advice = station.advise("1", now)
    return Scene(now, station.heat("1"), advice, station.display("1", now, advice))


def test_the_slider_tries_a_dose_until_the_heat_moves_on(view, heat):
    melt, tried = heat().melted(), []
    view.tried.connect(tried.append)
    view.show_scene(scene(melt))
    assert not tried
    assert view.chances.shares[0] < 0.01

    view.slider.setValue(600)
    assert tried == [Action("blow", 60.0, "Nm3")]
    view.show_scene(replace(scene(melt), tried=melt.advice(trying=tried[0])))
    assert view.chances.shares[0] > 0.8
    assert view.dose.text().startswith("60 Nm³")

    view.show_scene(scene(melt.at(5, oxygen=40)))
    assert tried[-1] is None
    assert not view.slider.isEnabled()


def test_a_blow_counts_down_and_then_says_stop(view, heat):
    melt = heat().melted().at(2, oxygen_on=1)
    view.show_scene(scene(melt, 2))
    assert "left, 16 of" in view.countdown.text()
    view.show_scene(scene(melt, 8))
    assert "Stop the oxygen" in view.countdown.text()
