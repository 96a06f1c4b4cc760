import sys
from dataclasses import replace
from functools import partial
from zoneinfo import ZoneInfo

import dense_unit
import psutil
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from oss_desktop.engine.messages import Enter, Entry
from oss_desktop.sdk import ACCEPTED, OVERRIDDEN, Advice, Display, Heat, Refusal, Scene, from_iso
from oss_desktop.shell.event_loop import show_error
from oss_desktop.shell.station.entry import read_time
from oss_desktop.shell.station.view_pane import ViewPane
from oss_desktop.widgets import StateView

HEAT = "<b>7</b>"


@pytest.fixture
def page(window, desk, wait):
    """The station page, held on a heat of its own that is advised to add flux."""
    window.show_page("station:one")
    page = window.page("station:one")
    wait(page.card.accept.isEnabled)
    desk.send(Enter("one", HEAT, (Entry("start", 1),)))
    wait(lambda: HEAT in desk.snapshots["one"].heats)
    page.header.choose(HEAT)
    wait(lambda: heat(desk).id == HEAT and page.card.accept.isEnabled())
    return page


def heat(desk):
    return desk.snapshots["one"].scene.heat


def enter(page, title, text):
    page.events.enter.click()
    page.entry.signal.setCurrentText(title)
    page.entry.value.setText(text)
    page.entry.submit.click()


def test_an_operator_accepts_undoes_and_overrides_in_one_click_each(page, desk, wait):
    assert (page.card.headline.text, page.header.mode.text()) == ("FLUX 5 kg", "LIVE")
    assert page.card.model.text() == "TWIN-TRAINED MODEL"
    page.card.accept.click()
    wait(lambda: page.card.headline.text == "WAIT 1 min" and page.events.undo.isEnabled())
    page.events.undo.click()
    wait(lambda: page.card.headline.text == "FLUX 5 kg")
    assert not heat(desk).all(ACCEPTED)
    assert ("Accepted, undone", "flux 5") in [row[1:] for row in page.events.table.rows]
    page.card.overrides[2].click()
    assert wait(lambda: heat(desk).text(OVERRIDDEN)) == "The schedule does not allow it"


def test_an_entry_is_checked_raises_an_alarm_and_can_be_rejected(page, window, desk, wait):
    enter(page, "Purity, %", "500")
    assert "100" in wait(page.entry.problem.text)
    assert not heat(desk).all("purity")
    enter(page, "Purity, %", "75,5")
    wait(lambda: heat(desk).value("purity") == 75.5 and page.entry.isHidden())
    wait(lambda: "Check the feed" in window.alarms.label.text())
    window.alarms.responses.acknowledge.click()
    wait(lambda: desk.snapshots["one"].alarms[0].state == "acknowledged")
    menu = window.alarms.responses.shelve.menu()
    menu.aboutToShow.emit()
    menu.actions()[0].trigger()
    wait(lambda: desk.snapshots["one"].alarms[0].state == "shelved")
    assert "shelved until" in window.page("Alarms").table.rows[0][5]
    page.events.table.select([sample.signal for sample in page.events.samples].index("purity"))
    page.events.reject.click()
    wait(lambda: heat(desk).value("purity") is None)
    assert any("not used" in row[2] for row in page.events.table.rows)
    assert (page.events.reject.text(), page.events.reject.isEnabled()) == ("Reinstate", True)
    page.trends.toggle("start")
    wait(lambda: any(plot.trend.name == "start" and plot.picture.traces for plot in page.trends.shown))


def test_a_silent_engine_leaves_no_action_on_screen_until_it_is_back(page, window, desk, wait):
    engine = psutil.Process(desk.engine.pid)
    engine.suspend()
    try:
        wait(lambda: "STALE" in page.card.headline.text)
        assert not page.card.accept.isEnabled()
        assert not any(figure.isVisible() for figure in page.card.figures)
        window.show_page("Plant")
        assert "STALE" in window.page("Plant").tiles["one"].headline.text
    finally:
        engine.resume()
    window.show_page("station:one")
    wait(page.card.accept.isEnabled)


def test_a_value_for_another_heat_is_confirmed_in_words(page, window, wait):
    page.events.enter.click()
    page.entry.heat.clear()
    page.entry.submit.click()
    assert page.entry.problem.text() == "Type the heat's number."
    page.entry.heat.setText("8")
    page.entry.signal.setCurrentText("Purity, %")
    page.entry.value.setText("51")
    page.entry.submit.click()
    assert wait(window.messages.label.text) == "Recorded Purity 51 %. Undo takes it back."


class FailsToShow(StateView):
    def show_scene(self, scene):
        raise KeyError("showing")


class FailsToPaint(StateView):
    def paintEvent(self, event):
        painter = QPainter(self)
        painter.drawText(0, 0, {}["painting"])


def test_errors_stay_in_their_pane_or_on_the_message_line(page, window, desk, wait, qtbot, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", partial(show_error, desk))
    for view, word in ((FailsToShow, "showing"), (FailsToPaint, "painting"), (lambda: 1 / 0, "division")):
        pane = ViewPane(replace(dense_unit.UNIT, view=view))
        qtbot.addWidget(pane)
        pane.show()
        pane.open_view()
        pane.show_snapshot(replace(desk.snapshots["one"], stale=False))
        wait(lambda pane=pane, word=word: word in pane.notice.text() and pane.notice.isVisible())
    assert window.messages.isHidden()
    page.card.accepted.connect(lambda: 1 / 0)
    wait(page.card.accept.isEnabled)
    qtbot.mouseClick(page.card.accept, Qt.MouseButton.LeftButton)
    assert "ZeroDivisionError" in window.messages.label.text()
    wait(lambda: page.card.headline.text == "WAIT 1 min")


@pytest.mark.parametrize(
    ("now", "typed", "meant"),
    [
        ("2025-06-02T00:10+03:00", "23:55", "2025-06-01T23:55+03:00"),
        ("2025-06-01T23:50+03:00", "0.20", "2025-06-02T00:20+03:00"),
        ("2025-10-26T03:20+02:00", "0310", "2025-10-26T03:10+02:00"),
        ("2025-06-01T12:00+03:00", "2025-05-30 08:00", "2025-05-30T08:00+03:00"),
    ],
)
def test_a_typed_time_is_the_nearest_in_plant_time(now, typed, meant):
    scene = Scene(from_iso(now), Heat(""), Advice(), Display(), zone=ZoneInfo("Europe/Helsinki"))
    assert read_time(typed, scene) == from_iso(meant)
    with pytest.raises(Refusal, match="not a time"):
        read_time("25:00", scene)
