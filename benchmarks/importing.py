"""Imports ten million values to Parquet, beside a bare pandas read that is told the format."""

import multiprocessing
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
from oss_desktop.history.importer import import_files
from oss_desktop.history.mapping import FileMapping
from oss_desktop.history.saving import write_import

VALUES = 10_000_000
TAGS = 50
ZONE = "Europe/Helsinki"
ISO, GERMAN = "%Y-%m-%d %H:%M:%S", "%d.%m.%Y %H:%M:%S"


def write_export(path: Path, layout: str, values: int) -> None:
    rows, random = values // TAGS, np.random.default_rng(0)
    seconds = pa.array(1_712_000_000 + 10 * np.arange(rows), pa.timestamp("s"))
    time = pc.strftime(seconds, GERMAN if layout == "German wide" else ISO)
    tags = {f"Tag{n}": random.normal(30 * n, 10, rows).round(2) for n in range(TAGS)}
    table = pa.table({"Time": time, **tags})
    if layout == "long":
        names = pa.array(list(tags)).take(np.tile(np.arange(TAGS), rows))
        value = np.column_stack(list(tags.values())).ravel()
        table = pa.table({"Tag": names, "Time": time.take(np.repeat(np.arange(rows), TAGS)), "Value": value})
    elif layout == "German wide":
        commas = {name: pc.replace_substring(table[name].cast(pa.string()), ".", ",") for name in tags}
        table = pa.table({"Time": time, **commas})
    options = pyarrow.csv.WriteOptions(
        delimiter=";" if layout == "German wide" else ",", quoting_style="none"
    )
    pyarrow.csv.write_csv(table, path, options)


def imported(path: Path, layout: str) -> None:
    write_import(import_files([path], FileMapping(timezone=ZONE)).history, path.with_suffix(".parquet"))


def bare_read(path: Path, layout: str) -> None:
    if layout == "German wide":
        pd.read_csv(path, sep=";", decimal=",", parse_dates=["Time"], date_format=GERMAN)
    else:
        pd.read_csv(path, parse_dates=["Time"], date_format=ISO)


def _peak_bytes() -> int:
    if windows_peak := getattr(psutil.Process().memory_info(), "peak_wset", 0):
        return int(windows_peak)
    return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])


def _cost(work: Callable[[Path, str], None], path: Path, layout: str) -> tuple[float, float]:
    before = _peak_bytes()
    return cpu_seconds(lambda: work(path, layout)), (_peak_bytes() - before) / 1e6


def cost(work: Callable[[Path, str], None], path: Path, layout: str) -> tuple[float, float]:
    """CPU seconds and the rise of peak memory in MB, in a process of its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_cost, work, path, layout).result()


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "export.csv"
        for layout in ("wide", "German wide", "long"):
            write_export(path, layout, VALUES)
            (seconds, megabytes), (peer, _) = cost(imported, path, layout), cost(bare_read, path, layout)
            name = f"Import 10 million values, {layout}"
            yield Result(name, seconds, "s", peer, "pandas.read_csv", "at most 3 times")
            if layout == "wide":
                write_export(path, layout, VALUES // 10)
                tenth = cost(imported, path, layout)
                yield Result("Ten times the values: time", seconds / tenth[0], "times", goal="at most 12")
                yield Result("Ten times the values: memory", megabytes / tenth[1], "times", goal="at most 12")
