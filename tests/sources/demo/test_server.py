import subprocess
import sys

from oss_desktop.engine.plant import read_plant
from oss_desktop.engine.plugins import Plugins
from oss_desktop.sdk import GAP, History, heats_of
from tests.sources.rig import Opened

COMMAND = [
    sys.executable,
    "-m",
    "oss_desktop.cli",
    "demo-server",
    "--port",
    "0",
    "--station",
    "eaf1",
    "--out",
]


def test_the_matching_plant_file_gets_whole_heats_marked_as_simulated(tmp_path, request):
    server = subprocess.Popen([*COMMAND, str(tmp_path)], stdout=subprocess.PIPE, text=True)
    request.addfinalizer(server.communicate)
    request.addfinalizer(server.terminate)
    assert "opc.tcp://127.0.0.1:" in server.stdout.readline()

    signals, opened = Plugins.load().unit("eaf").signals, []
    for source in read_plant(tmp_path / "plant.toml").station("eaf1").sources:
        opened.append(Opened(source.kind, tmp_path, signals=signals, **source.options))
        request.addfinalizer(opened[-1].source.close)
    tags, lab = opened
    assert tags.wait_up().health.problem == ""
    lab.wait(lambda: tags.values("analysis.C") or lab.values("analysis.C"))

    history = History.of(tags.journal + lab.journal)
    ended = [heat for heat in heats_of(history, signals) if heat.ended and heat.text("grade")]
    assert len(ended) >= 2
    assert all(heat.value("analysis.C") and heat.value("mass") for heat in ended)
    assert history.simulated
    assert not tags.samples(GAP)


def test_another_plants_file_is_not_overwritten(tmp_path):
    (tmp_path / "plant.toml").write_text("name = 'Works 2'")
    finished = subprocess.run([*COMMAND, str(tmp_path)], capture_output=True, text=True, timeout=120)
    assert (finished.returncode, (tmp_path / "plant.toml").read_text()) == (1, "name = 'Works 2'")
    assert "Choose another folder" in finished.stderr
