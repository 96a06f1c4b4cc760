import math

import dense_unit
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oss_desktop.history import stored
from oss_desktop.history.asking import read_questions
from oss_desktop.history.files import read_history
from oss_desktop.history.opening import open_history
from oss_desktop.history.saving import write_history
from oss_desktop.sdk import ACCEPTED, History, Quality, Refusal, Sample, Series, from_iso

SIGNALS = dense_unit.UNIT.signals
NOON = from_iso("2024-03-25T12:00:00")
CLEAN = (
    "time,heat,signal,value\n2024-03-25T12:00:00,007,grade,0815\n2024-03-25T13:00:00+01:00,007,purity,51.5\n"
)


def opened(tmp_path, text, encoding="utf-8"):
    (tmp_path / "h.csv").write_text(text, encoding)
    return open_history(tmp_path / "h.csv", SIGNALS)


def facts(history):
    return sorted(
        (s.time, s.heat, s.signal, s.text or repr(s.value), s.known_at, s.quality) for s in history.samples()
    )


def test_heats_and_grades_stay_text_and_offsets_count(tmp_path):
    assert facts(opened(tmp_path, CLEAN)) == [
        (NOON, "007", "grade", "0815", NOON, 0),
        (NOON, "007", "purity", "51.5", NOON, 0),
    ]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN, "utf-16"),
        (CLEAN.replace("\n", "\n\n,,,\n"), "utf-8"),
        (CLEAN.replace("time,heat", "Time, Heat"), "utf-8"),
        (CLEAN.replace(",", ";").replace("51.5", "51,5"), "utf-8"),
        (CLEAN.replace("purity", "Purity").replace("grade", "GRADE"), "utf-8"),
        (CLEAN.replace("51.5", "\uff151.5"), "utf-8"),
        ("Export of March\n\n" + CLEAN, "utf-8"),
    ],
)
def test_a_history_saved_another_way_reads_the_same(tmp_path, text, encoding):
    assert facts(opened(tmp_path, text, encoding)) == facts(opened(tmp_path, CLEAN))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "soon,007,purity,50\n", r"h\.csv.*line 4"),
        (CLEAN + "2024-03-25T14:00:00,007,purity,50,1\n", r"h\.csv.*line 4"),
        (CLEAN.replace("007", "2.40325E+11"), "line 2.*rounded"),
        ("", r"h\.csv"),
        ("time,heat,signal\n2024-03-25,1,purity\n", r"h\.csv"),
        ("time,a\n2024-03-25,1\n", "none of this unit's signals"),
    ],
)
def test_a_malformed_history_is_refused_with_its_place(tmp_path, text, message):
    with pytest.raises(Refusal, match=message):
        opened(tmp_path, text)


def test_wide_tags_share_their_times_and_take_no_heat(tmp_path):
    history = opened(
        tmp_path, "time,heat,tag.a,tag.b,purity\n2024-03-25,1,1,2,\n2024-03-26,1,3,I/O Timeout,50\n"
    )
    assert history.tags["tag.a"].time is history.tags["tag.b"].time
    assert math.isnan(history.tags["tag.b"].value[1])
    assert [(s.heat, s.value) for s in history.rows.samples()] == [("1", 50)]


times = st.integers(1_700_000_000_000_000, 1_700_000_100_000_000).map(lambda us: us / 1e6)
values = st.floats(allow_infinity=False) | st.sampled_from(["G22Mn7", 'a,"b"\nc', "=1+1", "'@x", "铁水"])
samples = st.builds(
    Sample.of,
    times,
    st.sampled_from(["", "1", "01"]),
    st.sampled_from(["a", "b c"]),
    values,
    times,
    st.sampled_from(Quality),
)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@given(st.lists(samples, max_size=8))
def test_a_written_history_reads_back_exactly(tmp_path_factory, suffix, written):
    path = tmp_path_factory.getbasetemp() / f"written.{suffix}"
    written = [*written, Sample(NOON, "1", ACCEPTED, 5.0, NOON, text="flux")]
    write_history(History.of(written), path)
    assert facts(read_history(path)) == facts(History.of(written))


def test_questions_keep_their_order_and_may_have_no_heat(tmp_path):
    (tmp_path / "q.csv").write_text("time,heat\n2024-03-25T12:00:01Z,\n2024-03-25 12:00,07\n")
    assert read_questions(tmp_path / "q.csv", True) == [(NOON + 1, ""), (NOON, "07")]


def test_questions_may_be_saved_by_a_spreadsheet_but_must_name_their_heats(tmp_path):
    (tmp_path / "q.csv").write_text("\nTime;Heat\n2024-03-25 12:00;7\n;\n")
    assert read_questions(tmp_path / "q.csv", True) == [(NOON, "7")]
    (tmp_path / "q.csv").write_text("time,heat_id\n2024-03-25 12:00,7\n")
    with pytest.raises(Refusal, match="no header time,heat"):
        read_questions(tmp_path / "q.csv", True)


@pytest.mark.parametrize("heat", ["4711.0", '"4,711"', "4.711E+03"])
def test_a_heat_that_was_formatted_as_a_number_is_the_same_heat(tmp_path, heat):
    (tmp_path / "q.csv").write_text(f"Questions\n\ntime,heat\n25.03.2024 12:00,{heat}\n")
    assert read_questions(tmp_path / "q.csv", True) == [(NOON, "4711")]
    assert set(opened(tmp_path, CLEAN.replace("007", heat)).rows.heat) == {"4711"}


@pytest.mark.parametrize(
    ("row", "cause"),
    [("03/04/2024 10:00,7", "day or month first"), ("soon,7", "line 2"), ("2024-03-25,7,8", "more cells")],
)
def test_an_unclear_question_is_refused(tmp_path, row, cause):
    (tmp_path / "q.csv").write_text(f"time,heat\n{row}\n")
    with pytest.raises(Refusal, match=cause):
        read_questions(tmp_path / "q.csv", True)


@pytest.mark.parametrize(("suffix", "count"), [("parquet", 2_000), ("csv", 40_000)])
def test_stretches_of_a_long_file_join_up_and_share_their_times(tmp_path, monkeypatch, suffix, count):
    monkeypatch.setattr(stored, "STRETCH_ROWS", 999)
    time = NOON + np.arange(count)
    tags = {"a": Series.of(time, time % 7), "b": Series.of(time, time % 5, time + 60, time % 3)}
    write_history(History(tags=tags), path := tmp_path / f"h.{suffix}")
    read = read_history(path).tags
    np.testing.assert_equal(read, tags)
    assert read["a"].time is read["a"].known_at is read["b"].time
    frame = pd.read_csv(path) if suffix == "csv" else pd.read_parquet(path)
    frame.loc[len(frame) - 1, "quality"] = "fine"
    frame.to_csv(path, index=False) if suffix == "csv" else frame.to_parquet(path)
    with pytest.raises(Refusal, match=f" {2 * count + (suffix == 'csv')}: the quality 'fine'"):
        read_history(path)


def test_an_operators_words_stay_words_in_an_export(tmp_path):
    write_history(
        History.of(Sample.of(NOON, "1", "overridden", why) for why in ("=1+1", "1,5", "7")),
        tmp_path / "h.csv",
    )
    assert "'=1+1" in (tmp_path / "h.csv").read_text()
    assert [sample.text for sample in read_history(tmp_path / "h.csv").samples()] == ["=1+1", "1,5", "7"]


def test_parquet_from_pandas_may_have_booleans_and_heats_as_floats(tmp_path):
    pd.DataFrame({"time": ["2024-03-25"], "heat": [12345678901.0], "flux": [True]}).to_parquet(
        tmp_path / "h.parquet"
    )
    assert [(s.heat, s.value) for s in read_history(tmp_path / "h.parquet").samples()] == [("12345678901", 1)]


@pytest.mark.parametrize("separator", [",", ";"], ids=["as exported", "saved by a spreadsheet"])
def test_an_accepted_action_keeps_its_name_and_its_amount_in_csv(tmp_path, separator):
    accepted = [("flux", 1 / 3), ("flux", 1612.0), ("step 2", math.nan), ("flux", 1e-7)]
    written = [
        Sample(NOON + n, "1", ACCEPTED, x, NOON + n, text=name) for n, (name, x) in enumerate(accepted)
    ]
    others = [Sample.of(NOON + 8, "1", "overridden", "flux = 5"), Sample.of(NOON + 9, "1", "purity", 50)]
    write_history(History.of(written + others), tmp_path / "export.csv")
    read = opened(tmp_path, (tmp_path / "export.csv").read_text().replace(",", separator)).rows
    assert read.text.tolist() == [*(name for name, _ in accepted), "flux = 5", ""]
    np.testing.assert_equal(read.value, [*(amount for _, amount in accepted), math.nan, 50])
