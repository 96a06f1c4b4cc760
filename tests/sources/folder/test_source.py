import os
import time
from datetime import UTC, datetime

import pytest

from oss_desktop.sdk import History, Quality, heats_of, to_iso
from oss_desktop.sources.folder import source
from tests.sources.rig import SIGNALS

SAMPLED = float(int(time.time()) - 1800)
HEADER = "time,heat,signal,value\n"


def row(heat, value, at=SAMPLED, signal="analysis.C"):
    return f"{to_iso(at)},{heat},{signal},{value}\n"


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "POLL_S", 0.02)
    (tmp_path / "lab").mkdir()
    return tmp_path / "lab"


@pytest.fixture
def watch(lab, open_source):
    return lambda journal=(), **options: open_source(
        "folder", journal, **{"path": "lab", "settle_s": 0.05} | options
    )


def settle(live, lab):
    """Wait until every file that is there now has been read."""
    number = len(live.samples("analysis.S")) + 1
    (lab / f"z{number}.csv").write_text(HEADER + row("marker", number, SAMPLED + number, "analysis.S"))
    live.wait_value("analysis.S", number)


def standing(live):
    heats = heats_of(History.of(live.journal), SIGNALS)
    return {h.id: [(s.time, s.value) for s in h.all("analysis.C")] for h in heats if h.all("analysis.C")}


def test_late_corrected_and_repeated_results_end_up_right_and_survive_a_restart(lab, watch):
    live = watch()
    for name, rows in [
        ("a", row("H2", 0.30, SAMPLED + 600)),
        ("late", row("H1", 0.95)),
        ("corrected", row("H1", 0.59)),
        ("sent again", row("H1", 0.95) + row("H2", 0.30, SAMPLED + 600)),
    ]:
        (lab / f"{name}.csv").write_text(HEADER + rows)
        settle(live, lab)
    assert live.values("analysis.C") == [("H2", 0.30), ("H1", 0.95), ("H1", 0.59)]
    assert standing(live) == {"H1": [(SAMPLED, 0.59)], "H2": [(SAMPLED + 600, 0.30)]}

    live.source.close()
    rejected = live.samples("analysis.C")[0]._replace(quality=Quality.BAD, known_at=time.time())
    live = watch([*live.journal, rejected])
    settle(live, lab)
    assert standing(live) == {"H1": [(SAMPLED, 0.59)]}


def test_a_file_that_is_edited_corrects_its_values_and_its_heat(lab, watch):
    live = watch()
    for rows in (
        row("H7", 0.2),
        row("H7", 0.25),
        row("H7", 0.2),
        row("H11", 0.2),
        row("H2", 0.444, SAMPLED + 60),
    ):
        (lab / "latest.csv").write_text(HEADER + rows)
        settle(live, lab)
    assert [value for _, value in live.values("analysis.C")] == [0.2, 0.25, 0.2, 0.2, 0.444]
    assert standing(live) == {"H11": [(SAMPLED, 0.2)], "H2": [(SAMPLED + 60, 0.444)]}


def test_a_line_that_is_half_written_is_waited_for(lab, watch, monkeypatch):
    monkeypatch.setattr(source, "UNFINISHED_LINE", 10_000)
    live, text = watch(), HEADER + row("H1", 0.946)
    (lab / "a.csv").write_text(text[:-3])
    settle(live, lab)
    (lab / "a.csv").write_text(text)
    settle(live, lab)
    assert live.values("analysis.C") == [("H1", 0.946)]


def test_a_labs_own_layout_is_read_through_a_mapping_file(lab, watch):
    (lab.parent / "lab.toml").write_text(
        'timezone = "Etc/GMT-2"\ndate_order = "day-first"\n[columns]\nKohlenstoff = "analysis.C"\n'
    )
    stamp = datetime.fromtimestamp(SAMPLED + 7200, UTC).strftime("%d.%m.%Y %H:%M:%S")
    (lab / "EAF_1.CSV").write_text(f"Heat;Time;Kohlenstoff;Analyst\r\n4711;{stamp};0,21;AB", "utf-16")
    (lab / "LF_1.csv").write_text(HEADER + row("other station", 0.5))
    live = watch(mapping="lab.toml", pattern="eaf_*")
    live.wait_value("analysis.C", 0.21)
    assert standing(live) == {"4711": [(SAMPLED, 0.21)]}


def test_a_reissued_schedule_goes_whole(lab, watch):
    live, soon = watch(), SAMPLED + 7200
    for name, last in (("a", 2), ("b", 3)):
        (lab / f"{name}.csv").write_text(
            HEADER + row("", 1, soon, "schedule.x") + row("", last, soon + 60, "schedule.x")
        )
        settle(live, lab)
    assert [value for _, value in live.values("schedule.x")] == [1, 2, 1, 3]


def test_files_from_before_the_journals_memory_are_left_alone(lab, watch):
    (lab / "old.csv").write_text(HEADER + row("H1", 0.2))
    os.utime(lab / "old.csv", (0, 0))
    live = watch()
    settle(live, lab)
    assert not live.samples("analysis.C")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\x00\x01 no table\n", "bad.csv"),
        (HEADER + row("H1", 0.2) + "soon,H1,analysis.C,0.3\n", "no readable time (line 3)"),
        (HEADER + row("", 0.2), "bad.csv has results without a heat"),
        (HEADER + row("H1", 0.2, signal="Kohlenstoff"), "Give the source a mapping file"),
    ],
    ids=["no table", "no time", "no heat", "no signal"],
)
def test_a_bad_file_is_named_until_it_is_gone_while_others_are_read(lab, watch, content, cause):
    live = watch()
    (lab / "bad.csv").write_text(content)
    settle(live, lab)
    assert live.wait_problem(cause).up
    (lab / "bad.csv").unlink()
    live.wait(lambda: not live.health.problem)


def test_a_folder_that_is_away_is_named_and_found_again(lab, watch):
    lab.rmdir()
    live = watch()
    assert not live.wait_problem("Check the folder").up
    lab.mkdir()
    settle(live, lab)
    live.wait_up()


def test_a_failure_outside_any_one_file_is_named_and_the_watch_goes_on(lab, watch, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(source, "is_table", lambda path: 1 / 0)
        (lab / "a.csv").write_text(HEADER + row("H1", 0.2))
        live = watch()
        assert not live.wait_problem("Cannot read lab (ZeroDivisionError)").up
    live.wait_value("analysis.C", 0.2)
