"""Every layout that plants export gives the right samples, with no mapping."""

from datetime import date, datetime, time

import numpy as np
import openpyxl
import pandas as pd
import pytest

from oss_desktop.history.files import read_history
from oss_desktop.history.importer import import_files, preview
from oss_desktop.history.saving import write_history
from oss_desktop.sdk import History, Quality, Sample

T = "2024-03-25T14:02:10"
ONE = [(T, "", "Bath_T", 1612.5)]
LAYOUTS = {
    "Ignition": '"t_stamp","Bath_T"\n"2024-03-25 14:02:10.000","1612.5"',
    "WinCC log": '"VarName";"TimeString";"VarValue";"Validity";"Time_ms"\n'
    '"Bath_T";"25.03.2024 14:02:10";1612,5;1;45376584837,96\n'
    '"Bath_T";"25.03.2024 14:02:11";3;0;45376584849,54\n'
    '"$RT_OFF$";"25.03.2024 14:02:12";0;2;45376584861,11\n"$RT_COUNT$";4;;;;',
    "WinCC trend": '"Bath_T Time";"Bath_T ValueY"\n3/25/2024 2:02:10 PM;1612.5',
    "ibaPDA": "Time;[0:0]\ntime;Bath_T\nsec;degC\n2024-03-25T23:02:10.000000+09:00;1612.5",
    "AVEVA": f"TagName,DateTime,Value,Quality,OpcQuality\nBath_T,{T},1612.5,0,192\nBath_T,{T}.5,7,1,0",
    "Aspen": "NAME,IP_TREND_TIME,IP_TREND_VALUE,IP_TREND_QSTATUS\n"
    "Bath_T,25-MAR-24 14:02:10.0,1612.5,Good\nBath_T,25-MAR-24 14:02:11.7,5,Bad",
    "PI": ",Bath_T\n25-Mar-24 14:02:10,1612.5\n25-Mar-24 14:02:20,I/O Timeout\n25-Mar-24 14:02:30,Odd State",
    "date and time apart": "Date\tTime\tBath_T\n25.3.2024\t14.02.10\t1 612,5",
    "title and total": f"Furnace 1\nExported,2024-04-01\n\nTIME , Bath_T\n\n{T}, 1612.5\nTotal,1612.5\n\n",
    "sep line": f"sep=|\ntime|Bath_T|\n{T}|1.612,5|",
    "Excel day": "Timestamp,Bath_T\n45376.584837963,1612.5",
    "Unix milliseconds": "ts,Bath_T\n1711375330000,1612.5",
    "pandas index": f",time,Bath_T\n0,{T},1612.5",
    "header twice": f"time,Bath_T\n{T},1612.5\ntime,Bath_T\n{T},1612.5",
    "two exports in one": ("Time;[0:0]\ntime;Bath_T\nsec;degC\n" + f"{T};1612.5\n" * 3) * 2,
    "date and time twice": "Date,Time,Bath_T\n2024-03-25,14:02:10,1612.5\n" * 2,
    "padded with NUL": f"Tag,Time,Value\nBath_T\0,{T},1612.5",
    "French month": "time;Bath_T\n25 mars 2024 14:02:10;1612,5",
    "own quality": f"time,Bath_T,Bath_T Quality\n{T},1612.5,Good\n{T}.5,4,Bad",
    "unknown language": f"Kohde;Hetki;Arvo\nBath_T;{T};1612,5",
    "units in cells": f"time,Bath_T\n{T},1612.5 °C",
    "zone in the header": "Time (UTC+2),Bath_T\n2024-03-25 16:02:10,1612.5",
    "key and value": f"Key,Time,Value\nBath_T,{T},1612.5",
    "sensor off": f"time,Bath_T\n{T},1612.5\n{T}.5,OFF",
    "codes as decimals": f"Tag,Time,Value,Validity\nBath_T,{T},1612.5,1E+00\nBath_T,{T}.5,7,0.00",
    "month name": 'time,Bath_T\n"Mon, March 25, 2024 2:02:10 pm",1612.5',
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_sample(exports, layout):
    imported = exports.read(LAYOUTS[layout])
    assert exports.usable(imported) == ONE
    assert all(finding.harmless for finding in imported.report.findings)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(("Temp °C", e) for e in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")),
        ("Lämpötila", "cp1252"),
        ("Goênîsî", "utf-8"),
        ("铁水温度", "utf-8"),
        ("O₂", "utf-8"),
    ],
)
def test_names_survive_their_encoding(exports, name, encoding):
    exports.write(f"Time;{name}\r\n{T};1612,5\r\n", encoding=encoding)
    assert exports.usable(exports.read()) == [(T, "", name, 1612.5)]


@pytest.mark.parametrize(
    ("name", "encoding"), [("Температура", "cp1251"), ("铁水温度与富氧率", "gb18030"), ("溶鋼温度", "cp932")]
)
def test_another_code_page_can_be_given(exports, name, encoding):
    exports.write(f"Time;{name}\r\n{T};1612,5\r\n", encoding=encoding)
    assert exports.usable(exports.read(encoding=encoding)) == [(T, "", name, 1612.5)]


def test_each_tag_of_a_trend_has_its_own_times(exports):
    imported = exports.read("""
        "Bath_T Time";"Bath_T ValueY";"O2 Time";"O2 ValueY"
        3/5/2024 12:02:10 AM;1612.5;3/5/2024 12:00:01 PM;40
        ;;3/25/2024 1:00:00 PM;41
    """)
    assert exports.usable(imported) == [
        ("2024-03-05T00:02:10", "", "Bath_T", 1612.5),
        ("2024-03-05T12:00:01", "", "O2", 40),
        ("2024-03-25T13:00:00", "", "O2", 41),
    ]


def test_an_operation_log_tells_not_measured_from_failed(exports):
    imported = exports.read("""
        Heat,Step,Start Time,End Time,Blowing O2,Temperature,C
        A1,Melting,2024-03-25 03:00:00,2024-03-25 03:00:01,-,1570,-
        ,,2024-03-25 03:10:00,2024-03-25 03:20:00,50,-,-
        ,,2024-03-25 03:25:00,,-,NULL,0.286
    """)
    assert exports.usable(imported, "Blowing O2") == [("03:20:00", "A1", 50)]
    assert exports.usable(imported, "C") == [("03:25:00", "A1", 0.286)]
    assert [(s.signal, s.heat) for s in imported.history.samples() if not s.usable] == [("Temperature", "A1")]
    assert len(imported.history) == 5


def test_tables_are_joined_by_heat(exports):
    exports.write("key,Lime,FeMn\n1,100,\n2,200,30\n3,5,", "added.csv")
    exports.write(
        "key,Lime,FeMn\n2,2024-03-25 11:00,2024-03-25 11:05\n1,2024-03-25 10:00,2024-03-25 10:05", "when.csv"
    )
    exports.write("key,Argon\n2.0,12.5\n9,1", "gas.csv")
    imported = exports.read()
    assert exports.usable(imported, "Lime") == [("10:00:00", "1", 100), ("11:00:00", "2", 200)]
    assert exports.usable(imported, "Argon") == [("11:05:00", "2", 12.5)]
    assert exports.lines(imported, "amount with no time") == [4]
    assert exports.lines(imported, "time with no amount") == [3]
    assert exports.lines(imported, "no table has a time") == [3]


def test_one_row_a_heat_pairs_each_value_with_its_time(exports):
    imported = exports.read("""
        Heat No,Grade,Tap time,Temp 1,Temp 1 time
        0815,0420,2024-03-25 10:00,1600,2024-03-25 10:20
    """)
    assert exports.usable(imported, "Grade") == [("10:00:00", "0815", "0420")]
    assert exports.usable(imported, "Temp 1") == [("10:20:00", "0815", 1600)]


def test_every_sheet_of_a_workbook_is_read(exports):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for row in (["Lab"], [], ["时间", "Si"], [datetime.fromisoformat(T), 1.185], [date(2024, 3, 26), "1,5"]):
        (book["Lab"] if "Lab" in book else book.create_sheet("Lab")).append(row)
    for row in (["Date", "Time", "O2"], [date(2024, 3, 25), time(14, 2, 10), "#DIV/0!"]):
        (book["Tags"] if "Tags" in book else book.create_sheet("Tags")).append(row)
    book["Tags"].append([date(2024, 3, 25), time(15, 0), 40])
    book.save(exports.folder / "book.XLSX")
    imported = exports.read()
    assert exports.usable(imported, "Si") == [("00:00:00", "", 1.5), ("14:02:10", "", 1.185)]
    assert exports.usable(imported, "O2") == [("15:00:00", "", 40)]
    assert exports.lines(imported, "#DIV/0!") == [2]

    lab, _ = preview(exports.folder / "book.XLSX")
    assert (lab.table, lab.columns, lab.lines) == ("Lab", ("时间", "Si"), (4, 5))


def test_parquet_keeps_its_own_types(exports):
    index = pd.DatetimeIndex(["2024-03-25 16:02:10"], tz="Europe/Helsinki")
    pd.DataFrame({"Heat": [4711], "Bath_T": [1612.5], "On": [True]}, index).to_parquet(
        exports.folder / "a.parquet"
    )
    imported = exports.read(timezone="Asia/Seoul")
    assert exports.usable(imported) == [(T, "4711", "Bath_T", 1612.5), (T, "4711", "On", 1)]


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_history_passes_through_unchanged(exports, suffix):
    t = 1711375330.25
    samples = [
        Sample.of(t, "4711", "grade", "G22Mn7"),
        Sample.of(t, "4711", "departure", "2024-03-25T15:00:00+00:00"),
        Sample.of(t, "4711", "temperature", 9999.0, quality=Quality.UNCERTAIN),
        Sample.of(t, "4711", "analysis.C", 1.234, t + 300),
        Sample.of(t, "4711", "analysis.C", 1.234, t + 400, Quality.BAD),
        Sample.of(t + 1, "4711", "temperature", np.nan),
        Sample.of(t + 2, "24.001", "temperature", 1600),
        Sample.of(t + 3, "", "link.opc", "down"),
        Sample.of(t + 900, "", "schedule.blast", 5.0, t),
    ]
    write_history(History.of(samples), path := exports.folder / f"history{suffix}")
    assert repr(list(import_files([path]).history.samples())) == repr(list(read_history(path).samples()))


def test_dropped_and_doubtful_rows_are_counted_with_their_lines(exports):
    imported = exports.read("""
        time,Note,Temp
        2024-03-25 10:00,"two
        lines",1600

        2024-03-25 10:00,,1600
        yesterday,,1601
        2024-03-25 10:02,,9999
        2024-03-25 10:03,,0
        2024-03-25 10:04,,1602,5
        2024-03-25 10:05,cut
    """)
    assert exports.usable(imported, "Temp") == [("10:00:00", "", 1600)]
    reasons = ("repeat", "no readable time", "probe", "more cells", "fewer cells")
    assert [exports.lines(imported, reason) for reason in reasons] == [[5], [6], [7, 8], [9], [10]]


def test_a_row_with_a_value_but_no_time_is_a_loss(exports):
    [finding] = exports.read(f"time,x\n{T},1\n,2").report.findings
    assert (finding.harmless, finding.lines.tolist()) == (False, [3])


def test_a_flow_may_pass_through_9999(exports):
    imported = exports.read(f"time,Flow\n{T},9998\n{T}.1,9999\n{T}.2,0")
    assert len(exports.usable(imported)) == 3


def test_a_charge_weight_is_not_taken_for_a_heat(exports):
    rows = (f"{T}.{n},{weight}" for n, weight in enumerate((5200, 5050, 5300, 5100)))
    assert exports.read("\n".join(["time,Charge", *rows])).history.tags.keys() == {"Charge"}


def test_overlapping_exports_count_once(exports):
    exports.write(f"time,Bath_T\n{T},1612.5", "march.csv")
    exports.write(f"Tag,Time,Value\nBath_T,{T},1612.5", "spring.csv")
    exports.write("locked", "~$march.csv")
    assert exports.usable(exports.read()) == ONE


def test_files_that_disagree_at_one_time_are_doubted(exports):
    exports.write(f"time,Bath_T\n{T},1612.5", "a.csv")
    exports.write(f"time,Bath_T\n{T},1599", "b.csv")
    assert [(f.file, f.reason) for f in exports.read().report.findings] == [
        ("b.csv", "another value has the same time")
    ]


@pytest.mark.parametrize("digits", ["2024032514", "202403251400", "20240325140000"])
def test_a_date_in_digits_alone_is_not_unix_time(exports, digits):
    assert exports.usable(exports.read(f"time,x\n{digits},1")) == [("2024-03-25T14:00:00", "", "x", 1)]


def test_a_power_is_not_read_as_more_digits(exports):
    assert exports.lines(exports.read(f"time,x\n{T},1\n{T}.5,10³"), "not a number") == [3]


def test_a_plugin_reads_its_own_layout_first(exports):
    theirs = History.of([Sample.of(1e9, "", "x", 1)])
    imported = import_files([exports.write("?", "a.dat")], other_reader=lambda path: theirs)
    assert list(imported.history.samples()) == list(theirs.samples())
