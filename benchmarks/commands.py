"""Every unit through the command line and the SDK, on a small input and on ten times as much."""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import Result, cpu_seconds
from oss_desktop.engine.plugins import Plugins
from oss_desktop.history.files import read_history
from oss_desktop.sdk import Model, Station, Unit, to_iso
from oss_desktop.training.replay import Question, answers
from oss_desktop.training.scoring import reviews

SMALL = {"eaf": 300, "casob": 200, "ladle": 150, "bfgas": 4, "fecr": 80}
GOALS = {"heat": 200, "tap": 100, "shift": 50}


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def command(*arguments: object) -> Cost:
    """The CPU time and the peak memory of one command."""
    line = [sys.executable, "-m", "oss_desktop.cli", *map(str, arguments)]
    process = subprocess.Popen(line, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, line)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def questions(unit: Unit, history_file: Path) -> list[Question]:
    """One for each heat, where it is first checked; for a unit without heats, one every half hour."""
    history = read_history(history_file, unit.signals)
    if not unit.has_heats:
        return [Question(time, "") for time in history.periods(1800).tolist()]
    heats = reviews(unit, unit.settings(), history)
    return [Question(next(iter(unit.checks(r)), [r.end])[0], r.heat.id) for r in heats]


def costs(unit: Unit, size: int, folder: Path) -> tuple[dict[str, Cost], list[Question]]:
    history, model, asked = folder / "h.parquet", folder / "m.ossmodel", folder / "q.csv"
    found = {
        "simulate": command(
            "simulate", unit.name, "--out", history, "--size", size, "--seed", random.randrange(10**6)
        ),
        "train": command("train", unit.name, history, "--out", model),
    }
    every = questions(unit, history)
    asked.write_text("time,heat\n" + "".join(f"{to_iso(q.time)},{q.heat}\n" for q in every))
    given = (unit.name, history, "--model", model)
    found["replay"] = command("replay", *given, "--ask", asked, "--out", folder / "a.jsonl")
    found["evaluate"] = command("evaluate", *given)
    found["report"] = command("report", *given, "--out", folder / "r.html")
    return found, every


def unit_results(unit: Unit, folder: Path) -> Iterator[Result]:
    size = SMALL[unit.name]
    (small, _), (large, asked) = costs(unit, size, folder), costs(unit, 10 * size, folder)
    for name, cost in large.items():
        time, memory = (more / less for more, less in zip(cost, small[name], strict=True))
        growth = f"{time:.1f}× the time and {memory:.1f}× the memory"
        yield Result(
            f"{unit.name} `{name}`, size {10 * size:,}: {growth} of size {size}",
            cost.seconds,
            "s",
            goal="12×",
        )
    what, goal = (
        f"{unit.heat_word}s/s" if unit.has_heats else "half hours/s",
        f"{GOALS[unit.heat_word]} or more",
    )
    yield Result(f"{unit.name} replay, whole command", len(asked) / large["replay"].seconds, what, goal=goal)
    history = read_history(folder / "h.parquet", unit.signals)
    station = Station(unit, Model.read(folder / "m.ossmodel"))
    seconds = cpu_seconds(lambda: sum(1 for _ in answers(station, history, asked)))
    yield Result(f"{unit.name} replay, SDK", len(asked) / seconds, what, goal=goal)


def run() -> Iterator[Result]:
    plugins = Plugins.load()
    for name in SMALL:
        with tempfile.TemporaryDirectory() as folder:
            yield from unit_results(plugins.unit(name), Path(folder))
