"""An ambiguity is a question, and a fault is a refusal that names its place."""

import pickle
import random

import openpyxl
import pytest

from oss_desktop.history.importer import import_files
from oss_desktop.history.mapping import FileMapping
from oss_desktop.history.questions import Question
from oss_desktop.history.tables import sheets
from oss_desktop.sdk import Refusal

T = "2024-03-25T14:02:10"
QUALITY = f"Tag,Time,Value,Quality\nx,{T},1,0\nx,{T}.5,2,192"


@pytest.mark.parametrize(
    ("text", "key", "choice", "expected"),
    [
        ("time,x\n03/04/2024 10:00,1", "date_order", "day-first", ("2024-04-03T10:00:00", 1)),
        ("time,x\n03/04/2024 10:00,1", "date_order", "month-first", ("2024-03-04T10:00:00", 1)),
        ("time,x\n24-03-25 10:00,1", "date_order", "year-first", ("2024-03-25T10:00:00", 1)),
        (f'time,x\n{T},"1,612"', "decimal", "point", (T, 1612)),
        (f"time;x\n{T};1.612", "decimal", "comma", (T, 1612)),
        (QUALITY, "quality_codes", "opc-da", (f"{T}.500000", 2)),
        (QUALITY, "quality_codes", "ignition", (T, 1)),
        (f"Sampled,Charged,x\n{T},2024-03-25 09:00,1", "time", "Sampled", (T, 1)),
        (f"Tag,Time,Min,Avg\nx,{T},1,2", "value", "Avg", (T, 2)),
    ],
)
def test_an_ambiguity_is_asked_and_the_answer_settles_it(exports, text, key, choice, expected):
    with pytest.raises(Question) as asked:
        exports.read(text)
    question = pickle.loads(pickle.dumps(asked.value))
    assert f"--{key.replace('_', '-')} {choice}" in str(question)
    imported = import_files([exports.folder], FileMapping().answered(question, choice))
    assert next((time, value) for time, _, name, value in exports.usable(imported) if name == "x") == expected


@pytest.mark.parametrize(
    ("dates", "first"),
    [
        (("03/04/2024", "13/04/2024"), "2024-04-03"),
        (("03/04/2024", "03/14/2024"), "2024-03-04"),
        (("03.04.2024", "04.04.2024"), "2024-04-03"),
        (("01-07-21", "25-07-21"), "2021-07-01"),
        (("21-07-01", "21-07-25"), "2021-07-01"),
        (("04/04/2024", "04/04/2024"), "2024-04-04"),
    ],
)
def test_the_whole_column_settles_the_date_order(exports, dates, first):
    imported = exports.read(f"time,x\n{dates[0]} 10:00,1\n{dates[1]} 11:00,2")
    assert exports.usable(imported)[0][0] == f"{first}T10:00:00"


def test_another_file_of_the_same_export_settles_the_date_order(exports):
    exports.write("time,x\n03/04/2024 10:00,1", "a.csv")
    exports.write("time,x\n13/04/2024 10:00,2", "b.csv")
    assert exports.usable(exports.read())[0][0] == "2024-04-03T10:00:00"


def test_a_file_of_iso_dates_does_not_settle_the_order_of_another(exports):
    exports.write("time,x\n03/04/2024 10:00,1", "a.csv")
    exports.write("time,x\n2024-04-13 10:00:00.5Z,2\n2024-04-13 11:00,2", "b.csv")
    with pytest.raises(Question):
        exports.read()


def test_wincc_serial_time_settles_the_date_order(exports):
    text = "VarName;TimeString;VarValue;Validity;Time_ms\nx;03/05/2024 14:02:10;1,5;1;45356584837,96"
    assert exports.usable(exports.read(text)) == [("2024-03-05T14:02:10", "", "x", 1.5)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no rows"),
        ("time,x\n", "no rows"),
        ("time,x\n2024-12-03 10:00,1\n13/03/2024 10:00,2", "line 3.*swapped"),
        (f"time,x\n{T},\n", "no header row with data"),
        ("a,b\n1,2\n", "no column of dates"),
        ("time,x\n10:00,1\n", "no dates"),
        ("Date,Time,x\n45376,10:00,1\n", "no dates"),
        (f"time,A,B\n{T},1,2\n\ntime,B,A\n{T}.5,20,10", "line 4.*another table"),
        (f",Temp\n{T},1600\n,Flow\n{T}.5,5", "line 3.*another table"),
        ("time,x\n2024-03-25 10:00+25:00,1\n", "line 2"),
        ("time,x\n25. marraskuuta 2024 10:00,1\n", "line 2"),
        ("time,x\nsoon,1\n", "line 2: 'soon'"),
        ("time,x\n2024-03-25 10:00 IST,1\n", "line 2"),
        ("time,x\n13/01/2024 10:00,1\n01/14/2024 10:00,1", "line 3.*one order"),
        (f"time,x\n{T},1,5\n{T},2,5\n", "line 2.*more cells"),
        (f'time,x\n{T},1\n{T},"2\n{T},3\n', "line 3.*quote"),
        (f"time,heat,x\n{T},2.40325E+11,1", "rounded"),
        (f"time,x\n{T},1 kg\n{T}.1,2 °C", "both"),
        ("time," + ",".join(["x"] * 6000) + "\n", "limit is 5,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_refused_by_file_and_cause(exports, text, cause):
    with pytest.raises(Refusal, match=f"export.csv.*{cause}"):
        exports.read(text)


def test_a_file_past_the_size_limit_is_refused_unread(exports, monkeypatch):
    monkeypatch.setattr(sheets, "LARGEST_BYTES", 10)
    with pytest.raises(Refusal, match="limit is 10"):
        exports.read(f"time,x\n{T},1")


def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_loaded(exports):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "time", 1
    book.save(exports.folder / "a.xlsx")
    with pytest.raises(Refusal, match="XFD1000000"):
        exports.read()


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.csv"])
def test_a_damaged_file_is_refused_by_name(exports, name):
    (exports.folder / name).write_bytes(b"PK\3\4" + random.Random(0).randbytes(500))
    with pytest.raises(Refusal, match=name):
        exports.read()
