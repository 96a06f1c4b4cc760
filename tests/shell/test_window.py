import gc
import threading

import pytest
from plants import dense_history, dense_model
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication, QLabel

from oss_desktop.engine.messages import Watch
from oss_desktop.history.saving import write_history
from oss_desktop.sdk import Refusal
from oss_desktop.shell.background import Background
from oss_desktop.shell.window import LOCKED, Window
from oss_desktop.widgets import theme


def qt_objects(window):
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    return len(window.findChildren(QObject)), len(QApplication.topLevelWidgets())


def test_a_file_replays_beside_the_live_plant_and_leaves_nothing_behind(window, desk, wait, tmp_path):
    history = dense_history(6, seed=1)
    write_history(history, tmp_path / "heats.parquet")
    window.show_page("Replay")
    page = window.page("Replay")
    pane = page.pane

    def now():
        return desk.snapshots[pane.replay.station].scene.now

    def replay_the_middle():
        page.open_files([tmp_path / "heats.parquet"])
        wait(lambda: pane.transport and pane.page.isVisible())
        pane.seek(history.start + 6000)
        wait(lambda: now() == history.start + 6000 and pane.page.card.headline.text == "FLUX 5 kg")
        window.show_page("Plant")
        window.show_page("Replay")
        wait(lambda: pane.page.trends.shown and not pane.page.turns.waiting)
        return qt_objects(window)

    page.open_files([tmp_path / "missing.csv"])
    wait(lambda: "missing.csv" in pane.notice.text())
    wait(lambda: dense_model().id[:6] in page.model.itemText(2))
    page.model.activated.emit(2)
    first = replay_the_middle()
    assert pane.page.header.mode.text() == "REPLAY"
    pane.back.click()
    wait(lambda: now() < history.start + 6000)
    pane.speed.setCurrentText("Fastest")
    pane.play.click()
    wait(lambda: now() >= history.end)
    for objects, windows in (replay_the_middle() for _ in range(2)):
        assert objects == first[0]
        assert windows <= first[1]  # those of earlier tests may have gone
    wait(lambda: desk.snapshots["one"].scene.advice.action)

    (tmp_path / "lab.csv").write_text("Date;Heat;Purity\n01/02/2025 10:00;1;51,5\n01/02/2025 11:00;2;52,5\n")
    page.open_files([tmp_path / "lab.csv"])
    wait(lambda: pane.transport or page.answer.isVisible())
    if page.answer.isVisible():
        page.answer.activated.emit(0)
    wait(lambda: pane.transport)
    assert "Purity → purity" in page.note.text()
    assert pane.transport.end - pane.transport.start >= 3600


def test_the_page_and_theme_come_back_and_operators_are_locked_out(window, desk, site, wait, qtbot, tmp_path):
    (tmp_path / "bad.toml").write_text("stations = 3")
    with pytest.raises(Refusal, match=r"bad\.toml"):
        window.open_plant(tmp_path / "bad.toml")
    assert window.isVisible()
    site.plant_file.write_text(f'engineers = ["someone else"]\n{site.plant_file.read_text()}')
    desk.reload_plant()
    window.show_page("Train")
    assert window.placeholder.isVisible()
    assert window.placeholder.text() == LOCKED
    window.show_page("station:one")
    wait(window.page("station:one").card.accept.isEnabled)
    window.switch_theme()
    window.open_plant(site.plant_file)
    assert window.next_site == site
    theme.apply("light")
    again = Window(desk)
    qtbot.addWidget(again)
    assert (again.windowTitle(), again.current, theme.name()) == ("OSS Desktop", "station:one", "dark")
    theme.apply("light")


def test_the_window_goes_on_while_the_engine_restarts_and_every_command_is_answered(desk, wait, monkeypatch):
    release, restart, done = threading.Event(), desk.engine.restart, []
    monkeypatch.setattr(desk.engine, "restart", lambda: release.wait(30) and restart())
    old = desk.engine.pid
    desk.reload_plant()
    desk.send(Watch("one"), lambda: done.append("done"), done.append)
    desk.poll()
    assert (desk.engine.pid, desk.snapshots, done) == (old, {}, [])
    release.set()
    assert wait(lambda: done) == ["done"]
    assert desk.engine.pid != old


def test_a_late_result_is_dropped_and_a_refusal_is_explained(qapp, wait):
    parent, results, release = QObject(), [], threading.Event()
    background = Background(parent)

    def refuse():
        raise Refusal("No.")

    before = set(threading.enumerate())
    background.run(release.wait, results.append)
    (late,) = set(threading.enumerate()) - before
    background.run(refuse, results.append, results.append)
    release.set()
    late.join()
    wait(lambda: not background.running)
    qapp.processEvents()
    assert results == ["No."]


def test_a_page_that_was_hidden_takes_the_new_theme_and_keeps_its_fonts(window, wait):
    window.show_page("station:one")
    page = window.page("station:one")
    wait(lambda: page.card.accept.isEnabled() and page.trends.shown and not page.turns.waiting)

    def fonts():
        return [(label.font().pixelSize(), label.font().bold()) for label in page.card.findChildren(QLabel)]

    before = fonts()
    for _ in ("dark", "light"):
        window.show_page("Plant")
        window.switch_theme()
        window.show_page("station:one")
        card, plot = (part.grab().toImage().pixelColor(5, 40) for part in (page.card, page.trends.plots[0]))
        assert card == plot == theme.colours().panel
        assert page.header.title.palette().windowText().color() == theme.colours().text
        assert fonts() == before
