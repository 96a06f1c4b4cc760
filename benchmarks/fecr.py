"""Ferrochrome on its twin: the join, training's memory, replay speed and forward error.

A tenth of the paper's size, or all of it with OSS_BENCHMARK_FULL=1, which needs 9 GB and some minutes.
"""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from benchmarks.measure import Result, command, cpu_seconds
from oss_desktop.history.saving import write_history
from oss_desktop.sdk import History, Model, Simulation, Station, Tags
from oss_desktop.training.scoring import all_checked, replayed, reviews, scores
from oss_desktop.training.train import Recipe, train
from oss_fecr import oss_unit
from oss_fecr.twin import TAP_PERIOD_S, simulate

UNIT = oss_unit()
PAPER_TAPS, PAPER_ROWS = 11_648, 2_412_000
FULL = os.environ.get("OSS_BENCHMARK_FULL") == "1"


def run() -> Iterator[Result]:
    taps = PAPER_TAPS if FULL else PAPER_TAPS // 10
    # The paper's tags go back further than its taps. Sampling faster gives as many rows, all of them used.
    history = simulate(Simulation(UNIT.settings(), taps), float(int(TAP_PERIOD_S * PAPER_TAPS / PAPER_ROWS)))
    yield _join(history)
    with tempfile.TemporaryDirectory() as scratch:
        folder, model_file = Path(scratch, "history"), Path(scratch, "fecr.ossmodel")
        _write_wide(history, folder)
        del history
        yield from _training(folder, model_file, taps)
        yield _replay(Model.read(model_file))
    if not FULL:
        yield from _errors()


def _dense(history: History) -> list[str]:
    return [name for name in history.tags if name.startswith("tag.")]


def _join(history: History) -> Result:
    names, starts = _dense(history), history.rows.time[history.rows.signal == "tap_start"]
    times = history.tags[names[0]].time
    frame = pd.DataFrame({"time": times} | {name: history.tags[name].value for name in names})
    found = {}

    def ours() -> None:
        found["ours"] = Tags(history.tags, UNIT.signals).window(names, np.append(0, starts[:-1]), starts)[:2]

    def peer() -> None:
        joined = pd.merge_asof(
            frame, pd.DataFrame({"time": starts, "tap": starts}), on="time", direction="forward"
        )
        taps = joined.groupby("tap")[names]
        found["peer"] = taps.mean(), taps.std(ddof=0)

    seconds = [cpu_seconds(work, 1 if FULL else 3) for work in (ours, peer)]
    np.testing.assert_allclose(found["ours"], found["peer"], rtol=1e-6, atol=1e-6)
    name = f"Join {len(times):,} rows of {len(names)} tags to {len(starts):,} taps"
    return Result(name, seconds[0], "s", seconds[1], "pandas merge_asof and groupby", "2 times faster")


def _write_wide(history: History, folder: Path) -> None:
    folder.mkdir()
    dense = {name: history.tags[name] for name in _dense(history)}
    times = pa.array((next(iter(dense.values())).time * 1e6).astype(np.int64), pa.timestamp("us", "UTC"))
    table = pa.table({"time": times} | {name: series.value for name, series in dense.items()})
    pyarrow.parquet.write_table(table, folder / "tags.parquet", use_dictionary=False)
    recipes = {name: series for name, series in history.tags.items() if name not in dense}
    write_history(History(history.rows, recipes), folder / "taps.parquet")


def _training(folder: Path, model_file: Path, taps: int) -> Iterator[Result]:
    seconds, megabytes = command("train", "fecr", folder, "--out", model_file)
    gigabytes = megabytes * 2**20 / 1e9
    yield Result(f"Peak memory to train on {taps:,} taps", gigabytes, "GB", goal="6 GB at the paper's size")
    yield Result("Time to read, train, score and refit", seconds, "s")
    yield Result("Forward R² of that model (simulated)", Model.read(model_file).scores[0].r2, "")


def _replay(model: Model) -> Result:
    history = simulate(Simulation(UNIT.settings(), 200, seed=1))
    taps = reviews(UNIT, UNIT.settings(), history)
    seconds = cpu_seconds(lambda: scores(all_checked(replayed(Station(UNIT, model), history, taps))))
    return Result("Replay, with learning", len(taps) / seconds, "taps/s", goal="100")


def _errors() -> Iterator[Result]:
    history = simulate(Simulation(UNIT.settings(), 800, seed=2, plant=7), 600.0)
    errors = {
        method: train(UNIT, history, Recipe(method)).model.scores[0].mae
        for method in ("default", "paper", "baseline")
    }
    for rival in ("paper", "baseline"):
        yield Result(
            "Forward error, 800 taps (simulated)", errors["default"], "% Si", errors[rival], rival, "lower"
        )
