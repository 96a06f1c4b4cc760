import json
import os
import subprocess
import sys

import numpy as np
import pytest
from plants import dense_history, dense_model, install, live_station, site_with
from typer.testing import CliRunner

from oss_desktop.cli.root import gather
from oss_desktop.engine.plant import read_plant
from oss_desktop.history.files import read_history
from oss_desktop.history.saving import write_history
from oss_desktop.sdk import Action, Advice, Model, Refusal, Station, to_iso


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, dense_plugin):
    monkeypatch.chdir(tmp_path)
    write_history(dense_history(8, seed=3), tmp_path / "h.parquet")
    (tmp_path / "m.ossmodel").write_bytes(dense_model().content)
    return tmp_path


def run(line):
    result = CliRunner().invoke(gather(), line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def run_apart(line):
    """In a process of its own, with no display."""
    environment = {
        k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    command = [sys.executable, "-m", "oss_desktop.cli", *line.split()]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, check=False)


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_units_lists_a_plugin_that_failed(dense_plugin):
    install(dense_plugin, missing="no_such_module")
    output = run("units")
    assert all(name in output for name in ("eaf", "casob", "ladle", "bfgas", "fecr", "No module named"))


def test_from_a_twin_to_a_scored_model(folder):
    run("simulate dense --out twin.parquet --size 130 --seed 2")
    output = run("train dense twin.parquet --out new.ossmodel")
    assert "simulated data" in output
    assert "Better than the baseline on purity" in output
    assert Model.read(folder / "new.ossmodel").simulated
    assert "Too little data to judge" in run("train dense h.parquet --out few.ossmodel")
    run("train dense twin.parquet --out mean.ossmodel --method baseline")
    assert "mean: Worse than m on purity" in run(
        "evaluate dense twin.parquet --model m.ossmodel mean.ossmodel"
    )
    assert "closed loop (simulated)" in run(
        "evaluate dense --model m.ossmodel --model mean.ossmodel --size 5"
    )


def test_answers_come_in_the_order_of_the_questions(folder):
    start = dense_history(1).start
    asked = [(to_iso(start + 7200), "3"), (to_iso(start), "3"), (to_iso(start + 3600), "1")]
    (folder / "q.csv").write_text("time,heat\n" + "".join(f"{time},{heat}\n" for time, heat in asked))
    run("replay dense h.parquet --model m.ossmodel --ask q.csv --out a.jsonl")
    answers = lines(folder / "a.jsonl")
    assert [(answer["time"], answer["heat"]) for answer in answers] == asked
    assert answers[0]["action"] == {"name": "flux", "amount": 5, "unit": "kg"}
    assert answers[0]["predictions"][0].keys() == {"name", "for_time", "value", "low", "high", "unit"}
    assert (answers[1]["action"], answers[1]["predictions"]) == (None, [])


def test_without_questions_each_reading_and_event_gets_an_answer(folder):
    run("replay dense h.parquet --model m.ossmodel --out a.jsonl")
    assert [answer["heat"] for answer in lines(folder / "a.jsonl")] == sorted("12345678" * 2)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train dense none.csv --out out.csv", r"no history at none\.csv"),
        ("train dense h.parquet --out out.csv --method magic", "default, baseline"),
        (
            "train dense h.parquet --out out.csv --settings bad.toml",
            r"bad\.toml: size: there is no such setting",
        ),
        ("train steam h.parquet --out out.csv", "no unit 'steam'"),
        ("train dense junk.parquet --out out.csv", r"junk\.parquet"),
        ("replay dense h.parquet --model junk.parquet --out out.csv", r"junk\.parquet is damaged"),
        ("replay eaf h.parquet --model m.ossmodel --out out.csv", r"m\.ossmodel.*for the unit dense"),
        ("replay dense h.parquet --model m.ossmodel --ask bad.toml --out out.csv", r"bad\.toml"),
        ("replay dense h.parquet --model m.ossmodel --out h.parquet", "also an input"),
        ("replay dense h.parquet --model m.ossmodel --out .", "is a folder"),
        ("simulate dense --out out.txt", r"\.csv or \.parquet"),
        ("simulate dense --size 2 --out bad.toml/out.csv", "Cannot write"),
        ("run --headless --plant bad.toml", r"bad\.toml: size"),
        ("run --headless --plant junk.parquet", r"junk\.parquet is not valid TOML.*line 1"),
        ("journal backup --plant bad.toml --home h --out h/journal.sqlite", "also an input"),
        ("export a --out out.csv --home empty", "no journal"),
    ],
)
def test_bad_input_is_refused_by_name_and_leaves_no_output(folder, line, message):
    (folder / "bad.toml").write_text("size = 3")
    (folder / "junk.parquet").write_text("junk junk")
    with pytest.raises(Refusal, match=message):
        run(line)
    assert not list(folder.glob("*out*"))


def test_a_failure_is_one_line_on_standard_error():
    result = run_apart("train dense none.csv --out x.ossmodel")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == "There is no history at none.csv. Check the path.\n"


def test_approve_run_headless_and_export(folder, monkeypatch):
    site_with(folder, live_station("a").replace("unit", 'title = "\\u7535\\u7089"\nunit'))
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    run("model approve a m.ossmodel --by Engineer --plant plant.toml")
    with pytest.raises(Refusal, match="Name its plant file"):
        run("run --headless --home plant-home")
    assert "Engineer" in run("model changes a --plant plant.toml")
    result = run_apart("run --headless --plant plant.toml --seconds 5")
    assert (result.returncode, result.stderr) == (0, "")
    assert "FLUX 5 kg" in result.stdout
    run("export a --out e.parquet --home plant-home")
    assert {"tag.T0", "purity", "link"} <= read_history(folder / "e.parquet").signals


def test_an_operator_cannot_change_models(folder):
    site_with(folder, 'engineers = ["somebody-else"]\n' + live_station("a"))
    with pytest.raises(Refusal, match="Only an engineer"):
        run("model approve a m.ossmodel --by Operator --plant plant.toml")


def test_a_unit_may_be_written_in_any_case(folder):
    run("replay DENSE h.parquet --model m.ossmodel --out a.jsonl")
    assert lines(folder / "a.jsonl")
    assert read_plant(site_with(folder, live_station("a", "Dense")).plant_file).station("a").unit == "dense"


def test_answers_are_strict_ascii_json_whatever_numbers_a_plugin_gives(folder, monkeypatch):
    action = Action("flux", np.float32(5), "m³", {"oxygen": np.nan})
    monkeypatch.setattr(Station, "advise", lambda *_: Advice(action=action))
    run("replay dense h.parquet --model m.ossmodel --out a.jsonl")
    assert (folder / "a.jsonl").read_bytes().isascii()
    assert lines(folder / "a.jsonl")[0]["action"] == {
        "name": "flux",
        "amount": 5,
        "unit": "m³",
        "oxygen": None,
    }


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has priority classes instead")
@pytest.mark.parametrize(("command", "lower_by"), [("train", 10), ("report", 10), ("run", 0)])
def test_heavy_commands_give_way_to_a_running_plant(command, lower_by):
    script = (
        "import atexit, os, oss_desktop.cli as cli; atexit.register(lambda: print(os.nice(0))); cli.main()"
    )
    said = subprocess.check_output([sys.executable, "-c", script, command, "--help"], text=True)
    assert int(said.split()[-1]) == min(19, os.nice(0) + lower_by)
