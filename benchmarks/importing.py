"""Imports ten million values to Parquet, beside a bare pandas read that is told the format."""

import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from benchmarks.measure import Result, cpu_seconds
from oss_desktop.history.files import read_history
from oss_desktop.history.importer import import_files
from oss_desktop.history.mapping import FileMapping
from oss_desktop.history.saving import write_import

VALUES = 10_000_000
TAGS = 50
ZONE = "Europe/Helsinki"
ISO, GERMAN = "%Y-%m-%d %H:%M:%S", "%d.%m.%Y %H:%M:%S"
LAYOUTS = ("wide", "German wide", "wide, 1% Bad Input", "wide, with heats", "long", "long, own times")


def write_export(path: Path, layout: str, values: int) -> None:
    rows, random = values // TAGS, np.random.default_rng(0)
    seconds = 1_712_000_000 + 10 * np.arange(rows)
    time = pc.strftime(pa.array(seconds, pa.timestamp("s")), GERMAN if layout == "German wide" else ISO)
    tags = {f"Tag{n}": random.normal(30 * n, 10, rows).round(2) for n in range(TAGS)}
    columns = {"Time": time, **tags}
    if layout.startswith("long"):
        row = np.repeat(np.arange(rows), TAGS)
        own = pa.array(seconds[row] + random.integers(0, 10, values), pa.timestamp("s"))
        columns = {
            "Tag": pa.array(list(tags)).take(np.tile(np.arange(TAGS), rows)),
            "Time": time.take(row) if layout == "long" else own,
            "Value": np.column_stack(list(tags.values())).ravel(),
        }
    elif layout == "German wide":
        columns |= {n: pc.replace_substring(pc.cast(v, pa.string()), ".", ",") for n, v in tags.items()}
    elif layout == "wide, 1% Bad Input":
        for name, value in tags.items():
            columns[name] = pc.if_else(random.random(rows) < 0.01, "Bad Input", pc.cast(value, pa.string()))
    elif layout == "wide, with heats":
        columns["Heat"] = 24_000 + np.arange(rows) // 300
    options = pyarrow.csv.WriteOptions(
        delimiter=";" if layout == "German wide" else ",", quoting_style="none"
    )
    pyarrow.csv.write_csv(pa.table(columns), path, options)


def imported(path: Path, layout: str) -> None:
    write_import(import_files([path], FileMapping(timezone=ZONE)).history, path.with_suffix(".parquet"))


def bare_read(path: Path, layout: str) -> None:
    if layout == "German wide":
        pd.read_csv(path, sep=";", decimal=",", parse_dates=["Time"], date_format=GERMAN)
    else:
        failures = ["Bad Input"] if layout == "wide, 1% Bad Input" else None
        pd.read_csv(path, parse_dates=["Time"], date_format=ISO, na_values=failures)


def opened(path: Path, layout: str) -> None:
    read_history(path)


def bare_open(path: Path, layout: str) -> None:
    pd.read_parquet(path)


def _peak_bytes() -> int:
    if windows_peak := getattr(psutil.Process().memory_info(), "peak_wset", 0):
        return int(windows_peak)
    return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])


def _cost(work: Callable[[Path, str], None], path: Path, layout: str) -> tuple[float, float]:
    before = _peak_bytes()
    return cpu_seconds(lambda: work(path, layout)), (_peak_bytes() - before) / 1e6


def cost(work: Callable[[Path, str], None], path: Path, layout: str) -> tuple[float, float]:
    """CPU seconds and the rise of peak memory in MB, of the quickest of three runs in fresh processes."""
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        return min(pool.submit(_cost, work, path, layout).result() for _ in range(3))


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "export.csv"
        for layout in LAYOUTS:
            write_export(path, layout, VALUES)
            (seconds, megabytes), (peer, _) = cost(imported, path, layout), cost(bare_read, path, layout)
            name = f"Import 10 million values, {layout}"
            yield Result(name, seconds, "s", peer, "pandas.read_csv", "at most 3 times")
            if layout == "long, own times":
                history = path.with_suffix(".parquet")
                ours, peers = cost(opened, history, layout), cost(bare_open, history, layout)
                for what, unit, own, other in zip(("time", "memory"), ("s", "MB"), ours, peers, strict=True):
                    name = f"Open a long history of 10 million samples: {what}"
                    yield Result(name, own, unit, other, "pandas.read_parquet")
            if layout == "wide":
                write_export(path, layout, VALUES // 10)
                tenth = cost(imported, path, layout)
                yield Result("Ten times the values: time", seconds / tenth[0], "times", goal="at most 12")
                yield Result("Ten times the values: memory", megabytes / tenth[1], "times", goal="at most 12")
