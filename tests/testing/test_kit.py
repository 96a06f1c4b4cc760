import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from plants import install, site_with

from oss_desktop.engine.logs import without_secrets
from oss_desktop.engine.plugins import Plugins
from oss_desktop.engine.support import write_support_bundle
from oss_desktop.sdk import Refusal
from oss_desktop.testing.bench import Bench, Nonconformance
from oss_desktop.testing.checks import CHECKS, results
from oss_desktop.testing.scaffold import write_plugin

TUTORIAL = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text("utf-8")


def test_the_tutorial_runs_as_written(tmp_path):
    files = dict(re.findall(r"^`(\S+)`\n```\w+\n(.*?)```", TUTORIAL, re.DOTALL | re.MULTILINE))
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    assert sum(text.count("\n") for name, text in files.items() if "/" in name) < 60
    installed = tmp_path / "installed"  # pip puts the plugins here, not into the tests' own environment
    environment = os.environ | {
        "PYTHONPATH": str(installed),
        "PIP_TARGET": str(installed),
        "PIP_NO_INDEX": "1",
    }
    output = ""
    for line in "".join(re.findall(r"```console\n(.*?)```", TUTORIAL, re.DOTALL)).splitlines():
        program, *arguments = line.split()
        module = "oss_desktop.cli" if program == "oss-desktop" else program
        command = [sys.executable, "-m", module, *arguments, *["--no-build-isolation"] * (program == "pip")]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
        output += done.stdout
    assert "Vacuum degasser" in output
    assert "Better than the baseline on temperature" in output
    assert "vd1  [simulation]" in output
    assert output.count("ok      is causal") == 2


@pytest.mark.parametrize("name", ["Tank", "2nd", "a-b", "../x", "desktop", ""])
def test_a_name_that_cannot_be_a_package_is_refused(tmp_path, name):
    with pytest.raises(Refusal, match="cannot name a unit"):
        write_plugin(name, tmp_path)


def test_a_new_plugin_overwrites_nothing(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(Refusal, match="not empty"):
        write_plugin("tank", tmp_path)


def test_a_heavy_import_at_discovery_fails_its_check(dense_plugin):
    (dense_plugin / "heavy_plugin.py").write_text("import scipy\nfrom dense_unit import dense")
    install(dense_plugin, dense="heavy_plugin:dense")
    with pytest.raises(Nonconformance, match="imports scipy"):
        CHECKS["is_light_to_discover"](Bench(Plugins.load().unit("dense")))


def test_a_crash_is_reported_with_the_plugins_own_line(dense_plugin):
    install(dense_plugin, raising="dense_unit:raising")
    ((title, problem),) = results(Bench(Plugins.load().unit("raising")))
    assert title == "trains"
    assert re.search(r"a fault in the plugin, at .*dense_unit\.py line \d+", problem)


def test_a_support_bundle_has_logs_versions_and_settings_but_no_secret(tmp_path):
    text = '# was hush1\n[stations.a]\nunit = "eaf"\nsources = [{kind = "x", password = "hush2", url = "opc.tcp://u:hush3@h"}]'
    site = site_with(tmp_path, text, "postgresql://u:hush4@h/d")
    (site.home / "logs").mkdir(parents=True)
    (site.home / "logs" / "engine.log").write_text("failed at postgresql://u:hush5@h/d with password=hush6")
    write_support_bundle(site, Plugins.load().states, tmp_path / "bundle.zip")
    with zipfile.ZipFile(tmp_path / "bundle.zip") as bundle:
        everything = "".join(bundle.read(name).decode() for name in bundle.namelist())
    assert all(part in everything for part in ("failed at", "numpy", '"unit": "eaf"', "ladle"))
    assert "hush" not in everything


def test_a_password_with_odd_characters_is_masked_whole():
    assert without_secrets("postgresql://u:a@b:c/d@host/db") == "postgresql://u:***@host/db"
