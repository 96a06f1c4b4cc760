import html
import re
import zipfile
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import dense_unit
import numpy as np
import openpyxl
import pytest
from plants import dense_model, live_station, site_with
from typer.testing import CliRunner

from oss_desktop.cli.report import app
from oss_desktop.history.saving import write_history
from oss_desktop.reports import compose, pdf
from oss_desktop.reports.audit import advice_on
from oss_desktop.reports.document import Report, Section
from oss_desktop.reports.findings import (
    MISSED,
    OVERRIDDEN,
    Anchor,
    Selection,
    ordered,
    read_period,
    read_shift,
)
from oss_desktop.reports.logbook import episodes
from oss_desktop.reports.overlay import overlay
from oss_desktop.reports.saving import write_report
from oss_desktop.reports.study import Study
from oss_desktop.sdk import History, Prediction, Refusal, Sample, Station, Table
from oss_desktop.store import blocks
from oss_desktop.store.database import Store
from oss_desktop.store.records import ADVICE, ALARM, SAMPLES, Record

AWKWARD = ["<b>big</b> & <script>x</script>", "=1+1", "{=SUM(A1)}", "<r>plain</r>"]


def table(report, title):
    return next(b for s in report.sections for b in s.blocks if getattr(b, "title", "") == title)


def test_the_worst_heat_is_explained_by_what_set_it_apart(study_with):
    study = study_with((2, "30", "flux", 90), (3, "30", "purity", 80))
    report = compose.model_report(study, Selection())
    assert "Heat 30: the worst" in [section.title for section in report.sections]
    assert any(row[:2] == ("Flux (kg), total", 90) for row in table(report, "What set it apart").rows)
    assert table(report, "Doses against the advice").rows[0][1:] == ("Flux 90 kg", "FLUX 5 kg")
    assert report.simulated and "Simulated" in report.cautions[0]


def test_heats_are_found_by_grade_outcome_override_words_and_time(study_with):
    study = study_with((0, "7", "grade", "S355"), (1, "9", "overridden", "Crane late"))

    def names(**filters):
        return [finding.name for finding in study.selected(Selection(**filters))]

    assert names(grade="S355") == ["7"]
    assert names(response=OVERRIDDEN) == names(words="LATE crane") == ["9"]
    assert names(start=study.findings[2].start, end=study.findings[4].start) == ["3", "4"]
    assert names(outcome=MISSED) == [f.name for f in study.findings if f.measured > 55] != []
    assert [f.name for f in ordered(study.findings, "name", False)] == [str(n) for n in range(1, 61)]


def test_followed_and_overridden_heats_are_counted_with_their_endings(study_with):
    responses = (1, "5", "accepted", "flux"), (1, "6", "overridden", "Crane"), (3, "6", "purity", 70)
    report = compose.shift_report(study_with(*responses), Selection())
    ended = {row[0]: row[1:] for row in table(report, "How each ended").rows}
    assert ended["Count"] == (1, 1, 58)
    assert ended["High"][1] == 1
    assert table(report, "Reasons for overriding").rows == (("Crane", 1),)


def test_a_lost_link_is_an_outage_of_its_true_length(study_with):
    study = study_with((11, "5", "link", "down"), (18, "5", "link", "up"))
    assert [row[1] for row in table(compose.shift_report(study, Selection()), "Outages").rows] == [7.0]


def test_an_alarm_is_one_episode_however_often_its_state_changes():
    def change(time, state, since, who=""):
        body = {"name": "high", "title": "High", "state": state, "since": since}
        return Record("one", ALARM, time, body, who=who)

    changes = [
        (0, "unacknowledged", 0),
        (5, "returned", 0),
        (9, "normal", 0, "op"),
        (20, "unacknowledged", 20),
    ]
    found = [(e.start, e.ended, e.handling) for e in episodes(change(*each) for each in changes)]
    assert found == [(0, 5, "Acknowledged by op"), (20, np.inf, "Not acknowledged")]


def test_opening_any_heat_gives_the_advice_of_an_unbroken_replay(study_with):
    study = study_with()
    for finding in (study.findings[58], study.findings[0], study.findings[30]):
        whole = Station(study.unit, dense_model())
        whole.update(study.history.between(until=finding.end))
        opened = study.run.station_at(finding.end)
        assert opened.advise(finding.name, finding.end) == whole.advise(finding.name, finding.end)


def test_a_study_of_a_period_predicts_as_the_whole_does_and_for_nothing_else(study_with):
    whole = study_with()
    period = Selection(start=whole.findings[50].start, end=whole.findings[53].start)
    part = Study(whole.subject, dense_model(), period=period)
    assert part.selected(period) == whole.selected(period)
    assert [place for place, review in enumerate(part.run.reviews) if review.checked] == [50, 51, 52]
    steps = [table(compose.shift_report(study, period), "Step by step").rows for study in (part, whole)]
    assert steps[0] == steps[1]


def test_only_the_predictions_that_were_checked_stay_in_memory(study_with):
    class Talkative(dense_unit.Tracker):
        def advise(self, known, heat, trying):
            advice = super().advise(known, heat, trying)
            return replace(advice, predictions=(*advice.predictions, Prediction("other", 1, 0, 2, "")))

    study = study_with()
    subject = replace(study.subject, unit=replace(study.unit, tracker=Talkative))
    checked = [one for review in Study(subject, dense_model()).run.reviews for one in review.checked]
    assert {p.name for one in checked for p in one.advice.predictions} == {"purity"}
    assert [one.prediction for one in checked] == [c.prediction for r in study.run.reviews for c in r.checked]


def test_an_overlay_is_aligned_on_the_event_inside_the_good_heats_band(study_with):
    doses = [(2 + heat % 5, str(heat), "flux", 10) for heat in range(1, 60)]
    study = study_with(*doses, (9, "60", "flux", 50))
    usual, own = overlay(study, [study.findings[59]], "flux", Anchor("flux")).traces
    assert (own.x[0], own.x[-1], own.y[-1]) == (-9, 0, 50)
    assert usual.high.max() == 10


def test_a_signal_that_is_read_once_a_heat_is_overlaid_heat_by_heat(study_with):
    study = study_with()
    chosen = next(finding for finding in study.findings if not finding.outcome.good)
    usual, own = overlay(study, [chosen], "purity").traces
    assert own.y.tolist() == [chosen.measured]
    assert sorted(usual.y) == sorted(f.measured for f in study.findings if f.outcome.good)


def test_advice_given_between_heats_is_audited_with_the_heat_that_followed(study_with, tmp_path):
    subject = study_with().subject
    study = Study(replace(subject, unit=replace(subject.unit, continuous=True)), None)
    first, second, last = (study.findings[place] for place in (0, 1, -1))
    said = [(first.end + 1, ""), (second.start + 1, second.name), (last.end + 1, "")]
    with Store.open(None, tmp_path) as store:
        store.journal.append([Record("one", ADVICE, time, {}, heat) for time, heat in said])
        found = [[(r.time, r.heat) for r in advice_on(store, "one", study, f)] for f in (first, second, last)]
    assert found == [[], said[:2], said[2:]]


def test_the_paired_difference_shows_the_baseline_to_be_worse(study_with):
    study = study_with()
    report = compose.model_report(study, Selection(), study.replay(dense_model("baseline")))
    ((_, value, low, high),) = table(report, "Paired difference").rows
    assert 0 < low < value < high


def test_plant_text_stays_text(qapp, study_with, tmp_path):
    study = study_with(*((n + 1, "5", "overridden", text) for n, text in enumerate(AWKWARD)))
    report = compose.shift_report(study, Selection(words="absent"))
    assert report.sections[0].title == "Nothing to report"
    report = compose.shift_report(study, Selection(response=OVERRIDDEN))
    for name in ("r.html", "r.xlsx"):
        write_report(report, tmp_path / name)
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<script" not in page and html.escape(AWKWARD[0]) in page and "data:image/png" in page
    cells = [c for sheet in openpyxl.load_workbook(tmp_path / "r.xlsx") for row in sheet.rows for c in row]
    assert set(AWKWARD) <= {c.value.strip() for c in cells if c.data_type == "s"}
    assert not any(c.data_type == "f" for c in cells)
    assert any(isinstance(c.value, datetime) for c in cells)
    assert "xl/media/image1.png" in zipfile.ZipFile(tmp_path / "r.xlsx").namelist()


def test_a_long_table_goes_over_pages_without_losing_a_row(qapp):
    rows = tuple((f"row{number}",) for number in range(150))
    pages = pdf._paginated(Report("T", (), (), False, (Section("S", (Table("Long", ("A",), rows),)),)))
    text = " ".join(part.toPlainText() for page in pages for part in page)
    assert re.findall(r"row\d+", text) == [row[0] for row in rows]
    assert all(sum(part.size().height() for part in page) <= pdf.PAGE_HEIGHT_PX for page in pages)


def test_typed_periods_are_in_plant_time_and_include_their_last_day():
    zone = ZoneInfo("Europe/Helsinki")
    start, end = read_period("2025-03-30", "2025-03-30", zone)
    assert end - start == 23 * 3600
    with pytest.raises(Refusal, match="Type it like"):
        read_period("03/04/2025", "", zone)


@pytest.mark.parametrize(
    ("typed", "now", "start", "hours"),
    [
        ("22:00", "2025-03-30 06:00", "2025-03-29 22:00", 7),  # the clocks went forward
        ("22:00", "2025-03-30 05:59", "2025-03-28 22:00", 8),
        ("6:00", "2025-03-30 23:59", "2025-03-30 06:00", 8),
        ("2025-10-25 22:00", "2025-03-30 06:00", "2025-10-25 22:00", 9),
        ("2025-10-25 6:00", "2025-03-30 06:00", "2025-10-25 06:00", 8),
    ],
)
def test_a_shift_follows_the_wall_clock_and_an_hour_alone_means_the_last_one_over(typed, now, start, hours):
    zone = ZoneInfo("Europe/Helsinki")
    now, start = (datetime.fromisoformat(text).replace(tzinfo=zone).timestamp() for text in (now, start))
    assert read_shift(typed, 8, zone, now) == (start, start + hours * 3600)


def test_the_command_reports_a_shift_from_the_journal_with_its_alarms(qapp, base, dense_plugin, tmp_path):
    site = site_with(tmp_path / "plant", 'timezone = "Asia/Tokyo"\n' + live_station("one"), one=dense_model())
    start = next(sample for sample in base.rows.samples() if sample.heat == "40").time // 60 * 60
    history = History.join([base, History.of([Sample.of(start + 90, "40", "overridden", "Crane late")])])
    alarm = {"name": "high", "title": "Purity high", "state": "acknowledged", "since": start + 100}
    with Store.open(None, site.home) as store:
        store.journal.append(
            [
                Record("one", SAMPLES, history.end, data=blocks.encode([history])),
                Record("one", ALARM, start + 100, alarm, "40", "night crew"),
            ]
        )
    began = datetime.fromtimestamp(start, ZoneInfo("Asia/Tokyo"))
    where = ["--station", "one", "--plant", str(site.plant_file), "--home", str(site.home)]
    shift = ["--shift", f"{began:%Y-%m-%d %H:%M}", "--hours", "500", "--out", str(tmp_path / "{start}.html")]
    assert CliRunner().invoke(app, [*where, *shift]).exit_code == 0
    page = (tmp_path / f"{began:%Y-%m-%d_%H%M}.html").read_text(encoding="utf-8")
    for text in (
        "21 heats",
        "Acknowledged by night crew",
        "Crane late",
        dense_model().id,
        "The data ends at",
    ):
        assert text in page
    assert "Give either" in str(CliRunner().invoke(app, ["dense", *shift]).exception)


def test_the_command_writes_a_pdf_and_says_when_a_period_is_empty(qapp, base, dense_plugin, tmp_path):
    write_history(base, history := tmp_path / "heats.parquet")
    (model := tmp_path / "m.ossmodel").write_bytes(dense_model().content)

    def run(out, *more):
        return CliRunner().invoke(
            app, ["dense", str(history), "--model", str(model), "--out", str(out), *more]
        )

    assert run(tmp_path / "r.pdf", "--heat", "4").exit_code == 0
    assert (tmp_path / "r.pdf").read_bytes().startswith(b"%PDF")
    assert run(tmp_path / "r.html", "--shift", "1999-01-01 06:00").exit_code == 0
    assert "There is no heat in this period" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "has no heat 'x'" in str(run(tmp_path / "x.pdf", "--heat", "x").exception)
    assert ".xlsx" in str(run(tmp_path / "x.doc").exception)
    assert not list(tmp_path.glob("*x.*"))
