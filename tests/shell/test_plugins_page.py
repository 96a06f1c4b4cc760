import zipfile

from oss_desktop.engine.plant import read_plant
from oss_desktop.shell.plugins_page import PluginsPage


def test_a_plugin_is_disabled_and_enabled_again_and_a_bundle_is_saved(desk, qtbot, tmp_path):
    qtbot.waitUntil(lambda: desk.plugin_states is not None, timeout=90_000)
    page = PluginsPage(desk)
    qtbot.addWidget(page)
    row = [cells[0] for cells in page.table.rows].index("fecr")
    for state, disabled in (("disabled", ("fecr",)), ("loaded", ())):
        page.table.select(row)
        page.switch.click()
        assert read_plant(desk.site.plant_file).disabled_plugins == disabled
        qtbot.waitUntil(lambda state=state: page.table.rows[row][4] == state, timeout=90_000)
        assert ("fecr" in desk.plugins.units) == (state == "loaded")
    with qtbot.waitSignal(desk.notified, timeout=90_000):
        page.save_bundle(tmp_path / "support.zip")
    assert "plugins.txt" in zipfile.ZipFile(tmp_path / "support.zip").namelist()
