from dataclasses import replace

import dense_unit
import pytest
from plants import dense_history, dense_model
from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt

from oss_desktop.engine.plant import Plant
from oss_desktop.engine.plugins import Plugins
from oss_desktop.history.saving import write_history
from oss_desktop.reports.audit import reproduce
from oss_desktop.sdk import Simulation
from oss_desktop.shell.replay.choices import Choices
from oss_desktop.shell.replay.preparing import as_history
from oss_desktop.shell.turns import Turns
from oss_desktop.store.database import Store
from oss_desktop.store.records import ADVICE


@pytest.fixture
def page(window):
    window.show_page("Heats")
    page = window.page("Heats")
    yield page
    page.shut_down()


def titles(sheet):
    return [getattr(block, "title", "") for block in sheet.blocks if not isinstance(block, str)]


def settled(page, window, wait):
    """How many Qt objects the page has once it is left."""
    wait(lambda: page.isVisible() and not any(turns.waiting for turns in page.findChildren(Turns)))
    window.show_page("Plant")
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return len(page.findChildren(QObject))


def test_from_a_file_to_replay_what_if_overlay_comparison_and_report(
    page, window, desk, wait, qtbot, tmp_path
):
    objects = settled(page, window, wait)
    window.show_page("Heats")
    write_history(dense_history(40, seed=5), history := tmp_path / "heats.parquet")
    for method in ("default", "baseline"):
        (tmp_path / f"{method}.ossmodel").write_bytes(dense_model(method).content)
    page.open_files([history])
    wait(lambda: page.opened)
    page.model.choose(tmp_path / "default.ossmodel")
    browser = page.tabs.browser
    wait(lambda: "Step by step" in titles(browser.story))
    assert browser.listed.total == 40
    assert abs(browser.finding.error) == max(abs(f.error) for f in browser.listed.findings)
    assert "Simulated" in page.status.text()

    worst = browser.finding
    qtbot.keyClicks(browser.note, "Slag door stuck\r")
    wait(lambda: "Notes" in titles(browser.story))
    browser.search.setText("slag door")
    wait(lambda: browser.listed.total == 1)
    assert browser.listed.findings[0].name == worst.name
    browser.search.clear()
    wait(lambda: browser.listed.total == 40)

    def scene():
        snapshot = desk.snapshots.get(page.opened.replay.station)
        watched = snapshot and snapshot.signals
        return watched and snapshot.scene.heat.id == worst.name and snapshot.scene

    page.tabs.turn_to("replay")
    assert [sample.signal for sample in wait(scene).heat.log] == ["start"]  # the result is not known yet
    page.tabs.replay.amount.setText("12,5")
    page.tabs.replay.try_action()
    assert wait(lambda: scene() and scene().tried).action.amount == 12.5

    page.tabs.overlay.signal.setCurrentIndex(page.tabs.overlay.signal.findData("tag.T0"))
    page.tabs.turn_to("overlay")
    (chart,) = wait(lambda: page.tabs.overlay.sheet.blocks)
    assert [trace.label for trace in chart.traces] == ["Usual", f"Heat {worst.name}"]

    page.tabs.turn_to("compare")
    page.tabs.compare.rival.choose(tmp_path / "baseline.ossmodel")
    wait(lambda: "Paired difference" in titles(page.tabs.compare.sheet))
    assert page.tabs.compare.sheet.blocks[0].startswith("B: Worse than A")

    page.write_report("heat", report := tmp_path / "heat.html")
    wait(report.exists)
    assert "Slag door stuck" in report.read_text(encoding="utf-8")

    page.tabs.turn_to("replay")
    assert settled(page, window, wait) == objects
    window.show_page("Heats")
    assert wait(lambda: page.tabs.replay.pane.page).header.pinned == worst.name


def test_plant_files_open_once_the_unit_is_chosen_and_the_importer_is_answered(page, wait, tmp_path):
    (file := tmp_path / "lab.csv").write_text(
        "Date;Heat;Purity\n03/04/2025 10:00;A1;51,5\n03/04/2025 11:00;A2;58,0\n03/04/2025 12:00;A3;n/a\n"
    )
    page.open_files([file])
    wait(lambda: "Choose the unit" in page.tabs.browser.table.empty)
    page.unit.setCurrentIndex(page.unit.findData("dense"))
    page.unit.activated.emit(page.unit.currentIndex())
    wait(page.answer.isVisible)
    page.answer.activated.emit(page.answer.findText("April", Qt.MatchFlag.MatchContains))
    rows = wait(lambda: page.tabs.browser.table.rows)
    assert sorted(row[:2] for row in rows)[:2] == [("A1", "2025-04-03 10:00"), ("A2", "2025-04-03 11:00")]
    assert "Purity → purity" in page.status.toolTip()


@pytest.mark.parametrize("name", ["eaf", "casob", "ladle", "bfgas", "fecr"])
def test_a_twins_history_is_taken_for_its_own_unit(name, tmp_path):
    plugins = Plugins.load()
    unit = plugins.unit(name)
    write_history(unit.twin(Simulation(unit.settings(), 1, 0)), file := tmp_path / "history.parquet")
    assert as_history(Choices((file,)), plugins, Plant(), tmp_path)[0] is unit


def test_live_advice_is_reproduced_from_the_journal_and_an_altered_record_is_not(page, site, wait):
    with Store.open(None, site.home) as store:
        records = wait(lambda: len(found := store.journal.records("one", ADVICE)) > 12 and found)
        page.open_journal("one")
        wait(lambda: page.tabs.browser.finding)
        page.tabs.turn_to("audit")
        wait(lambda: titles(page.tabs.audit.sheet) == ["The advice", "Inputs known then", "Settings"])
        page.tabs.audit.button.click()
        assert wait(page.tabs.audit.verdict.text).startswith("It matches")

        assert all(reproduce(store, dense_unit.UNIT, record).matches for record in records)
        last = records[-1]
        altered = replace(last, body={**last.body, "action": {**last.body["action"], "amount": 6}})
        assert reproduce(store, dense_unit.UNIT, altered).differences.rows == (("action.amount", "6", "5"),)
