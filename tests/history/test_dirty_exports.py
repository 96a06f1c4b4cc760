"""Seeded exports with shuffled, repeated, late, bad and missing samples give back exactly what was meant."""

import csv
import io
import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from oss_desktop.history.asking import read_questions
from oss_desktop.history.files import read_history
from oss_desktop.history.importer import import_files
from oss_desktop.history.mapping import FileMapping, read_mapping
from oss_desktop.history.report import REPEAT
from oss_desktop.history.saving import write_history
from oss_desktop.sdk import Refusal

ZONE = "Asia/Seoul"
TIMES = (
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%dT%H:%M:%S%z",
    "%Y/%m/%d %H:%M:%S.000",
    "%d.%m.%Y %H:%M:%S",
    "%d/%m/%Y %H.%M.%S",
    "%m/%d/%Y %I:%M:%S %p",
    "%d-%b-%y %H:%M:%S",
    "%a, %B %d, %Y %H:%M:%S",
)
TAGS = {"Bath_T": (1500, 1700), "Draft": (-2, 2), "Flow": (90_000, 120_000), "Si": (0, 1)}
FAILURES = ("Bad Input", "I/O Timeout", "#DIV/0!", "NULL", "Unheard Of")


def export(seed):
    """A file's text, the good and bad samples that it holds, and how many of them it repeats."""
    pick = random.Random(seed)
    spelling, separator = pick.choice(TIMES), pick.choice(",;\t|")
    comma, grouping = pick.random() < 0.5, pick.choice(["", ","])
    long, heats, late = (pick.random() < 0.5 for _ in range(3))
    start = datetime(2024, pick.randint(1, 12), pick.randint(13, 27), pick.randint(0, 9), tzinfo=UTC)
    rows, good, bad, repeats = [], set(), set(), 0
    for n in range(pick.randint(3, 25)):
        time = start + timedelta(seconds=600 * n + pick.randint(0, 599))
        known = time + timedelta(seconds=pick.randint(1, 4000) * late)
        heat = str(4700 + n // 4) * heats
        keys = [moment.astimezone(ZoneInfo(ZONE)).strftime(spelling) for moment in (time, known)[: 1 + late]]
        cells, copies = {}, 1 + (pick.random() < 0.15)
        for tag, span in TAGS.items():
            fate, value = pick.random() if n > 1 else 1, round(pick.uniform(*span), 2)
            key = (time.timestamp(), known.timestamp(), heat, tag)
            if fate < 0.1:
                cells[tag] = pick.choice(FAILURES)
                bad.add(key)
            elif fate > 0.2:
                cells[tag] = f"{value:{grouping}.2f}".translate({44: 46, 46: 44} if comma else {})
                good.add((*key, value))
        repeats += len(cells) * (copies - 1)
        bodies = map(list, cells.items()) if long else [[cells.get(tag, "-") for tag in TAGS]]
        rows += [keys + [heat] * heats + body for body in bodies] * copies
    rows += [[]] * pick.randint(0, 2)
    pick.shuffle(rows)
    header = ["Time", *["Reported"] * late, *["Heat No"] * heats, *(("Tag", "Value") if long else TAGS)]
    out, quoting = io.StringIO(), pick.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(out, delimiter=separator, quoting=quoting, lineterminator=pick.choice(["\n", "\r\n"]))
    writer.writerows([*[["Furnace 1"], []] * pick.randint(0, 1), header, *rows])
    return out.getvalue(), good, bad, repeats


def held(history):
    samples = [((s.time, s.known_at, s.heat, s.signal), s) for s in history.samples()]
    return sorted((*key, s.value) for key, s in samples if s.usable), sorted(
        k for k, s in samples if not s.usable
    )


def check_export(folder, seed):
    text, good, bad, repeats = export(seed)
    (folder / "export.csv").write_bytes(text.encode())
    imported = import_files([folder / "export.csv"], FileMapping(timezone=ZONE))
    assert held(imported.history) == (sorted(good), sorted(bad))
    assert sum(f.count for f in imported.report.findings if f.reason == REPEAT) == repeats
    write_history(imported.history, saved := folder / f"history.{'csv' if seed % 2 else 'parquet'}")
    assert held(read_history(saved)) == (sorted(good), sorted(bad))


@pytest.mark.parametrize("seed", range(40))
def test_a_dirty_export_gives_each_sample_once_and_no_other(tmp_path, seed):
    check_export(tmp_path, seed)


SCRAPS = [
    *'",;\t\n\r\0.-+:/ e{}[]=',
    "",
    "9" * 25,
    "1e999",
    "²",
    "٣",
    "é",
    "time",
    "value",
    "heat",
    "00",
    "Z",
]
READERS = {
    "export.csv": (
        lambda seed: export(seed)[0],
        lambda path: import_files([path], FileMapping(timezone=ZONE)),
    ),
    "history.csv": (
        lambda seed: (
            "time,heat,signal,value,quality,known_at\n2024-03-25T10:00:00Z,7,x,1.5,,\n"
            "2024-03-25 10:01,7,grade,G22,bad,2024-03-25T12:02:00+02:00\n2024-03-25,,y,2,good,\n"
        ),
        read_history,
    ),
    "questions.csv": (
        lambda seed: "time,heat\n25.03.2024 10:00,7\n2024-03-25T10:00:00+02:00,8\n",
        lambda path: read_questions(path, True),
    ),
    "mapping.toml": (
        lambda seed: (
            'format = 1\ntimezone = "UTC"\nencoding = "cp1250"\n[columns]\nS = "grade"\n'
            'T = { signal = "x", failed = [0], delay_minutes = 6 }\n'
            '[heats]\ncolumn = "H"\n[tables.a]\nheader_line = 2\n'
        ),
        read_mapping,
    ),
}


def check_garbled(folder, name, seed):
    pick, (make, read) = random.Random(seed), READERS[name]
    text = make(seed)[: pick.choice([150, 400, 5000])]
    for _ in range(pick.randint(1, 5)):
        at = pick.randrange(len(text))
        text = text[:at] + pick.choice(SCRAPS) + text[at + pick.choice([0, 1, 1, 8]) :]
    (folder / name).write_bytes(text.encode())
    try:
        read(folder / name)
    except Refusal as refusal:
        assert name in str(refusal)


@pytest.mark.parametrize("name", READERS)
def test_a_garbled_file_is_read_or_refused_by_name(tmp_path, name):
    for seed in range(30):
        check_garbled(tmp_path, name, seed)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["20G", "16K"], ["20G", "16K"]),
        (["20G", "65G", "45"], ["20G", "65G", "45"]),
        (["20K", "16K"], ["20K", "16K"]),
        (["304H", "430F"], ["304H", "430F"]),
        (["1873K", "1900K"], [1873, 1900]),
        (["80T", "82T"], [80, 82]),
        (["20 g", "16 g"], [20, 16]),
    ],
)
def test_grades_that_end_in_a_letter_are_not_numbers_with_units(exports, cells, expected):
    rows = "".join(f"2024-03-25 12:0{n},{cell}\n" for n, cell in enumerate(cells))
    assert [value for *_, value in exports.usable(exports.read(f"time,Steel\n{rows}"))] == expected


def test_a_column_in_units_of_two_quantities_is_refused(exports):
    with pytest.raises(Refusal, match="is in both"):
        exports.read("time,Bath\n2024-03-25 12:00,20 kg\n2024-03-25 12:01,1600 C\n")
