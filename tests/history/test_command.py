"""The import command, from files to a history."""

import pytest
from typer.testing import CliRunner

from oss_desktop.cli.importing import app
from oss_desktop.history.files import read_history
from oss_desktop.sdk import Refusal, from_iso


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def test_a_saved_mapping_repeats_the_import(exports):
    path = exports.write("Heat;Time;Temp [K]\n7;03/04/2024 10:00;1873,15\n7;never;1\n")
    first, again, mapping, report = (exports.folder / n for n in ("a.csv", "b.csv", "m.toml", "report.csv"))
    options = ("--unit", "eaf", "--date-order", "day-first", "--timezone", "Asia/Seoul")
    printed = run(path, "--out", first, *options, "--save-mapping", mapping, "--report", report)
    run(path, "--out", again, "--mapping", mapping)
    [sample] = read_history(again).samples()
    assert sample[:4] == (from_iso("2024-04-03T01:00"), "7", "temperature", pytest.approx(1600))
    assert first.read_bytes() == again.read_bytes()
    assert "Temp [K] -> temperature" in printed and "Dropped: 1." in printed
    assert "export.csv,3,,dropped,no readable time" in report.read_text("utf-8")


def test_a_question_names_its_option_and_nothing_is_written(exports):
    path = exports.write("time,x\n03/04/2024 10:00,1")
    with pytest.raises(Refusal, match=r"line 2.*3 April 2024 or 4 March 2024.*--date-order day-first"):
        run(path, "--out", exports.folder / "out.parquet")
    assert list(exports.folder.iterdir()) == [path]


def test_an_empty_folder_among_the_files_is_refused(exports):
    (exports.folder / "april").mkdir()
    path = exports.write("time,x\n2024-03-25 10:00,1")
    with pytest.raises(Refusal, match="april holds no"):
        run(path, exports.folder / "april", "--out", exports.folder / "out.parquet")


def test_a_plant_file_is_never_overwritten(exports):
    path = exports.write("time,x\n2024-03-25 10:00,1")
    with pytest.raises(Refusal, match="another place"):
        run(exports.folder, "--out", path)
    assert path.read_text() == "time,x\n2024-03-25 10:00,1"
