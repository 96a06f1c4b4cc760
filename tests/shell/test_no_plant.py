import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog

from oss_desktop.engine.site import Site
from oss_desktop.shell import app, event_loop
from oss_desktop.shell.no_plant import NoPlant

PLANT = 'name = "Works"'


@pytest.fixture
def lost(tmp_path, monkeypatch):
    monkeypatch.setattr("oss_desktop.engine.site.user_folder", lambda: tmp_path / "user")
    return Site.find(tmp_path / "plant.toml")


def test_it_stays_and_says_what_is_wrong_until_the_file_is_mended(qtbot, lost):
    lost.plant_file.write_text("stations = 3")
    dialog = NoPlant(lost, "")
    qtbot.addWidget(dialog)
    dialog.again.click()
    assert (dialog.chosen, dialog.moved.isHidden()) == (None, True)
    assert "stations" in dialog.cause.text()
    lost.plant_file.write_text(PLANT)
    dialog.again.click()
    assert dialog.chosen == lost


def test_a_moved_file_keeps_its_journal(qtbot, lost, tmp_path):
    lost.home.mkdir()
    lost.label_home()
    (tmp_path / "moved.toml").write_text(PLANT)
    dialog = NoPlant(lost, "")
    qtbot.addWidget(dialog)
    dialog.moved.click()
    dialog.findChild(QFileDialog).fileSelected.emit(str(tmp_path / "moved.toml"))
    assert dialog.chosen == Site(tmp_path / "moved.toml", lost.home)


def test_the_demo_opens_only_when_asked_for_and_is_not_remembered(qapp, lost, monkeypatch):
    opened = []

    def run_window(site, engine, replay, remember):
        opened.append((site, remember))

    monkeypatch.setattr(event_loop, "run_window", run_window)
    monkeypatch.setattr(event_loop.signal, "signal", lambda *_: None)
    QTimer.singleShot(0, lambda: qapp.activeModalWidget().reject())
    assert (app.open_last_plant(lost), opened, lost.home.exists()) == (1, [], False)
    QTimer.singleShot(0, lambda: qapp.activeModalWidget().demo.click())
    assert (app.open_last_plant(lost), opened) == (0, [(Site.demo(), False)])
