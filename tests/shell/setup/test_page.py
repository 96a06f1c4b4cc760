import asyncio
import tomllib

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from oss_desktop.engine.site import Site
from oss_desktop.shell.desk import Desk
from oss_desktop.shell.setup.page import SetupPage
from oss_desktop.sources.opcua.connecting import server_certificate
from oss_desktop.sources.opcua.options import Access
from tests.sources.servers import PASSWORD, PATIENCE_S, USER, PlantServer, free_port, node

PLANT = '# Works 2\nformat = 1\n[stations.old]\nunit = "eaf"\n'


class IdleEngine:
    restarts = 0

    def poll(self):
        return []

    def restart(self):
        self.restarts += 1


@pytest.fixture
def open_page(qtbot, tmp_path):
    def open_one(text=PLANT):
        (tmp_path / "plant.toml").write_text(text)
        desk = Desk(Site(tmp_path / "plant.toml", tmp_path / "home"), IdleEngine())
        page = SetupPage(desk)
        qtbot.addWidget(page)
        page.resize(1180, 740)
        page.show()
        return page, desk

    return open_one


@pytest.fixture
def server(tmp_path):
    server = PlantServer("node-opcua", tmp_path / "server").launch().start()
    yield server
    server.kill()


def type_into(form, **texts):
    for name, text in texts.items():
        form.findChild(QLineEdit, name).setText(text)


def test_an_engineer_connects_a_new_station_from_first_contact_to_the_plant_file(qtbot, open_page, server):
    def wait(condition):
        qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_S * 1000)

    def found(name):
        return editor.browser.findItems(name, Qt.MatchFlag.MatchRecursive)

    def cells(signal):
        return next(cells for cells in editor.mapper.table.rows if cells[0] == signal)

    server.write({"LF.Heat": "4711", "LF.Weight": 18.5, "LF.Temp": 1601.0})
    page, desk = open_page()
    page.new_name.setText("lf1")
    page.new_unit.setCurrentIndex(page.new_unit.findData("eaf"))
    page.add_station()
    page.editor.add_source("opcua")
    editor = page.editor.sources[0]
    type_into(editor.form, url=server.url, user=USER)
    editor.password.setText(PASSWORD)
    editor.test()
    wait(editor.prompt.isVisible)
    assert asyncio.run(server_certificate(Access(url=server.url))).fingerprint in editor.certificate.text()

    editor.trust()
    editor.tabs.setCurrentIndex(1)
    wait(lambda: found("Plant"))
    found("Plant")[0].setExpanded(True)
    wait(lambda: found("LF.Temp") and found("LF.Temp")[0].text(1) == "1601")
    for signal, name in (("heat", "LF.Heat"), ("temperature", "LF.Temp"), ("mass", "LF.Weight")):
        editor.mapper.table.select(editor.mapper.table.rows.index(cells(signal)))
        editor.browser.setCurrentItem(found(name)[0])
        qtbot.keyClick(editor.browser, Qt.Key.Key_Return)
    wait(lambda: "2 of 3 tags are good" in editor.status.text())
    assert "Check the tag's unit" in cells("mass")[3]

    editor.mapper.measured_in.setCurrentText("t")
    editor.mapper.map()
    server.write({"LF.Temp": 1588.0})
    wait(lambda: cells("temperature")[2] == "1588 °C")
    assert cells("mass")[2:] == ("18,500 kg", "good")

    page.save()
    text = desk.site.plant_file.read_text()
    tags = {
        "heat": node("LF.Heat"),
        "temperature": node("LF.Temp"),
        "mass": {"node": node("LF.Weight"), "unit": "t"},
    }
    source = {"kind": "opcua", "url": server.url, "user": USER, "tags": tags}
    assert tomllib.loads(text)["stations"] == {
        "old": {"unit": "eaf"},
        "lf1": {"unit": "eaf", "sources": [source]},
    }
    assert text.startswith("# Works 2") and PASSWORD not in text
    assert desk.engine.restarts == 1


def test_an_unfinished_source_is_named_and_nothing_is_saved(qtbot, open_page):
    page, desk = open_page()
    page.editor.add_source("opcua")
    page.editor.tabs.setCurrentIndex(0)
    page.save()
    assert "url" in page.problem.text()
    assert page.editor.tabs.currentIndex() == 1
    assert (desk.site.plant_file.read_text(), desk.engine.restarts) == (PLANT, 0)

    editor = page.editor.sources[0]
    type_into(editor.form, url=f"opc.tcp://127.0.0.1:{free_port()}")
    editor.test()
    qtbot.waitUntil(lambda: "There is no connection" in editor.status.text(), timeout=PATIENCE_S * 1000)


def test_what_the_page_cannot_edit_stays_as_it_is(open_page):
    sources = '[[stations.old.sources]]\nkind = "mqtt"\nport = 1\n'
    page, desk = open_page(f'{PLANT}{sources}[stations.x]\nunit = "gone"\nsettings = {{a = 1}}\n')
    before = tomllib.loads(desk.site.plant_file.read_text())
    page.editor.title.setText("EAF 1")
    page.stations.setCurrentRow(1)
    page.save()
    before["stations"]["old"]["title"] = "EAF 1"
    assert tomllib.loads(desk.site.plant_file.read_text()) == before


def test_an_operator_can_change_nothing(open_page):
    page, _ = open_page(f'engineers = ["nobody here"]\n{PLANT}')
    assert not page.isEnabled()
