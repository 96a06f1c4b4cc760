import pytest
from plants import install

from oss_desktop.engine.plant import Plant
from oss_desktop.history.files import read_history
from oss_desktop.sdk import quietly
from oss_desktop.shell.replay.choices import Choices
from oss_desktop.shell.replay.preparing import prepare
from oss_desktop.shell.wizard.columns import previews
from oss_desktop.shell.wizard.loading import plugins_without
from oss_desktop.shell.wizard.plan import Files, Plan

READER = """
from oss_desktop.sdk import History, Sample, hookimpl

@hookimpl
def oss_read_file(path):
    if path.suffix == ".lance":
        return History.of([Sample.of(1.7e9, "7", "purity", float(path.read_text()))])
"""


@pytest.fixture
def lance_file(tmp_path, dense_plugin):
    install(dense_plugin, dense="dense_unit:dense", lance="lance_reader")
    (dense_plugin / "lance_reader.py").write_text(READER)
    (path := tmp_path / "probe.lance").write_text("51.5")
    plugins_without.cache_clear()
    yield path
    plugins_without.cache_clear()


def test_the_wizard_previews_a_plugins_layout(lance_file, tmp_path):
    (preview,) = previews(Plan(Plant(), tmp_path), Files((lance_file,)), quietly)
    assert preview.rows[0][1:] == ("7", "purity", "51.5")


def test_replay_detects_the_unit_of_a_plugins_layout(lance_file, tmp_path):
    replay = prepare(Choices((lance_file,)), plugins_without(()), Plant(), tmp_path, tmp_path).replay
    assert replay.unit == "dense"
    assert [sample.value for sample in read_history(replay.history).samples()] == [51.5]
