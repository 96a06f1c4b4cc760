"""Columns become a unit's signals, by suggestion or by a mapping file."""

from importlib.resources import files

import numpy as np
import pytest

from oss_desktop.engine.plugins import Plugins
from oss_desktop.history.files import read_history
from oss_desktop.history.mapping import ColumnRule, FileMapping, HeatRule, read_mapping, save_mapping
from oss_desktop.history.saving import DENSE_SAMPLES, write_import
from oss_desktop.sdk import History, Kind, Refusal, Series, Signal, Signals

SIGNALS = Signals(
    Signal("grade", "Grade", Kind.STATE, form="text"),
    Signal("mass", "Mass", Kind.STATE, "kg", 1000, 500_000, aliases=("weight",)),
    Signal("temperature", "Temperature", Kind.READING, "°C", 1400, 1800, aliases=("temp",)),
    Signal("analysis.", "Analysis", Kind.READING, "%", 0, 100),
    Signal("arc_on", "Arc on", Kind.STATE, "", 0, 1, aliases=("arc",)),
    Signal("arc_energy", "Arc energy", Kind.EVENT, "MWh", 0, 30),
    Signal("oxygen", "Oxygen", Kind.EVENT, "Nm³", 0, 500),
    Signal("addition.", "Addition", Kind.EVENT, "kg", 0, 20_000),
    Signal("departure", "Planned departure", Kind.STATE, form="time"),
    Signal("departed", "Departed", Kind.EVENT, "", 0, 1),
    Signal("tag.", "Tag", Kind.READING, plantwide=True),
)
DAY = "2024-03-25"


def test_names_units_and_ranges_suggest_the_signals(exports):
    text = f"""
        Heat,Time,GRADE,Weight,Bath temp [°F],Roof temp,SI,MN,Oxygen flow,Planned departure,Departed
        7,{DAY} 10:00,0420,95.5,2912,300,0.2,1.1,40,{DAY} 10:45,{DAY} 10:50
    """
    imported = exports.read(text, SIGNALS, suggested=True, timezone="Europe/Helsinki")
    assert {name: (time[11:], value) for time, _, name, value in exports.usable(imported)} == {
        "grade": ("08:00:00", "0420"),
        "mass": ("08:00:00", 95_500),
        "temperature": ("08:00:00", pytest.approx(1600)),
        "analysis.Si": ("08:00:00", 0.2),
        "analysis.Mn": ("08:00:00", 1.1),
        "departure": ("08:00:00", f"{DAY}T08:45:00+00:00"),
        "departed": ("08:50:00", 1),
    }
    assert "Not mapped, so left out: Roof temp, Oxygen flow." in imported.report.notes


def test_two_equally_likely_columns_are_left_to_the_user(exports):
    imported = exports.read(
        f"Heat,Time,Temp A,Temp B,C\n7,{DAY} 10:00,1600,1610,0.2", SIGNALS, suggested=True
    )
    assert imported.history.signals == {"analysis.C"}


def test_periods_and_timed_amounts_become_switches_and_doses(exports):
    exports.write(f"key,Arc start,Arc end,Reactive,Active\n1,{DAY} 10:00,{DAY} 10:04,0.6,0.9", "arc.csv")
    exports.write("key,Lime\n1,100", "added.csv")
    exports.write(f"key,Lime\n1,{DAY} 10:02", "added_when.csv")
    assert [row[2:] for row in exports.usable(exports.read(None, SIGNALS, suggested=True))] == [
        ("arc_on", 1),
        ("addition.Lime", 100),
        ("arc_energy", 0.9),
        ("arc_on", 0),
    ]


def test_a_heat_tag_and_a_totaliser_are_recognised(exports):
    rows = [f"LF1.Oxygen,{DAY} 10:{n:02},{1000 + 20 * n}" for n in range(12)]
    rows += [f"LF1.HeatNo,{DAY} 09:59,41", f"LF1.HeatNo,{DAY} 10:10:30,42", f"Fan,{DAY} 10:00,3"]
    imported = exports.read("\n".join(["Tag,Time,Value", *rows]), SIGNALS, suggested=True)
    assert exports.usable(imported, "oxygen")[-2:] == [("10:10:00", "41", 20), ("10:11:00", "42", 20)]
    assert exports.usable(imported, "tag.Fan") == [("10:00:00", "", 3)]


def test_each_weighing_starts_a_heat_in_a_log_without_heats(exports):
    text = f"""
        Start Time,End Time,Weight,Temperature
        {DAY} 01:00,{DAY} 05:00,5000,-
        {DAY} 03:00,{DAY} 03:01,-,1570
        {DAY} 04:30,{DAY} 08:00,5100,-
    """
    imported = exports.read(text, SIGNALS, suggested=True)
    first, second = "20240325-010000", "20240325-043000"
    assert exports.usable(imported, "mass") == [("01:00:00", first, 5000), ("04:30:00", second, 5100)]
    assert exports.usable(imported, "temperature") == [("03:01:00", first, 1570)]


def test_lab_results_and_means_are_not_known_early(exports):
    columns = {
        "c": {"signal": "analysis.C", "delay_minutes": 6},
        "Wind": {"signal": "w", "period_minutes": 60},
    }
    lab, mean = exports.read(f"time,C,Wind\n{DAY} 10:00,0.2,5", columns=columns).history.samples()
    assert (lab.known_at - lab.time, mean.time - lab.time, mean.known_at - lab.time) == (360, 3600, 3600)


def test_a_result_stamped_when_it_was_ready_belongs_to_the_heat_that_was_sampled(exports):
    text = f"time,Running,C\n{DAY} 10:00,41,\n{DAY} 11:00,42,\n{DAY} 11:05,,0.2"
    columns = {"C": {"signal": "C", "stamped_late_minutes": 10}}
    imported = exports.read(text, heats=HeatRule(column="Running"), columns=columns, keep_others=False)
    assert exports.usable(imported, "C") == [("10:55:00", "41", 0.2)]
    assert imported.history.end - imported.history.rows.time[0] == 600


def test_a_change_of_taphole_starts_a_tap(exports):
    text = f"time,Temp,Hole\n{DAY} 10:00,1500,A\n{DAY} 10:30,1510,A\n{DAY} 11:00,1520,B\n{DAY} 15:00,1530,B"
    heats = HeatRule(column="Hole", by="change", gap_minutes=120, start_signal="tap_start")
    imported = exports.read(text, heats=heats)
    assert [heat[-6:-2] for _, heat, _ in exports.usable(imported, "Temp")] == [
        "1000",
        "1000",
        "1100",
        "1500",
    ]
    assert len(exports.usable(imported, "tap_start")) == 3


def test_implausible_values_and_failure_codes_are_marked_bad(exports):
    text = f"heat,time,T\n1,{DAY} 10:00,1600\n1,{DAY} 10:01,20\n1,{DAY} 10:02,1777"
    imported = exports.read(text, SIGNALS, columns={"T": {"signal": "temperature", "failed": [1777]}})
    assert exports.usable(imported, "temperature") == [("10:00:00", "1", 1600)]
    assert (exports.lines(imported, "outside 1400"), exports.lines(imported, "code")) == ([3], [4])


def test_a_rule_may_name_one_table_and_a_table_may_be_skipped(exports):
    for name in ("a.csv", "b.csv", "old_c.csv"):
        exports.write(f"time,T\n{DAY} 10:00,1", name)
    imported = exports.read(columns={"a.csv/T": {"signal": "x"}}, tables={"old_*": {"skip": True}})
    assert [row[2] for row in exports.usable(imported)] == ["T", "x"]


def test_a_rule_ignores_case_unless_the_files_have_both_names(exports):
    imported = exports.read(
        f"time,CO,Co,SI\n{DAY} 10:00,1,2,3", columns={"CO": {"signal": "co"}, "Si": {"signal": "x"}}
    )
    assert [row[2:] for row in exports.usable(imported)] == [("Co", 2), ("co", 1), ("x", 3)]


def test_a_saved_mapping_reads_back_the_same(tmp_path):
    columns = {
        '铁水 "T"': ColumnRule(signal="temperature", measured_in="°F", failed=(0,)),
        "x.y": ColumnRule(),
    }
    tables = {"a*": {"heat": ""}}
    mapping = FileMapping(timezone="UTC", heats=HeatRule(column="H"), tables=tables, columns=columns)
    save_mapping(mapping, tmp_path / "map.toml")
    assert read_mapping(tmp_path / "map.toml") == mapping


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format = 2", "Update"),
        ("timezone = 'Mars/Base'", "not a time zone"),
        ("[columns]\nT = {singal = 'x'}", "singal: there is no such setting"),
        ("[columns", "not valid TOML"),
    ],
)
def test_a_wrong_mapping_is_refused_by_name(exports, text, cause):
    with pytest.raises(Refusal, match=f"map.toml.*{cause}"):
        read_mapping(exports.write(text, "map.toml"))


def test_the_example_mappings_name_signals_of_their_units():
    examples = [path for path in (files("oss_resources") / "examples").iterdir() if ".mapping" in path.name]
    assert len(examples) == 4
    for mapping in map(read_mapping, examples):
        signals = Plugins.load().unit(mapping.unit).signals
        assert all(signals.find(rule.signal) for rule in mapping.columns.values() if rule.signal)


def test_dense_tags_come_back_from_the_wide_form(tmp_path):
    time = 1.7e9 + np.arange(DENSE_SAMPLES) / 4
    write_import(
        History(tags={"x": Series.of(time, time % 7, quality=2 * (time == time[1]))}), tmp_path / "a.parquet"
    )
    series = read_history(tmp_path / "a.parquet").tags["x"]
    np.testing.assert_array_equal(series.time, time)
    np.testing.assert_array_equal(series.value, np.where(time == time[1], np.nan, time % 7))
